"""Sets an experiment's stage: its world, and its robot with sensors and starting posture."""

import numpy as np

from neuromotor.bodies import generators
from neuromotor.bodies.body import Placement
from neuromotor.bodies.world import World, load_world
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.experiment.entries import Entries
from neuromotor.experiment.schema import Settings
from neuromotor.robots.robot import Robot, load_robot
from neuromotor.robots.sensors import SENSORS


def robot_and_world(entries: Entries) -> tuple[Robot, World]:
    with entries.document.at("robot"):
        robot = load_robot(entries.locate("robot"))
        entries.sources += robot.description.sources
    with entries.document.at("world"):
        world = _world(entries, robot)
    robot = _at_start(entries, _with_sensors(entries, robot))
    sim = entries.values["sim"] = entries.settings.sim or ("mujoco" if robot.legs else "planar")
    if sim != "planar" and not robot.legs:
        with entries.document.at("sim"):
            raise ConfigError(f"{robot.name} is on wheels, which only sim planar has.")
    _apply_planar(entries, sim == "planar")
    return robot.on_wheels() if sim == "planar" and robot.legs else robot, world


def _apply_planar(entries: Entries, planar: bool) -> None:
    """Fold what the file says for that simulator into its other values, or drop it."""
    settings, own = entries.settings, entries.settings.planar
    del entries.values["planar"]
    if planar:
        tick = settings.tick if entries.document.is_overridden(("tick",)) else own.tick
        changes = {"tick": tick or settings.tick, "body": own.body | settings.body}
        entries.settings, entries.values["tick"] = (
            settings.model_copy(update=changes),
            changes["tick"],
        )


def _world(entries: Entries, robot: Robot) -> World:
    given = entries.settings.world
    if isinstance(given, str):
        world = load_world(entries.locate("world"))
        entries.sources += world.sources
        return world
    if not isinstance(given, dict):
        raise ConfigError("expected a name, a path, or entries such as {terrain: rubble}.")
    ground = generators.parse(given).for_robot(robot.radius)
    entries.values["world"] = {"terrain": given["terrain"], **ground.model_dump(mode="json")}
    return ground.world(entries.settings.seed)


def _with_sensors(entries: Entries, robot: Robot) -> Robot:
    for name, changes in entries.settings.sensors.items():
        own, kind = getattr(robot.sensors, name), SENSORS[name]
        with entries.document.at("sensors", name):
            if not isinstance(changes, bool | dict):
                raise ConfigError("expected true, false, or entries such as {rate: 20}.")
            values = (dict(own) if own else {}) | (changes if isinstance(changes, dict) else {})
            robot = robot.fitted(name, None if changes is False else kind(**values))
    fitted = robot.sensors.model_dump(mode="json")
    entries.values["sensors"] = {name: values or False for name, values in fitted.items()}
    return robot


def _at_start(entries: Entries, robot: Robot) -> Robot:
    start, generator = entries.settings.start, np.random.default_rng(entries.settings.seed)
    for name in start.feet.keys() - robot.legs.keys():
        with entries.document.at("start", "feet", name):
            raise ConfigError(f"the robot has no such leg. {suggest(name, robot.legs)}")
    for name, leg in robot.legs.items():
        foot = leg.mount + start.feet[name] if name in start.feet else leg.stance
        jitter = np.array([start.jitter * generator.uniform(-1, 1), 0, 0])
        with entries.document.at("start", *(("feet", name) if name in start.feet else ["jitter"])):
            robot = robot.standing_at({name: foot + jitter})
    return robot


def scattered(place: Placement, settings: Settings) -> Placement:
    """Return the body's parameters, with the start that the seed gives."""
    if not (scatter := settings.start.scatter):
        return place
    x, y, turn = np.random.default_rng([settings.seed, 2]).uniform(-1, 1, 3).tolist()
    position = place.position[0] + scatter * x, place.position[1] + scatter * y
    return place.model_copy(update={"position": position, "heading": place.heading + np.pi * turn})
