"""Distributed Adaptive Control, and keeping what was learned."""

from pathlib import Path

import numpy as np
import pytest

from neuromotor import ConfigError, Simulation, load, read_run, report, resumed, run, write_terrain
from neuromotor.control.dac.adaptive import Adaptive
from neuromotor.control.dac.contextual import Contextual
from neuromotor.control.dac.perception import Perception
from neuromotor.studies import foraging

from support import MODULES, cli, simulate


def test_perception_reads_hues_by_direction_from_any_camera():
    camera = {"width": 120, "height": 3, "fov": 0.2}
    eye = Perception({"columns": 2, "hues": [0, 120, 240], "camera": camera})
    eye.reset(0)
    row = eye.inputs.image[1]
    row[:30], row[30:60], row[60:90], row[90:] = (200, 9, 30), (9, 80, 9), (20, 30, 255), 200
    eye.inputs.step = 1
    eye.step()
    assert eye.outputs.cues == pytest.approx(np.array([[0.5, 0.5, 0], [0, 0, 0.5]]), abs=0.01)


def test_the_adaptive_layer_follows_its_equation():
    layer, random = Adaptive(), np.random.default_rng(0)
    layer.reset(0)
    w = layer.learned()["weights"].copy()
    for _ in range(200):
        u, r, lit = (
            random.random(36) * (random.random(36) < 0.3),
            np.eye(11)[6],
            random.random() < 0.5,
        )
        layer.input_array[:] = 1, *u, *r, lit
        layer.step()
        e = w @ (y := w.T @ u)
        w += 0.005 * (np.outer(u - e, 0.03 * y + 0.97 * r) + 6 * lit * np.outer(u, r - y))
    assert layer.learned()["weights"] == pytest.approx(w)
    assert layer.outputs.error == pytest.approx(np.abs(u / u.max() - e.clip(0) / e.max()).mean())
    assert layer.outputs.proposal.tolist() == [1, round(y[:9] @ np.arange(-4, 5))]


def _meet(layer, cue, action=0, goal=0, reflex=0):
    """Show one cue for a step, and return the action that is proposed, or None."""
    layer.input_array[:] = 0
    layer.inputs.prototype.flat[6 * cue : 6 * cue + 6] = 1
    layer.inputs.step, layer.inputs.sees, layer.inputs.reflex = 1, 1, reflex
    layer.step()
    active, proposed = layer.outputs.proposal
    layer.inputs.step, layer.inputs.executed, layer.inputs.goal = 0, action, goal
    layer.step()
    return proposed if active else None


@pytest.mark.parametrize(
    "params", [{}, {"rule": "dac3"}, {"rule": "sec"}], ids=["dac5", "dac3", "sec"]
)
def test_chaining_tells_equal_cues_apart_by_what_came_before(params):
    layer = Contextual({"priming": 1.1, **params})
    layer.reset(0)
    for first, turn in ((0, -3), (1, 4)):
        _meet(layer, first, 1)
        _meet(layer, 5, turn, goal=1)
    for first, turn in ((1, 4), (0, -3)):
        assert [_meet(layer, cue) for cue in (first, 5)] == [1, turn]
    assert _meet(layer, 3) is None


def test_a_collision_empties_short_term_memory_and_old_sequences_give_way():
    layer = Contextual({"sequences": 2, "segments": 2})
    layer.reset(0)
    _meet(layer, 0, 1)
    _meet(layer, 1, 1, reflex=2)
    _meet(layer, 2, 2, goal=1)
    assert layer.learned()["used"].tolist() == [[False, True], [False, False]]
    _meet(layer, 3, 3, goal=1)
    _meet(layer, 4, 4, goal=1)
    assert [_meet(layer, cue) for cue in (0, 2, 3, 4)] == [None, None, 3, 4]


def test_each_layer_finds_more_targets_in_the_dark():
    def targets(layers, seed):
        with Simulation(load("dac_forage", seed=seed, set={"dac.layers": layers})) as simulation:
            return foraging.forage(simulation)["targets"]

    means = [np.mean([targets(each, seed) for seed in range(6)]) for each in foraging.LAYERS]
    assert 2.5 * means[0] < means[1] < means[2] / 1.2


def test_the_report_has_the_foraging_figures_also_when_drawn_again():
    summary = run(load("dac_forage", duration=400))
    page = summary.report.read_text()
    for title in ("path in each phase", "entropies", "next target", "had the motors", "memories"):
        assert title in page
    assert report(summary.folder).read_text().count("<path") == page.count("<path")
    trace = read_run(summary.folder)
    dark = (trace["protocol.lit"] == 0) & (trace["protocol.cycle"] == 0)
    assert summary.metrics["targets"] == trace["body.reward"][dark].sum() / 2
    assert not trace["protocol.light"][dark].any()
    assert summary.notices == []


def test_a_run_says_why_the_contextual_layer_stayed_off():
    summary = run(load("dac_forage", set={"dac.contextual.onset": 0.1}), record=False)
    assert "never switched on. The adaptive layer's discrepancy is still 0." in summary.notices[0]


def test_a_lane_is_restarted_after_each_trial():
    trace = simulate("dac_lanes", 100)
    starts = trace["body.true_position"][trace["body.restarted"] > 0]
    assert starts[:6, 0] == pytest.approx([0, 1.5, -1.5] * 2, abs=0.05)
    assert trace["body.restarted"][1:][trace["body.reward"][:-1] > 0].all()


@pytest.mark.parametrize(("robot", "half"), [("disc", 250), ("mouse", 3.05)])
def test_a_resumed_run_equals_one_that_was_never_interrupted(robot, half):
    changes = {"robot": robot, "seed": 4}
    whole = run(load("dac_forage", duration=2 * half, **changes))
    first = run(load("dac_forage", duration=half, **changes))
    second = run(resumed(first.folder, 2 * half))
    parts = [read_run(summary.folder) for summary in (first, second)]
    assert (
        np.vstack([part.rows for part in parts]).tobytes() == read_run(whole.folder).rows.tobytes()
    )
    assert second.sim_seconds == half
    for name in ("adaptive", "contextual"):
        ours, theirs = (np.load(s.folder / f"learned/{name}.npz") for s in (second, whole))
        assert all(np.array_equal(ours[key], theirs[key]) for key in theirs)
    with pytest.raises(ConfigError, match="Give a longer duration"):
        run(resumed(first.folder))


def test_a_run_with_a_users_random_module_resumes_unless_its_world_has_changed():
    write_terrain("arena", "arena.sdf")
    changes = {"world": "arena.sdf", "set": {"modules.noise": {"type": f"{MODULES}:Noise"}}}
    first = run(load("dac_forage", duration=1, **changes))
    rest = read_run(run(resumed(first.folder, 2)).folder)["noise.value"]
    assert np.array_equal(rest, simulate("dac_forage", 2.1, **changes)["noise.value"][11:])
    write_terrain("arena", "arena.sdf", force=True, values={"size": 6})
    with pytest.raises(ConfigError, match="world and module files with the checksum"):
        run(resumed(first.folder, 2))
    with pytest.raises(ConfigError, match=r"two lamps are 1\.6 m apart"):
        load("dac_forage", world="arena.sdf", robot="hector", sim="planar")


@pytest.fixture
def trained():
    return run(load("dac_forage", duration=400), record=False).folder


def test_what_the_disc_learned_steers_the_mouse(trained):
    changes = {"robot": "mouse", "set": {"protocol.stimulation": 0}}
    trace = simulate("dac_forage", 100, learned=trained, **changes)
    assert trace["selection.layer"][:, 2].mean() > 0.5
    assert trace["body.reward"].sum() >= 2


def test_a_damaged_or_mismatched_memory_is_refused_with_its_cause(trained):
    def refused(cause, **changes):
        with pytest.raises(ConfigError, match=cause):
            Simulation(load("dac_forage", learned=trained, set=changes))

    refused("is for 6 columns of the hues", **{"dac.perception.hues": [0, 60, 120, 180, 240, 290]})
    refused(r"prototypes is float32\[50, 30, 36\]", **{"dac.contextual.sequences": 60})
    path = trained / "learned/contextual.npz"
    good, content = dict(np.load(path)), path.read_bytes()
    np.savez(path, **good | {"actions": good["actions"] + 9})
    refused("not from −4 to 4")
    np.savez(path, **good | {"format": 2})
    refused("has format 2")
    np.savez(path, **good | {"stored": np.array(object())})
    refused("damaged")
    path.write_bytes(content[:-200])
    refused("contextual.npz is cut short or damaged")
    path.unlink()
    summary = run(load("dac_forage", learned=trained, duration=1), record=False)
    assert "contextual: it starts afresh" in str(summary.notices)
    (trained / "learned/adaptive.npz").unlink()
    refused("has nothing that adaptive or contextual has learned")
    done = cli("run", "dac_forage", "--learned", trained, "--out", "never")
    assert (done.returncode, Path("never").exists()) == (2, False)


@pytest.mark.ros
@pytest.mark.gazebo
def test_the_layers_are_nodes_beside_gazebo(trained):
    changes = {"robot": "hector", "sim": "gazebo", "duration": 7, "learned": trained}
    summary = run(load("dac_forage", **changes), host="ros")
    assert summary.status == "completed", summary.reason
    nodes = {path.stem for path in (summary.folder / "nodes").glob("*.pid")}
    assert nodes >= {"reactive", "adaptive", "contextual"}
    trace = read_run(summary.folder)
    assert trace["reactive.step"].sum() >= 2
    assert trace["contextual.selected"].any()
    before, after = (np.load(f / "learned/adaptive.npz") for f in (trained, summary.folder))
    assert 0 < np.abs(after["weights"] - before["weights"]).max() < 0.1
