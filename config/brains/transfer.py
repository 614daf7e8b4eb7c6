"""The transfer functions of the bundled spiking experiments."""

import numpy as np


def eyes(image):
    """Return the Braitenberg brain's rates, from the shares of all pixels that are red."""
    red = image[..., 0] > 2.0 * image[..., 1:].max(axis=2)
    left, right = (half.sum() / red.size for half in np.hsplit(red, 2))
    return 2000 * left, 2000 * right, 2000 * left, 2000 * right, 75 * (1 - left - right)


def wheels(potentials, memory, gain=0.08, smoothing=0.1):
    """Return the published velocity, smoothed and scaled down to what legs can do."""
    before = getattr(memory, "mean", 0.0)
    left, right = memory.mean = before + smoothing * (potentials - before)
    return 1.5 * gain * 20 * min(left, right), 0, gain * 100 * (right - left)


def ring_drive(cmd_vel, stride=0.115):
    """Drive the ring as hard as the robot is to go fast. A step covers `stride` metres."""
    return max(cmd_vel[0], 0) / stride


def trot(spikes, neurons=100):
    """Return the legs' phases from the ring's latest spike, with diagonal legs together."""
    fired = spikes[spikes[:, 0] >= 0, 0]
    return (fired[-1] / neurons + np.array([0.5, 0, 0, 0.5])) % 1 if len(fired) else None


def cues(t, vision=80, occluded=25, sound=40, swing=15):
    """Return place and gain for both senses. The target swings, and passes behind a screen."""
    place = 25 + swing * np.sin(2 * np.pi * t / 10)
    return (place, occluded if abs(place - 25) < 7 else vision), (place, sound)


def look(estimate):
    """Turn the head to the decoded place, from 0 on the right to 50 on the left."""
    place, spikes = estimate
    return ((place - 25) / 25, 0) if spikes else None
