"""Forward and inverse kinematics of a leg with any number of revolute joints.

A *chain* is a record of the leg with all angles at zero, in the trunk's frame: the joints'
unit `axes` (n, 3), `points` on them (n, 3), the `foot` (3,), limits `lower` and `upper` (n,),
and the angles `rest` (n,) from which searches start.
"""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import Vec, add, clip, cross, dot, rotate, scale, store, sub, vec

_TOLERANCE = 1e-6
"""Metres."""
_HOMING = 0.05
_MAX_TURN = 0.3
"""Radians per iteration, so that a far target cannot flip the knee."""


@jitable
def foot_position(chain: Record, angles: Floats, jacobian: Floats) -> Vec:
    """Return the foot in the trunk's frame, and write ∂foot/∂angle into `jacobian` (n, 3)."""
    return carried(chain, vec(chain.foot), angles, jacobian)


@jitable
def carried(chain: Record, foot: Vec, angles: Floats, jacobian: Floats) -> Vec:
    """Do the same for any point that the first len(angles) joints carry.

    This is the product of exponentials, applied from that point inwards.
    """
    for joint in range(len(angles) - 1, -1, -1):
        axis, point = vec(chain.axes[joint]), vec(chain.points[joint])
        cos, sin = math.cos(angles[joint]), math.sin(angles[joint])
        lever = rotate(sub(foot, point), axis, cos, sin)
        foot = add(point, lever)
        store(jacobian[joint], cross(axis, lever))
        for outer in range(joint + 1, len(angles)):
            store(jacobian[outer], rotate(vec(jacobian[outer]), axis, cos, sin))
    return foot


@jitable
def solve_gram(jacobian: Floats, damping: float, right: Vec) -> Vec:
    """Solve (J·Jᵀ + damping·I)·x = right, for J with one column per row of `jacobian`."""
    a, b, c = (damping, 0.0, 0.0), (0.0, damping, 0.0), (0.0, 0.0, damping)
    for joint in range(len(jacobian)):
        column = vec(jacobian[joint])
        a = add(a, scale(column, column[0]))
        b = add(b, scale(column, column[1]))
        c = add(c, scale(column, column[2]))
    bc, ca, ab = cross(b, c), cross(c, a), cross(a, b)
    return scale((dot(right, bc), dot(right, ca), dot(right, ab)), 1.0 / dot(a, bc))


@jitable
def reach(chain: Record, target: Vec, angles: Floats, jacobian: Floats, iterations: int) -> float:
    """Move `angles` within their limits until the foot is at `target`, or as near as they get.

    Damped least squares: Δθ = Jᵀ(J·Jᵀ + λ·I)⁻¹·e, with λ = |e|²/2 so that it converges
    quadratically on a reachable target and stays calm before an unreachable one.

    Returns:
        The distance left, in metres, as measured before the last correction.
    """
    squared = 0.0
    for _ in range(iterations):
        error = sub(target, foot_position(chain, angles, jacobian))
        squared = dot(error, error)
        if squared < _TOLERANCE**2:
            break
        pull = solve_gram(jacobian, 0.5 * squared, error)
        for joint in range(len(angles)):
            turn = clip(dot(vec(jacobian[joint]), pull), -_MAX_TURN, _MAX_TURN)
            angles[joint] = clip(angles[joint] + turn, chain.lower[joint], chain.upper[joint])
    return math.sqrt(squared)


@jitable
def follow(chain: Record, target: Vec, angles: Floats, jacobian: Floats) -> float:
    """Take a leg to a target near its last one, and return the distance left.

    A leg with joints to spare is drawn to its resting angles, so that it cannot wander off.
    """
    if len(angles) > 3:
        for joint in range(len(angles)):
            angles[joint] += _HOMING * (chain.rest[joint] - angles[joint])
    return reach(chain, target, angles, jacobian, 6)
