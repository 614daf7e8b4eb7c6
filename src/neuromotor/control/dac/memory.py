"""The contextual layer's memories, and recall from them.

A *segment* is a prototype with the action that followed it. Long-term memory has `sequences` rows
of `segments` slots in a line. A sequence ends in its row's last slot, so a slot's place tells its
distance from the goal. An unused slot has a trigger of 0.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from neuromotor.control.dac.steps import ACTIONS, MAX_ACTION
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.port import Floats
from neuromotor.core.randomness import uniform

DAC5, DAC3, SEC = range(3)
_LANES = 64
"""Slots that are matched together, in the processor's registers."""


def empty(cues: int, segments: int, sequences: int) -> Values:
    blocks = -(-segments * sequences // _LANES)
    block = np.dtype((np.record, [("prototypes", "f4", (cues, _LANES))]))
    return {
        "recent": np.zeros((segments, cues)),
        "recent_actions": np.zeros(segments),
        "appended": np.int64(0),
        "blocks": np.zeros(blocks, block),
        **dict.fromkeys(("actions", "triggers", "collectors"), np.zeros(blocks * _LANES)),
        "rewards": np.zeros(sequences),
        "stored": np.int64(0),
        "tops": np.zeros(_LANES),
        "votes": np.zeros(ACTIONS),
        "sums": np.zeros(1, np.dtype((np.record, [("lanes", "f4", _LANES)]))),
    }


def long_term(state: Record) -> dict[str, Any]:
    """Return long-term memory, as arrays of shape (sequences, segments, …)."""
    shape = len(state.rewards), len(state.recent)
    slots = math.prod(shape)
    prototypes = np.concatenate(state.blocks["prototypes"].transpose(0, 2, 1))
    return {
        "prototypes": prototypes[:slots].reshape(*shape, -1),
        "actions": state.actions[:slots].reshape(shape),
        "used": state.triggers[:slots].reshape(shape) > 0,
        "rewards": state.rewards,
        "stored": state.stored,
    }


def set_long_term(state: Record, arrays: Mapping[str, Any]) -> None:
    """Undo `long_term`, with nothing primed."""
    if arrays["stored"] < 0 or np.abs(arrays["actions"]).max() > MAX_ACTION:
        raise ConfigError("it has a negative count, or an action that is not from −4 to 4.")
    slots, prototypes = arrays["used"].size, np.zeros((len(state.actions), state.recent.shape[1]))
    prototypes[:slots] = arrays["prototypes"].reshape(slots, -1)
    state.blocks["prototypes"] = prototypes.reshape(len(state.blocks), _LANES, -1).transpose(
        0, 2, 1
    )
    state.actions[:slots], state.triggers[:slots] = arrays["actions"].flat, arrays["used"].flat
    state.rewards, state.stored = arrays["rewards"], arrays["stored"]


@jitable
def append(state: Record, prototype: Floats) -> None:
    """Add a segment to short-term memory, whose action is not known yet."""
    for j in range(len(prototype)):
        state.recent[state.appended % len(state.recent), j] = prototype[j]
    state.appended += 1


@jitable
def consolidate(state: Record, reward: float) -> None:
    """Move short-term memory over the oldest sequence."""
    segments, row = len(state.recent), state.stored % len(state.rewards)
    for back in range(1, segments + 1 if state.appended else 0):
        slot, source = (row + 1) * segments - back, (state.appended - back) % segments
        state.triggers[slot] = back <= state.appended
        state.actions[slot] = state.recent_actions[source]
        block = state.blocks[slot // _LANES]
        for j in range(state.recent.shape[1]):
            block.prototypes[j, slot % _LANES] = state.recent[source, j]
    if state.appended:
        state.rewards[row], state.stored, state.appended = reward, state.stored + 1, 0


@jitable
def _collect(params: Record, state: Record, prototype: Floats, used: int) -> float:
    """Write c = (1 − m)·t, or 1 − m·t, where m is the mean mismatch. Return the greatest.

    `tops` gets each lane's greatest, so that most lanes need no second look.
    """
    sums, tops, share = state.sums[0].lanes, state.tops, 1.0 / len(prototype)
    tops[:], product, decay = 0.0, params.product, params.decay
    for number in range(-(-used // _LANES)):
        stored = state.blocks[number].prototypes
        sums[:] = 0.0
        for j in range(len(prototype)):
            seen = np.float32(prototype[j])
            for lane in range(_LANES):
                sums[lane] += abs(stored[j, lane] - seen)
        for lane in range(_LANES):
            slot = np.uint64(number * _LANES + lane)
            mismatch, trigger = sums[lane] * share, state.triggers[slot]
            value = (1.0 - mismatch) * trigger if product else 1.0 - mismatch * trigger
            state.collectors[slot] = value = value if trigger > 0.0 else 0.0
            state.triggers[slot] += decay * (1.0 - trigger) if trigger > 0.0 else 0.0
            tops[lane] = value if value > tops[lane] else tops[lane]
    return float(tops.max())


@jitable
def _choose(params: Record, state: Record) -> int:
    if params.rule != SEC:
        return int(np.argmax(state.votes))
    drawn = uniform(state) * state.votes.sum()
    for action in range(ACTIONS - 1):
        drawn -= state.votes[action]
        if drawn <= 0.0:
            return action
    return ACTIONS - 1


@jitable
def _vote(params: Record, state: Record, slot: int) -> None:
    segments = len(state.recent)
    distance = segments - slot % segments
    worth = 1.0 / distance
    if params.rule == SEC:
        worth = state.rewards[slot // segments] * math.exp(-distance / (0.9 * segments))
    state.votes[int(state.actions[slot]) + MAX_ACTION] += state.collectors[slot] * worth
    if distance > 1:
        base = state.triggers[slot + 1] if params.rule == SEC else 1.0
        state.triggers[slot + 1] = max(base + (params.priming - 1.0), 1e-9)


@jitable
def recall(params: Record, state: Record, prototype: Floats) -> tuple[int, int]:
    """Let the segments that match vote, and prime their successors. Return count and action."""
    used, count = min(state.stored, len(state.rewards)) * len(state.recent), 0
    best = _collect(params, state, prototype, used)
    least = best if params.rule == DAC3 else params.closeness * best
    state.votes[:] = 0.0
    for lane in range(_LANES):
        for slot in range(lane, used if state.tops[lane] >= least else 0, _LANES):
            collector, room = state.collectors[slot], params.rule != DAC3 or not count
            if collector >= least and collector > params.threshold and room:
                _vote(params, state, slot)
                count += 1
    return count, _choose(params, state) - MAX_ACTION if count else 0
