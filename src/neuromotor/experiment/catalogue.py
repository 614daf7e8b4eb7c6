"""Finds the class behind a module's `type`, and the body behind `sim`."""

import hashlib
import inspect
import pkgutil
import sys
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from neuromotor.bodies.body import Body
from neuromotor.core import files
from neuromotor.core.errors import ConfigError, explain, suggest
from neuromotor.core.module import Group, Module

ENTRY_POINTS = "neuromotor.modules"
BUILT_IN = {
    "walknet": "neuromotor.control.walknet.group:Walknet",
    "walknet_leg": "neuromotor.control.walknet.leg:Leg",
    "body_model": "neuromotor.control.body_model.module:BodyModel",
}
_BODIES = {
    "mujoco": "neuromotor.bodies.mujoco_body:MujocoBody",
    "gazebo": "neuromotor.bodies.gazebo_body:GazeboBody",
}


def body_class(sim: str) -> type[Body]:
    found: type[Body] = pkgutil.resolve_name(_BODIES[sim])
    return found


def locate(type_name: str, base: Path) -> str:
    """Return a `type` that means the same from any folder."""
    file, colon, class_name = type_name.rpartition(":")
    if colon:
        return f"{files.existing_file(file, base)}:{class_name}"
    if type_name.endswith(".py"):
        raise ConfigError(f"name the class too, as in '{type_name}:MyModule'.")
    return type_name


def module_class(type_name: str) -> type[Module | Group]:
    """Return the class for a `type` that has been through `locate`."""
    file, colon, class_name = type_name.rpartition(":")
    if not colon:
        return _named_class(type_name)
    namespace = vars(_import(Path(file), files.read_bytes(Path(file), 16 * files.MIB)))
    classes = {name: value for name, value in namespace.items() if _is_module_class(value)}
    if class_name in classes:
        return classes[class_name]  # type: ignore[no-any-return]
    if class_name in namespace:
        raise ConfigError(f"{class_name} must subclass neuromotor.Module and define step().")
    raise ConfigError(f"{file} has no module class '{class_name}'. {suggest(class_name, classes)}")


def _is_module_class(value: object) -> bool:
    concrete = inspect.isclass(value) and not inspect.isabstract(value)
    return concrete and issubclass(value, Module | Group)  # type: ignore[arg-type]


def _named_class(name: str) -> type[Module | Group]:
    target = BUILT_IN.get(name)
    if target is None:
        installed = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
        if name not in installed:
            hint = suggest(name, [*BUILT_IN, *installed])
            raise ConfigError(f"there is no module type '{name}'. {hint} Or give file.py:Class.")
        target = installed[name]
    try:
        found: type[Module | Group] = pkgutil.resolve_name(target)
    except Exception as error:
        raise ConfigError(f"cannot load {target}: {explain(error)}") from None
    if not _is_module_class(found):
        raise ConfigError(f"{target} must subclass neuromotor.Module and define step().")
    return found


@cache
def _import(path: Path, source: bytes) -> ModuleType:
    """Run a user's file once for each content. It can import the files beside it."""
    name = f"neuromotor_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ConfigError(explain(error, path)) from None
    return module
