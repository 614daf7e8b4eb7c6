"""Modules that stand for other nodes' topics. The ROS host does their listening and sending."""

import re
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, model_validator

from neuromotor.core.errors import ConfigError
from neuromotor.core.module import Module
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import ImagePort, Port

_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_STEP = rf"{_NAME}(\[[0-9]{{1,6}}\])?"
IMAGE = "sensor_msgs/msg/Image"
_OURS: tuple[str, ...] = (
    "clock",
    "odom",
    "imu",
    "scan",
    "joint_states",
    "joint_commands",
    "robot_description",
)
_OURS += ("ground_truth/odom", "camera/image_raw", "camera/camera_info")
Side = Annotated[int, Field(ge=1, le=640)]


class Topic(Parameters):
    topic: str = Field(pattern=rf"^/?{_NAME}(/{_NAME})*$")
    """Within the run's namespace, unless it begins with a slash."""
    message: str = Field("std_msgs/Float64", pattern=rf"^{_NAME}/(msg/)?{_NAME}$")
    """Its type."""
    fields: list[Annotated[str, Field(pattern=rf"^{_STEP}(\.{_STEP})*$")]] = Field(
        ["data"], min_length=1, max_length=10_000
    )
    """The message's numbers that make up `value`, such as `linear.x` or `axes[1]`."""

    @property
    def type_name(self) -> str:
        return re.sub("/(msg/)?", "/msg/", self.message, count=1)

    def port(self, doc: str, default: ArrayLike) -> Port:
        names = [re.sub(r"\W+", "_", field).rstrip("_") for field in self.fields]
        return Port(*[names] * (len(names) > 1), doc=doc, default=default)


class Subscriber(Module):
    """Holds a topic's newest message, as numbers or as an image."""

    class Params(Topic):
        size: tuple[Side, Side] | None = None
        """For a `sensor_msgs/Image`: the width and height of `image`, to which it is resampled."""
        default: float = 0.0
        """Each number of `value` before the first message, and after a `timeout`."""
        timeout: PositiveFloat | None = 0.5
        """Seconds of the robot's time for which a message holds. With null, for ever."""

        @model_validator(mode="after")
        def _sizes_images(self) -> "Subscriber.Params":
            if (self.type_name == IMAGE) != bool(self.size):
                raise ValueError("give `size: [width, height]` for an Image, and only for one.")
            return self

    def declare(self) -> None:
        params = self.params
        self._port = "image" if params.size else "value"
        port = params.port("The newest message's fields.", params.default)
        self.output_ports = {
            self._port: ImagePort(*params.size[::-1]) if params.size else port,
            "fresh": Port(doc="1 while a message holds."),
            "unheard": Port(
                doc="1 until the first message.",
                notice=f"nothing was heard on {params.topic}. Check its name and type",
                at_end=True,
            ),
        }

    def reset(self, seed: int) -> None:
        self._age = np.inf

    def receive(self, values: ArrayLike) -> None:
        """Take a message's content, from this step on."""
        setattr(self.outputs, self._port, values)
        self._age = 0.0

    def step(self) -> None:
        self.outputs.fresh = fresh = self._age < (self.params.timeout or np.inf) - 1e-9
        self.outputs.unheard = self._age == np.inf
        if not fresh:
            setattr(self.outputs, self._port, self.params.default)
        self._age += self.dt


class Publisher(Module):
    """Sends its input on a topic, on each of its steps."""

    Params = Topic

    def declare(self) -> None:
        if (topic := self.params.topic).endswith("/outputs") or topic.strip("/") in _OURS:
            raise ConfigError(f"the robot itself publishes on {topic}. Choose another topic.")
        self.input_ports = {"value": self.params.port("The message's fields.", 0)}
        self.output_ports = {"sent": self.params.port("The same, for the recording.", 0)}

    def step(self) -> None:
        self.output_array[:] = self.input_array
