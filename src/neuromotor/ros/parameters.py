"""Shows a module's parameters as ROS parameters."""

import json
from typing import Any

from pydantic import BaseModel
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node


def declare(node: Node, params: BaseModel, prefix: str = "") -> None:
    """Declare each with its description, read-only, so that the run stays repeatable."""
    values = params.model_dump(mode="json")
    for name, field in type(params).model_fields.items():
        if isinstance(nested := getattr(params, name), BaseModel):
            declare(node, nested, f"{prefix}{name}.")
        elif not node.has_parameter(prefix + name):
            descriptor = ParameterDescriptor(description=field.description or "", read_only=True)
            node.declare_parameter(prefix + name, _ros_value(values.get(name)), descriptor)


def _ros_value(value: Any) -> Any:
    """Return the value if ROS has a type for it, or else its JSON."""
    items = value if isinstance(value, list) else [value]
    kinds = set(map(type, items))
    too_large = kinds == {int} and max(map(abs, items)) >= 2**63
    simple = len(kinds) == 1 and kinds <= {bool, int, float, str}
    return value if simple and not too_large else json.dumps(value)
