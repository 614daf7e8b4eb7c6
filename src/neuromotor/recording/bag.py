"""Writes a run as a rosbag2, without ROS."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from mcap import records

from neuromotor.core.files import replace_text
from neuromotor.core.trace import Trace
from neuromotor.messages import topics
from neuromotor.messages.cdr import NANO, Template, typestore
from neuromotor.recording.layout import Layout
from neuromotor.recording.mcap_file import Block, McapFile
from neuromotor.robots.robot import Robot

LAYOUT_KEY, IMAGE_KEY = "neuromotor_layout", "neuromotor_image"
_CHUNK_BYTES = 2 << 20
_CHUNKS_PER_FILE = 1000
"""Every commit rewrites the file's index, so that must not grow without end."""
_UNSET = {"sec": 0, "nsec": 0}


def _offered_qos(name: str) -> list[dict[str, Any]]:
    latched = name == topics.ROBOT_DESCRIPTION
    profile = {
        "history": "keep_last",
        "depth": 1 if latched else 10,
        "reliability": "reliable",
        "durability": "transient_local" if latched else "volatile",
        **dict.fromkeys(("deadline", "lifespan", "liveliness_lease_duration"), _UNSET),
        "liveliness": "automatic",
        "avoid_ros_namespace_conventions": False,
    }
    return [profile]


class _Lane:
    """Messages that are due on the same ticks, on their way into one chunk."""

    def __init__(self, templates: dict[int, Template], every: int) -> None:
        self._templates, self._every = templates, every
        capacity = 1 + _CHUNK_BYTES // sum(len(t.data) for t in templates.values())
        self._block = Block({id_: t.data for id_, t in templates.items()}, capacity)
        self._times = np.zeros(capacity, np.int64)
        self.filled = 0

    @property
    def room(self) -> int:
        """For how many more ticks."""
        return (len(self._times) - self.filled) * self._every

    def add(self, trace: Trace, first_tick: int) -> None:
        due = trace.part(slice(-first_tick % self._every, None, self._every))
        part = slice(self.filled, self.filled + len(due))
        self._times[part] = np.rint(due.time * 1e6).astype(np.int64) * 1000
        stamps = np.column_stack(np.divmod(self._times[part], NANO))
        for id_, template in self._templates.items():
            messages = self._block.messages[id_][part]
            template.slots(messages).stamps[:] = stamps
            template.write(messages, due.rows)
        self.filled = part.stop

    def empty_into(self, file: McapFile) -> None:
        count, self.filled = self.filled, 0
        if count:
            file.add(self._block, self._times[:count])


class Bag:
    """A bag that is whole after each `commit`. Messages are stamped with simulated time."""

    def __init__(
        self, folder: Path, layout: Layout, robot: Robot, dt: float, namespace: str = ""
    ) -> None:
        signals = layout.signals
        templates = topics.robot_topics(robot, signals) | topics.sensor_topics(robot, signals, dt)
        templates[topics.CMD_VEL] = topics.latched_command(signals)
        notes = {}
        for module in layout.modules:
            templates[topics.outputs_topic(module)] = topics.module_outputs(module, signals)
            notes[topics.outputs_topic(module)] = {LAYOUT_KEY: layout.describe(module)}
        for name in layout.images:
            templates[topics.image_topic(name)] = topics.image(signals[name])
            notes[topics.image_topic(name)] = {IMAGE_KEY: name}
        lanes: dict[int, dict[int, Template]] = {}
        for id_, template in enumerate(templates.values(), 1):
            lanes.setdefault(template.every, {})[id_] = template
        # The slowest go first, so that a reader has the images when it comes to their ticks.
        self._lanes = [_Lane(lanes[every], every) for every in sorted(lanes, reverse=True)]
        self._dt, self._ticks = dt, 0
        description = templates[topics.ROBOT_DESCRIPTION] = topics.robot_description(robot)
        self._define(templates, notes, namespace)

        folder.mkdir()
        self._folder = folder
        self._files: list[dict[str, Any]] = []
        self._earlier_counts: Counter[int] = Counter()
        self._file = self._new_file()
        self._file.add(Block({len(templates): description.data}, 1), np.zeros(1, np.int64))
        self.commit()

    def _define(
        self, templates: Mapping[str, Template], notes: Mapping[str, dict[str, str]], namespace: str
    ) -> None:
        types = list(dict.fromkeys(template.type_name for template in templates.values()))
        definitions = [typestore().generate_msgdef(name, ros_version=2)[0] for name in types]
        self._schemas = [
            records.Schema(id_, definition.encode(), "ros2msg", name)
            for id_, (name, definition) in enumerate(zip(types, definitions, strict=True), 1)
        ]
        self._channels, self._topics = [], {}
        for id_, (name, template) in enumerate(templates.items(), 1):
            full_name = str(Path("/", namespace, name))
            qos, digest = _offered_qos(name), typestore().hash_rihs01(template.type_name)
            note = {"offered_qos_profiles": json.dumps(qos), "topic_type_hash": digest}
            note.update(notes.get(name, {}))
            schema = types.index(template.type_name) + 1
            self._channels.append(records.Channel(id_, full_name, "cdr", note, schema))
            self._topics[id_] = {
                "name": full_name,
                "type": template.type_name,
                "serialization_format": "cdr",
                "offered_qos_profiles": qos,
                "type_description_hash": digest,
            }

    def _new_file(self) -> McapFile:
        path = self._folder / f"bag_{len(self._files)}.mcap"
        return McapFile(path, self._schemas, self._channels)

    def add(self, trace: Trace) -> None:
        """Take some ticks. They reach the disk at the next commit."""
        if not self._ticks and (first := round(trace.time[0] / self._dt)):
            # A resumed run begins with the readings that still hold.
            for lane in self._lanes:
                lane.add(trace.part(slice(1)), 0)
            self._ticks, trace = first + 1, trace.part(slice(1, None))
        while len(trace):
            count = min(len(trace), *(lane.room for lane in self._lanes))
            for lane in self._lanes:
                lane.add(trace.part(slice(count)), self._ticks)
            self._ticks += count
            trace = trace.part(slice(count, None))
            if not all(lane.room for lane in self._lanes):
                self._add_chunks()

    def _add_chunks(self) -> None:
        if self._file.chunks >= _CHUNKS_PER_FILE:
            self._file.commit()
            self._file.close()
            self._files.append(self._file_entry())
            self._earlier_counts += self._file.counts
            self._file = self._new_file()
        for lane in self._lanes:
            lane.empty_into(self._file)

    def _file_entry(self) -> dict[str, Any]:
        return {
            "path": self._file.path.name,
            "starting_time": {"nanoseconds_since_epoch": self._file.start},
            "duration": {"nanoseconds": self._file.end - self._file.start},
            "message_count": self._file.counts.total(),
        }

    def commit(self) -> None:
        """Bring the files up to date."""
        if self._lanes[-1].filled:
            self._add_chunks()
        self._file.commit()
        files, counts = [*self._files, self._file_entry()], self._earlier_counts + self._file.counts
        information = {
            "version": 9,
            "storage_identifier": "mcap",
            "duration": {"nanoseconds": self._file.end},
            "starting_time": {"nanoseconds_since_epoch": 0},
            "message_count": counts.total(),
            "topics_with_message_count": [
                {"topic_metadata": topic, "message_count": counts[id_]}
                for id_, topic in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in files],
            "files": files,
            "custom_data": {},
            "ros_distro": "",
        }
        # JSON is YAML, and is written a hundred times as fast.
        text = json.dumps({"rosbag2_bagfile_information": information})
        replace_text(self._folder / "metadata.yaml", text + "\n")

    def close(self) -> None:
        self._file.close()
