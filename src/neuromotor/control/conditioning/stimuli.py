"""What the conditioning modules share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from neuromotor.core.fusion import jitable
from neuromotor.core.port import Floats


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("a name is there twice.")
    return names


Names = Annotated[
    list[Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]],
    Field(min_length=1, max_length=100),
    AfterValidator(_distinct),
]


@jitable
def onset(level: float, before: Floats, at: int) -> bool:
    """Tell whether a stimulus has just begun, and note its level in `before`."""
    began = level > 0.5 and not before[at] > 0.5
    before[at] = level
    return bool(began)
