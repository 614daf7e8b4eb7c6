"""What a foraging robot did in each phase, gathered from the ticks as they pass."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from neuromotor.control.dac.steps import ESCAPE
from neuromotor.core.port import Floats
from neuromotor.core.trace import Signal, Trace

METRICS = {
    "targets": ("", "Targets per 1,000 steps of recall"),
    "collisions": ("", "Collisions per 1,000 steps of recall"),
    "trials_won": ("", "Share of the trials in recall that reached the target"),
    "discrepancy": ("", "Mean discrepancy of the adaptive layer"),
    "behavioural_entropy": ("bit", "Entropy of the robot's places during recall"),
    "sampling_entropy": ("bit", "Entropy of what it saw during recall"),
    "transition_entropy": ("bit", "Entropy of its next target, given the last, during recall"),
    "contextual_onset": ("", "The step at which the contextual layer switched on"),
}
_NEEDED = ("protocol.lit", "reactive.step", "perception.cues", "body.true_target")
_SCORED_CYCLES = 2
_MAX_PHASES, _MAX_POINTS = 40, 4000


def entropy(counts: Iterable[float]) -> float:
    """Return −Σ p·log₂ p."""
    shares = np.array(list(counts), float)
    shares /= shares.sum()
    return float(-(shares * np.log2(shares)).sum())


def _tally(counter: Counter[int], keys: Any) -> None:
    distinct, counts = np.unique(keys, return_counts=True)
    counter.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


@dataclass
class Phase:
    """Sums over the steps of one phase.

    Attributes:
        error, seeing: The summed discrepancy, and the steps with any cue.
        places, views: How often the robot was in each cell, and saw each pattern of hues.
        transitions: How often it went from one target to another.
        path: Its places in the first steps, with NaN between two trials.
    """

    cycle: int
    lit: bool
    steps: int = 0
    targets: int = 0
    collisions: int = 0
    trials: int = 0
    seeing: int = 0
    error: float = 0.0
    places: Counter[int] = field(default_factory=Counter)
    views: Counter[int] = field(default_factory=Counter)
    transitions: Counter[tuple[int, int]] = field(default_factory=Counter)
    path: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    last_target: int | None = None

    def add(self, trace: Trace) -> None:
        stepping = np.flatnonzero(trace["reactive.step"])
        places = trace["body.true_position"][stepping, :2]
        self.steps += len(stepping)
        self.collisions += np.count_nonzero(trace["reactive.reflex"][stepping] == ESCAPE)
        if "adaptive.error" in trace.signals:
            seeing = stepping[trace["adaptive.sees"][stepping] > 0]
            self.error += trace["adaptive.error"][seeing].sum()
            self.seeing += len(seeing)
        restarts = np.flatnonzero(trace["reactive.fresh_start"][stepping])
        self.trials += len(restarts)
        drawn = np.insert(places, restarts, np.nan, axis=0)
        self.path = np.vstack([self.path, drawn[: _MAX_POINTS - len(self.path)]])
        for target in trace["body.true_target"][trace["body.reward"] > 0].astype(int).tolist():
            if self.last_target is not None:
                self.transitions[self.last_target, target] += 1
            self.targets, self.last_target = self.targets + 1, target
        if not self.lit:
            cells = np.floor(places / (2 * trace["reactive.stride"][stepping, None]))
            _tally(self.places, cells.astype(np.int64) @ (1, 2**31))
            cues = trace["perception.cues"][stepping]
            hues = (1 + cues.argmax(axis=2)) * cues.any(axis=2)
            _tally(self.views, hues @ (cues.shape[2] + 1) ** np.arange(cues.shape[1]))


class Foraging:
    """The last phases of a run with the modules of a `dac` and a `protocol`.

    Attributes:
        found_at: By target, where the robot last reached it.
    """

    def __init__(self) -> None:
        self.phases: list[Phase] = []
        self.found_at: dict[int, Floats] = {}
        self._steps = 0
        self._onset: int | None = None
        self._waited = False

    @classmethod
    def of(cls, signals: Mapping[str, Signal]) -> "Foraging | None":
        return cls() if signals.keys() >= set(_NEEDED) else None

    def add(self, trace: Trace) -> None:
        counts = self._steps + np.cumsum(trace["reactive.step"], dtype=int)
        self._steps = int(counts[-1])
        if self._onset is None and "contextual.waiting" in trace.signals:
            waiting = trace["contextual.waiting"] > 0
            # The count of a run that goes on from another does not begin at 0.
            self._waited |= bool(waiting[0] and not trace.time[0])
            self._onset = next(iter(counts[~waiting & self._waited]), None)
        for row in np.flatnonzero(trace["body.reward"]):
            target = int(trace["body.true_target"][row])
            self.found_at[target] = trace["body.true_position"][row, :2].copy()
        numbers = 2 * trace["protocol.cycle"] + 1 - trace["protocol.lit"]
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        for start, end in zip(starts, [*starts[1:], len(trace)], strict=True):
            key = int(numbers[start] // 2), not numbers[start] % 2
            if not self.phases or (self.phases[-1].cycle, self.phases[-1].lit) != key:
                self.phases = [*self.phases[1 - _MAX_PHASES :], Phase(*key)]
            self.phases[-1].add(trace.part(slice(start, end)))

    def scored(self) -> list[Phase]:
        """Return the phases of the last two cycles that have come to their recall."""
        cycles = [p.cycle for p in self.phases if not p.lit and p.steps][-_SCORED_CYCLES:]
        return [phase for phase in self.phases if phase.cycle in cycles]

    def transitions(self) -> Counter[tuple[int, int]]:
        """Return those of the scored recall."""
        return sum((phase.transitions for phase in self.scored() if not phase.lit), Counter())

    def metrics(self) -> dict[str, float]:
        values = {} if self._onset is None else {"contextual_onset": float(self._onset)}
        if not (dark := [phase for phase in self.scored() if not phase.lit]):
            return values
        per_thousand = 1000 / sum(phase.steps for phase in dark)
        values["targets"] = per_thousand * sum(phase.targets for phase in dark)
        values["collisions"] = per_thousand * sum(phase.collisions for phase in dark)
        if trials := sum(phase.trials for phase in dark):
            values["trials_won"] = sum(phase.targets for phase in dark) / trials
        if seeing := sum(phase.seeing for phase in self.scored()):
            values["discrepancy"] = sum(phase.error for phase in self.scored()) / seeing
        for name, kind in {"behavioural_entropy": "places", "sampling_entropy": "views"}.items():
            values[name] = entropy(sum((getattr(p, kind) for p in dark), Counter[int]()).values())
        if (pairs := self.transitions()) and len(self.found_at) > 1:
            firsts = Counter(first for first, _ in pairs.elements())
            values["transition_entropy"] = entropy(pairs.values()) - entropy(firsts.values())
        return values
