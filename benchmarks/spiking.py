"""The brain's engines, beside Brian2's best way to close a loop."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import brian2
from measuring import Figure, medians, timed

from neuromotor import load, run
from neuromotor.control.spiking.brain import Brain

TICKS = 200
TARGETS = {200: 4, 2000: 4, 20_000: 2}
SCRIPT = """
from brian2 import *
prefs.codegen.target = "cython"
seed(1)
defaultclock.dt = 1 * ms
model = '''dv/dt = (g + 1.75 - v) / (20*ms) : 1 (unless refractory)
           dg/dt = -g / (5*ms) : 1'''
cells = NeuronGroup({count}, model, threshold="v > 1",
                    reset="v = 0", refractory=2*ms, method="exact")
cells.v = "rand()"
wires = Synapses(cells, cells, "w : 1", on_pre="g_post += w")
wires.connect(j="k for k in sample(N_post, size=50)")
wires.w, wires.delay = "0.1 * randn()", "(1 + int(5 * rand())) * ms"
"""
IN_BRIAN2 = """
feed = PoissonGroup(len(cells) // 10, 0 * Hz)
into = Synapses(feed, cells, on_pre="g_post += 0.1")
into.connect(j="i")
out = SpikeMonitor(cells[-len(feed):], record=False)
drive, counts, stamps = feed.variables["rates"].get_value(), out.variables["count"].get_value(), []

@network_operation(dt=10 * ms)
def loop():
    drive[:] = 100 + counts.sum() % 7
    stamps.append(clock())

net = Network(collect())
"""


def _devices(count: int) -> dict[str, object]:
    feed = {"type": "poisson", "neurons": f"cells[:{count // 10}]", "variable": "g", "weight": 0.1}
    return {"feed": feed, "out": {"type": "rate", "neurons": f"cells[-{count // 10}:]"}}


def _script(count: int) -> Path:
    path = Path(f"net{count}.py").resolve()
    path.write_text(SCRIPT.format(count=count))
    return path


def _one_long_run(count: int) -> Callable[[], float]:
    """Return what times the ticks within a run, so that its set-up does not count."""
    brian2.start_scope()
    brian2.get_device().defaultclock = brian2.Clock(brian2.ms, name="defaultclock")
    names = {}
    exec(SCRIPT.format(count=count) + IN_BRIAN2, names)
    names["clock"] = time.perf_counter

    def measure() -> float:
        names["net"].run((TICKS + 1) * 10 * brian2.ms, namespace=names)
        return names["stamps"][-1] - names["stamps"][-1 - TICKS]

    return measure


def _ticks(brain: Brain) -> None:
    for _ in range(TICKS):
        brain.inputs.feed = 100 + brain.outputs.out % 7
        brain.step()


def engines() -> Iterator[Figure]:
    for count, target in TARGETS.items():
        params = {"script": _script(count), "devices": _devices(count)}
        brains = [Brain({**params, "engine": engine}) for engine in ("brian2", "compiled", "loihi")]
        for brain in brains:
            brain.reset(0)
        ours = [partial(timed, partial(_ticks, brain)) for brain in brains]
        peer, *times = (1e3 * t / TICKS for t in medians(_one_long_run(count), *ours))
        for brain, least, taken in zip(brains, (1 / 1.2, target, target), times, strict=True):
            rate = brain.outputs.out / (count // 10)
            detail = f"{taken:.3g} against {peer:.3g} ms per tick, at {rate:.0f} Hz"
            work = f"{brain.params.engine}, {count} neurons"
            yield Figure(work, peer / taken, "× one long Brian2 run", least, detail=detail)


def on_hector() -> Iterator[Figure]:
    brain = {"type": "brain", "script": _script(20_000), "devices": _devices(20_000)}
    summary = run(load("hector_walk", duration=60, set={"modules.brain": brain}))
    yield Figure(
        "Hector with 20,000 neurons, recorded", 60 / summary.wall_seconds, "× real time", 1
    )
