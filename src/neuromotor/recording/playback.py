"""Reads a recorded run back."""

import itertools
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import zstandard
from mcap.exceptions import McapError
from mcap.reader import make_reader
from numpy.typing import NDArray

from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.core.trace import BLOCK_WORDS, Trace
from neuromotor.messages import topics
from neuromotor.messages.cdr import NANO, Template
from neuromotor.recording.bag import IMAGE_KEY, LAYOUT_KEY
from neuromotor.recording.digest import Digest
from neuromotor.recording.layout import Layout
from neuromotor.recording.mcap_file import messages_by_channel
from neuromotor.recording.summary import BAG, Summary

_Frames = dict[str, NDArray[np.uint8]]
"""By 'module.port', the last image message before a chunk of ticks, and those within it."""


def _times(template: Template, messages: NDArray[np.uint8]) -> Floats:
    return np.asarray(template.slots(messages).stamps @ (1, 1 / NANO), np.float64).round(6)


def _blocks(folder: Path) -> Iterator[tuple[Layout, Trace]]:
    paths = (folder / BAG / f"bag_{number}.mcap" for number in itertools.count())
    if not (files := list(itertools.takewhile(Path.exists, paths))):
        raise ConfigError(f"{folder} has no bag. Only a recorded run can be read back.")
    frames: _Frames = {}
    for path in files:
        try:
            yield from _file_blocks(path, frames)
        except (McapError, OSError, ValueError, KeyError, struct.error, zstandard.ZstdError) as why:
            raise ConfigError(f"{path} is damaged: {why!r}.") from None


def _file_blocks(path: Path, frames: _Frames) -> Iterator[tuple[Layout, Trace]]:
    with path.open("rb") as file:
        summary = make_reader(file).get_summary()
        if summary is None:
            raise ValueError("it has no index")
        everything = [channel for _, channel in sorted(summary.channels.items())]
        channels = [channel for channel in everything if LAYOUT_KEY in channel.metadata]
        layout = Layout.from_descriptions(channel.metadata[LAYOUT_KEY] for channel in channels)
        templates = [topics.module_outputs(module, layout.signals) for module in layout.modules]
        images = {c.id: c.metadata[IMAGE_KEY] for c in everything if IMAGE_KEY in c.metadata}
        image_templates = {name: topics.image(layout.signals[name]) for name in layout.images}
        for index in summary.chunk_indexes:
            messages = messages_by_channel(file, index)
            for id_ in images.keys() & messages.keys():
                before = frames.get(images[id_], messages[id_][:0])[-1:]
                frames[images[id_]] = np.concatenate([before, messages[id_]])
            if channels[0].id not in messages:
                continue
            time = _times(templates[0], messages[channels[0].id])
            # An image is held on every tick, so a chunk with large ones is too much at once.
            step = 1 + BLOCK_WORDS // layout.width
            for part in (slice(start, start + step) for start in range(0, len(time), step)):
                rows = np.zeros((len(time[part]), layout.width))
                for channel, template in zip(channels, templates, strict=True):
                    template.read(messages[channel.id][part], rows)
                for name, template in image_templates.items():
                    newest = (
                        np.searchsorted(_times(template, frames[name]), time[part], "right") - 1
                    )
                    template.read(frames[name][newest], rows)
                yield layout, Trace(layout.signals, time[part], rows)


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
