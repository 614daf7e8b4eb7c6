"""What a row of outputs holds. A bag stores this, so that reading it runs none of a user's code."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from neuromotor.bodies.world import World
from neuromotor.core.engine import Engine
from neuromotor.core.module import Plot
from neuromotor.core.port import ImagePort, Port, spans
from neuromotor.core.trace import Signal
from neuromotor.messages.topics import BODY, signals_of

_MAX_FOOTPRINTS = 2000


@dataclass(frozen=True)
class Layout:
    """The signals of a graph, each module's plots, and the obstacles around the body."""

    signals: Mapping[str, Signal]
    plots: Mapping[str, Sequence[Plot]]
    footprints: Sequence[Sequence[Sequence[float]]]

    @classmethod
    def of(cls, engine: Engine, world: World, more: Iterable[tuple[str, Plot]] = ()) -> "Layout":
        plots = {name: list(module.plots) for name, module in engine.graph.modules.items()}
        for name, plot in more:
            plots[name].append(plot)
        return cls(engine.signals, plots, world.footprints()[:_MAX_FOOTPRINTS])

    @property
    def modules(self) -> list[str]:
        return list(self.plots)

    @property
    def images(self) -> list[str]:
        return [name for name, signal in self.signals.items() if signal.is_image]

    @property
    def width(self) -> int:
        return sum(signal.port.size for signal in self.signals.values())

    def describe(self, module: str) -> str:
        """Return one module's share as JSON."""
        ports = {
            name: {"axes": signal.port.axes, "unit": signal.port.unit, "image": signal.is_image}
            for name, signal in signals_of(module, self.signals).items()
        }
        plots = [asdict(plot) for plot in self.plots[module]]
        entry = {"module": module, "ports": ports, "plots": plots}
        return json.dumps(
            entry | {"footprints": self.footprints if module == BODY else []}, default=list
        )

    @classmethod
    def from_descriptions(cls, descriptions: Iterable[str]) -> "Layout":
        ports, plots, footprints = {}, {}, []
        for entry in map(json.loads, descriptions):
            plots[entry["module"]] = [Plot(**plot) for plot in entry["plots"]]
            footprints += entry["footprints"]
            for name, port in entry["ports"].items():
                axes, unit = port["axes"], port["unit"]
                made = ImagePort(*axes[:2]) if port["image"] else Port(*axes, unit=unit)
                ports[f"{entry['module']}.{name}"] = made
        signals = {name: Signal(ports[name], span) for name, span in spans(ports).items()}
        return cls(signals, plots, footprints)
