"""A round robot on two wheels, as one kernel, so that a whole graph runs as one compiled loop."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from pydantic import Field

from neuromotor.bodies import plan, rays, vision
from neuromotor.bodies.body import Body, Placement
from neuromotor.bodies.trials import Trials, restart
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values, as_record
from neuromotor.core.port import Port, twist_port
from neuromotor.core.randomness import normal
from neuromotor.robots.geometry import GRAVITY, Shape
from neuromotor.robots.sensors import Camera, Scan
from neuromotor.robots.vectors import ZERO, Vec, add, scale, store, turned, vec, wrapped

_NO_HEIGHTS = np.zeros(1)


@jitable
def _is_free(params: Record, place: Vec, way: Vec) -> bool:
    walls, radius = params.plan.walls, params.radius
    if plan.nearest(walls, place, params.plan.height, radius, way)[0] < radius:
        return False
    carried = params.endless
    for at in range(0 if carried else params.floors.count):
        carried = carried or plan.gap(params.floors.rows[at], place[0], place[1])[0] <= 0.0
    return bool(carried)


@jitable
def _roll(params: Record, state: Record, command: Record, outputs: Record) -> Vec:
    """Turn, and then advance unless something is in the way. Return the place that was aimed at."""
    way, turn = command[0] * params.dt, command[2] * params.dt
    if params.turn_noise > 0.0:
        turn += params.turn_noise * math.sqrt(abs(way)) * normal(state)
    state.heading = wrapped(state.heading + turn)
    start, step = vec(state.place), turned((way, 0.0, 0.0), (0.0, 0.0, state.heading))
    # Parts no longer than the radius cannot jump a wall.
    parts, aim, free = math.ceil(abs(way) / params.radius), start, True
    for part in range(1, parts + 1):
        if free:
            aim = add(start, scale(step, part / parts))
            free = _is_free(params, aim, step)
    speed = command[0] * free
    store(state.place, aim if free else start)
    change, rate = (speed - outputs.true_velocity[0]) / params.dt, turn / params.dt
    store(outputs.linear_acceleration, (change, speed * rate, GRAVITY))
    store(outputs.velocity, (speed, 0.0, command[2]))
    outputs.true_velocity[0], outputs.angular_velocity[2] = speed, rate
    outputs.trunk_contact = not free
    return aim


@jitable
def _cast(params: Record, state: Record, sensor: Record, bundles: Record) -> None:
    for row in range(4):
        along = turned(vec(sensor.mount[row]), (0.0, 0.0, state.heading))
        store(state.pose[row], add(along, state.place) if row == 3 else along)
    solids = params.solids.rows[: params.solids.count]
    rays.cast(solids, _NO_HEIGHTS, state.pose, bundles, sensor.limit)


@jitable
def _photograph(params: Record, state: Record, outputs: Record) -> None:
    if state.ticks % params.camera.every == 0:
        _cast(params, state, params.camera, state.camera)
        solids, lamps = params.solids.rows, params.lamps.rows[: params.lamps.count]
        rays.shade(solids, _NO_HEIGHTS, lamps, state.pose, state.camera, outputs.image)


@jitable
def _measure(params: Record, state: Record, outputs: Record) -> None:
    if state.ticks % params.scan.every == 0:
        _cast(params, state, params.scan, state.scan)
        rays.ranges(state.scan, outputs.ranges)


@cache
def _kernel(
    sense: Callable[..., None], camera: bool, scan: bool, trials: bool
) -> Callable[..., None]:
    restarts = restart if trials else plan.unfitted
    photograph = _photograph if camera else plan.unfitted
    measure = _measure if scan else plan.unfitted

    @jitable
    def drive(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
        placed, aim = restarts(params, state, outputs) > 0, vec(state.place)
        if state.ticks and not placed:
            aim = _roll(params, state, inputs.cmd_vel, outputs)
        else:
            outputs.linear_acceleration[2] = GRAVITY
        store(outputs.true_position, state.place)
        half = state.heading / 2.0
        outputs.orientation[2], outputs.orientation[3] = math.sin(half), math.cos(half)
        sense(params.plan, vec(state.place), aim, state.heading, outputs)
        photograph(params, state, outputs)
        measure(params, state, outputs)
        state.ticks += 1

    return drive


class PlanarBody(Body, KernelModule):
    """A disc that rolls on the floor at z = 0. It takes on any velocity at once, and stops at 0.

    A move into a solid, or off the floor, is cancelled, while its turn is kept.
    """

    class Params(Placement):
        turn_noise: float = Field(0.0, ge=0, le=100)
        """The standard deviation of the heading's drift over 1 m, in rad."""
        trials: Trials | None = None
        """Puts the robot back to a start, again and again."""

    def declare(self) -> None:
        sensors = self.robot.sensors
        extras = map(bool, (sensors.camera, sensors.scan, self.params.trials))
        self.kernel = _kernel(plan.senses(self.robot), *extras)
        self.input_ports = {"cmd_vel": twist_port("For the wheels.", default=0)}
        velocity = twist_port("As the wheels' encoders tell it.")
        self.output_ports = {"velocity": velocity, **self._trunk_ports()}
        if self.params.trials:
            if not sensors.reward:
                raise ConfigError("a trial ends on a reward. Add 'sensors: {reward: {}}'.")
            self.output_ports |= {
                "restarted": Port(doc="1 when a further trial begins.", pulse=True)
            }

    def preflight(self) -> None:
        pass

    def _floors(self) -> list[Shape]:
        """Return what carries the robot, having checked that the world can be flat."""
        for prop in self.world.props:
            for shape in (*prop.body.collisions, *prop.body.visuals):
                if not prop.static or shape.kind == "heightmap":
                    what = "is a height map" if prop.static else "is not static"
                    raise ConfigError(f"sim planar cannot honour {prop.body.name}, which {what}.")
        floors = []
        for shape in plan.solids(self.world):
            level = shape.kind == "plane" and shape.pose[2, 2] > 1 - 1e-9
            fields = (shape.pose[2, 3],) if level else plan.outline(shape)
            if not fields or (level and fields[-1] > plan.GROUND_CLEARANCE):
                raise ConfigError(
                    f"sim planar cannot honour the tilted or raised {shape.kind} at "
                    f"{shape.pose[:3, 3].round(3).tolist()}. Its floor is level, at z = 0."
                )
            floors += [shape] * bool(abs(fields[-1]) <= plan.GROUND_CLEARANCE)
        return floors

    def _ray_sensors(self) -> dict[str, Camera | Scan]:
        fitted = {"camera": self.robot.sensors.camera, "scan": self.robot.sensors.scan}
        return {name: sensor for name, sensor in fitted.items() if sensor}

    def constants(self) -> Values:
        floors, scenery = self._floors(), vision.Scenery(self.world)
        values = {
            "dt": self.dt,
            "radius": self.robot.radius,
            "turn_noise": self.params.turn_noise,
            "plan": plan.constants(self.robot, self.world),
            "floors": plan.outlines(floors),
            "endless": any(shape.kind == "plane" for shape in floors),
            "solids": plan.padded(scenery.solids),
            "lamps": plan.padded(scenery.lamps),
        }
        if trials := self.params.trials:
            values["trials"] = trials.constants(self.dt)
        for x, y, *_ in trials.starts if trials else [self.params.position]:
            if not _is_free(as_record(values), (x, y, 0.0), ZERO):
                raise ConfigError(f"the world has no room or no floor at the start {[x, y]}.")
        for name, sensor in self._ray_sensors().items():
            values[name] = {
                "mount": self.robot.mount(sensor)[1][:3].T,
                "every": np.int64(sensor.every(self.dt)),
                "limit": sensor.max_range or math.inf,
            }
        return values

    def initial_state(self, seed: int) -> Values:
        return {
            "place": (*self.params.position, 0.0),
            "heading": self.params.heading,
            **dict.fromkeys(("ticks", "trial", "trial_start"), np.int64(0)),
            "random": np.uint64(seed),
            "pose": np.zeros((4, 3)),
            **{name: vision.bundled(s.rays()) for name, s in self._ray_sensors().items()},
        }
