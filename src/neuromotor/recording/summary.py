"""A run's folder and its summary.json. This file is light enough for a starting process."""

import itertools
import json
import math
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from neuromotor.core.errors import ConfigError, RunError
from neuromotor.core.files import MIB, existing_file, read_bytes, replace_text

FORMAT = 1
UNFINISHED = "the run is still going, or was killed before it could say why"
EXPERIMENT, SUMMARY, BAG, REPORT = "experiment.yaml", "summary.json", "bag", "report.html"

Status = Literal["completed", "fell", "interrupted", "failed"]


@dataclass
class Summary:
    """How a run went. It counts as failed until it says otherwise, in case it is killed.

    Attributes:
        reason: Why it ended early.
        wall_seconds: The loop with its recording, without start-up and report.
        notices: What modules had to say, such as that a command was scaled down.
    """

    folder: Path
    name: str
    status: Status = "failed"
    reason: str = UNFINISHED
    sim_seconds: float = 0.0
    wall_seconds: float = 0.0
    metrics: dict[str, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def report(self) -> Path | None:
        """The report, if there is one."""
        return self.folder / REPORT if (self.folder / REPORT).exists() else None

    def save(self) -> None:
        content = {"format": FORMAT, **asdict(self)}
        del content["folder"]
        # JSON has no NaN or infinity.
        content["metrics"] = {k: float(v) for k, v in self.metrics.items() if math.isfinite(v)}
        try:
            replace_text(self.folder / SUMMARY, json.dumps(content, indent=2) + "\n")
        except OSError as error:
            raise RunError(f"cannot write to {self.folder}: {error.strerror}.") from None

    @classmethod
    def read(cls, folder: str | Path) -> "Summary":
        """Read the summary of the run in a folder."""
        path = existing_file(Path(folder) / SUMMARY)
        try:
            content = json.loads(read_bytes(path, 16 * MIB))
            if (found := content.pop("format")) != FORMAT:
                raise ConfigError(f"{path} has format {found}; this neuromotor reads {FORMAT}.")
            return cls(path.parent, **content)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ConfigError(f"{path} is not a run's summary: {error}.") from None

    @property
    def ended(self) -> bool:
        return self.reason != UNFINISHED

    def outcome(self) -> str:
        """Return how the run ended, in one sentence."""
        why = f": {self.reason.rstrip('.')}" if self.reason else ""
        return f"{self.status.capitalize()} after {self.sim_seconds:g} s{why}."

    def overrule(self, reason: str) -> None:
        """Count the run as failed after all, unless it has failed for a known reason."""
        if self.status != "failed" or not self.ended:
            self.status, self.reason = "failed", reason
            self.save()

    def end(self, status: Status, reason: str) -> None:
        """Say how the run ended, unless it has been said."""
        if not self.ended:
            self.status, self.reason = status, reason
            self.save()


def new_run(name: str, out: str | Path | None) -> Summary:
    """Claim a folder for a run: `out` if that is new or empty, or else a new one under runs/."""
    try:
        if out is None:
            stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
            names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
            folder = next(filter(_claim, (Path("runs", name) for name in names)))
        elif not _claim(folder := Path(out).expanduser()):
            raise ConfigError(f"{folder} is not empty, and a run never overwrites. Choose another.")
    except OSError as error:
        raise ConfigError(f"cannot write to {error.filename}: {error.strerror}.") from None
    summary = Summary(folder.resolve(), name)
    summary.save()
    return summary


def _claim(folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        return False
    try:
        (folder / SUMMARY).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
