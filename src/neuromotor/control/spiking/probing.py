"""Measures a script's network as a `LifNetwork`, by running its own update on chosen states.

That honours any way to write the equations, and the script's integration method.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import brian2
import numpy as np
from brian2.groups.neurongroup import Resetter, StateUpdater, SubexpressionUpdater, Thresholder
from brian2.synapses.synapses import StateUpdater as SynapseUpdater
from brian2.synapses.synapses import SummedVariableUpdater, SynapticPathway

from neuromotor.control.spiking import attaching, devices
from neuromotor.control.spiking.lif import LifNetwork, Population, Projection, Tap
from neuromotor.control.spiking.linearity import changing
from neuromotor.control.spiking.script import Script, own_preferences
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats

_THRESHOLD = re.compile(r"\s*(\w+)\s*>(=?)(.+)")
_EFFECT = re.compile(r"\s*(\w+?)(?:_post)?\s*([-+])=([^\n;]+);?\s*")
Driven = set[tuple[str, str]]
_KNOWN = (
    *(brian2.NeuronGroup, brian2.Subgroup, Thresholder, Resetter, StateUpdater),
    *(brian2.Synapses, SynapticPathway, SynapseUpdater, SubexpressionUpdater),
)


def whole(group: Any) -> Any:
    return group.source if isinstance(group, brian2.Subgroup) else group


def members(script: Script, *kinds: type) -> Iterator[tuple[str, Any]]:
    """Yield the groups and synapses with their names, and refuse anything else."""
    if script.network.t_:
        raise ConfigError("it goes on from a stored state.")
    for item in script.network.sorted_objects:
        name = script.name_of(item)
        if isinstance(item, brian2.NeuronGroup) and not item.active:
            raise ConfigError(f"{name} is switched off. Lesion its synapses instead.")
        if item.active and item.clock.dt_ != script.dt:
            raise ConfigError(f"{name} has a time step of its own.")
        if item.active and isinstance(item, SummedVariableUpdater):
            raise ConfigError("it passes values between groups, where only spikes can go.")
        if item.active and not isinstance(item, _KNOWN):
            raise ConfigError(f"it has a {type(item).__name__}, {name}. Use a device instead.")
        if item.active and isinstance(item, kinds):
            yield name, item


def wiring(script: Script, synapses: Any, weight: Floats) -> Projection:
    """Return the ends and delays of some synapses, with these weights."""
    pre, post = (synapses.variables[f"_synaptic_{end}"].get_value() for end in ("pre", "post"))
    delays = np.broadcast_to(synapses.pre.variables["delay"].get_value(), pre.shape)
    source, target = (script.name_of(whole(group)) for group in (synapses.source, synapses.target))
    steps = (delays / script.dt + 0.5).astype(np.int64)
    if steps.min(initial=0) < 0:
        raise ConfigError(f"{script.name_of(synapses)} has a delay that is negative.")
    return Projection(source, target, pre, post, weight, steps)


def _evaluate(script: Script, owner: Any, expression: str, driven: Driven) -> Floats:
    """Return an expression's value for each neuron or synapse, if it never changes."""
    changing(expression, variables := owner.variables, driven)
    name = f"probed_{len(variables)}"
    variables.add_subexpression(name, expr=expression.strip(), dtype=np.float64)
    view = variables[name].get_addressable_value(name, owner)
    return np.broadcast_to(view.get_item(slice(None), namespace=script.namespace), len(owner))


class _Cells:
    """A NeuronGroup's linear step.

    Attributes:
        inlets: For each variable that spikes have been sent to, how much of it a step keeps.
    """

    def __init__(self, script: Script, name: str, group: Any, driven: Driven) -> None:
        self._script, self._name, self._group = script, name, group
        match = _THRESHOLD.fullmatch(group.events.get("spike", ""))
        if not match or len(group.events) > 1 or match[1] not in group.equations:
            raise ConfigError(f"{name} needs one threshold of the form 'v > value'.")
        if group.subexpression_updater:
            raise ConfigError(f"{name} has a variable that is (constant over dt).")
        self._v, self.driven = match[1], driven
        driven.add((group.name, self._v))
        for variable in sorted(group.equations.diff_eq_names):
            changing(group.user_equations[variable].expr.code, group.variables, driven, linear=True)
        threshold = _evaluate(script, group, match[3], driven)
        self._threshold = np.nextafter(threshold, -np.inf) if match[2] else threshold
        self._states = list(dict.fromkeys([self._v, *sorted(group.equations.diff_eq_names)]))
        self._start = self._read()
        self._unit = np.eye(len(self._states))[:, :, None]
        self._rest = 0 * self._start
        bias = self._step(self._rest)
        self._matrix = np.stack([self._step(unit) - bias for unit in self._unit], axis=1)
        if bias[1:].any() or (self._matrix * (1 - self._unit))[1:].any():
            raise ConfigError(f"{name} has a current that does not simply decay to 0.")
        self.inlets: dict[str, Floats] = {}
        self.wired_to_v = False

    def array(self, variable: str) -> Floats:
        values: Floats = self._group.variables[variable].get_value()
        return values

    def _read(self) -> Floats:
        return np.array([self.array(name) for name in self._states])

    def _step(self, state: Floats) -> Floats:
        for name, values in zip(self._states, state, strict=True):
            self.array(name)[:] = values
        self._group.state_updater.run()
        return self._read()

    def inlet(self, variable: str) -> Floats:
        """Return each neuron's weight for a spike that adds 1 to a variable."""
        if variable not in self._states:
            raise ConfigError(f"spikes go to {self._name}.{variable}, which is a parameter.")
        at = self._states.index(variable)
        self.inlets[variable] = self._matrix[at, at] * bool(at)
        return np.asarray(self._matrix[0, at])

    def current(self, variable: str, neurons: range) -> Floats:
        """Return the bias for a parameter of 1, and leave that at 0 for a device to set."""
        values, steps = self.array(variable)[neurons.start : neurons.stop], []
        for level in (1, 0):
            values[:] = level
            steps.append(self._step(self._rest)[:, neurons.start : neurons.stop])
        if not (change := steps[0] - steps[1])[0].any() or change[1:].any():
            raise ConfigError(f"{self._name}.{variable} is no current into {self._v}.")
        return np.asarray(change[0])

    def _reset(self) -> Floats:
        code = re.sub("#.*", "", self._group.event_codes.get("spike", ""))
        if not (match := re.fullmatch(rf"\s*{self._v}\s*=([^\n;]+);?\s*", code)):
            raise ConfigError(f"{self._name} needs a reset of the form '{self._v} = value', alone.")
        return _evaluate(self._script, self._group, match[1], self.driven)

    def _refractory(self) -> Floats:
        given = self._group._refractory
        if isinstance(given, str):
            given = _evaluate(self._script, self._group, given, self.driven)
        steps = np.trunc(np.asarray(given, float) / self._script.dt + 1e-3)
        if steps.max() > 1 and self._group.variables[self._v].conditional_write is None:
            raise ConfigError(f"{self._name}.{self._v} needs the flag (unless refractory).")
        return np.broadcast_to(np.maximum(steps, 1), len(self._group))

    def population(self) -> Population:
        """Return it, once all inlets and currents are known."""
        charged = (self._states[at] for at in range(1, len(self._states)) if self._start[at].any())
        arriving = sum(self.inlet(name) * self._start[self._states.index(name)] for name in charged)
        keep, *others = self.inlets.values() or [self._rest[0]]
        if not all(np.allclose(keep, other, 1e-9, 0) for other in others):
            raise ConfigError(
                f"{self._name} takes spikes by {' and '.join(self.inlets)}, which decay at "
                "different rates. These neurons have one current: give them one time constant."
            )
        keep_v, bias = self._matrix[0, 0], self._step(self._rest)[0]
        reset, refractory = self._reset(), self._refractory()
        if self.wired_to_v:
            # Brian2's reset erases what reaches v along with a spike. So does a pause that is one
            # step longer, if it ends where that step would have.
            after = keep_v * reset + bias
            longer = after < self._threshold
            reset, refractory = np.where(longer, after, reset), refractory + longer
        start = self._start[0], arriving + self._rest[0]
        return Population(keep, keep_v, bias, self._threshold, reset, refractory, *start)

    def wire(self, variable: str) -> Floats:
        """As `inlet`, for synapses."""
        self.wired_to_v |= variable == self._v
        return self.inlet(variable)


def _projection(script: Script, name: str, synapses: Any, cells: dict[str, _Cells]) -> Projection:
    pathway, *more = synapses._pathways or [None]
    code = re.sub("#.*", "", pathway.code) if pathway and pathway.objname == "pre" else ""
    match = _EFFECT.fullmatch(code)
    if not match or more or synapses.contained_objects[1:] or match[1] in synapses.equations:
        raise ConfigError(
            f"{name} is plastic, or needs an on_pre of the form 'g_post += w'. "
            "The brain's `learning` gives static synapses the chip's own rule."
        )
    target = cells[script.name_of(whole(synapses.target))]
    posts = synapses.variables["_synaptic_post"].get_value()
    added = _evaluate(script, synapses, f"{match[2]}({match[3]})", target.driven)
    return wiring(script, synapses, added * target.wire(match[1])[posts])


def _tap(script: Script, device: devices.Device, cells: Mapping[str, _Cells]) -> Tap:
    group, neurons = attaching.neurons_of(script, device)
    name = script.name_of(group)
    if not isinstance(device, devices.Source):
        return Tap(name, neurons)
    weight = attaching.weight_of(device, group)
    if device.is_current:
        return Tap(name, neurons, weight * cells[name].current(device.variable, neurons), True)
    return Tap(name, neurons, weight * cells[name].inlet(device.variable)[neurons])


def measure(script: Script, declared: Mapping[str, devices.Device]) -> LifNetwork:
    """Return a script's network with its devices, or say why it is of another kind.

    The script cannot run afterwards.
    """
    groups = dict(members(script, brian2.NeuronGroup))
    if script.network.schedule != brian2.prefs.core.network.default_schedule:
        raise ConfigError("it has a schedule of its own.")
    with own_preferences():
        brian2.prefs.codegen.target = "numpy"
        script.prepare()
        driven = {
            (attaching.neurons_of(script, device)[0].name, device.variable)
            for device in declared.values()
            if isinstance(device, devices.Source)
        }
        cells = {name: _Cells(script, name, group, driven) for name, group in groups.items()}
        projections = {
            name: _projection(script, name, synapses, cells)
            for name, synapses in members(script, brian2.Synapses)
        }
        taps = attaching.each_device(declared, lambda device: _tap(script, device, cells))
        populations = {name: group.population() for name, group in cells.items()}
    fed = {tap.population for tap in taps.values() if tap.gain is not None}
    caveats = tuple(
        f"As synapses go to its v, {name} misses one step of the devices' input after each spike."
        for name in cells
        if cells[name].wired_to_v and name in fed
    )
    return LifNetwork(script.dt, populations, projections, taps, caveats)
