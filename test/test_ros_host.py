"""The ROS host, on the real rclpy and Fast DDS."""

import os
import signal
import subprocess
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import pytest

from neuromotor import Summary, load, read_run, run

from support import COMPASS, MODULES, NEUROMOTOR, SEEING, alive, cli, simulate, wait_for

pytestmark = pytest.mark.ros

LEG_NODES = {f"leg_{leg}" for leg in ("fl", "fr", "ml", "mr", "hl", "hr")}
SMALL = f"""
modules:
  noise: {{type: '{MODULES}:Noise', every: 40}}
  echo: {{type: '{MODULES}:Echo'}}
connections: [{{from: noise.value, to: echo.value, delayed: true, initial: 7}}]
"""


def pids():
    return {p.stem: int(p.read_text().split()[0]) for p in Path("out/nodes").glob("*.pid")}


@contextmanager
def running(experiment, *options, ready=lambda: Summary.read("out").sim_seconds > 0):
    """Start the command in a process group of its own, as a shell would."""
    arguments = ["run", experiment, "--host", "ros", "--rate", "1", "--duration", "0", *options]
    with (
        Path("log").open("w") as log,
        subprocess.Popen(
            [*NEUROMOTOR, *arguments, "--out", "out"], stdout=log, stderr=log, process_group=0
        ) as process,
    ):
        try:
            wait_for(lambda: process.poll() is not None or (pids() and ready()))
            assert process.poll() is None, Path("log").read_text()
            yield process
        finally:
            process.send_signal(signal.SIGINT)
    assert "Traceback" not in Path("log").read_text()


@pytest.fixture
def small():
    Path("small.yaml").write_text(SMALL)
    return "small.yaml"


@pytest.fixture
def outsider():
    import rclpy

    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("outsider")
    yield node
    node.destroy_node()
    rclpy.shutdown()


def spin_until(node, condition):
    import rclpy

    return wait_for(
        lambda: [rclpy.spin_once(node, timeout_sec=0) for _ in range(9)] and condition()
    )


@pytest.mark.parametrize("processes", ["separate", "single"])
def test_walknet_with_a_users_module_gives_the_same_numbers_as_embedded(processes):
    changes = {"duration": 4, "seed": 3, "set": {"start.jitter": 0.01}}
    summary = run(load(COMPASS, **changes), host="ros", processes=processes, out="out")
    assert summary.status == "completed", summary.reason
    np.testing.assert_array_equal(read_run("out").rows, simulate(COMPASS, 4.01, **changes).rows)
    apart = {"body_model", "compass", *LEG_NODES} if processes == "separate" else set()
    assert set(pids()) == {"body", *apart}
    assert len(set(pids().values())) == len(pids())
    assert not any(map(alive, pids().values()))


def test_slow_delayed_and_portless_modules_give_the_same_numbers_too(small, sim):
    changes = {"sim": sim, "duration": 1, "set": {"modules.idle": {"type": f"{MODULES}:Idle"}}}
    assert run(load(small, **changes), host="ros", out="out").reason == ""
    np.testing.assert_array_equal(read_run("out").rows, simulate(small, 1.01, **changes).rows)


def test_the_mouse_and_its_images_give_the_same_numbers_too():
    experiment = load("mouse_walk", duration=2, set=SEEING)
    assert run(experiment, host="ros", out="out").reason == ""
    assert set(pids()) >= {"rhythm", "leg_hl", "spine", "tail", "head", "eye", "sum"}
    assert read_run("out").rows.tobytes() == simulate(experiment, 2.01).rows.tobytes()


def test_an_outside_program_drives_the_mouse_beside_hector_and_sees_its_camera(outsider):
    from geometry_msgs.msg import Twist, Vector3
    from nav_msgs.msg import Odometry
    from rclpy.qos import qos_profile_sensor_data as qos
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import Image, LaserScan
    from std_msgs.msg import String

    seen = {}
    topics = {"h/ground_truth/odom": Odometry, "m/ground_truth/odom": Odometry, "h/scan": LaserScan}
    topics |= {"m/camera/image_raw": Image, "clock": Clock, "m/body/clock": Clock}
    for topic, kind in topics.items():
        outsider.create_subscription(kind, topic, lambda m, t=topic: seen.update({t: m}), qos)
    messages = {
        "h/cmd_vel": Twist(linear=Vector3(x=-0.08)),
        "m/cmd_vel": Twist(linear=Vector3(x=0.08)),
        "m/gait": String(data="walk"),
        "m/gaze": Vector3(z=0.3),
    }
    sent = [(outsider.create_publisher(type(m), topic, 1), m) for topic, m in messages.items()]

    def drive():
        for publisher, message in sent:
            publisher.publish(message)
        hector, mouse = (seen[f"{n}/ground_truth/odom"].pose.pose.position.x for n in "hm")
        return hector < -0.15 and mouse > 0.15

    single = ["--processes", "single"]
    with running("hector_walk", "--namespace", "h", "--set", "sensors.scan=true", *single):
        Path("mouse").mkdir()
        with chdir("mouse"), running("mouse_walk", "--namespace", "m", *single):
            spin_until(outsider, lambda: seen.keys() == topics.keys())
            spin_until(outsider, drive)
            assert outsider.count_publishers("/clock") == 1

    image, trace = seen["m/camera/image_raw"], read_run("mouse/out")
    tick = round(100 * (image.header.stamp.sec + image.header.stamp.nanosec / 1e9))
    assert bytes(image.data) == trace["body.image"][tick].tobytes()
    assert (trace["rhythm.duty"][-1], *trace["command.gaze"][-1]) == (0.68, 0.3, 0)
    assert read_run(run("mouse/out/experiment.yaml").folder).rows.tobytes() == trace.rows.tobytes()


def test_an_outside_program_drives_the_robot_and_silence_stops_it(outsider):
    from geometry_msgs.msg import Point, Pose, Twist, Vector3
    from nav_msgs.msg import Odometry
    from rcl_interfaces.srv import GetParameters
    from sensor_msgs.msg import JointState

    seen = {}
    for kind, topic in ((Odometry, "ground_truth/odom"), (JointState, "leg_ml/outputs")):
        outsider.create_subscription(kind, f"/a/{topic}", lambda m: seen.update({type(m): m}), 1)
    publisher = outsider.create_publisher(Twist, "/a/cmd_vel", 1)
    client = outsider.create_client(GetParameters, "/a/leg_fl/get_parameters")

    outsider.create_subscription(Odometry, "/a/odom", lambda m: seen.update(odom=m), 1)
    poses = outsider.create_publisher(Pose, "/a/cmd_pose", 1)

    def drive():
        poses.publish(Pose(position=Point(z=0.02)))
        publisher.publish(Twist(linear=Vector3(x=0.1)))
        return seen[Odometry].pose.pose.position.x > 0.2

    with running("hector_walk", "--namespace", "a"):
        spin_until(outsider, lambda: len(seen) == 3 and client.service_is_ready())
        assert abs(seen[Odometry].pose.pose.position.x) < 0.02
        assert "stance.ml" in seen[JointState].name
        nodes = {"body", "safety", "body_model", *LEG_NODES}
        spin_until(outsider, lambda: nodes <= set(outsider.get_node_names()))
        answer = client.call_async(GetParameters.Request(names=["contact_load"]))
        spin_until(outsider, answer.done)
        assert answer.result().values[0].double_value == 0.05
        refused = cli("run", "hector_walk", "--host", "ros", "--namespace", "a")
        assert "already running in the namespace /a" in refused.stderr
        spin_until(outsider, drive)
        silent_from = seen[Odometry].header.stamp.sec
        spin_until(outsider, lambda: seen[Odometry].header.stamp.sec > silent_from + 4)

    assert seen["odom"].pose.pose.position.x == pytest.approx(
        seen[Odometry].pose.pose.position.x, abs=0.03
    )
    trace = read_run("out")
    assert trace["command.posture"][-1].tolist() == [0.02, 0, 0]
    end = trace.part(slice(-50, None))
    assert not end["command.cmd_vel"].any()
    assert np.ptp(end["body.true_position"], axis=0).max() < 0.003
    assert end["body.foot_load"].min() > 0
    np.testing.assert_array_equal(read_run(run("out/experiment.yaml").folder).rows, trace.rows)


def test_one_stamped_command_lasts_for_the_timeout_and_a_wrong_type_is_pointed_out(outsider):
    from geometry_msgs.msg import Twist, TwistStamped, Vector3

    options = ["--processes", "single", "--set", "command.stamped=true"]
    publisher = outsider.create_publisher(TwistStamped, "cmd_vel", 1)
    with running("hector_walk", *options, "--set", "command.timeout=0.3"):
        wait_for(publisher.get_subscription_count)
        time.sleep(0.2)
        publisher.publish(TwistStamped(twist=Twist(linear=Vector3(x=0.1))))
        wait_for(lambda: len(Path("out/commands.csv").read_text().splitlines()) == 4)
        outsider.destroy_publisher(publisher)
        outsider.create_publisher(Twist, "cmd_vel", 1)
        wait_for(lambda: "listens for TwistStamped" in Path("log").read_text())
    assert np.count_nonzero(read_run("out")["command.cmd_vel"]) == 30


@pytest.mark.parametrize(
    ("victim", "number", "status", "reason"),
    [
        ("group", signal.SIGINT, "interrupted", "SIGINT"),
        ("launcher", signal.SIGTERM, "interrupted", "SIGTERM"),
        ("launcher", signal.SIGKILL, "interrupted", "the launcher ended"),
        ("echo", signal.SIGKILL, "failed", "node echo died"),
        ("echo", signal.SIGTERM, "failed", "node echo died (SIGTERM)"),
        ("body", signal.SIGKILL, "failed", "node body died"),
    ],
)
def test_however_it_ends_no_process_stays_and_the_summary_says_why(
    small, victim, number, status, reason
):
    with running(small) as process:
        os.kill({"group": -process.pid, "launcher": process.pid, **pids()}[victim], number)
        wait_for(lambda: process.poll() is not None and not any(map(alive, pids().values())), 15)
    summary = Summary.read("out")
    assert summary.status == status
    assert summary.reason.startswith(reason)
    assert read_run("out").time[-1] >= summary.sim_seconds > 0
    if victim != "launcher":
        assert reason in Path("log").read_text()


def test_ctrl_c_during_the_start_is_as_tidy(small):
    with running(small, ready=lambda: True) as process:
        os.killpg(process.pid, signal.SIGINT)
        process.wait(15)
    assert Summary.read("out").status == "interrupted"
    assert not any(map(alive, pids().values()))


def test_a_module_that_raises_is_named_with_its_error(small):
    summary = run(load(small, set={"modules.mine": {"type": f"{MODULES}:Faulty"}}), host="ros")
    assert (summary.status, summary.sim_seconds) == ("failed", 0.29)
    assert "node mine" in summary.reason
    assert "out of ideas" in summary.reason


def test_transfer_functions_read_and_write_other_nodes_topics(outsider):
    from geometry_msgs.msg import PointStamped
    from sensor_msgs.msg import Image, Joy

    Path("f.py").write_text("""
def steer(stick, image):
    return (stick[1], 0, 0), (stick[0], image[0, 1, 0])
""")
    Path("joy.yaml").write_text("""
robot: disc
modules:
  joy: {type: subscriber, topic: joy, message: sensor_msgs/Joy, fields: ["buttons[0]", "axes[1]"]}
  eye: {type: subscriber, topic: /eye, message: sensor_msgs/Image, size: [2, 1], timeout: null}
  tell: {type: publisher, topic: told, message: geometry_msgs/PointStamped,
         fields: [point.x, point.z]}
transfer:
  steer: {function: "f.py:steer", reads: [joy.value, eye.image],
          writes: [safety.cmd_vel, tell.value]}
""")
    told = []
    outsider.create_subscription(PointStamped, "told", lambda m: told.append(m.point), 10)
    joy, eye = outsider.create_publisher(Joy, "joy", 1), outsider.create_publisher(Image, "eye", 1)
    picture = Image(height=1, width=2, step=6, encoding="bgr8", data=[1, 2, 3, 4, 5, 6])

    def answered():
        joy.publish(Joy(axes=[0, 0.25], buttons=[3]))
        eye.publish(picture)
        return told and (told[-1].x, told[-1].z) == (3, 6)

    with running("joy.yaml", "--processes", "single"):
        spin_until(outsider, answered)
        spin_until(outsider, lambda: (told[-1].x, told[-1].z) == (0, 6))
        time.sleep(0.1)
    speeds = read_run("out")["body.true_velocity"][:, 0]
    assert set(speeds) == {0, 0.25}
    assert speeds[-1] == 0
    assert "only --host ros reaches the topics joy, /eye, told" in run("joy.yaml").notices
