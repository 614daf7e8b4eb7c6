"""Finds the way through a maze from a range sensor."""

import math

from pydantic import PositiveFloat

from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port, twist_port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import clip

_RIGHTMOST = -0.5
"""Radians. What lies further right belongs to the other wall."""
_FULL_TURN = 0.5
"""The heading error at which it turns as fast as it may, in rad."""
_MAX_TURN = 0.9
"""That turn, as a share of the top rate, which leaves some speed for going round a corner."""
_MAX_APPROACH = 0.7
"""The steepest angle at which it closes in on the wall, in rad."""


@jitable
def follow_wall(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Head at a right angle to the nearest point on the left, and towards it if it is too far."""
    nearest, bearing = math.inf, 0.0
    for ray in range(len(params.angles)):
        if params.angles[ray] > _RIGHTMOST and inputs.ranges[ray] < nearest:
            nearest, bearing = inputs.ranges[ray], params.angles[ray]
    error = 0.0
    if nearest < math.inf:
        approach = clip(1.5 * (nearest / params.distance - 1.0), -_MAX_APPROACH, _MAX_APPROACH)
        error = bearing - math.pi / 2.0 + approach
    turn = _MAX_TURN * clip(error / _FULL_TURN, -1.0, 1.0)
    # The command stays on the robot's envelope, until it has to stop and turn on the spot.
    going = clip(2.5 - 1.5 * abs(error), 0.0, 1.0)
    outputs.cmd_vel[0] = params.speed * math.sqrt(1.0 - turn * turn) * going
    outputs.cmd_vel[2] = params.turn_rate * turn
    outputs.wall = nearest if nearest < math.inf else 0.0


class WallFollower(KernelModule):
    """Keeps a wall on the robot's left, which leads out of any maze without islands."""

    class Params(Parameters):
        distance: PositiveFloat = 0.25
        """From the range sensor to the wall, in m."""
        vigour: PositiveFloat = 1.0
        """The share of the robot's `max_velocity` to use."""

    robot: Robot
    kernel = staticmethod(follow_wall)
    plots = (Plot("Wall follower: distance to the wall", "wall"),)
    output_ports = {
        "cmd_vel": twist_port("For the walking controller."),
        "wall": Port(unit="m", doc="The distance to the wall, or 0 without one."),
    }

    def declare(self) -> None:
        scan = self.robot.sensors.scan
        if scan is None or scan.angles().max() < math.pi / 2:
            raise ConfigError("this needs a scan that sees to the side. Add 'sensors: {scan: {}}'.")
        self._angles = scan.angles()
        self.input_ports = {"ranges": Port(scan.count, unit="m", doc="From the range sensor.")}

    def constants(self) -> Values:
        limits, vigour = self.robot.profile.max_velocity, self.params.vigour
        return {
            "angles": self._angles,
            "distance": self.params.distance,
            "speed": vigour * limits.forward,
            "turn_rate": vigour * limits.yaw,
        }

    def initial_state(self, seed: int) -> Values:
        return {}
