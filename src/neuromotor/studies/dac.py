"""Distributed Adaptive Control and two-phase conditioning, as in Verschure's lecture of 2008."""

from collections.abc import Iterator

from neuromotor.experiment.conductor import Progress
from neuromotor.studies import Check, conditioning, foraging


def checks(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    ten = range(seed, seed + 10)
    rows = [
        *foraging.in_the_plane(quick, seed, progress),
        *conditioning.without_a_robot(range(seed, seed + (30 if quick else 300))),
        *conditioning.avoidance("disc", ten, progress),
    ]
    if not quick:
        rows += foraging.on_legs("hector", ten, progress)
        rows += conditioning.avoidance("hector", ten, progress)
    return iter(sorted(rows, key=_number))


def _number(check: Check) -> int:
    first = check.result.split()[0]
    return int(first) if first.isdigit() else 100
