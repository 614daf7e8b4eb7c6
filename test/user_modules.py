"""Modules as a user might write them, named by file in the tests' experiments."""

import os
import time

import numpy as np

from neuromotor import ImagePort, KernelModule, Module, Parameters, Plot, Port, jitable


class Faulty(Module):
    class Params(Parameters):
        at_step: int = 30
        how: str = "raise"

    output_ports = {"steps": Port()}

    def reset(self, seed):
        self.steps = 0

    def step(self):
        if self.steps == self.params.at_step:
            if self.params.how == "raise":
                raise ValueError("out of ideas")
            if self.params.how == "exit":
                os._exit(3)
            time.sleep(1000 * (self.params.how == "hang"))
        self.outputs.steps = self.steps = self.steps + 1


class Noise(Module):
    output_ports = {"value": Port(3, unit="m")}
    plots = (Plot("<script>alert(1)</script> $x^{$", "value"),)

    def reset(self, seed):
        self.generator = np.random.default_rng(seed)

    def step(self):
        self.outputs.value = self.generator.normal(size=3)


class Echo(Module):
    input_ports = {"value": Port(3, unit="m")}
    output_ports = {"value": Port(3, unit="m")}

    def step(self):
        self.outputs.value = self.inputs.value + 1


class Idle(Module):
    def step(self):
        pass


class Unclosable(Idle):
    def close(self):
        raise OSError("weights not saved")


class Pose(Module):
    """Adds one offset to each leg's three joints."""

    class Params(Parameters):
        offset: tuple[float, float, float]

    def declare(self):
        self.output_ports = {"angles": self.robot.angle_port("")}

    def step(self):
        self.outputs.angles = self.robot.posture + np.tile(self.params.offset, 6)


class Metronome(Module):
    """A trot of its own, as a spiking network might give."""

    output_ports = {"phase": Port(["fl", "fr", "hl", "hr"])}

    def reset(self, seed):
        self.time = 0.0

    def step(self):
        self.time += self.dt
        self.outputs.phase = (2 * self.time + np.array([0.5, 0, 0, 0.5])) % 1


class Negative(Module):
    def declare(self):
        self.input_ports = {"image": self.robot.image_port()}
        self.output_ports = {"corner": ImagePort(3, 5), "mean": Port()}

    def step(self):
        self.outputs.corner = 255 - self.inputs.image[-3:, :5]
        self.outputs.mean = self.inputs.image.mean()


class Filter(Idle):
    output_ports = {"image_raw": ImagePort(2, 2)}


@jitable
def _add_up(params, state, inputs, outputs):
    outputs.red = inputs.image[:, :, 0].sum()


class RedSum(KernelModule):
    kernel = staticmethod(_add_up)
    input_ports = {"image": ImagePort(3, 5)}
    output_ports = {"red": Port()}

    def constants(self):
        return {}

    def initial_state(self, seed):
        return {}
