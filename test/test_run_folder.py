import json
import resource
import signal
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import NonSeekingReader, make_reader
from rosbags.highlevel import AnyReader

from neuromotor import ConfigError, Summary, load, read_run, report, run
from neuromotor.recording import bag, recorder
from neuromotor.recording.commands import read_commands

from support import COMPASS, MODULES, simulate


def messages(folder, topic):
    with AnyReader([folder / "bag"]) as reader:
        wanted = [c for c in reader.connections if c.topic == topic]
        found = [(t, reader.deserialize(raw, c.msgtype)) for c, t, raw in reader.messages(wanted)]
        assert len(found) == wanted[0].msgcount
    return found


def with_module(kind, duration=1, **params):
    entry = {"type": f"{MODULES}:{kind}", **params}
    return load("hector_walk", duration=duration, set={"modules.mine": entry})


def test_the_bag_holds_the_standard_topics_as_rosbags_reads_them(hector):
    folder = run(load("hector_walk", duration=3)).folder
    trace = simulate("hector_walk", 3.01)
    times, states = zip(*messages(folder, "/joint_states"), strict=True)
    assert times == tuple(range(0, 3_010_000_000, 10_000_000))
    assert (states[123].header.stamp.sec, states[123].header.stamp.nanosec) == (1, 230_000_000)
    assert states[0].name == hector.joint_names
    np.testing.assert_array_equal([s.position for s in states], trace["body.joint_position"])
    np.testing.assert_array_equal([s.effort for s in states], trace["body.joint_effort"])

    def last(topic):
        return messages(folder, topic)[-1][1]

    assert last("/ground_truth/odom").pose.pose.position.x == trace["body.true_position"][-1, 0]
    assert last("/imu").orientation.w == trace["body.orientation"][-1, 3]
    assert last("/imu").header.frame_id == "base_link"
    assert (last("/clock").clock.sec, last("/cmd_vel").linear.x) == (3, 0.08)
    assert '<robot name="hector"' in last("/robot_description").data
    leg = dict(zip(last("/leg_fl/outputs").name, last("/leg_fl/outputs").position, strict=True))
    assert leg["joint_command.fl_beta"] == trace["leg_fl.joint_command"][-1, 1]


def test_a_bag_of_several_files_reads_the_same_in_order_and_by_index(monkeypatch):
    monkeypatch.setattr(bag, "_CHUNKS_PER_FILE", 3)
    folder = run(load("hector_walk", duration=12)).folder
    np.testing.assert_array_equal(read_run(folder).rows, simulate("hector_walk", 12.01).rows)
    assert len(messages(folder, "/imu")) == 1201
    with (folder / "bag/bag_1.mcap").open("rb") as file:
        in_order = [m.data for *_, m in NonSeekingReader(file).iter_messages("/imu")]
        file.seek(0)
        assert [m.data for *_, m in make_reader(file).iter_messages("/imu")] == in_order != []


def test_the_saved_experiment_repeats_the_run_from_another_folder():
    first = run(load(COMPASS, seed=5, duration=2, set={"start.jitter": 0.01, "compass.speed": 0.1}))
    second = run(first.folder / "experiment.yaml")
    np.testing.assert_array_equal(read_run(first.folder).rows, read_run(second.folder).rows)


def test_a_run_never_overwrites():
    experiment = load("hector_walk", duration=0.1)
    assert len({run(experiment, record=False).folder for _ in range(3)}) == 3
    with pytest.raises(ConfigError, match="never overwrites"):
        run(experiment, out="runs")


def test_the_report_has_its_figures_and_keeps_a_users_text_as_text():
    summary = run(with_module("Noise", duration=6))
    page = summary.report.read_text()
    assert page.count("<svg") == 8
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page
    summary.report.unlink()
    assert report(summary.folder).read_text().count("<svg") == 8


def test_a_failing_module_is_named_and_the_ticks_before_are_kept():
    summary = run(with_module("Faulty", at_step=30))
    assert summary == Summary.read(summary.folder)
    assert (summary.status, summary.sim_seconds) == ("failed", 0.29)
    assert "module mine failed" in summary.reason
    assert "user_modules.py" in summary.reason
    assert read_run(summary.folder, ["mine.steps"])["mine.steps"].tolist() == list(range(1, 31))


def test_a_module_that_fails_at_once_still_leaves_a_summary_and_a_report():
    summary = run(with_module("Faulty", at_step=0))
    assert (summary.status, summary.sim_seconds) == ("failed", 0)
    assert "out of ideas" in summary.report.read_text()


@pytest.mark.parametrize("host", ["embedded", pytest.param("ros", marks=pytest.mark.ros)])
def test_a_module_that_fails_to_close_fails_the_run(host):
    changes = {"modules": {"mine": {"type": f"{MODULES}:Unclosable"}}, "connections": []}
    summary = run(load("hector_walk", cmd_vel=(0, 0, 0), duration=0.1, set=changes), host=host)
    assert summary.status == "failed"
    assert "weights not saved" in summary.reason


def test_a_robot_that_lies_down_has_fallen():
    Path("down.yaml").write_text(
        f"modules: {{pose: {{type: '{MODULES}:Pose', offset: [0, 0.9, -1.1]}}}}\n"
        "connections: [{from: pose.angles, to: safety.joint_command}]"
    )
    summary = run("down.yaml", record=False)
    assert json.loads((summary.folder / "summary.json").read_text())["status"] == "fell"
    assert 1 < summary.sim_seconds < 2


def test_when_the_disk_fills_the_run_fails_and_the_bag_stays_readable(monkeypatch):
    monkeypatch.setattr(recorder, "COMMIT_INTERVAL", 0)
    experiment, limits = load("hector_walk"), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, limits[1]))
    try:
        summary = run(experiment)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert summary.status == "failed"
    assert "cannot write" in summary.reason
    assert 100 < len(messages(summary.folder, "/imu")) < 2000


def test_memory_does_not_grow_with_the_run():
    sizes = {}

    def note(done, total):
        sizes[done] = tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        run(load("hector_walk", duration=150), progress=note, record=False)
    finally:
        tracemalloc.stop()
    early, late = (max(s for t, s in sizes.items() if start < t < start + 50) for start in (45, 95))
    assert late - early < 2e6


def test_commands_typed_by_hand_are_read_or_refused_with_the_line():
    path = Path("c.csv")
    path.write_bytes(b"\xef\xbb\xbfTime, x, y, yaw\r\n0, 1e-1, 0, 0\r\n\r\n2,0,0,0.1\r\n,,,\r\n")
    assert read_commands(path) == [
        {"at": 0, "cmd_vel": [0.1, 0, 0]},
        {"at": 2, "cmd_vel": [0, 0, 0.1]},
    ]
    path.write_text("time,x,y,yaw\n0,0,1,0,0\n")
    with pytest.raises(ConfigError, match=r"c\.csv:2: too many"):
        read_commands(path)
