"""The layers, with perception before them and action selection after."""

from typing import Literal

from pydantic import Field

from neuromotor.control.dac.adaptive import Adaptive, AdaptiveParams
from neuromotor.control.dac.contextual import Contextual, ContextualParams
from neuromotor.control.dac.perception import Perception, PerceptionParams
from neuromotor.control.dac.reactive import Reactive, ReactiveParams
from neuromotor.control.dac.selection import Selection, SelectionParams
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.parameters import Parameters

_KINDS = (Reactive, Perception, Selection, Adaptive, Contextual)
_RENAMED = (
    Connection("adaptive.proposal", "selection.conditioned"),
    Connection("contextual.proposal", "selection.recalled"),
    Connection("selection.action", "contextual.executed", delayed=True),
)


class Dac(Group):
    """The modules `perception`, `reactive`, `adaptive`, `contextual` and `selection`."""

    class Params(Parameters):
        layers: Literal["reactive", "adaptive", "contextual"] = "contextual"
        """The highest layer. Those above it are left out."""
        perception: PerceptionParams = Field(default_factory=PerceptionParams)
        """That module's parameters."""
        reactive: ReactiveParams = Field(default_factory=ReactiveParams)
        """Likewise."""
        adaptive: AdaptiveParams = Field(default_factory=AdaptiveParams)
        """Likewise."""
        contextual: ContextualParams = Field(default_factory=ContextualParams)
        """Likewise."""
        selection: SelectionParams = Field(default_factory=SelectionParams)
        """Likewise."""

    exposed = (
        *("image", "light", "contact", "reward", "restarted", "position", "orientation"),
        "cmd_vel",
    )

    def members(self) -> dict[str, Module]:
        count = {"reactive": 3, "adaptive": 4, "contextual": 5}[self.params.layers]
        self._members: dict[str, Module] = {}
        for kind in _KINDS[:count]:
            params = dict(getattr(self.params, name := kind.__name__.lower()))
            if "perception" in kind.Params.model_fields:
                params["perception"] = self.params.perception
            self._members[name] = kind(params, dt=self.dt, robot=self.robot)
        return self._members

    def connections(self) -> list[Connection]:
        members = self._members
        alike = [
            Connection(f"{source}.{port}", f"{target}.{port}")
            for source in members
            for target in members
            for port in members[source].output_ports
            if port in members[target].input_ports
        ]
        return alike + [
            wire
            for wire in _RENAMED
            if {end.partition(".")[0] for end in (wire.source, wire.target)} <= members.keys()
        ]
