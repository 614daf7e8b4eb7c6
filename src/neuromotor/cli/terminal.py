"""What the commands print."""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from neuromotor.recording.results import Case
from neuromotor.recording.summary import Summary
from neuromotor.studies import Check

SECONDS, RUNS = "{task.completed:.1f} s", "{task.completed} of {task.total} runs"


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
        print(f"  {name:<20}{description}".rstrip())


@contextmanager
def progress_bar(
    name: str, count: str = SECONDS
) -> Iterator[Callable[[float, float], None] | None]:
    """Yield a function that shows progress on a terminal, from its first call on."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn(count),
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


def _scores(names: Iterable[str]) -> list[str]:
    """Return the metrics that an experiment is about, where that is not the way that it went."""
    return [
        name for name in names if "." in name or name in ("targets", "collisions", "trials_won")
    ]


def outcome(summary: Summary) -> None:
    print(summary.outcome(), file=sys.stderr if summary.status == "failed" else sys.stdout)
    if scores := _scores(summary.metrics):
        print(", ".join(f"{name} {summary.metrics[name]:.4g}" for name in scores))
    elif summary.sim_seconds and summary.wall_seconds:
        metrics, factor = summary.metrics, summary.sim_seconds / summary.wall_seconds
        print(
            f"Moved {metrics['forward']:.2f} m forward and {metrics['sideways']:.2f} m left, "
            f"and turned {metrics['turn']:.2f} rad, at {factor:.3g} × real time."
        )
    print(f"Report: {summary.report}" if summary.report else f"Run: {summary.folder}")


def comparison(cases: Sequence[Case]) -> None:
    from neuromotor.recording.comparison import estimate, labels

    for name, case in zip(labels(cases), cases, strict=True):
        counts = Counter(run.status for run in case.runs.values())
        parts = [f"{count} {status}" for status, count in sorted(counts.items())]
        scores = _scores(dict.fromkeys(m for run in case.runs.values() for m in run.metrics))
        parts += [
            f"{m} {value}"
            for m in ("success", *(scores or ["forward"]))
            if (value := estimate(case, m))
        ]
        print(f"{name}: {', '.join(parts)}")
        for seed, run in [(s, r) for s, r in case.runs.items() if r.status == "failed"][:1]:
            print(f"  seed {seed} failed: {run.reason.rstrip('.')}. --retry-failed repeats it.")


def checks(results: Sequence[Check]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("result", "expected", "obtained", "check", box=box.SIMPLE_HEAD)
    verdicts = {True: "[green]pass", False: "[red]FAIL", None: "not checked"}
    for check in results:
        table.add_row(check.result, check.published, check.obtained, verdicts[check.passed])
    Console().print(table)
