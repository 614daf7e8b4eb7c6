"""Runs a Brian2 script up to its first `run()`, and takes the network from there."""

import logging
import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import brian2
from brian2.core.namespace import get_local_namespace

from neuromotor.core import files
from neuromotor.core.errors import ConfigError, explain, suggest

logger = logging.getLogger(__name__)

_MONITORS = (brian2.EventMonitor, brian2.StateMonitor, brian2.PopulationRateMonitor)


@dataclass(frozen=True)
class Script:
    """A network that has not run yet.

    Attributes:
        namespace: What the script's equations can refer to.
    """

    path: Path
    network: Any
    namespace: dict[str, Any]

    @classmethod
    def of(cls, path: Path, theirs: Any, namespace: dict[str, Any]) -> "Script":
        """Put the objects in a network of their own, as Brian2's implicit one is shared."""
        for item in theirs.sorted_objects:
            item._network = None
        network = brian2.Network(list(theirs.objects))
        network.schedule, network.t_, theirs.objects = theirs.schedule, theirs.t_, set()
        # Brian2 warns of an object that no network has claimed.
        for item in network.sorted_objects:
            item._network = network.id
        return cls(path, network, namespace)

    @property
    def objects(self) -> list[Any]:
        """What runs on a step, in order."""
        return [item for item in self.network.sorted_objects if item.active]

    @property
    def dt(self) -> float:
        """The finest step, in seconds."""
        return float(min(item.clock.dt_ for item in self.objects))

    @property
    def runs_python(self) -> bool:
        """Whether functions of the script run with the network."""
        return any(isinstance(item, brian2.NetworkOperation) for item in self.objects)

    def population(self, name: str) -> tuple[Any, range]:
        """Return a group, and the neurons in it that a variable or a `name=` stands for."""
        members = set(self.network.sorted_objects)
        found = {}
        for key, item in [*((item.name, item) for item in members), *self.namespace.items()]:
            if isinstance(item, brian2.SpikeSource):
                group = item.source if isinstance(item, brian2.Subgroup) else item
                owner = next((member for member in members if member.id == group.id), None)
                if owner is not None:
                    found[key] = owner, range(item.start, item.stop)
        if name not in found:
            hint = suggest(name, [key for key in found if key in self.namespace] or found)
            raise ConfigError(f"{self.path.name} has no group '{name}'. {hint}")
        return found[name]

    def name_of(self, member: Any) -> str:
        """Return the first variable that stands for an object, or else its `name=`."""
        for key, item in self.namespace.items():
            if isinstance(item, brian2.BrianObject) and item.id == member.id:
                return key
        return str(member.name)

    def prepare(self) -> None:
        """Check the equations and make their code, as the start of a `run()` does."""
        network = self.network
        network._clocks = {item.clock for item in network.sorted_objects}
        for clock in network._clocks:
            clock.set_interval(network.t, network.t)
        try:
            network.before_run(self.namespace)
        except Exception as error:
            raise ConfigError(self.blame(error)) from None

    def switch_off(self, name: str) -> None:
        """Leave out the object that a variable or a `name=` stands for."""
        members = {item.name: item for item in self.network.objects}
        ids = {item.id for item in members.values()}
        for key, item in self.namespace.items():
            if isinstance(item, brian2.BrianObject) and item.id in ids:
                members[key] = item
        if name not in members:
            raise ConfigError(f"lesion: {self.path.name} has no '{name}'. {suggest(name, members)}")
        members[name].active = False

    def blame(self, error: BaseException) -> str:
        """Describe an error that Brian2 raises long after the line that caused it has run."""
        cause = error.__cause__ or error
        made = getattr(error, "_brian_objcreate", "").split(f"'{self.path}', line ")
        if len(made) == 1:
            return explain(cause, self.path)
        return f"{self.path}:{made[-1].split(',')[0]}: {type(cause).__name__}: {cause}"


class _Ready(BaseException):
    """Leaves the script. Its own `except Exception` does not catch this."""


def _stop(
    network: Any,
    duration: Any,
    report: Any = None,
    report_period: Any = None,
    namespace: Any = None,
    profile: Any = None,
    level: int = 0,
) -> None:
    names = get_local_namespace(level + 1)
    raise _Ready(network, names | (namespace or {}))


def _ignore(*arguments: Any, **keywords: Any) -> None:
    pass


def _namer() -> Callable[..., str]:
    """Number a script's objects as a new process would. Their names order them within a step."""
    find_name, taken = brian2.core.names.find_name, set[str]()

    def name_for(pattern: str, names: Any = None) -> str:
        name: str = find_name(pattern, taken if names is None else names)
        taken.add(name)
        return name

    return name_for


@contextmanager
def own_preferences() -> Iterator[None]:
    """Undo, at the end of a block, what a script has changed in `brian2.prefs`."""
    with patch.dict(brian2.prefs.prefs):
        yield


def _is_helper(name: str, module: Any) -> bool:
    """Tell whether a module is a user's own, and no installed library."""
    top, file = name.partition(".")[0], vars(module).get("__file__") if module else None
    library = top in sys.stdlib_module_names or top in ("__main__", "brian2", "neuromotor")
    return bool(file and file.endswith(".py") and "-packages/" not in file and not library)


@contextmanager
def _fresh_helpers(folder: Path) -> Iterator[None]:
    """Let a script import its helper files anew, since they too can seed, draw and build."""
    beside = {path.stem for path in folder.iterdir()}
    hidden = {
        name: sys.modules.pop(name)
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in beside and _is_helper(name, module)
    }
    before = set(sys.modules)
    try:
        with patch.object(sys, "path", [os.fspath(folder), *sys.path]):
            yield
    finally:
        for name in sys.modules.keys() - before:
            if _is_helper(name, sys.modules[name]):
                del sys.modules[name]
        sys.modules.update(hidden)


def _is_explicit_network(item: object) -> bool:
    return isinstance(item, brian2.Network) and item is not brian2.magic_network


def load_script(path: Path, seed: int) -> Script:
    """Build the network anew, with the global random numbers seeded."""
    source = files.read_bytes(path, 16 * files.MIB)
    brian2.start_scope()
    brian2.get_device().defaultclock = brian2.Clock(0.1 * brian2.ms, name="defaultclock")
    brian2.seed(seed)
    random.seed(seed)
    names: dict[str, Any] = {"__name__": "__main__", "__file__": str(path)}
    with ExitStack() as stack:
        stack.enter_context(chdir(path.parent))
        stack.enter_context(patch.object(brian2.core.names, "find_name", _namer()))
        stack.enter_context(patch.object(brian2.Network, "run", _stop))
        stack.enter_context(patch.object(sys, "argv", [str(path)]))
        stack.enter_context(_fresh_helpers(path.parent))
        for target in ("brian2.set_device", "brian2.show", "matplotlib.pyplot.show"):
            stack.enter_context(patch(target, _ignore))
        try:
            code = compile(source, path, "exec")
            exec(code, names)
            networks = [item for item in names.values() if _is_explicit_network(item)]
            if len(networks) > 1:
                raise ConfigError(f"{path} has several networks. Choose one, by running it.")
            names["_run"] = networks[0].run if networks else brian2.run
            exec("_run(_no_time)", names | {"_no_time": 0 * brian2.ms})
        except _Ready as ready:
            network, namespace = ready.args
        except ConfigError:
            raise
        except (Exception, SystemExit) as error:
            raise ConfigError(explain(error, path)) from None
    script = Script.of(path, network, names | namespace)
    if not script.objects:
        raise ConfigError(f"{path} has made no Brian2 group by its first run(), or by its end.")
    monitors = [item for item in script.objects if isinstance(item, _MONITORS)]
    if monitors and script.runs_python:
        logger.warning(
            "%s keeps its monitors, which grow, as a network_operation may read them.", path.name
        )
    for monitor in monitors if not script.runs_python else ():
        monitor.active = False
    return script
