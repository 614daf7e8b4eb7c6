"""What the commands print."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from neuromotor.recording.summary import Summary
from neuromotor.studies import Check


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A progress bar replaces sys.stderr, so it is looked up each time.
        print(
            "notice: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr
        )


def show_log() -> None:
    logger = logging.getLogger("neuromotor")
    logger.addHandler(_Printer())
    logger.setLevel(logging.INFO)


def listing(title: str, entries: Mapping[str, str]) -> None:
    print(title)
    for name, description in entries.items():
        print(f"  {name:18}{description}".rstrip())


@contextmanager
def progress_bar(name: str) -> Iterator[Callable[[float, float], None] | None]:
    """Yield a function that shows progress on a terminal, from its first call on."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:.1f} s"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task(name, total=None)
    with ExitStack() as shown:

        def update(done: float, total: float) -> None:
            bar.update(task, completed=done, total=total or None)
            if not bar.live.is_started:
                shown.enter_context(bar)

        yield update


def outcome(summary: Summary) -> None:
    print(summary.outcome(), file=sys.stderr if summary.status == "failed" else sys.stdout)
    if summary.sim_seconds and summary.wall_seconds:
        metrics, factor = summary.metrics, summary.sim_seconds / summary.wall_seconds
        print(
            f"Moved {metrics['forward']:.2f} m forward and {metrics['sideways']:.2f} m left, "
            f"and turned {metrics['turn']:.2f} rad, at {factor:.3g} × real time."
        )
    print(f"Report: {summary.report}" if summary.report else f"Run: {summary.folder}")


def checks(results: Sequence[Check]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("result", "published", "obtained", "check", box=box.SIMPLE_HEAD)
    verdicts = {True: "[green]pass", False: "[red]FAIL", None: "not checked"}
    for check in results:
        table.add_row(check.result, check.published, check.obtained, verdicts[check.passed])
    Console().print(table)
