"""Walknet as a group: six legs and the body model, wired to their neighbours."""

from typing import Any, Literal

from pydantic import Field, model_validator

from neuromotor.control.body_model.module import BodyModel, BodyParams
from neuromotor.control.hexapod import LEGS, OPPOSITE, neighbours
from neuromotor.control.walknet.leg import Leg, StepParams
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.parameters import Parameters, over_preset
from neuromotor.core.port import XYZ

PUBLISHED = {
    "step": {"length": 0.16, "lift": 0.12, "swing_speed": 0.28},
    "stance": {"f": (0.04, 0.243, -0.22), "m": (0.0, 0.243, -0.20), "h": (-0.08, 0.243, -0.20)},
    "contact": "predicted",
    "rules": (1, 2, 3),
    "eased": False,
    "reflexes": False,
    "levelling": 0,
    "balancing": False,
    "courteous": False,
    "trunk": "jointed",
    "max_velocity": {"forward": 0.10, "backward": 0, "sideways": 0, "yaw": 0},
    "ramp_time": 0.01,
}
"""Hector's parameters in Schilling's cognitiveWalker."""
_TO_BODY_MODEL = (
    *("foothold", "stance", "bearing", "pace", "wish", "working"),
    *("ground", "sag", "load", "roughness"),
)
_FROM_BODY_MODEL = (
    *("velocity", "pace", "stance_target", "pose", "plane", "rise", "sinking", "may_lift"),
    *("caution", "toppling", "spread", "lowered"),
)


class Walknet(Group):
    """Decentralised walking for a hexapod: the modules leg_fl … leg_hr and body_model."""

    class Params(BodyParams, StepParams):
        preset: Literal["default", "published"] = Field("default", exclude=True)
        """`published` changes the defaults of the other parameters to the paper's, for Hector."""

        @model_validator(mode="before")
        @classmethod
        def _apply_preset(cls, data: Any) -> Any:
            return over_preset(data, {"published": PUBLISHED})

    preset_keys = tuple(PUBLISHED)
    exposed = (
        *("cmd_vel", "posture", "sit", "orientation", "odometry"),
        *("motor_position", "foot_load", "joint_effort", "drive_fault", "joint_command", "stance"),
    )

    def _share(self, model: type[Parameters]) -> dict[str, Any]:
        return {name: getattr(self.params, name) for name in model.model_fields}

    def members(self) -> dict[str, Module]:
        members: dict[str, Module] = {
            f"leg_{leg}": Leg({**self._share(StepParams), "leg": leg}, dt=self.dt, robot=self.robot)
            for leg in LEGS
        }
        members["body_model"] = BodyModel(self._share(BodyParams), dt=self.dt, robot=self.robot)
        return members

    def connections(self) -> list[Connection]:
        wires = []
        for leg in LEGS:
            own = f"leg_{leg}"
            for port in _TO_BODY_MODEL:
                wires.append(Connection(f"{own}.{port}", f"body_model.{port}"))
            for port in _FROM_BODY_MODEL:
                wires.append(Connection(f"body_model.{port}", f"{own}.{port}", delayed=True))
            for side, other in neighbours(leg).items():
                sender = f"leg_{other}"
                shift = f"{sender}.shifts[{OPPOSITE[side]}]"
                wires.append(Connection(shift, f"{own}.shifts[{side}]", delayed=True))
                if side != "across":
                    theirs, mine = (", ".join(f"{n}_{a}" for a in XYZ) for n in (other, side))
                    foot = f"{sender}.foothold[{theirs}]"
                    wires.append(Connection(foot, f"{own}.feet[{mine}]", delayed=True))
                # The middle legs may swing together: the other four hold the robot up.
                if (leg[0], side) != ("m", "across"):
                    wires.append(Connection(f"{sender}.claim", f"{own}.claims[{side}]", True))
        return wires
