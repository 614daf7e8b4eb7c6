"""The report's figures, as SVG."""

from collections.abc import Iterator, Mapping

import matplotlib
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from neuromotor.core.module import Plot
from neuromotor.core.port import Floats, Pixels
from neuromotor.core.trace import Trace
from neuromotor.recording import foraging_figures, gait
from neuromotor.recording.digest import Digest
from neuromotor.recording.drawing import STYLE, Drawing, new_axes, to_drawing
from neuromotor.recording.layout import Layout

_DETAIL_SECONDS = 15.0
_SMOOTHING_SECONDS = 2.0
_MAX_LINES = 24
_FILM_COLUMNS = 6
_TIME = "time (s)"


def _path(whole: Trace, layout: Layout) -> Drawing:
    x, y, _ = whole["body.true_position"].T
    axes = new_axes(3.2, "x (m)", "y (m)")
    axes.plot(x, y)
    axes.plot(x[0], y[0], "o", x[-1], y[-1], "s")
    solids = PolyCollection(layout.footprints, facecolors="#8a7d66", alpha=0.5, zorder=0)
    axes.add_collection(solids, autolim=False)
    axes.margins(0.15 if layout.footprints else 0.05)
    axes.update_datalim([(x[0] - 0.1, y[0] - 0.1), (x[0] + 0.1, y[0] + 0.1)])
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(alpha=0.3)
    return to_drawing("Path, seen from above", axes, ["trunk", "start", "end"])


def _smoothed(time: Floats, values: Floats, seconds: float = _SMOOTHING_SECONDS) -> Floats:
    first = np.searchsorted(time, time - seconds / 2)
    last = np.searchsorted(time, time + seconds / 2, side="right")
    sums = np.concatenate([[0], values.cumsum()])
    return np.asarray((sums[last] - sums[first]) / (last - first))


def _speeds(whole: Trace) -> Iterator[Drawing]:
    commanded = whole["command.cmd_vel"].T
    achieved = (*whole["body.true_velocity"].T[:2], whole["body.angular_velocity"][:, 2])
    for title, unit, names in (
        ("speed", "m/s", {0: "forward", 1: "left"}),
        ("turn rate", "rad/s", {2: "yaw"}),
    ):
        if title != "speed" and commanded.any() and not commanded[2].any():
            continue
        axes, labels = new_axes(2.4, _TIME, unit), []
        for axis, name in names.items():
            if commanded.any():
                axes.plot(whole.time, commanded[axis], "--", color=f"C{axis}", alpha=0.7)
                labels.append(f"{name}, command")
            axes.plot(whole.time, _smoothed(whole.time, achieved[axis]), color=f"C{axis}")
            labels.append(f"{name}, achieved")
        what = "Commanded and achieved" if commanded.any() else "Achieved"
        title = f"{what} {title} (mean over {_SMOOTHING_SECONDS:g} s)"
        yield to_drawing(title, axes, labels)


def _bands(title: str, time: Floats, rows: Mapping[str, gait.Flags]) -> Drawing:
    axes = new_axes(0.7 + 0.24 * len(rows), _TIME)
    for row, flags in enumerate(rows.values()):
        stretches = [(start, end - start) for start, end in gait.intervals(time, flags)]
        axes.broken_barh(stretches, (row - 0.35, 0.7), color="#33414e", linewidth=0)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlim(time[0], max(time[-1], time[0] + 1e-3))
    return to_drawing(title, axes)


def _film(name: str, frames: list[tuple[float, Pixels]]) -> Drawing:
    height, width, _ = frames[0][1].shape
    rows = -(-len(frames) // _FILM_COLUMNS)
    figure = Figure((9, rows * (0.25 + np.clip(1.4 * height / width, 0.3, 2))))
    layout = {"left": 0.01, "right": 0.99, "bottom": 0, "top": 1 - 0.2 / figure.get_figheight()}
    grid = figure.add_gridspec(
        rows, _FILM_COLUMNS, wspace=0.06, hspace=0.25 if height > 8 else 0.8, **layout
    )
    for cell, (time, image) in enumerate(frames):
        axes = figure.add_subplot(grid[cell])
        axes.imshow(image, interpolation="nearest", aspect="equal" if height > 8 else "auto")
        axes.set_title(f"{time:g} s", fontsize=8, pad=2)
        axes.set_axis_off()
    return to_drawing(f"Images of {name}", axes)


def _by_side(names: list[str]) -> list[str]:
    """Put left legs before right ones, as gait diagrams do."""
    return sorted(names, key=lambda name: name.endswith("r"))


def _footfalls(recent: Trace) -> Iterator[Drawing]:
    if signal := recent.signals.get("body.foot_load"):
        standing = dict(zip(signal.port.fields, gait.footfalls(recent).T, strict=True))
        feet = {leg: standing[leg] for leg in _by_side(list(standing))}
        yield _bands("Footfalls (dark while the foot carries load)", recent.time, feet)


def _raster(title: str, trace: Trace, names: list[str]) -> Drawing:
    axes = new_axes(2.6, _TIME, "neuron")
    for name in names:
        rows = trace[name].reshape(-1, 2)
        neurons, times = rows[rows[:, 0] >= 0].T
        axes.plot(times, neurons, "|", markersize=2.5, markeredgewidth=0.6, rasterized=True)
    axes.set_xlim(trace.time[0], max(trace.time[-1], trace.time[0] + 1e-3))
    title += " (no spikes)" * (not any(len(line.get_xydata()) for line in axes.lines))  # type: ignore[arg-type]
    axes.locator_params("y", integer=True)
    return to_drawing(title, axes, names if len(names) > 1 else None)


def _module_plot(plots: list[tuple[str, Plot]], whole: Trace, recent: Trace) -> Drawing:
    """Draw the plots of one title, each with its module."""
    first = plots[0][1]
    trace = recent if first.recent else whole
    if first.raster:
        return _raster(first.title, trace, [f"{name}.{plot.port}" for name, plot in plots])
    series, one_port = {}, len({plot.port for _, plot in plots}) == 1
    for module, plot in plots:
        port = trace.signals[name := f"{module}.{plot.port}"].port
        owner = module if one_port else name
        for field, column in zip(port.fields, trace[name].reshape(len(trace), -1).T, strict=True):
            if field in (plot.fields or port.fields):
                shared = f"{owner}.{field}" if len(plots) > 1 else field
                series[owner if port.size == 1 else shared] = column
    names = list(series)[:_MAX_LINES]
    title = first.title + f" (the first {len(names)} of {len(series)})" * (len(names) < len(series))
    if first.bands:
        return _bands(title, trace.time, {name: series[name] > 0.5 for name in _by_side(names)})
    axes = new_axes(2.4, _TIME, port.unit)
    for name in names:
        window = np.ptp(trace.time) / 40 * first.smoothed
        axes.plot(
            trace.time, _smoothed(trace.time, series[name], window) if window else series[name]
        )
    return to_drawing(title, axes, names)


def intervals(
    title: str, series: Mapping[str, list[tuple[float, ...]]], x_label: str, unit: str
) -> Drawing:
    """Draw rows of (x, mean, low, high) as curves over `x_label`, or without one as a list."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type, unused-ignore]
        rows = len(series) * (0.16 if x_label else 0.24)
        axes = new_axes(0.8 + rows + 2 * bool(x_label), x_label or unit, unit if x_label else "")
        for row, points in enumerate(series.values()):
            x, mean, low, high = np.array(sorted(points)).T
            if x_label:
                # Side by side, equal values do not hide each other.
                x += (row / max(len(series) - 1, 1) - 0.5) * 0.015 * np.ptp(x) * (len(series) > 1)
                (line,) = axes.plot(x, mean, "o-")
                axes.vlines(x, low, high, color=line.get_color())
            else:
                axes.plot(mean, row, "o", color="C0")
                axes.hlines(row, low, high)
        axes.margins(0.05)
        axes.grid(alpha=0.3)
        # Cases have long names.
        box = axes.get_position()
        axes.set_position((box.x0 if x_label else 0.4, box.y0, 0.55, box.height))
        if not x_label:
            axes.set_yticks(range(len(series)), list(series))
            axes.set_ylim(max(len(series), 1) - 0.5, -0.5)
        return to_drawing(title, axes, list(series) if x_label else None)


def draw(digest: Digest) -> list[Drawing]:
    """Return the path, any images, the speeds, the footfalls and the modules' own plots."""
    whole, recent = digest.overview(), digest.recent(_DETAIL_SECONDS)
    by_title: dict[str, list[tuple[str, Plot]]] = {}
    for module, plots in digest.layout.plots.items():
        for plot in plots:
            by_title.setdefault(plot.title, []).append((module, plot))
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type, unused-ignore]
        foraging = digest.foraging
        # A robot on wheels that never moves only holds the modules.
        moves = "body.velocity" not in whole.signals or whole["safety.cmd_vel"].any()
        path = [] if foraging or not moves else [_path(whole, digest.layout)]
        return [
            *(foraging_figures.draw(foraging, digest.layout) if foraging else path),
            *(_film(name, frames) for name, frames in digest.frames.items()),
            *(_speeds(whole) if moves else ()),
            *_footfalls(recent),
            *(_module_plot(plots, whole, recent) for plots in by_title.values()),
        ]
