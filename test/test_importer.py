"""import-robot, on generated hexapods. HEXAPODS=1000-1099 runs that range of seeds instead."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from neuromotor import ConfigError, export, import_robot, load, run
from neuromotor.robots import meshes
from neuromotor.robots.markup import child
from neuromotor.robots.robot import load_robot

from hexapods import Hexapod
from support import ROOT, cli

FIRST, LAST = map(int, os.environ.get("HEXAPODS", "0-11").split("-"))


def plain(seed=0, **traits):
    """Return a hexapod with three joints a leg and meshes."""
    return Hexapod(seed, **{"kind": "insect", "meshes": True, **traits})


def imported(urdf, **options):
    lines = import_robot(urdf, "out/robot.yaml", force=True, **options)
    return load_robot("out/robot.yaml"), "\n".join(lines)


def assert_walks_and_turns(speed, sim="mujoco"):
    for command, metric in (((speed, 0, 0), "forward"), ((0, 0, 0.15), "turn")):
        experiment = load(
            "hector_walk", robot="out/robot.yaml", cmd_vel=command, sim=sim, duration=15
        )
        summary = run(experiment, record=False)
        assert (summary.status, summary.metrics["trunk_contact"]) == ("completed", 0)
        assert summary.metrics[metric] == pytest.approx(15 * sum(command), rel=0.2)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_generated_hexapod_walks_and_turns_without_edits(seed):
    hexapod = Hexapod(seed)
    robot, _ = imported(hexapod.write("bug"))
    # Nothing tells the front from the back, but it must be the right way up.
    feet, ring = hexapod.feet, ("fl", "ml", "hl", "hr", "mr", "fr")
    found, truth = [robot.legs[name].foot_body for name in ring], [feet[name] for name in ring]
    assert found in [truth[turn:] + truth[:turn] for turn in range(6)]
    assert_walks_and_turns(0.1 * hexapod.length**0.5)


@pytest.mark.gazebo
def test_an_imported_robot_walks_on_its_meshes_in_gazebo():
    imported(plain(junk=True, foot_links=False).write("bug"))
    assert_walks_and_turns(0.06, "gazebo")


def test_the_command_tells_what_it_found_and_keeps_an_edited_profile():
    arguments = ["import-robot", ROOT / "urdf/hector.urdf.xacro", "--out", "h.yaml"]
    assert (
        "fl: fl_alpha, fl_beta, fl_gamma; 0.59 m long; the foot is fl_foot"
        in cli(*arguments).stdout
    )
    assert len(Path("h.yaml").read_text().splitlines()) < 50
    Path("h.yaml").write_text("mine")
    assert (cli(*arguments).returncode, Path("h.yaml").read_text()) == (2, "mine")


def test_it_reports_and_replaces_what_is_implausible_and_carries_on_without_visuals():
    hexapod = plain(junk=True)
    hexapod.root.find(f"link[@name='{hexapod.feet['ml']}']/inertial/mass").set("value", "9000")
    child(hexapod.root.find("link"), "visual/geometry/mesh", filename="package://gone/a.dae")
    robot, account = imported(hexapod.write("bug"))
    for text in ("a mass of 9e+03 kg", "an inertia of 1 kg·m²", "torque limits", "gone/a.dae"):
        assert text in account
    assert robot.mass == pytest.approx(hexapod.mass, rel=0.1)
    exported = export("out/robot.yaml", "urdf")
    assert 'value="9000"' not in exported
    assert 'effort="0.0"' not in exported
    assert "<mesh" in export("out/robot.yaml", "mjcf")


def test_the_placeholders_of_cad_exporters_do_no_harm():
    hexapod = plain(foot_links=False)
    hexapod.files["empty.STL"] = bytes(80)
    for name, last in hexapod.feet.items():
        marker = child(hexapod.root, "link", name=name)
        child(marker, "collision/geometry/mesh", filename="package://bug/empty.STL")
        child(marker, "visual/geometry/box", size="0 0 0")
        joint = child(hexapod.root, "joint", name=name, type="revolute")
        child(joint, "parent", link=last)
        child(joint, "child", link=name)
    for limit in hexapod.root.iter("limit"):
        limit.attrib = dict.fromkeys(limit.attrib, "0")
    robot, account = imported(hexapod.write("bug"))
    assert len(robot.joints) == 18
    assert "no angle limits" in account
    assert_walks_and_turns(0.06)


def test_a_file_saved_on_windows_in_an_odd_folder_imports_the_same():
    clean, _ = imported(plain().write("bug"))
    path = plain().write("Röbot files [1]/bug-main")
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert imported(path)[0].profile.legs == clean.profile.legs


def test_xacro_finds_packages_and_takes_arguments_without_ros():
    urdf = plain().write("élse where/src/bug")
    Path("main.xacro").write_text(
        '<robot name="a" xmlns:xacro="http://ros.org/wiki/xacro">\n'
        '<xacro:include filename="$(find bug)/urdf/$(arg part).urdf"/>'
        "<gazebo><parameters>$(find unneeded)/a.yaml</parameters></gazebo></robot>",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    with pytest.raises(ConfigError, match="cannot find the package 'bug'"):
        imported("main.xacro", xacro_args={"part": "bug"})
    robot, _ = imported("main.xacro", package_path=["élse where"], xacro_args={"part": "bug"})
    assert urdf.resolve() in robot.description.sources
    assert len(robot.legs) == 6


@pytest.mark.parametrize(("per_side", "message"), [(2, "it has 4"), (4, "it has 8")])
def test_other_robots_are_not_hexapods(per_side, message):
    with pytest.raises(ConfigError, match=f"not a hexapod.*{message}"):
        imported(plain(legs_a_side=per_side).write("bug"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</robot>", "", "not valid XML"),
        ("meshes/1.stl", "meshes/one.stl", r"collision mesh '.*one\.stl' is missing"),
        ("meshes/1.stl", "package.xml", "cannot read the mesh"),
        ("0.001 0.001 0.001", "1 1 1", "millimetres"),
        ("collision>", "visual>", "no collision shape or mesh"),
        ("revolute", "fixed", "no revolute joints"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(old, new, message):
    path = plain().write("bug")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ConfigError, match=message):
        imported(path)
    assert not Path("out").exists()


def test_weak_but_sufficient_drives_are_kept():
    Path("a.urdf").write_text(export("hector", "urdf").replace('effort="15"', 'effort="13"'))
    assert set(imported("a.urdf")[0].limits("effort")) == {13}


def test_a_foot_link_beyond_the_collision_shapes_is_the_foot():
    hexapod = plain(foot_links=True, meshes=False)
    whole = imported(hexapod.write("bug"))[0].legs["ml"].foot_offset
    for name in hexapod.feet.values():
        link = hexapod.root.find(f"link[@name='{name}']")
        link[:] = [part for part in link if part.tag != "collision"]
        child(link, "collision/geometry/box", size=[0.05 * hexapod.length] * 3)
    robot, account = imported(hexapod.write("bug"))
    np.testing.assert_allclose(robot.legs["ml"].foot_offset, whole)
    assert "a ball added" in account


@pytest.mark.parametrize("contact", ["load", "torque"])
def test_a_small_imported_robot_climbs_a_slope(contact):
    imported(plain(8).write("bug"))
    changes = {"world": {"terrain": "slope", "start": 0.5}, "walknet.contact": contact}
    experiment = load(
        "hector_walk", robot="out/robot.yaml", cmd_vel=(0.06, 0, 0), duration=40, set=changes
    )
    assert run(experiment, record=False).metrics["forward"] > 1.8


def test_the_user_can_say_which_way_is_forward():
    robot, _ = imported(ROOT / "urdf/hector.urdf.xacro", forward="-x")
    assert robot.legs["fl"].foot_body == "hr_tibia"
    assert_walks_and_turns(0.08)


def test_a_profile_moves_with_its_robot():
    before, _ = imported(plain().write("bug"))
    Path("new").mkdir()
    for folder in ("bug", "out"):
        shutil.move(folder, "new")
    np.testing.assert_array_equal(load_robot("new/out/robot.yaml").posture, before.posture)


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_meshes_are_read_in_metres(suffix):
    path, dae = Path(f"a.{suffix}"), suffix == "dae"
    trimesh.creation.box(np.multiply((1, 2, 3), 100 if dae else 1)).export(path)
    if dae:
        path.write_text(
            path.read_text().replace("<asset>", '<asset><unit name="cm" meter="0.01"/>')
        )
    assert np.ptp(meshes.read_mesh(path)[0], axis=0) == pytest.approx((1, 2, 3))
