"""Reads a recorded run back."""

import itertools
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import zstandard
from mcap.exceptions import McapError
from mcap.reader import make_reader

from neuromotor.core.errors import ConfigError
from neuromotor.core.trace import Trace
from neuromotor.messages import topics
from neuromotor.messages.cdr import NANO
from neuromotor.recording.bag import LAYOUT_KEY
from neuromotor.recording.digest import Digest
from neuromotor.recording.layout import Layout
from neuromotor.recording.mcap_file import messages_by_channel
from neuromotor.recording.summary import BAG, Summary


def _blocks(folder: Path) -> Iterator[tuple[Layout, Trace]]:
    paths = (folder / BAG / f"bag_{number}.mcap" for number in itertools.count())
    if not (files := list(itertools.takewhile(Path.exists, paths))):
        raise ConfigError(f"{folder} has no bag. Only a recorded run can be read back.")
    for path in files:
        try:
            yield from _file_blocks(path)
        except (McapError, OSError, ValueError, KeyError, struct.error, zstandard.ZstdError) as why:
            raise ConfigError(f"{path} is damaged: {why!r}.") from None


def _file_blocks(path: Path) -> Iterator[tuple[Layout, Trace]]:
    with path.open("rb") as file:
        summary = make_reader(file).get_summary()
        if summary is None:
            raise ValueError("it has no index")
        channels = [c for _, c in sorted(summary.channels.items()) if LAYOUT_KEY in c.metadata]
        layout = Layout.from_descriptions(channel.metadata[LAYOUT_KEY] for channel in channels)
        templates = [topics.module_outputs(module, layout.signals) for module in layout.modules]
        for index in summary.chunk_indexes:
            if channels[0].id not in index.message_index_offsets:
                continue
            messages = messages_by_channel(file, index)
            rows = np.empty((len(messages[channels[0].id]), layout.width))
            for channel, template in zip(channels, templates, strict=True):
                slots = template.slots(messages[channel.id])
                rows[:, template.columns] = slots.words[:, template.words]
            time = np.asarray(slots.stamps @ (1, 1 / NANO), np.float64).round(6)
            yield layout, Trace(layout.signals, time, rows)


def read_run(folder: str | Path, names: Sequence[str] | None = None) -> Trace:
    """Return every tick of a recorded run: all outputs, or only those called 'module.port'."""
    parts = [trace.only(names) if names else trace for _, trace in _blocks(Path(folder))]
    if not parts:
        raise ConfigError(f"the run in {folder} ended before its first tick.")
    time, rows = zip(*((part.time, part.rows) for part in parts), strict=True)
    return Trace(parts[0].signals, np.concatenate(time), np.concatenate(rows))


def report(folder: str | Path) -> Path:
    """Write the report of a recorded run's folder or a sweep's file, and return its path."""
    from neuromotor.recording.comparison import write_comparison
    from neuromotor.recording.report import write_report

    if Path(folder).expanduser().is_file():
        return write_comparison(Path(folder).expanduser())
    summary = Summary.read(folder)
    digest = None
    for layout, trace in _blocks(summary.folder):
        digest = digest or Digest(layout)
        digest.add(trace)
    return write_report(summary, digest)
