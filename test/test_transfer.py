"""Transfer functions, and the walk-through that puts a Brian2 script in the mouse."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from neuromotor import ConfigError, RunError, Simulation, load, read_run, run

from support import ROOT, simulate

FUNCTIONS = """
def count(t, loads, /, memory, random):
    memory.calls = getattr(memory, "calls", 0) + 1
    if t < 0.05:
        return None
    return (memory.calls / 1000, 0, 0), loads.sum() * random.uniform() / 100

def broken(loads):
    return 1 / 0

def single(loads):
    return 0.1
"""


def with_function(name, **entry):
    Path("f.py").write_text(FUNCTIONS)
    entry = {
        "function": f"f.py:{name}",
        "reads": ["body.foot_load"],
        "writes": ["legs.cmd_vel"],
        **entry,
    }
    wires = [{"from": "legs.joint_command", "to": "safety.joint_command"}]
    changes = {
        "modules": {"legs": {"type": "quadruped"}},
        "transfer.f": entry,
        "connections": wires,
    }
    return load("mouse_published", set=changes)


def test_a_function_gets_time_memory_and_random_numbers_and_is_copied_with_them():
    experiment = with_function("count", writes=["legs.cmd_vel", "legs.gaze[pan]"], every=2)
    with Simulation(experiment) as simulation:
        trace = simulation.advance(0.1)
        twin = simulation.copy()
        assert twin.advance(0.1).rows.tobytes() == simulation.advance(0.1).rows.tobytes()
    assert trace["f.legs_cmd_vel"][:, 0].tolist() == [0] * 6 + [0.004] * 2 + [0.005] * 2
    assert 0 < trace["f.legs_gaze_pan"][-1, 0] < 0.1


@pytest.mark.parametrize(
    ("name", "entry", "error", "message"),
    [
        ("broken", {}, RunError, r"f\.py:9: ZeroDivisionError"),
        ("single", {}, RunError, r"f\.py:11: single should return .* \(3,\)"),
        ("single", {"params": {"gain": 2}}, ConfigError, "has no argument 'gain'"),
        ("singel", {}, ConfigError, "Did you mean 'single'"),
        ("single", {"reads": []}, ConfigError, "one argument for each of its 0 reads"),
        ("single", {"reads": ["body.true_position"]}, ConfigError, "ground truth"),
        ("single", {"writes": ["body.joint_command"]}, ConfigError, "only through safety"),
        ("single", {"writes": ["legs.cmd_val"]}, ConfigError, "Did you mean 'cmd_vel'"),
    ],
)
def test_a_faulty_function_is_named_with_its_place(name, entry, error, message):
    with pytest.raises(error, match=message):
        simulate(with_function(name, **entry), 0.01)


@pytest.fixture
def example():
    """The walk-through's files, on Brian2's NumPy code, which spares minutes of compiling."""
    shutil.copytree(ROOT / "docs/example/brain", "brain")
    script = Path("brain/network.py")
    script.write_text(f"import brian2; brian2.prefs.codegen.target = 'numpy'\n{script.read_text()}")
    return "brain/seek.yaml"


def test_the_walk_through_reaches_the_post_and_fails_to_with_its_synapses_cut(example):
    def nearest():
        summary = run(example)
        assert "Brain: spikes, of motors" in summary.report.read_text()
        places = read_run(summary.folder)["body.true_position"][:, :2]
        return np.linalg.norm(places - (0.6, 1.1), axis=1).min()

    assert nearest() < 0.15
    script = Path("brain/network.py")
    script.write_text(script.read_text().replace("g_post += w; ", ""))
    assert nearest() > 0.9


@pytest.mark.ros
def test_a_brain_as_a_ros_node_gives_the_same_spikes(example):
    experiment = load(example, duration=2.5)
    assert run(experiment, host="ros", out="out").reason == ""
    trace = read_run("out")
    assert (trace["brain.spikes"][..., 0] >= 0).sum() > 20
    assert trace.rows.tobytes() == simulate(experiment, 2.51).rows.tobytes()
