"""Finds the class behind a module's `type`, and the body behind `sim`."""

import hashlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from neuromotor.bodies.body import Body
from neuromotor.core import files
from neuromotor.core.errors import ConfigError, explain, suggest
from neuromotor.core.module import Group, Module

ENTRY_POINTS = "neuromotor.modules"
BUILT_IN = {
    "walknet": "neuromotor.control.walknet.group:Walknet",
    "quadruped": "neuromotor.control.quadruped.group:Quadruped",
    "wall_follower": "neuromotor.control.wall_follower:WallFollower",
    "brain": "neuromotor.control.spiking.brain:Brain",
    "subscriber": "neuromotor.control.outside:Subscriber",
    "publisher": "neuromotor.control.outside:Publisher",
    "dac": "neuromotor.control.dac.group:Dac",
    "forage_protocol": "neuromotor.control.dac.protocol:Protocol",
    "conditioning_schedule": "neuromotor.control.conditioning.schedule:Schedule",
    "rescorla_wagner": "neuromotor.control.conditioning.rescorla_wagner:RescorlaWagner",
    "auditory_cortex": "neuromotor.control.conditioning.cortex:Cortex",
    "cerebellum": "neuromotor.control.conditioning.cerebellum:Cerebellum",
    "avoidance": "neuromotor.control.conditioning.avoidance:Avoidance",
    "tripod": "neuromotor.control.tripod:Tripod",
    "leg_odometry": "neuromotor.control.odometry:LegOdometry",
    "walknet_leg": "neuromotor.control.walknet.leg:Leg",
    "body_model": "neuromotor.control.body_model.module:BodyModel",
}
NEED_LEGS = ("walknet", "quadruped", "tripod", "leg_odometry", "walknet_leg", "body_model")
_BODIES = {
    "mujoco": "neuromotor.bodies.mujoco_body:MujocoBody",
    "gazebo": "neuromotor.bodies.gazebo_body:GazeboBody",
    "planar": "neuromotor.bodies.planar:PlanarBody",
}
_folders: set[Path] = set()
"""Those from which users' files have been imported."""


def body_class(sim: str) -> type[Body]:
    found: type[Body] = pkgutil.resolve_name(_BODIES[sim])
    return found


def locate(type_name: str, base: Path) -> str:
    """Return a `type` that means the same from any folder."""
    file, colon, class_name = type_name.rpartition(":")
    if colon:
        return f"{files.existing_file(file, base)}:{class_name}"
    if type_name.endswith(".py"):
        raise ConfigError(f"name the class or function too, as in '{type_name}:name'.")
    return type_name


def module_class(type_name: str) -> type[Module | Group]:
    """Return the class for a `type` that has been through `locate`."""
    file, colon, class_name = type_name.rpartition(":")
    if not colon:
        return _named_class(type_name)
    namespace = _names_in(Path(file))
    classes = {name: value for name, value in namespace.items() if _is_module_class(value)}
    if class_name in classes:
        return classes[class_name]  # type: ignore[no-any-return]
    if class_name in namespace:
        raise ConfigError(f"{class_name} must subclass neuromotor.Module and define step().")
    raise ConfigError(f"{file} has no module class '{class_name}'. {suggest(class_name, classes)}")


def function(name: str) -> Callable[..., Any]:
    """Return the function for a 'file.py:function' that has been through `locate`."""
    file, colon, wanted = name.rpartition(":")
    if not colon:
        raise ConfigError(f"name the file too, as in 'transfer.py:{name}'.")
    found = {
        key: value for key, value in _names_in(Path(file)).items() if inspect.isfunction(value)
    }
    if wanted not in found:
        raise ConfigError(f"{file} has no function '{wanted}'. {suggest(wanted, found)}")
    return found[wanted]


def _names_in(path: Path) -> dict[str, Any]:
    _prefer(path.parent)
    return vars(_import(path, files.read_bytes(path, 16 * files.MIB)))


def _is_module_class(value: object) -> bool:
    concrete = inspect.isclass(value) and not inspect.isabstract(value)
    return concrete and issubclass(value, Module | Group)  # type: ignore[arg-type]


def _named_class(name: str) -> type[Module | Group]:
    target = BUILT_IN.get(name)
    if target is None:
        installed = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
        if name not in installed:
            hint = suggest(name, [*BUILT_IN, "locomotion", *installed])
            raise ConfigError(f"there is no module type '{name}'. {hint} Or give file.py:Class.")
        target = installed[name]
    try:
        found: type[Module | Group] = pkgutil.resolve_name(target)
    except Exception as error:
        raise ConfigError(f"cannot load {target}: {explain(error)}") from None
    if not _is_module_class(found):
        raise ConfigError(f"{target} must subclass neuromotor.Module and define step().")
    return found


def _prefer(folder: Path) -> None:
    """Let a user's file import the files beside it, and not those of another experiment."""
    for name, module in list(sys.modules.items()):
        top, file = name.partition(".")[0], vars(module).get("__file__") if module else None
        ours = file and any(file.startswith(f"{other}/{top}") for other in _folders - {folder})
        if ours and ((folder / f"{top}.py").exists() or (folder / top).is_dir()):
            del sys.modules[name]
    known = [at for at, entry in enumerate(sys.path) if Path(entry) in _folders | {folder}]
    if not known or Path(sys.path[known[0]]) != folder:
        sys.path.insert(min(known, default=len(sys.path)), str(folder))
    _folders.add(folder)


@cache
def _import(path: Path, source: bytes) -> ModuleType:
    """Run a user's file once for each content."""
    name = f"neuromotor_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ConfigError(explain(error, path)) from None
    return module
