"""The auditory cortex, in which a tone that matters recruits more cells.

The mechanism is that of Sánchez-Montañés et al. (2002). Its constants are ours.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from neuromotor.control.conditioning.stimuli import onset
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Floats, Port
from neuromotor.core.randomness import normal

_CHANNELS, _CELLS, _TONE_WIDTH = 40, 36, 1.5
_TUNED = 2.0
"""The drive above which a cell represents a tone."""


@jitable
def _drive(weights: Floats, sound: Floats) -> float:
    total = 0.0
    for channel in range(len(sound)):
        total += weights[channel] * sound[channel]
    return total


@jitable
def _listen(state: Record, sound: Floats, arousal: float) -> int:
    """Let the cells race the inhibition, and learn. Return how many the sound drives strongly."""
    first, strong = math.inf, 0
    for cell in range(_CELLS):
        drive = _drive(state.weights[cell], sound) * (1.0 + 0.03 * normal(state))
        state.latencies[cell] = -20.0 * math.log(1.0 - 1.0 / drive) if drive > 1.0 else math.inf
        first, strong = min(first, state.latencies[cell]), strong + int(drive > _TUNED)
    for cell in range(_CELLS):
        weights, latency = state.weights[cell], state.latencies[cell]
        for channel in range(_CHANNELS if latency < math.inf else 0):
            # In ms. Only a spike that comes before the inhibition gets back into the dendrite.
            if latency <= first + 1.0 + 12.0 * max(arousal, 0.0):
                weights[channel] += 0.2 * (sound[channel] - weights[channel])
            else:
                weights[channel] += 0.02 * sound[channel] * (state.rest[cell] - weights[channel])
    return strong


@jitable
def hear(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    outputs.salient, heard = 0.0, False
    for tone in range(len(params.sounds)):
        if onset(inputs.cues[tone], state.before, tone):
            strong, heard = _listen(state, params.sounds[tone], inputs.arousal), True
            outputs.salient = outputs.salient > 0.0 or strong >= params.quorum
    if heard or not state.counted:
        outputs.cells[:], state.counted = 0.0, True
        for cell in range(_CELLS):
            best, favourite = _TUNED, -1
            for tone in range(len(params.sounds)):
                drive = _drive(state.weights[cell], params.sounds[tone])
                if drive > best:
                    best, favourite = drive, tone
            if favourite >= 0:
                outputs.cells[favourite] += 1.0


class Cortex(KernelModule):
    """36 cells that hear tones on 40 channels. Arousal delays their inhibition, so more learn."""

    class Params(Parameters):
        tones: dict[str, Annotated[float, Field(ge=0, le=_CHANNELS - 1)]] = Field(
            {"A": 4, "B": 12, "C": 20, "D": 28, "E": 36}, min_length=1, max_length=100
        )
        """Each cue's channel."""
        quorum: int = Field(4, ge=0, le=_CELLS)
        """How many cells must represent a tone for it to be passed on."""

    kernel = staticmethod(hear)
    plots = (Plot("Cortex: cells tuned to each tone", "cells"),)

    def declare(self) -> None:
        names = list(self.params.tones)
        self.input_ports = {
            "cues": Port(names, doc="Above 0.5 while a tone sounds."),
            "arousal": Port(doc="The amygdala's value of that tone.", default=0),
        }
        self.output_ports = {
            "salient": Port(
                doc="1 at the onset of a tone that enough cells represent.", pulse=True
            ),
            "cells": Port(names, doc="How many are tuned to each tone."),
        }

    def learned(self) -> Mapping[str, Any]:
        tones = f"the tones {self.params.tones}"
        return {"tones": tones, "weights": self.state.weights, "baselines": self.state.rest}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        self.state.weights, self.state.rest = arrays["weights"], arrays["baselines"]

    def constants(self) -> Values:
        off = np.arange(_CHANNELS) - np.array(list(self.params.tones.values()))[:, None]
        return {"sounds": np.exp(-0.5 * (off / _TONE_WIDTH) ** 2), "quorum": self.params.quorum}

    def initial_state(self, seed: int) -> Values:
        random = np.random.default_rng(seed)
        rest = random.uniform(0.28, 0.45, _CELLS)
        return {
            "rest": rest,
            "weights": rest[:, None] + random.uniform(-0.05, 0.05, (_CELLS, _CHANNELS)),
            "latencies": np.zeros(_CELLS),
            "before": np.zeros(len(self.params.tones)),
            "counted": False,
            "random": np.uint64(seed),
        }
