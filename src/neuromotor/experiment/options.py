"""How an experiment is run. None of this changes its result."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from neuromotor.core.document import checked
from neuromotor.core.errors import ConfigError
from neuromotor.core.parameters import Parameters
from neuromotor.experiment.schema import Settings

_NAMESPACE = re.compile(r"([A-Za-z](_?[A-Za-z0-9])*(/|$))*")


class Options(Parameters):
    host: Literal["embedded", "ros"] = "embedded"
    """One process without ROS, or one ROS 2 node per module."""
    rate: float | None = Field(None, ge=0)
    """Simulated seconds per second. By default 0, which is as fast as possible, or 1 for a run
    that is viewed or obeys topics."""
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

    @field_validator("namespace")
    @classmethod
    def _ros_name(cls, namespace: str) -> str:
        if not _NAMESPACE.fullmatch(namespace.strip("/")):
            raise ValueError(f"'{namespace}' is not a ROS name, such as robot_2 or lab/robot_2.")
        return namespace.strip("/")

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        """Check the caller's options. None stands for the default."""
        for key in given.keys() & Settings.model_fields.keys() | given.keys() & {"cmd_vel", "set"}:
            raise ConfigError(f"{key} belongs to the experiment. Pass it to neuromotor.load().")
        with checked(lambda key: f"--{key[0]}"):
            options = cls.model_validate({k: v for k, v in given.items() if v is not None})
        for key in ("processes", "namespace", "discovery"):
            if options.host != "ros" and getattr(options, key) != cls.model_fields[key].default:
                raise ConfigError(f"--{key} only applies to the ROS host. Add --host ros.")
        return options
