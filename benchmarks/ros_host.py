"""The ROS host with a process per controller, against the same graph on stock executors."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, medians

from neuromotor import Simulation, load, run
from neuromotor.messages.topics import BODY

COMMAND = (0.08, 0, 0)
STOCK_TICKS = 300


def _stock() -> float:
    """Return the seconds per tick, having checked that the robot ended in the same place."""
    with Simulation(load("hector_walk", cmd_vel=COMMAND)) as simulation:
        expected = simulation.advance((STOCK_TICKS + 1) / 100)["body.true_position"][-1, 0]
        order, process_of = simulation.engine.order, simulation.experiment.process_of
    together = [name for name in order if process_of(name) == BODY]
    apart = [name for name in order if name not in together]
    start = [sys.executable, Path(__file__).with_name("stock_nodes.py"), str(STOCK_TICKS)]
    others = [subprocess.Popen([*start, name]) for name in apart]
    try:
        output = subprocess.check_output([*start, *together], timeout=120)
    finally:
        for process in others:
            process.kill()
            process.wait()
    seconds, x = map(float, output.split())
    assert x == expected
    return seconds / STOCK_TICKS


def _ours(processes: str = "separate") -> float:
    experiment = load("hector_walk", cmd_vel=COMMAND, duration=30)
    return run(experiment, host="ros", processes=processes).wall_seconds / 3000


def lockstep() -> Iterator[Figure]:
    paced = run(load("hector_walk", cmd_vel=COMMAND, duration=60), host="ros", rate=1)
    on_time = 100 * (1 - paced.metrics["late_ticks"])
    detail = f"60 s took {paced.wall_seconds:.2f} s"
    yield Figure("ROS host at 100 Hz", on_time, "% of ticks within 10 ms", 99, detail=detail)
    ours, stock, single = medians(_ours, _stock, lambda: _ours("single"), rounds=3)
    detail = f"{1e3 * ours:.2f} against {1e3 * stock:.1f} ms/tick; one process: {1e3 * single:.2f}"
    yield Figure("ROS host, unthrottled", stock / ours, "× stock executors", 5, detail=detail)
