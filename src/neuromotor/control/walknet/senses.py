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


@jitable
def spring_rise(params: Record, jacobian: Floats, torques: Floats, load: float) -> float:
    """Return how much higher the foot is than the motors' angles say: −J_z·τ / k."""
    rise, sensed = 0.0, False
    for joint in range(len(torques)):
        rise -= jacobian[joint, 2] * torques[joint] * params.compliance
        sensed = sensed or torques[joint] != 0.0
    return float(rise if sensed else params.give * load)
