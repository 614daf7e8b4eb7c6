"""The gait's rhythm: one clock, and each leg's place in it."""

import numpy as np
from pydantic import Field

from neuromotor.control.command import GAITS, gait_port
from neuromotor.control.quadruped.anatomy import phase_port
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots.vectors import approach, clip

PATTERNS = {
    "trot": (0.5, (0.5, 0.0, 0.0, 0.5)),
    "walking_trot": (0.6, (0.5, 0.0, 0.0, 0.5)),
    "walk": (0.68, (0.63, 0.14, 0.0, 0.54)),
}
"""The share of a step in stance, and how far fl, fr, hl and hr are ahead of the clock."""
_MORPHING = 0.1
"""Per step. At this rate, a change of gait never makes a leg go back in its step."""


@jitable
def beat(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Advance φ = (∫f·dt + offset) mod 1, and map swing onto [0, ½) and stance onto [½, 1)."""
    steps = inputs.frequency * params.dt if 0.0 < inputs.frequency < np.inf else 0.0
    gait = int(clip(inputs.gait, 0.0, len(GAITS) - 1.0) + 0.5) if inputs.gait >= 0.0 else 0
    change = _MORPHING * steps if state.started else 1.0
    state.started = True
    state.clock = (state.clock + steps) % 1.0
    duty = outputs.duty = state.duty = approach(state.duty, params.duties[gait], change)
    for leg in range(4):
        state.offsets[leg] = approach(state.offsets[leg], params.offsets[gait, leg], change)
        phase, swing = (state.clock + state.offsets[leg]) % 1.0, 1.0 - duty
        outputs.phase[leg] = (phase / swing if phase < swing else 1.0 + (phase - swing) / duty) / 2


class RhythmParams(Parameters):
    trot_duty: float = Field(0.5, ge=0.3, le=0.8)
    """The share of a trot's step that a foot is in stance."""


class Rhythm(KernelModule):
    """Gives four legs their phases, and changes between gaits within about two steps."""

    Params = RhythmParams
    kernel = staticmethod(beat)
    plots = (Plot("Rhythm: stance phases", "phase", bands=True, recent=True),)
    input_ports = {
        "frequency": Port(unit="Hz", doc="Steps per second."),
        "gait": gait_port(default=0),
    }
    output_ports = {
        "phase": phase_port(),
        "duty": Port(doc="The share of a step in stance.", default=0.5),
    }

    def constants(self) -> Values:
        duties, offsets = zip(*(PATTERNS[name] for name in GAITS), strict=True)
        own = [
            self.params.trot_duty if g == "trot" else d for g, d in zip(GAITS, duties, strict=True)
        ]
        return {"dt": self.dt, "duties": own, "offsets": offsets}

    def initial_state(self, seed: int) -> Values:
        return {"clock": 0.0, "duty": 0.5, "offsets": np.zeros(4), "started": False}
