"""DAC in populations, and recall from a large memory."""

import time
from collections.abc import Iterator

import numpy as np
from measuring import Figure, medians, timed

from neuromotor import Simulation, load, sweep
from neuromotor.control.dac.contextual import Contextual
from neuromotor.studies.foraging import forage

ROBOTS, STEPS = 200, 20_000


def population() -> Iterator[Figure]:
    sweep("dac_forage", seeds=1, trial=forage)
    seconds = timed(lambda: sweep("dac_forage", seeds=ROBOTS, trial=forage, workers=1))
    with Simulation(load("dac_forage"), fuse=False) as simulation:
        simulation.advance(1000)
        stepped = 10_000 / timed(lambda: simulation.advance(1000))
    rate = ROBOTS * STEPS / seconds
    detail = f"{rate / stepped:.1f} × the same kernels called one by one"
    yield Figure(f"{ROBOTS} robots on one core, scored", rate, "steps/s", 100_000, detail=detail)


def recall() -> Iterator[Figure]:
    layer, random = Contextual({"sequences": 500, "segments": 50}), np.random.default_rng(0)
    layer.reset(0)
    stored = random.random((500, 50, 36))
    full = {"prototypes": stored, "used": np.ones((500, 50)), "stored": 500, "enabled": True}
    layer.take_learned({**layer.learned(), **full})
    layer.inputs.step = layer.inputs.sees = 1

    def ours() -> float:
        layer.inputs.prototype = stored[random.integers(500), random.integers(50)].reshape(6, 6)
        began = time.perf_counter()
        layer.step()
        assert layer.outputs.selected >= 1
        return time.perf_counter() - began

    ours()
    mine, plain = medians(
        lambda: np.median([ours() for _ in range(200)]),
        lambda: timed(lambda: np.abs(stored - stored[7, 7]).mean(axis=2).argmax()),
    )
    detail = f"NumPy takes {1e3 * plain:.2f} ms for the distances alone"
    yield Figure("recall from 500 × 50 segments", 1e3 * mine, "ms", at_most=1, detail=detail)
