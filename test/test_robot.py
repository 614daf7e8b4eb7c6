from pathlib import Path

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromotor import ConfigError, export
from neuromotor.core.kernel import as_record
from neuromotor.robots import kinematics
from neuromotor.robots.geometry import pose
from neuromotor.robots.robot import load_robot

from support import ROOT, simulate

MOUNTS = {"f": (0.578, 80, 11.5), "m": (0.218, 90, 0), "h": (0.0, 115, -28.3)}
legs = st.sampled_from(["fl", "fr", "ml", "mr", "hl", "hr"])
postures = st.tuples(st.floats(-0.45, 0.45), st.floats(0, 1.3), st.floats(-0.8, 0.9))


def published_foot(leg, alpha, beta, gamma):
    side = 1 if leg[1] == "l" else -1
    x, phi, chi = MOUNTS[leg[0]]
    frame = pose((x, side * 0.07, 0), np.radians((0, 30, side * phi)))
    frame = frame @ pose(rpy=np.radians((0, 0, side * chi)))
    rho = 0.03 + 0.26 * np.cos(beta) + 0.30 * np.sin(beta - gamma)
    height = 0.26 * np.sin(beta) - 0.30 * np.cos(beta - gamma)
    return (frame @ (rho * np.cos(alpha), -rho * np.sin(alpha), height, 1))[:3]


@given(legs, postures)
def test_kinematics_from_the_urdf_match_the_published_equations(hector, leg, angles):
    np.testing.assert_allclose(
        hector.legs[leg].foot(angles), published_foot(leg, *angles), atol=1e-9
    )


@given(legs, postures)
def test_inverse_kinematics_find_the_angles_again(hector, leg, angles):
    found = hector.legs[leg].angles(published_foot(leg, *angles))
    np.testing.assert_allclose(found, angles, atol=1e-3)


@given(legs, postures)
def test_the_jacobian_matches_finite_differences(hector, leg, angles):
    leg, jacobian = hector.legs[leg], np.zeros((3, 3))
    kinematics.foot_position(as_record(leg.chain), np.array(angles), jacobian)
    slopes = [(leg.foot(angles + step) - leg.foot(angles)) / 1e-7 for step in 1e-7 * np.eye(3)]
    np.testing.assert_allclose(jacobian, slopes, atol=1e-5)


def test_hector_has_the_published_mass_and_limits(hector):
    assert hector.mass == pytest.approx(11.8)
    assert set(hector.limits("effort")) == {15}
    ranges = {joint.name: (joint.lower, joint.upper) for joint in hector.joints}
    assert (ranges["fl_alpha"], ranges["fr_alpha"]) == ((-0.6, 1.4), (-1.4, 0.6))


def test_exported_mjcf_stands_still_from_its_keyframe_where_a_run_starts():
    model = mujoco.MjModel.from_xml_string(export("hector", "mjcf"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    start = simulate("hector_walk", 0.01, set={"start.jitter": 0})["body.true_position"][0]
    np.testing.assert_allclose(data.qpos[:3], start, atol=1e-9)
    mujoco.mj_step(model, data, 1000)
    np.testing.assert_allclose(data.qpos[:3], start, atol=2e-3)


def profile_with(urdf, encoding="utf-8"):
    folder = Path("röbot files")
    folder.mkdir()
    (folder / "a.urdf").write_text(urdf, encoding=encoding, newline="\r\n")
    profile = (ROOT / "config/robots/hector.yaml").read_text()
    (folder / "a.yaml").write_text(profile.replace("../../urdf/hector.urdf.xacro", "a.urdf"))
    return folder / "a.yaml"


def test_exported_urdf_saved_on_windows_reads_back_the_same(hector):
    again = load_robot(profile_with(export("hector", "urdf"), "utf-8-sig"))
    assert again.joint_names == hector.joint_names
    np.testing.assert_array_equal(again.posture, hector.posture)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('mass value="6.4"', 'mass value="6,4"', "link 'base_link': mass .* decimals with a point"),
        ('<child link="fl_coxa"', '<child link="fl_cox"', "Did you mean 'fl_coxa'"),
        ('type="revolute"', 'type="prismatic"', "joint 'fl_alpha': type 'prismatic'"),
        ("</robot>", "", "not valid XML"),
    ],
)
def test_a_faulty_urdf_is_refused_with_the_place(old, new, message):
    with pytest.raises(ConfigError, match=message):
        load_robot(profile_with(export("hector", "urdf").replace(old, new)))
