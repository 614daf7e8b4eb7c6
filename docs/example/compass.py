import math

from pydantic import Field

from neuromotor import Module, Parameters, Plot, Port, twist_port


class Compass(Module):
    """Walks forward while turning towards a heading."""

    class Params(Parameters):
        heading: float = 0.5
        """In rad."""
        speed: float = Field(0.08, ge=0)
        """In m/s."""

    input_ports = {"orientation": Port(["x", "y", "z", "w"])}
    output_ports = {"cmd_vel": twist_port(), "error": Port(unit="rad")}
    plots = (Plot("Heading error", "error"),)

    def reset(self, seed: int) -> None:
        self.smoothed = 0.0

    def step(self) -> None:
        x, y, z, w = self.inputs.orientation
        yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        error = math.remainder(self.params.heading - yaw, math.tau)
        self.smoothed += self.dt / 0.3 * (error - self.smoothed)
        self.outputs.error = error
        self.outputs.cmd_vel = (self.params.speed, 0.0, max(-0.2, min(0.2, self.smoothed)))
