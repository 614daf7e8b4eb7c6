"""The report's figures of a foraging run."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from neuromotor.recording.drawing import Drawing, new_axes, to_drawing
from neuromotor.recording.foraging import Foraging, Phase, entropy
from neuromotor.recording.layout import Layout

_COLUMNS = 5
_COLOURS, _NAMES = {True: "#d99a1b", False: "#33414e"}, {True: "stimulation", False: "recall"}


def _paths(phases: list[Phase], layout: Layout) -> Drawing:
    cycles = sorted({phase.cycle for phase in phases})
    if len(cycles) > _COLUMNS:
        cycles = cycles[:1] + cycles[1 - _COLUMNS :]
    rows = sorted({not phase.lit for phase in phases})
    side = min(9 / len(cycles), 3.2)
    figure = Figure((9, len(rows) * (side + 0.2)))
    margins = {"left": 0.01, "right": len(cycles) * side / 9, "bottom": 0.01, "top": 0.93}
    grid = figure.add_gridspec(len(rows), len(cycles), wspace=0.05, hspace=0.15, **margins)
    for phase in (phase for phase in phases if phase.cycle in cycles):
        axes = figure.add_subplot(grid[rows.index(not phase.lit), cycles.index(phase.cycle)])
        axes.plot(*phase.path.T, color=_COLOURS[phase.lit], linewidth=0.35, rasterized=True)
        axes.add_collection(PolyCollection(layout.footprints, color="#8a7d66", alpha=0.5))
        axes.autoscale_view()
        axes.set_title(f"{_NAMES[phase.lit]} {phase.cycle + 1}", fontsize=8, pad=2)
        axes.set_aspect("equal")
        axes.set_axis_off()
    return to_drawing("Foraging: the path in each phase", axes)


def _counts(phases: list[Phase]) -> Drawing:
    axes, labels = new_axes(2.4, "cycle", "per 1,000 steps"), []
    for lit in sorted({phase.lit for phase in phases}):
        some = [phase for phase in phases if phase.lit == lit]
        for what, style in {"targets": "o-", "collisions": "x:"}.items():
            rates = [1000 * getattr(phase, what) / phase.steps for phase in some]
            axes.plot([phase.cycle + 1 for phase in some], rates, style, color=_COLOURS[lit])
            labels.append(f"{what}, {_NAMES[lit]}")
    axes.set_ylim(bottom=0)
    axes.margins(x=0.05)
    axes.locator_params("x", integer=True)
    return to_drawing("Foraging: targets and collisions", axes, labels)


def _entropies(dark: list[Phase]) -> Drawing:
    axes = new_axes(2.4, "cycle", "bit")
    for kind in ("places", "views"):
        values = [entropy(getattr(phase, kind).values()) for phase in dark]
        axes.plot([phase.cycle + 1 for phase in dark], values, "o-")
    axes.margins(x=0.05)
    axes.locator_params("x", integer=True)
    return to_drawing("Foraging: entropies during recall", axes, ["of places", "of views"])


def _markov(foraging: Foraging) -> Drawing:
    pairs, places = foraging.transitions(), foraging.found_at
    totals, axes = Counter(first for first, _ in pairs.elements()), new_axes(3.6, "x (m)", "y (m)")
    for (first, second), count in pairs.items():
        chance, way = count / totals[first], places[second] - places[first]
        arrow = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.15", "color": _COLOURS[False]}
        arrow_size = {"linewidth": 0.3 + 3 * chance, "shrinkA": 12, "shrinkB": 12}
        axes.annotate(
            "", tuple(places[second]), tuple(places[first]), arrowprops=arrow | arrow_size
        )
        x, y = places[first] + 0.35 * way + 0.13 * np.array([way[1], -way[0]])
        axes.text(x, y, f"{chance:.2f}", ha="center", va="center")
    for target, (x, y) in places.items():
        axes.plot(x, y, "o", color=_COLOURS[True], markersize=18)
        axes.text(x, y, str(target), ha="center", va="center")
    axes.margins(0.2)
    axes.set_aspect("equal", adjustable="datalim")
    return to_drawing("Foraging: the chance of each next target, in the last recall phases", axes)


def draw(foraging: Foraging, layout: Layout) -> Iterator[Drawing]:
    # A run ends on the first tick of what would come next.
    if phases := [phase for phase in foraging.phases if phase.steps > 1]:
        yield from (_paths(phases, layout), _counts(phases))
    if dark := [phase for phase in phases if not phase.lit]:
        yield _entropies(dark)
    if foraging.transitions() and len(foraging.found_at) > 1:
        yield _markov(foraging)
