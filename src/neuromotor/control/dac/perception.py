"""Turns a row of an image into cues: how much of each hue there is in each direction."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from neuromotor.control.dac.steps import step_port
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import ImagePort, Port
from neuromotor.robots.robot import Robot
from neuromotor.robots.sensors import Camera

_DARK = 25.0
"""Of 255. Below this, a hue is mostly noise."""


@jitable
def _hue(red: float, green: float, blue: float, saturation: float) -> int:
    """Return a colour's hue in whole degrees, or −1 if it is too grey or too dark."""
    top = max(red, green, blue)
    span = top - min(red, green, blue)
    if top < _DARK or span < saturation * top:
        return -1
    if top == red:
        return int(360.5 + 60.0 * (green - blue) / span) % 360
    sixths = 2.0 + (blue - red) / span if top == green else 4.0 + (red - green) / span
    return int(60.0 * sixths + 0.5)


@jitable
def perceive(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    if not inputs.step:
        return
    outputs.cues[:] = 0.0
    row, known, hue = inputs.image[params.row], (-1.0, -1.0, -1.0), -1
    for pixel in range(len(params.columns)):
        colour = float(row[pixel, 0]), float(row[pixel, 1]), float(row[pixel, 2])
        if colour != known:
            known, hue = colour, _hue(colour[0], colour[1], colour[2], params.saturation)
        if hue >= 0:
            outputs.cues[params.columns[pixel], params.classes[hue]] += params.shares[pixel]


class PerceptionParams(Parameters):
    columns: int = Field(6, ge=1, le=64)
    """How many equal angles the field of view is split into, from left to right."""
    hues: list[int] = Field([0, 60, 120, 180, 240, 300], min_length=1, max_length=36)
    """In degrees: 0 is red, 120 green and 240 blue. A pixel counts for the nearest."""
    saturation: float = Field(0.5, gt=0, le=1)
    """A pixel that is greyer than this counts for none."""
    row: float = Field(0.5, ge=0, le=1)
    """Which row to read, from the top to the bottom."""
    camera: Camera | None = None
    """The `width`, `height` and `fov` of images that are not those of the robot's own camera."""

    def meaning(self) -> str:
        return f"{self.columns} columns of the hues {[hue % 360 for hue in self.hues]}"

    def port(self, doc: str) -> Port:
        columns = [f"column{number}" for number in range(self.columns)]
        return Port(columns, [f"hue{hue % 360}" for hue in self.hues], doc=doc)


class Perception(KernelModule):
    """Reads the conditioned stimulus from an image, at the start of each step."""

    Params = PerceptionParams
    robot: Robot
    kernel = staticmethod(perceive)

    def declare(self) -> None:
        if len({hue % 360 for hue in self.params.hues}) < len(self.params.hues):
            raise ConfigError("perception.hues has a hue twice.")
        if not self.params.camera:
            self.robot.image_port()
        self._camera: Any = self.params.camera or self.robot.sensors.camera
        camera: Any = self._camera
        image = ImagePort(camera.height, camera.width, doc="The camera's.")
        self.input_ports = {"image": image, "step": step_port()}
        self.output_ports = {"cues": self.params.port("The share of each column with each hue.")}

    def constants(self) -> Values:
        camera, params = self._camera, self.params
        edges = np.arctan((np.arange(camera.width + 1) - camera.width / 2) / camera.focal_length)
        angles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        columns = ((angles / camera.fov + 0.5) * params.columns).astype(np.int64)
        if len(set(columns)) < params.columns:
            raise ConfigError(f"{camera.width} pixels are too few for {params.columns} columns.")
        turns = np.radians(np.arange(360)[:, None] - params.hues)
        return {
            "row": np.int64(min(math.floor(params.row * camera.height), camera.height - 1)),
            "saturation": params.saturation,
            "columns": columns,
            "shares": widths / np.bincount(columns, widths)[columns],
            "classes": np.cos(turns).argmax(axis=1),
        }

    def initial_state(self, seed: int) -> Values:
        return {}
