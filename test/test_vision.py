"""The camera and the range sensor, and images on their way through graph, bag and report."""

from pathlib import Path

import mujoco
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from neuromotor import ConfigError, Simulation, load, read_run, report, run

from support import MODULES, SEEING, box, simulate, world_file


def shape(name, pose, geometry, colour):
    return f"""<model name="{name}"><static>true</static><pose>{pose}</pose><link name="link">
        <visual name="v"><geometry>{geometry}</geometry>
        <material><diffuse>{colour}</diffuse></material></visual></link></model>"""


def standing(experiment, world, sim="mujoco", **sensors):
    changes = {"sensors": sensors, "start.jitter": 0}
    return load(experiment, world=world, sim=sim, cmd_vel=(0, 0, 0), set=changes)


@pytest.mark.parametrize("experiment", ["hector_walk", "mouse_walk"])
def test_any_robot_sees_colours_on_the_right_side_and_measures_a_wall(sim, experiment):
    ball = "<sphere><radius>0.4</radius></sphere>"
    models = shape("a", "2.5 0.7 0.4 0 0 0", ball, "1 0 0") + shape(
        "b", "2.5 -0.7 0.4 0 0 0", ball, "0 1 0"
    )
    world = world_file(models + box("wall", "0 2 1 0 0 0", "1 0.2 2"))
    scan = {"count": 3, "fov": np.pi, "xyz": [0, 0, 0]}
    trace = simulate(standing(experiment, world, sim, camera={}, scan=scan), 0.11)
    red, green, blue = np.moveaxis(trace["body.image"][-1], 2, 0)
    for lit, dark, side in ((red, green, -1), (green, red, 1)):
        rows, columns = np.nonzero((lit > 100) & (dark == 0))
        assert len(rows) > 50
        assert np.all(np.sign(columns - 31.5) == side)
    assert blue[0, 0] > red[0, 0] > 0
    assert trace["body.ranges"][-1, [0, 2]] == pytest.approx((np.inf, 1.9), abs=0.01)


@pytest.mark.parametrize("world", ["rubble", "hills", "maze", "slope", "round"])
@pytest.mark.parametrize("pitch", [0.0, 0.1, 0.4])
def test_ranges_agree_with_mujocos_own_rays(world, pitch):
    if world == "round":
        forms = ["<sphere><radius>.3</radius></sphere>"]
        forms += ["<cylinder><radius>.2</radius><length>.9</length></cylinder>"]
        solids = [
            box(f"m{n}", f"{2 * np.cos(n)} {2 * np.sin(n)} .2 {n} {n / 2} 0", "1").replace(
                "<box><size>1</size></box>", forms[n % 2]
            )
            for n in range(6)
        ]
        world = world_file("".join(solids))
    scan = {"count": 500, "fov": 6.2, "xyz": [0, 0, 0.09], "rpy": [0.02, pitch, 0], "max_range": 9}
    with Simulation(standing("mouse_walk", world, scan=scan)) as simulation:
        ranges = simulation.advance(0.01)["body.ranges"][0]
        robot, scene = simulation.experiment.robot, simulation.engine.graph.modules["body"].scene
    _, mount = robot.mount(robot.sensors.scan)
    turn, static = scene.data.xmat[1].reshape(3, 3), np.eye(6, dtype=np.uint8)[4]
    start, hit = scene.data.xpos[1] + turn @ mount[:3, 3], np.zeros(1, np.int32)
    rays = robot.sensors.scan.rays()[0] @ (turn @ mount[:3, :3]).T
    theirs = np.array(
        [mujoco.mj_ray(scene.model, scene.data, start, r, static, 1, -1, hit) for r in rays]
    )
    theirs[(theirs < 0) | (theirs > 9)] = np.inf
    assert np.isfinite(theirs).sum() > 20
    # A height map's cells are bilinear here and two triangles there, so a grazing ray can differ.
    tolerance, share = (0.02, 0.97) if world == "hills" else (1e-9, 1)
    assert np.isclose(ranges, theirs, rtol=0, atol=tolerance).mean() >= share


def test_a_falling_box_is_seen_where_it_is(sim):
    world = world_file(box("b", "1 0 1 0 0 0", "0.2 0.2 0.2", static=False))
    scan = {"count": 1, "xyz": [0, 0, 0.02], "rate": 5}
    ranges = simulate(standing("mouse_walk", world, sim, scan=scan), 1.21)["body.ranges"][:, 0]
    assert (ranges[0], ranges[-1]) == pytest.approx((np.inf, 0.9), abs=0.02)
    assert not np.any((np.flatnonzero(ranges[1:] != ranges[:-1]) + 1) % 20)


def test_the_camera_changes_nothing_else_and_a_copy_sees_the_same():
    blind = simulate("mouse_walk", 1, world="maze", set={"sensors.camera": False})
    with Simulation(load("mouse_walk", world="maze")) as simulation:
        seeing = simulation.advance(0.55)
        twin = simulation.copy()
        np.testing.assert_array_equal(
            twin.advance(1)["body.image"], simulation.advance(1)["body.image"]
        )
    np.testing.assert_array_equal(seeing.only(list(blind.signals)).rows, blind.rows[:55])


def test_images_pass_through_modules_into_the_bag_and_the_report():
    experiment = load("mouse_walk", duration=30, set=SEEING)
    summary = run(experiment)
    trace = read_run(summary.folder)
    assert trace.rows.tobytes() == simulate(experiment, 30.01).rows.tobytes()
    corners = 255 - trace["body.image"][::30, -3:, :5]
    np.testing.assert_array_equal(trace["sum.red"][::30], corners[..., 0].sum((1, 2)))

    with AnyReader([summary.folder / "bag"]) as bag:
        found = {}
        for topic, _, data in bag.messages():
            if topic.msgtype.endswith(("Image", "Scan", "Info")):
                found.setdefault(topic.topic, []).append(bag.deserialize(data, topic.msgtype))
    counts = {
        "/camera/image_raw": 301,
        "/camera/camera_info": 301,
        "/scan": 301,
        "/eye/corner": 1001,
    }
    assert {topic: len(messages) for topic, messages in found.items()} == counts
    image, scan = found["/camera/image_raw"][70], found["/scan"][70]
    assert (image.header.stamp.sec, image.encoding, image.step) == (7, "rgb8", 192)
    np.testing.assert_array_equal(image.data.reshape(48, 64, 3), trace["body.image"][700])
    np.testing.assert_allclose(scan.ranges, trace["body.ranges"][700], rtol=1e-6)
    assert scan.angle_min + 54 * scan.angle_increment == pytest.approx(scan.angle_max)
    assert found["/camera/camera_info"][0].k[0] == pytest.approx(32 / np.tan(0.75))

    pictures = summary.report.read_text().count("data:image/png")
    assert pictures == Path(report(summary.folder)).read_text().count("data:image/png") == 16


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sensors.camera": False}, "mouse has no camera"),
        ({"sensors.camera": {"width": 5000}}, r"sensors\.camera\.width: 5000 is not allowed"),
        ({"sensors.scan": {"cont": 3}}, "Did you mean 'count'"),
        ({"sensors.scan": "yes"}, "expected true, false, or entries"),
        (
            {"modules.camera": {"type": f"{MODULES}:Filter"}},
            "would take the topic camera/image_raw",
        ),
        ({"sensors.lidar": True}, "unknown key"),
        ({"connections": [{"from": "body.image", "to": "sum.image"}]}, r"shape \(48, 64, 3\)"),
        (
            {"sensors.scan": False, "connections": [{"from": "body.ranges", "to": "sum.image"}]},
            "Fit a range",
        ),
    ],
)
def test_a_wrong_sensor_is_refused_with_the_fix(changes, message):
    with pytest.raises(ConfigError, match=message):
        load("mouse_walk", set={**SEEING, **changes})
