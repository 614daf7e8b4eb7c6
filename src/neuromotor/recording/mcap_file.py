"""An MCAP file that takes many ticks at a time, and is complete after every commit.

The `mcap` package lays out the records. Its writer is not used: it takes one message per
Python call, and writes the index only when closed, which a killed process never does.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream, RecordBuilder
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC
from numpy.typing import NDArray

Times = NDArray[np.int64]

_MESSAGE_HEAD = np.dtype(
    [("op", "u1"), ("size", "<u8"), ("channel", "<u2"), ("sequence", "<u4"), ("times", "<u8", 2)]
)
_INDEX_HEAD = [("op", "u1"), ("size", "<u8"), ("channel", "<u2"), ("entries_size", "<u4")]
_RECORD_PREFIX = 9


def _serialised(*items: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for item in items:
        item.write(builder)
    return bytes(builder.end())


class Block:
    """Room for `capacity` ticks, each with one message of a fixed size per channel.

    Attributes:
        messages: By channel, the messages' bytes with shape (capacity, size), to fill in.
    """

    def __init__(self, templates: dict[int, bytes], capacity: int) -> None:
        sizes = [_MESSAGE_HEAD.itemsize + len(data) for data in templates.values()]
        self.offsets = np.cumsum([0, *sizes[:-1]])
        self.bytes = np.zeros((capacity, sum(sizes)), np.uint8)
        self.messages = {}
        self._times = []
        for (channel, data), start, size in zip(
            templates.items(), self.offsets, sizes, strict=True
        ):
            head, message = np.hsplit(self.bytes[:, start : start + size], [size - len(data)])
            fields = head.view(_MESSAGE_HEAD)[:, 0]
            fields[:] = Opcode.MESSAGE, size - _RECORD_PREFIX, channel, 0, 0
            message[:] = np.frombuffer(data, np.uint8)
            self.messages[channel] = message
            self._times.append(fields["times"])

    def stamp(self, times: Times) -> memoryview:
        """Give the first rows these times, and return them as message records."""
        for field in self._times:
            field[: len(times)] = times[:, None]
        return self.bytes[: len(times)].data.cast("B")

    def indexes(self, times: Times) -> NDArray[np.void]:
        """Return one message index record per channel."""
        index = np.zeros(len(self.messages), [*_INDEX_HEAD, ("entries", "<u8", (len(times), 2))])
        index["op"], index["size"] = Opcode.MESSAGE_INDEX, index.itemsize - _RECORD_PREFIX
        index["channel"], index["entries_size"] = list(self.messages), 16 * len(times)
        index["entries"][..., 0] = times
        index["entries"][..., 1] = self.offsets[:, None] + np.arange(len(times)) * len(
            self.bytes[0]
        )
        return index


class McapFile:
    """One file of a bag.

    Attributes:
        counts: Messages by channel.
        start, end: The times of the first and last message, in ns.
    """

    def __init__(
        self, path: Path, schemas: Sequence[records.Schema], channels: Sequence[records.Channel]
    ) -> None:
        self.path = path
        self.counts = Counter({channel.id: 0 for channel in channels})
        self.start = self.end = self.chunks = self.size = 0
        self._schema_count = len(schemas)
        self._definitions = _serialised(*schemas), _serialised(*channels)
        self._chunk_indexes = bytearray()
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self._pending: list[bytes] = []
        self._file = path.open("xb", buffering=0)
        header = _serialised(records.Header(profile="ros2", library="neuromotor"))
        self._append(MCAP0_MAGIC, header, *self._definitions)

    def _append(self, *parts: bytes) -> None:
        self._pending += parts
        self.size += sum(map(len, parts))

    def add(self, block: Block, times: Times) -> None:
        """Add the first rows of a block as one chunk, at these times in ns."""
        content, indexes = block.stamp(times), block.indexes(times)
        data = self._compressor.compress(content)
        first, last = int(times[0]), int(times[-1])
        chunk = _serialised(records.Chunk("zstd", data, last, first, 0, len(content)))
        index_offsets = self.size + len(chunk) + indexes.itemsize * np.arange(len(indexes))
        self._chunk_indexes += _serialised(
            records.ChunkIndex(
                chunk_length=len(chunk),
                chunk_start_offset=self.size,
                compression="zstd",
                compressed_size=len(data),
                message_end_time=last,
                message_index_length=indexes.nbytes,
                message_index_offsets=dict(
                    zip(block.messages, index_offsets.tolist(), strict=True)
                ),
                message_start_time=first,
                uncompressed_size=len(content),
            )
        )
        self._append(chunk, indexes.tobytes())
        self.counts.update(dict.fromkeys(block.messages, len(times)))
        self.start, self.end = min(self.start, first) if self.chunks else first, max(self.end, last)
        self.chunks += 1

    def _ending(self) -> bytes:
        """Return everything that follows the data."""
        statistics = records.Statistics(
            attachment_count=0,
            channel_count=len(self.counts),
            channel_message_counts=self.counts,
            chunk_count=self.chunks,
            message_count=self.counts.total(),
            message_end_time=self.end,
            message_start_time=self.start,
            metadata_count=0,
            schema_count=self._schema_count,
        )
        groups = {
            Opcode.SCHEMA: self._definitions[0],
            Opcode.CHANNEL: self._definitions[1],
            Opcode.STATISTICS: _serialised(statistics),
            Opcode.CHUNK_INDEX: bytes(self._chunk_indexes),
        }
        data_end = _serialised(records.DataEnd(0))
        summary_start = at = self.size + len(data_end)
        offsets = []
        for opcode, group in groups.items():
            offsets.append(records.SummaryOffset(opcode, at, len(group)))
            at += len(group)
        footer = _serialised(*offsets, records.Footer(summary_start, at, 0))
        return b"".join([data_end, *groups.values(), footer, MCAP0_MAGIC])

    def commit(self) -> None:
        """Write what was added over the old ending, followed by a new one."""
        pending, self._pending = self._pending, []
        start, old_size = self.size - sum(map(len, pending)), self._file.seek(0, 2)
        content = memoryview(b"".join([*pending, self._ending()]))
        try:
            # Growing the file first means that a full disk leaves the old ending unharmed.
            self._write(old_size, content[old_size - start :])
        except OSError:
            self._file.truncate(old_size)
            raise
        self._write(start, content[: old_size - start])

    def _write(self, at: int, data: memoryview) -> None:
        self._file.seek(at)
        while data:
            data = data[self._file.write(data) :]

    def close(self) -> None:
        self._file.close()


def messages_by_channel(file: BinaryIO, index: records.ChunkIndex) -> dict[int, NDArray[np.uint8]]:
    """Read a chunk that was written from a `Block`, as that block's `messages`."""
    file.seek(index.chunk_start_offset + _RECORD_PREFIX)
    chunk = records.Chunk.read(ReadDataStream(file))
    content = np.frombuffer(zstandard.decompress(chunk.data), np.uint8)
    spans, start = {}, 0
    for _ in index.message_index_offsets:
        head = content[start : start + _MESSAGE_HEAD.itemsize].view(_MESSAGE_HEAD)[0]
        end = start + _RECORD_PREFIX + int(head["size"])
        spans[int(head["channel"])], start = slice(start + _MESSAGE_HEAD.itemsize, end), end
    return {channel: content.reshape(-1, start)[:, span] for channel, span in spans.items()}
