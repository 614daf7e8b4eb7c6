"""Writes report.html, a page that needs no other file and runs no script."""

from pathlib import Path
from typing import Any

import jinja2

from neuromotor.core.errors import RunError
from neuromotor.core.files import replace_text
from neuromotor.recording import figures
from neuromotor.recording.digest import Digest
from neuromotor.recording.metrics import METRICS
from neuromotor.recording.summary import EXPERIMENT, REPORT, Summary


def render(template: str, **values: Any) -> str:
    """Fill a page's template, with all text escaped."""
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template(template).render(**values)


def write_report(summary: Summary, digest: Digest | None) -> Path:
    """Write the report into the run's folder, and return its path."""
    path = summary.folder / REPORT
    try:
        page = render(
            "report.html.jinja",
            title=summary.name,
            summary=summary,
            metrics=METRICS | {name: ("", name) for name in summary.metrics if name not in METRICS},
            drawings=figures.draw(digest) if digest and digest.ticks else [],
            experiment=(summary.folder / EXPERIMENT).read_text(encoding="utf-8", errors="replace"),
        )
        replace_text(path, page)
    except OSError as error:
        raise RunError(f"cannot write the report: {error.filename}: {error.strerror}.") from None
    return path
