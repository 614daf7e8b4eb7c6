import numpy as np
import pytest

from neuromotor import Simulation
from neuromotor.robots.geometry import heading

from support import COMPASS, simulate


@pytest.mark.parametrize("name", ["hector_walk", COMPASS])
def test_fused_and_stepped_runs_are_identical(name):
    with Simulation(name, fuse=False) as stepped:
        np.testing.assert_array_equal(stepped.advance(5).rows, simulate(name, 5).rows)


@pytest.mark.parametrize("seconds", [0, 2.37])
@pytest.mark.parametrize("name", ["hector_walk", COMPASS])
def test_a_copy_a_restored_snapshot_and_a_reset_all_go_on_identically(name, seconds):
    with Simulation(name) as simulation:
        simulation.advance(seconds)
        snapshot, twin = simulation.snapshot(), simulation.copy()
        expected = simulation.advance(3).rows
        np.testing.assert_array_equal(twin.advance(3).rows, expected)
        simulation.restore(snapshot)
        np.testing.assert_array_equal(simulation.advance(3).rows, expected)
        simulation.reset()
        simulation.advance(seconds)
        np.testing.assert_array_equal(simulation.advance(3).rows, expected)


def test_another_seed_gives_another_run():
    first, second = (
        simulate("hector_walk", 1, seed=seed)["body.joint_position"] for seed in (1, 2)
    )
    assert (first != second).any()


def test_a_users_module_steers_the_robot():
    assert heading(simulate(COMPASS, 12)["body.orientation"][-1]) == pytest.approx(0.5, abs=0.05)
