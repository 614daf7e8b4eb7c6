"""The real Gazebo server, run inside this process."""

import importlib
import os
import signal
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from neuromotor.core.errors import ConfigError, RunError
from neuromotor.robots.markup import child, serialise

_RELEASES = {"Jetty": ("math", "sim"), "Ionic": ("math8", "sim9"), "Harmonic": ("math7", "sim8")}
_MANY_SHAPES = 100
"""Above this, Bullet finds contacts several times as fast as DART's more exact default."""


def bindings() -> Any:
    return _modules()[1]


def geometry_types() -> Any:
    return _modules()[0]


@cache
def _modules() -> list[Any]:
    """Import whichever release of Gazebo's Python bindings is installed, newest first."""
    # Unless the user chose otherwise, nobody else on the network sees or steers this server.
    os.environ.setdefault("GZ_IP", "127.0.0.1")
    os.environ.setdefault("GZ_PARTITION", f"neuromotor-{uuid.uuid4().hex}")
    for names in _RELEASES.values():
        try:
            # Poses cannot be read until the math module has registered its types.
            return [importlib.import_module(f"gz.{name}") for name in names]
        except ModuleNotFoundError:
            continue
    raise ConfigError(
        f"Gazebo's Python bindings ({', '.join(_RELEASES)}) are not installed. Source your "
        "ROS 2 installation, or install gz-sim-python and gz-math-python from conda-forge."
    )


def add_physics(root: Element, step: float) -> None:
    """Make an SDF document's world run as fast as it can, with no system but physics."""
    world = root.findall("world")[0]
    physics = child(world, "physics", name="lockstep", type="dart")
    child(physics, "max_step_size", step)
    child(physics, "real_time_factor", 0)
    if sum(1 for _ in world.iter("collision")) > _MANY_SHAPES:
        child(physics, "dart/collision_detector", "bullet")

    child(world, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")


class Server:
    """A paused server that has taken its first physics step.

    Args:
        root: An SDF document, which gains the physics system.
        assets: The files that it names.
        before_step: Called with the entity-component manager before each physics step.
    """

    def __init__(
        self,
        root: Element,
        assets: Mapping[str, bytes],
        step: float,
        before_step: Callable[[Any], None],
    ) -> None:
        add_physics(root, step)
        self._assets = assets
        if not self._start(root, before_step):
            # Gazebo swallows a signal that comes while it loads, and then refuses to run. Any other
            # cause would stop a second server too.
            if not self._start(root, before_step):
                raise RunError("Gazebo did not run. Its own messages above say why.")
            signal.raise_signal(signal.SIGINT)

    def _start(self, root: Element, before_step: Callable[[Any], None]) -> bool:
        # Gazebo refuses to run two worlds of one name.
        root.findall("world")[0].set("name", f"world_{uuid.uuid4().hex}")
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        with tempfile.TemporaryDirectory() as folder:
            # Gazebo keeps meshes by name for the life of the process, so names must not repeat.
            named = deepcopy(root)
            for uri in named.iter("uri"):
                name, uri.text = uri.text or "", f"{folder}/{uri.text}"
                Path(uri.text).write_bytes(self._assets[name])
            path = Path(folder) / "world.sdf"
            path.write_text(serialise(named), encoding="utf-8")
            self._fixture = bindings().TestFixture(str(path))
            if threading.current_thread() is threading.main_thread():
                for number, handler in handlers.items():
                    signal.signal(number, handler)
            self._fixture.on_pre_update(lambda _, ecm: before_step(ecm))
            self._fixture.finalize()
            self._server = self._fixture.server()
            return bool(self._server.run(True, 1, False))

    def run(self, steps: int) -> None:
        """Take some physics steps."""
        if not self._server.run(True, steps, False):
            raise RunError("Gazebo did not run. Its own messages above say why.")
