"""What a leg feels."""

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots.kinematics import solve_gram
from neuromotor.robots.vectors import ZERO, Vec, add, scale

CONTACTS = ("load", "torque", "predicted")
LOAD, TORQUE, PREDICTED = range(3)


@jitable
def foot_force(jacobian: Floats, torques: Floats) -> Vec:
    """Return the force on the foot that these torques hold: F = −(J·Jᵀ)⁻¹·J·τ."""
    total = ZERO
    for joint in range(len(torques)):
        total = add(total, scale(jacobian[joint], -torques[joint]))
    return solve_gram(jacobian, 1e-9, total)


@jitable
def foot_load(params: Record, inputs: Record, force: Vec) -> float:
    """Return the load in N, from the foot's own sensor or from the force on it."""
    return float(inputs.foot_load[0] if params.contact == LOAD else force[2])
