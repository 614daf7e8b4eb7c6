"""The bundled experiments with spiking brains."""

import pytest

from neuromotor import Simulation
from neuromotor.studies import reproduce


def test_the_rings_drive_sets_the_mouses_speed():
    with Simulation("mouse_spiking_trot") as simulation:
        for speed in (0.04, 0.1, 0):
            simulation.command((speed, 0, 0))
            simulation.advance(2)
            achieved = simulation.advance(6)["body.true_velocity"][:, 0].mean()
            assert achieved == pytest.approx(speed, rel=0.15, abs=1e-3)


def test_the_published_results_hold():
    checks = reproduce("spiking", quick=True)
    assert [check for check in checks if check.passed is False] == []
    assert sum(check.passed is True for check in checks) == 14
