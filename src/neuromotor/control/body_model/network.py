"""The body level of the hexapod's MMC network (Schilling et al. 2012).

Each variable becomes the mean of its old value and of every estimate that its neighbours give.
Segments k = 0, 1, 2 run from front to hind, and leg i belongs to segment i // 2.

The network is a record of vectors:
    s (3, 3): segment rear → front.
    a, b (6, 3): mount → segment front, and → segment rear.
    leg, f (6, 3): mount → foot (l in the paper), and segment front → foot.
    ground (6, 6, 3): foot i → foot j, frozen at touchdown (F in the paper).
    grounded (6,): which legs are in stance.
    front_pull, rear_pull (6, 3): the disturbances δF and δB that each leg sees.
"""

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import ZERO, Vec, add, cross, norm, scale, store, sub, vec

DAMPING = 5.0


def initial_network(mounts: Floats, feet: Floats) -> Values:
    """Build the network for mounts and feet (6, 3), with the segments meeting between mounts."""
    centres = mounts.reshape(3, 2, 3).mean(axis=1)
    joints = (centres[:-1] + centres[1:]) / 2
    ends = np.array([2 * centres[0] - joints[0], *joints, 2 * centres[2] - joints[1]])
    fronts, rears = np.repeat(ends[:-1], 2, axis=0), np.repeat(ends[1:], 2, axis=0)
    return {
        "s": ends[:-1] - ends[1:],
        "a": fronts - mounts,
        "b": rears - mounts,
        "leg": feet - mounts,
        "f": feet - fronts,
        "ground": feet[None] - feet[:, None],
        "grounded": np.ones(6, bool),
        **{name: np.zeros((6, 3)) for name in ("front_pull", "rear_pull", "new_leg", "new_f")},
    }


@jitable
def _mount_to_mount(net: Record, i: int, j: int) -> Vec:
    """c_ij, along the shortest way through the trunk."""
    first, second = min(i, j), max(i, j)
    apart = second // 2 - first // 2
    way = sub(net.b[first], net.b[second] if apart == 0 else net.a[second])
    if apart == 2:
        way = sub(way, net.s[1])
    return way if i < j else scale(way, -1.0)


@jitable
def _segment_front(net: Record, k: int) -> Vec:
    front = ZERO
    for before in range(k):
        front = sub(front, net.s[before])
    return front


@jitable
def _others_grounded(net: Record, i: int) -> int:
    count = 0
    for j in range(6):
        if j != i and net.grounded[j]:
            count += 1
    return count


@jitable
def put_down(net: Record, i: int, leg: Vec) -> None:
    """Register a touchdown, freezing F_ij = l_j + c_ij − l_i."""
    net.grounded[i] = True
    store(net.leg[i], leg)
    store(net.f[i], sub(leg, net.a[i]))
    for j in range(6):
        if j != i:
            between = sub(add(net.leg[j], _mount_to_mount(net, i, j)), leg)
            store(net.ground[i, j], between)
            store(net.ground[j, i], scale(between, -1.0))


@jitable
def _residual(net: Record, k: int) -> Vec:
    """r_k = l − b − f − s_k, for the segment's left leg."""
    return sub(sub(net.leg[2 * k], net.b[2 * k]), add(net.f[2 * k], net.s[k]))


@jitable
def pull_by_head(net: Record, length: float) -> None:
    """Pull at the front of a jointed trunk: δF = (pull, r_0, r_1) and δB = (−r_1, −r_2, 0)."""
    ahead = (net.s[0, 0], net.s[0, 1], 0.0)
    for i in range(6):
        k = i // 2
        store(net.front_pull[i], _residual(net, k - 1) if k else scale(ahead, length / norm(ahead)))
        store(net.rear_pull[i], scale(_residual(net, k + 1), -1.0) if k < 2 else ZERO)


@jitable
def pull_rigidly(net: Record, mounts: Floats, shift: Vec, turn: Vec) -> None:
    """Pull so that the next iteration moves a rigid trunk by exactly `shift` and `turn`.

    Every leg feels the pull at once, scaled up by the number of terms in its mean.
    """
    for i in range(6):
        motion = add(shift, cross(turn, add(mounts[i], net.leg[i])))
        pull = scale(motion, 1.0 + DAMPING + _others_grounded(net, i))
        store(net.front_pull[i], pull)
        store(net.rear_pull[i], pull)


@jitable
def turn_ground(net: Record, turn: Vec) -> None:
    """Keep the network in the trunk's frame while the trunk turns by a small angle."""
    for i in range(6):
        for j in range(6):
            store(net.ground[i, j], sub(net.ground[i, j], cross(turn, net.ground[i, j])))


@jitable
def iterate(net: Record, jointed: bool) -> None:
    """Update all vectors at once. The sums run over the n other legs in stance.

    l_i′ = [f_i + b_i + s_k − δB + d·l_i + Σ(l_j + c_ij − F_ij)] / (1 + d + n)
    f_i′ = [l_i − b_i − s_k − δF + d·f_i + Σ(f_j + e_ij − F_ij)] / (1 + d + n)
    """
    for i in range(6):
        to_front = add(net.b[i], net.s[i // 2])
        leg = add(sub(add(net.f[i], to_front), net.rear_pull[i]), scale(net.leg[i], DAMPING))
        f = add(sub(sub(net.leg[i], to_front), net.front_pull[i]), scale(net.f[i], DAMPING))
        for j in range(6):
            if j != i and net.grounded[j]:
                between_fronts = sub(_segment_front(net, j // 2), _segment_front(net, i // 2))
                leg = add(leg, sub(add(net.leg[j], _mount_to_mount(net, i, j)), net.ground[i, j]))
                f = add(f, sub(add(net.f[j], between_fronts), net.ground[i, j]))
        share = 1.0 / (1.0 + DAMPING + _others_grounded(net, i))
        store(net.new_leg[i], scale(leg, share))
        store(net.new_f[i], scale(f, share))
    for i in range(6):
        store(net.leg[i], net.new_leg[i])
        store(net.f[i], net.new_f[i])
    if jointed:
        for k in range(3):
            _iterate_segment(net, k)


@jitable
def _redirect(vector: Floats, direction: Vec) -> None:
    store(vector, scale(direction, norm(vector) / norm(direction)))


@jitable
def _iterate_segment(net: Record, k: int) -> None:
    """Update the vectors of fixed length.

    a′ ∝ b + s + d·a,  b′ ∝ a − s + d·b,  s′ ∝ (1 + d)·s + δF − δB + Σ(a − b)
    """
    s = vec(net.s[k])
    new_s = add(scale(s, 1.0 + DAMPING), sub(net.front_pull[2 * k], net.rear_pull[2 * k]))
    for i in range(2 * k, 2 * k + 2):
        a, b = vec(net.a[i]), vec(net.b[i])
        new_s = add(new_s, sub(a, b))
        _redirect(net.a[i], add(add(b, s), scale(a, DAMPING)))
        _redirect(net.b[i], add(sub(a, s), scale(b, DAMPING)))
    _redirect(net.s[k], new_s)
