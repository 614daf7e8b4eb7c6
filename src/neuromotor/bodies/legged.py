"""What the simulators of legged robots share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from neuromotor.bodies import plan
from neuromotor.bodies.body import Body
from neuromotor.bodies.scene import BodyParams, Scene
from neuromotor.bodies.vision import RaySensor, Scenery
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.fusion import announced, compiled
from neuromotor.core.kernel import Record, as_record, ports_as_record
from neuromotor.core.port import Floats, Port
from neuromotor.robots.vectors import attitude


class LeggedBody(Body):
    """A simulated robot with position-commanded drives.

    Each step turns the motors to `joint_command`, at constant speed over the tick. Holding a
    command is therefore the safe way to stop.
    """

    Params = BodyParams

    def declare(self) -> None:
        self.substeps = round(self.dt / self.params.physics_step)
        if abs(self.substeps * self.params.physics_step - self.dt) > 1e-9:
            raise ConfigError(
                f"the tick ({self.dt} s) must be a multiple of physics_step "
                f"({self.params.physics_step} s)."
            )
        joints, angles = self.robot.joint_names, self.robot.angle_port
        self.input_ports = {"joint_command": angles("Motor angles.", at_posture=True)}
        ports = {
            "motor_position": angles("Angles on the motors' side of the springs.", at_posture=True),
            "joint_position": angles("Angles on the links' side of the springs.", at_posture=True),
            "joint_velocity": Port(joints, unit="rad/s", doc="On the links' side."),
            "joint_effort": Port(joints, unit="N·m", doc="The drives' torque on the links."),
            "drive_fault": Port(joints, doc="1 for a drive that has failed and gives no torque."),
            "foot_load": Port(list(self.robot.legs), unit="N", doc="The ground's normal force."),
        }
        self.output_ports = ports | self._trunk_ports()

    @cached_property
    def _ray_sensors(self) -> list[tuple[str, int, Callable[[Any], None]]]:
        """Each one's port, the ticks between its readings, and what writes them."""
        camera, scan = self.robot.sensors.camera, self.robot.sensors.scan
        if not (camera or scan):
            return []
        scenery, readers = Scenery(self.world), dict[str, Callable[[Any], None]]()
        if scan:
            readers["ranges"] = RaySensor(self.scene, scenery, scan).measure
        if camera:
            readers["image"] = RaySensor(self.scene, scenery, camera).photograph
        return [(port, self._period(port), read) for port, read in readers.items()]

    @cached_property
    def _near_senses(self) -> Callable[[], None] | None:
        """What writes `light`, `contact` and `reward`, if any is fitted."""
        if not any(plan.fitted(self.robot)):
            return None
        sense = compiled(plan.senses(self.robot))
        # Not the feet but the trunk, so that the robot can step on what is lower.
        params = as_record({**plan.constants(self.robot, self.world), "height": 0})

        def write(outputs: Record) -> None:
            place = tuple(outputs.true_position.tolist())
            sense(params, place, place, attitude(outputs.orientation)[2], outputs)

        with announced("the light sensor and bumper"):
            write(ports_as_record(self.output_ports, self.output_array.copy()))
        return partial(write, ports_as_record(self.output_ports, self.output_array))

    @cached_property
    def scene(self) -> Scene:
        """The robot in its world, in the pose that was last sensed."""
        return Scene(self.robot, self.world, self.params)

    def preflight(self) -> None:
        """Raise what would keep the simulator from starting, without starting it."""
        self.scene.stand()
        self._look()

    def reset(self, seed: int) -> None:
        self._ticks = -1
        self._faults = np.zeros(len(self.robot.joints))
        self._push: Floats = np.zeros(3)
        self._push_ticks = 0
        self._restart()
        self._look()

    def push(self, force: Sequence[float], seconds: float) -> None:
        """Push the trunk's centre of mass from the next tick on, in N in the world's frame."""
        self._push, self._push_ticks = np.array(force, float), max(round(seconds / self.dt), 1)
        self._disturb()

    def disable_leg(self, name: str) -> None:
        """Let a leg's drives fail. It then hangs limp and drags, and the drives report it."""
        if name not in self.robot.legs:
            raise ConfigError(f"the robot has no leg '{name}'. {suggest(name, self.robot.legs)}")
        self._faults[self.robot.indices(self.robot.legs[name])] = 1
        self._disturb()

    def step(self) -> None:
        self._ticks += 1
        if self._ticks:
            self._advance()
            self._push_ticks -= 1
            if self._push_ticks == 0:
                self._push = np.zeros(3)
                self._disturb()
        self._sense()
        self._look(self._ticks)

    def _look(self, tick: int = -1) -> None:
        if self._near_senses and tick >= 0:
            self._near_senses()
        for port, every, read in self._ray_sensors:
            if max(tick, 0) % every == 0:
                read(getattr(self.outputs, port))

    @abstractmethod
    def _restart(self) -> None:
        """Put the robot in its standing pose, at rest."""

    @abstractmethod
    def _disturb(self) -> None:
        """Apply `_push` and `_faults`, which have changed. A failed drive keeps its damper."""

    @abstractmethod
    def _advance(self) -> None:
        """Simulate one tick, while the motors turn to the command."""

    @abstractmethod
    def _sense(self) -> None:
        """Write the outputs but those of fitted sensors, and put `scene` in the same pose."""
