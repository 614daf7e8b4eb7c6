"""Imports a hexapod: drafts its profile, lets it walk, and keeps the first draft that does well."""

import math
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from neuromotor.core import files
from neuromotor.core.document import dump_yaml
from neuromotor.core.errors import ConfigError, NeuromotorError
from neuromotor.experiment.loading import load
from neuromotor.experiment.simulation import Simulation
from neuromotor.robots.geometry import tilt
from neuromotor.robots.importer.drafts import Draft, drafts
from neuromotor.robots.profile import Model

_GOOD, _USABLE = 0.1, 0.3
"""Errors, as shares of the command."""
_STEPS, _MAX_TILT = 6, 0.3
_HEADER = """\
# A robot profile, as import-robot wrote it. Every value is yours to change.
# stance: the foot in mid-step, in m from the leg's first joint. contact: load, torque or predicted.
"""


@dataclass(frozen=True)
class _Trial:
    draft: Draft
    error: float
    story: str


def _achieved(simulation: Simulation, axis: int, speed: float, stride: int) -> float:
    """Walk along one axis of the command, and return the share of it that the robot does."""
    simulation.command(speed * np.eye(3)[axis])
    simulation.advance(1 + stride)
    trace = simulation.advance(_STEPS * stride)
    if trace["body.trunk_contact"].any() or tilt(trace["body.orientation"]).max() > _MAX_TILT:
        return 0.0
    moved = trace["body.angular_velocity" if axis == 2 else "body.true_velocity"]
    return float(moved[:, axis].mean() / speed)


def _try(draft: Draft) -> _Trial:
    """Walk in each direction at top speed, and slowly too, as `hector_walk` does in MuJoCo."""
    top = draft.values["max_velocity"]
    commands = [(0, top["forward"]), (2, top["yaw"]), (1, top["sideways"]), (0, -top["backward"])]
    commands += [(0, top["forward"] / 2), (2, -top["yaw"] / 2)]
    stride = min(math.ceil(draft.values["step"]["length"] / top["forward"]), 20)
    with TemporaryDirectory() as folder:
        path = Path(folder, "profile.yaml")
        path.write_text(dump_yaml(draft.values), encoding="utf-8")
        try:
            with Simulation(load("hector_walk", robot=path)) as simulation:
                shares = [_achieved(simulation, *command, stride) for command in commands]
        except NeuromotorError as error:
            return _Trial(draft, math.inf, str(error).rpartition(f"{path}")[2].lstrip(": "))
    story = f"in all directions, it went at {min(shares):.0%} to {max(shares):.0%} of the command"
    worst = max(abs(share - 1) for share in shares)
    return _Trial(draft, worst, story if min(shares) else "it fell or dragged its trunk")


def _relative(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make the paths relative where the files share a folder, so that they can move together."""

    def shortened(path: str) -> str:
        return (
            os.path.relpath(path, folder)
            if len(Path(os.path.commonpath([path, folder])).parts) > 2
            else path
        )

    paths: dict[str, Any] = {"urdf": shortened(values["urdf"])}
    if "package_path" in values:
        paths["package_path"] = [shortened(path) for path in values["package_path"]]
    return values | paths


def import_robot(
    file: str | Path,
    out: str | Path,
    package_path: Sequence[str | Path] = (),
    xacro_args: Mapping[str, str] | None = None,
    forward: str | None = None,
    force: bool = False,
) -> list[str]:
    """Write the profile of a hexapod's URDF or xacro file, and return an account, line by line.

    Args:
        package_path: Folders with the packages that `package://` and `$(find …)` name.
        forward: The axis of the URDF's root link that points forward, such as "-y".
        force: Replace a profile that has other content.
    """
    source, out = files.existing_file(file), Path(out).expanduser()
    if out.suffix not in (".yaml", ".yml"):
        raise ConfigError(f"the profile {out} is YAML. Give it the suffix .yaml.")
    folders = [str(Path(folder).expanduser().resolve()) for folder in package_path]
    model = Model(urdf=str(source), package_path=folders, xacro_args=dict(xacro_args or {}))
    trials: list[_Trial] = []
    for draft in drafts(model, Path(), forward):
        # Stronger drives than the URDF's are the last resort.
        if "effort" in draft.values["drives"] and any(
            trial.error < _USABLE and "effort" not in trial.draft.values["drives"]
            for trial in trials
        ):
            break
        trials.append(_try(draft))
        if trials[-1].error < _GOOD:
            break
    best = min(trials, key=lambda trial: trial.error)
    if best.error == math.inf:
        raise ConfigError(
            f"{source}: its legs were found, but it cannot be simulated: {best.story}"
        )
    text = _HEADER + dump_yaml(_relative(best.draft.values, out.resolve().parent))
    files.write_new({out: text.encode()}, force)
    advice = " Check its stance and step in the profile, with --view." * (best.error > _USABLE)
    return [
        *best.draft.notes,
        f"Tried it in MuJoCo: {best.story}.{advice}",
        f"Wrote {out}. Walk it with: neuromotor run hector_walk --robot {shlex.quote(str(out))}",
    ]
