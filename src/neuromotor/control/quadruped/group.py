"""The quadruped controller as a group: pilot, rhythm, four legs, spine, tail and head."""

import math
from typing import Any, Literal

from pydantic import Field, model_validator

from neuromotor.control.quadruped import axial
from neuromotor.control.quadruped.anatomy import LEGS, require_quadruped
from neuromotor.control.quadruped.leg import Leg, PathParams
from neuromotor.control.quadruped.pilot import FixedPace, OpenLoop, Pilot, PilotParams
from neuromotor.control.quadruped.rhythm import Rhythm, RhythmParams
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.parameters import over_preset

PRESETS: dict[str, dict[str, Any]] = {
    "published": {
        "lift": 0.010,
        "press": 0.005,
        "evenness": 0,
        "retraction": 0,
        "stance": {"f": (0, -0.045), "h": (-0.0061, -0.0496)},
        "slope": {"h": math.radians(7)},
        "sway": 0,
        "sway_lag": 0,
        "trot_duty": 0.5,
    },
    "fast": {
        "max_velocity": {"forward": 0.26},
        "frequency": 3.16,
        "max_frequency": 3.16,
        "stride": 0.0329,
        "stride_gain": 0.94,
        "trot_duty": 0.413,
        "lift": 0.004,
        "press": -0.0007,
        "evenness": 0.94,
        "retraction": 0.16,
        "stance": {"f": (-0.0155, -0.0464), "h": (-0.0014, -0.0478)},
        "slope": {"f": 0.051, "h": 0.013},
        "sway": 0.4,
        "sway_lag": 0.016,
        "tail_sway": -1.1,
    },
}
"""The foot paths of the authors' model, and the result of a search for speed."""


class Quadruped(Group):
    """Rhythmic walking for a quadruped: the modules pilot, rhythm, leg_fl … leg_hr, and spine,
    tail and head where the robot has them."""

    class Params(
        axial.HeadParams, axial.TailParams, axial.SpineParams, PathParams, RhythmParams, PilotParams
    ):
        preset: Literal["default", "fast", "published"] = Field("default", exclude=True)
        """Changes the defaults of the other parameters, for the mouse."""
        rhythm: Literal["own", "external"] = "own"
        """`external` leaves the rhythm out, for another module to feed `phase`."""
        open_loop: OpenLoop | None = None
        """Fixed strides in place of the pilot, which then takes no `cmd_vel`."""

        @model_validator(mode="before")
        @classmethod
        def _apply_preset(cls, data: Any) -> Any:
            return over_preset(data, PRESETS)

    preset_keys = tuple(dict.fromkeys(key for preset in PRESETS.values() for key in preset))
    exposed = (
        *("cmd_vel", "gait", "gaze", "orientation", "odometry"),
        *("frequency", "phase", "duty", "joint_command", "stance"),
    )

    def _kinds(self) -> dict[str, type[Module]]:
        profile = self.robot.profile
        kinds: dict[str, Any] = {
            "pilot": FixedPace if self.params.open_loop else Pilot,
            "rhythm": self.params.rhythm == "own" and Rhythm,
            **{f"leg_{leg}": Leg for leg in LEGS},
            "spine": profile.spine and axial.Spine,
            "tail": profile.tail and axial.Tail,
            "head": profile.head and axial.Head,
        }
        return {name: kind for name, kind in kinds.items() if kind}

    def members(self) -> dict[str, Module]:
        require_quadruped(self.robot)
        members = {}
        for name, kind in self._kinds().items():
            source = self.params.open_loop if kind is FixedPace else self.params
            values = {**dict(source), "leg": name.removeprefix("leg_")}
            own = {key: values[key] for key in kind.Params.model_fields}
            members[name] = kind(own, dt=self.dt, robot=self.robot)
        return members

    def connections(self) -> list[Connection]:
        kinds, legs = self._kinds(), [f"leg_{leg}" for leg in LEGS]
        users = {
            "pilot.frequency": ["rhythm"],
            "pilot.stride": [*legs, "spine"],
            "pilot.vigour": legs,
            "pilot.bend": ["spine"],
            "rhythm.phase": [*legs, "spine", "tail"],
        }
        if self.params.open_loop:
            users["pilot.raised"] = legs
        else:
            users |= {"pilot.velocity": ["tail"], "rhythm.duty": ["pilot"]}
        return [
            Connection(source, f"{user}.{source.partition('.')[2]}", delayed=user == "pilot")
            for source, names in users.items()
            for user in names
            if {source.partition(".")[0], user} <= kinds.keys()
        ]
