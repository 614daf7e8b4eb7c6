from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from neuromotor import ConfigError, load, write_terrain
from neuromotor.bodies import generators
from neuromotor.bodies.world import load_world

from support import ROOT, cli, simulate, world_file


def height_map(pixels, extra=""):
    Image.fromarray(pixels).save("höhe 1.png")
    return world_file(f"""<model name="hill"><static>true</static><link name="link">
        <collision name="c"><geometry><heightmap><uri>höhe 1.png</uri><size>4 6 0.6</size>{extra}
        </heightmap></geometry></collision></link></model>""")


@pytest.mark.parametrize("kind", generators.TERRAINS)
def test_a_written_terrain_is_the_one_that_runs(kind):
    own = {"flat": {"friction": 0.3}, "maze": {"cell": 3}, "arena": {"scale": 5}}.get(
        kind, {"start": 0.3}
    )
    write_terrain(kind, "a b/w.sdf", values={"seed": 3, **own})
    given = {"terrain": kind, "seed": 3, **own}
    runs = (
        simulate("hector_walk", 1, world="a b/w.sdf"),
        simulate("hector_walk", 1, set={"world": given}),
    )
    np.testing.assert_allclose(*(trace["body.true_position"] for trace in runs), atol=1e-4)


@pytest.mark.parametrize("kind", generators.TERRAINS)
def test_the_bundled_worlds_come_from_the_generators(kind):
    size = {"length": 2.5, "width": 2} if kind == "rubble" else {}
    write_terrain(kind, f"{kind}.sdf", values=size)
    made, kept = (load_world(path).props[0].body.collisions for path in (f"{kind}.sdf", kind))
    for ours, theirs in zip(made, kept, strict=True):
        np.testing.assert_allclose(
            (*ours.size, *ours.pose.flat), (*theirs.size, *theirs.pose.flat), atol=1e-9
        )
    assert kind != "hills" or np.abs(made[1].heights - kept[1].heights).max() < 1e-4


def test_rubble_follows_the_seed_and_covers_most_of_the_ground():
    def heights(seed):
        scene = load("hector_rubble", seed=seed).graph().modules["body"].scene
        places = np.random.default_rng(0).uniform((1.2, -1.8), (7.2, 1.8), (400, 2))
        return np.array([next(scene._surfaces(x, y, 1)) for x, y in places])

    first = heights(1)
    assert (first == heights(1)).all()
    assert (first != heights(2)).mean() > 0.7
    assert (first > 1e-6).mean() > 0.7
    assert 0.09 < first.max() <= 0.1


def test_both_simulators_put_a_height_map_the_same_way_round(sim):
    rows, columns = np.indices((33, 33))
    # The image's top is +y and its right +x. Its darkest pixel is above zero.
    world = height_map((40 + 2 * columns + (32 - rows)).astype(np.uint8))
    changes = {"body.position": (0.6, -1), "walknet.levelling": 0}
    trace = simulate("hector_walk", 3, sim=sim, world=world, cmd_vel=(0, 0, 0), set=changes)
    x, y, z = trace["body.true_position"][-1]
    ground = 0.6 * (40 + 2 * (16 + x * 33 / 4) + (16 + y * 33 / 6)) / 136
    assert z - ground == pytest.approx(0.24, abs=0.02)
    assert trace["body.foot_load"][-50:].sum(1).mean() == pytest.approx(116, rel=0.1)


def test_a_height_map_that_cannot_be_honoured_says_why():
    with pytest.raises(ConfigError, match="should be square"):
        load_world(height_map(np.zeros((3, 5), np.uint8)))
    with pytest.raises(ConfigError, match="<pos>"):
        load_world(world := height_map(np.zeros((3, 3), np.uint8), "<pos>1 0 0</pos>"))
    world = height_map(np.zeros((3, 3), np.uint8))
    Path("höhe 1.png").write_text("no image")
    with pytest.raises(ConfigError, match="cannot read the image"):
        load_world(world)


def test_the_command_keeps_another_world_and_names_a_wrong_key():
    assert cli("terrain", "gap", "--out", "w.sdf").returncode == 0
    assert "exists" in cli("terrain", "steps", "--out", "w.sdf").stderr
    assert Path("w.sdf").read_text() == (ROOT / "worlds/gap.sdf").read_text()
    assert (
        "Did you mean 'relief'"
        in cli("terrain", "rubble", "--out", "r.sdf", "--set", "relif=1").stderr
    )
