"""From the camera to the brain, and from the brain to the legs."""

import numpy as np


def see(image):
    """Return a rate in Hz for each eye, from the red in its half of the image."""
    red = (image[..., 0] > 100) & (image[..., 1] < 50)
    shares = np.array([half.mean() for half in np.hsplit(red, 2)])
    return 900 * np.sqrt(shares / max(shares.max(), 1e-9))


def drive(rates):
    """Turn towards the busier pool. While both are quiet, turn on the spot to look around."""
    left, right = rates
    if left + right < 50:
        return 0, 0, 0.3
    return 0.1, 0, 0.25 * (left - right) / (left + right)
