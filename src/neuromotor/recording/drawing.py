"""Axes in the reports' style, and their conversion to SVG."""

import io
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "savefig.dpi": 150,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.xmargin": 0,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: str


def new_axes(height: float, x_label: str, y_label: str = "") -> Axes:
    """Return axes with margins in inches. Automatic layout would triple the drawing time."""
    axes = Figure((9, height)).add_axes((0.09, 0.45 / height, 0.71, 1 - 0.6 / height))
    axes.set(xlabel=x_label, ylabel=y_label)
    return axes


def to_drawing(title: str, axes: Axes, labels: list[str] | None = None) -> Drawing:
    if labels:
        columns = 1 + len(labels) // 13
        axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    text = io.StringIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return Drawing(title, text.getvalue()[text.getvalue().index("<svg") :])
