"""The experimenter's part in conditioning: trials of cues, with or without the US."""

import numpy as np
from pydantic import Field, model_validator

from neuromotor.control.conditioning.stimuli import Names
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port

_MAX_TRIALS = 100_000


@jitable
def present(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    if state.steps == state.lengths[min(state.trial, len(state.lengths) - 1)]:
        state.trial, state.steps = state.trial + 1, 0
    trial, step, state.steps = state.trial, state.steps, state.steps + 1
    outputs.trial, going = min(trial, state.count), trial < state.count
    outputs.us = going and step == state.us_at[trial]
    for cue in range(len(outputs.cues)):
        outputs.cues[cue] = going and step == 0 and state.cues[trial, cue] > 0.0


class Phase(Parameters):
    trials: list[str] = Field(min_length=1, max_length=1000)
    """Each one's cues, with a + if the US follows, as in `A B+`."""
    blocks: int = Field(1, ge=0, le=_MAX_TRIALS)
    """How often they are all given, in a random order."""
    interval: float = Field(0.4, ge=0)
    """Seconds from the cues to the US."""
    period: float = Field(4.0, gt=0, le=1e6)
    """Seconds from one trial to the next."""


class Schedule(KernelModule):
    """Gives cues and the unconditioned stimulus (US) as pulses of one tick, phase by phase."""

    class Params(Parameters):
        cues: Names = ["A"]
        """Their names."""
        phases: list[Phase] = Field(min_length=1, max_length=1000)
        """In their order."""

        @model_validator(mode="after")
        def _is_possible(self) -> "Schedule.Params":
            for phase in self.phases:
                if phase.interval >= phase.period and any("+" in text for text in phase.trials):
                    raise ValueError("an interval must be shorter than the period.")
                for cue in (cue for text in phase.trials for cue in text.rstrip("+ ").split()):
                    if cue not in self.cues:
                        raise ValueError(f"there is no cue '{cue}'. {suggest(cue, self.cues)}")
            if sum(phase.blocks * len(phase.trials) for phase in self.phases) > _MAX_TRIALS:
                raise ValueError(f"that is more than the limit of {_MAX_TRIALS} trials.")
            return self

    kernel = staticmethod(present)

    def declare(self) -> None:
        if min(phase.period for phase in self.params.phases) < 2 * self.dt:
            raise ConfigError(f"the period must be at least two steps of {self.dt:g} s.")
        self.output_ports = {
            "cues": Port(
                self.params.cues, doc="1 at the start of a trial that has the cue.", pulse=True
            ),
            "us": Port(doc="1 at the US.", pulse=True),
            "trial": Port(doc="How many trials are over."),
        }

    def constants(self) -> Values:
        return {}

    def initial_state(self, seed: int) -> Values:
        random = np.random.default_rng(seed)
        trials = [
            (text.strip(), round(phase.interval / self.dt), round(phase.period / self.dt))
            for phase in self.params.phases
            for _ in range(phase.blocks)
            for text in random.permutation(phase.trials).tolist()
        ]
        # Schedules of different lengths then share their compiled code.
        room = 512 if len(trials) <= 512 else _MAX_TRIALS
        cues, us_at = np.zeros((room, len(self.params.cues))), np.full(room, -1)
        lengths = np.ones(room, np.int64)
        for row, (text, steps, length) in enumerate(trials):
            lengths[row] = length
            cues[row] = [cue in text.rstrip("+ ").split() for cue in self.params.cues]
            us_at[row] = steps if text.endswith("+") else -1
        counters = dict.fromkeys(("trial", "steps"), np.int64(0))
        return {"cues": cues, "us_at": us_at, "lengths": lengths, "count": len(trials), **counters}
