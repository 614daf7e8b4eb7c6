"""The one way to declare parameters."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from neuromotor.core.errors import suggest


def _holds_bool(annotation: Any) -> bool:
    parts = getattr(annotation, "__args__", ())
    return annotation in (bool, Any, dict, list) or any(map(_holds_bool, parts))


def over_preset(data: Any, presets: Mapping[str, Mapping[str, Any]]) -> Any:
    """Fill in what the given values leave open from the preset that they name."""
    if not isinstance(data, dict):
        return data
    merged = {**presets.get(str(data.get("preset")), {})}
    for key, value in data.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both else value
    return merged


class Parameters(BaseModel):
    """A frozen pydantic model that refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key, value in data.items():
            if key not in fields:
                if cls.model_config["extra"] == "allow":
                    continue
                problem = f"unknown key. {suggest(key, fields)}"
            elif not _holds_bool(fields[key].annotation) and any(
                isinstance(item, bool) for item in (value if isinstance(value, list) else [value])
            ):
                # pydantic would quietly read `true` as the number 1.
                problem = "true and false are not allowed here."
            else:
                continue
            raise PydanticCustomError("at_key", "{problem}", {"key": key, "problem": problem})
        return data
