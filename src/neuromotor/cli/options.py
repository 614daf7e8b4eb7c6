"""Options that several commands take."""

from typing import Annotated, Any

from typer import Option

from neuromotor.core.errors import ConfigError

RobotOption = Annotated[str | None, Option(metavar="NAME|FILE", help="Another robot.")]
WorldOption = Annotated[str | None, Option(metavar="NAME|FILE", help="Another world.")]
SimOption = Annotated[str | None, Option(metavar="mujoco|gazebo|planar", help="The simulator.")]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change any value.")
]
ForceOption = Annotated[bool, Option("--force", help="Replace a file with other content.")]


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """Split the KEY=VALUE texts of an option."""
    found = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise ConfigError(f"{option} {text}: write KEY=VALUE.")
        if key.strip() in found:
            raise ConfigError(f"{option} {key} is given twice.")
        found[key.strip()] = value
    return found


def assignments(texts: list[str] | None) -> dict[str, Any]:
    """Read the values of --set as YAML."""
    from neuromotor.core.document import parse_value

    return {key: parse_value(text, f"--set {key}") for key, text in pairs(texts, "--set").items()}
