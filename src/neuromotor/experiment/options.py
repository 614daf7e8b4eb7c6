"""How an experiment is run. None of this changes its result."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from neuromotor.core.document import checked
from neuromotor.core.parameters import Parameters

_NAMESPACE = re.compile(r"([A-Za-z](_?[A-Za-z0-9])*(/|$))*")


class Options(Parameters):
    host: Literal["embedded", "ros"] = "embedded"
    """One process without ROS, or one ROS 2 node per module."""
    rate: float = Field(0.0, ge=0)
    """Simulated seconds per second; 0 is as fast as possible. With `view`, the default is 1."""
    out: Path | None = None
    """The run's folder, which must be new or empty. By default, a new one under `runs/`."""
    record: bool = True
    """Write the bag and the report. The summary and the experiment file are always written."""
    view: bool = False
    """Show the robot in a window."""
    processes: Literal["separate", "single"] = "separate"
    """ROS host: a process for each controller, or one for all nodes."""
    namespace: str = Field("", max_length=100)
    """ROS host: put before every node and topic, to give a second robot."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """ROS host: which machines can see and drive the robot."""

    @model_validator(mode="before")
    @classmethod
    def _watchable_rate(cls, data: dict[str, Any]) -> dict[str, Any]:
        return {"rate": 1.0, **data} if data.get("view") else data

    @field_validator("namespace")
    @classmethod
    def _ros_name(cls, namespace: str) -> str:
        if not _NAMESPACE.fullmatch(namespace.strip("/")):
            raise ValueError(f"'{namespace}' is not a ROS name, such as robot_2 or lab/robot_2.")
        return namespace.strip("/")

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        """Check the caller's options. None stands for the default."""
        with checked(lambda key: f"--{key[0]}"):
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
