"""Writes reference.md from the declarations in the code, or prints it when given '-'."""

import inspect
import json
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from neuromotor import ImagePort, Module, Port, load
from neuromotor.bodies import generators, terrain
from neuromotor.bodies.trials import Trials
from neuromotor.control import outside
from neuromotor.control.conditioning import schedule
from neuromotor.control.dac.group import Dac
from neuromotor.control.quadruped.group import Quadruped
from neuromotor.control.quadruped.pilot import OpenLoop
from neuromotor.control.spiking import devices
from neuromotor.control.spiking.brain import Brain
from neuromotor.control.spiking.loihi import rule
from neuromotor.control.walknet.group import Walknet
from neuromotor.experiment import schema
from neuromotor.experiment.options import Options
from neuromotor.recording.metrics import METRICS
from neuromotor.robots import profile, sensors, wheeled

BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(' '.join(c.split()) for c in line)} |" for line in lines)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if field.default_factory else f"`{json.dumps(to_jsonable_python(field.default))}`"


def allowed(field: FieldInfo) -> str:
    choices = [f"`{c}`" for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)]
    pairs = ((sign, getattr(m, n, None)) for m in field.metadata for n, sign in BOUNDS.items())
    return ", ".join(choices + [f"{sign} {bound:g}" for sign, bound in pairs if bound is not None])


def keys(model: type[BaseModel], without: Collection[str] = ()) -> str:
    rows = [
        [f"`{field.alias or name}`", default(field), allowed(field), field.description or ""]
        for name, field in model.model_fields.items()
        if name not in without
    ]
    return table(["Key", "Default", "Allowed", "Meaning"], rows)


def ports(sides: Mapping[str, Mapping[str, Port]]) -> str:
    def fields(port: Port) -> str:
        if isinstance(port, ImagePort):
            return " × ".join(map(str, port.shape))
        return ", ".join(port.fields) if port.size < 7 else f"{port.fields[0]} … {port.fields[-1]}"

    rows = [
        [f"`{name}`", "ground truth" if port.truth else side, fields(port), port.unit, port.doc]
        for side, by_name in sides.items()
        for name, port in by_name.items()
    ]
    return table(["Port", "Direction", "Fields", "Unit", "Meaning"], rows)


def module(title: str, example: Module, without: Collection[str] = ()) -> Iterator[str]:
    yield f"{title}\n\n{inspect.getdoc(example)}"
    if example.Params.model_fields.keys() - without:
        yield keys(example.Params, without)
    yield ports({"in": example.input_ports, "out": example.output_ports})


def learning() -> Iterator[str]:
    forage, trials, avoid = (
        load(name).graph().modules for name in ("dac_forage", "conditioning", "cerebellum_avoid")
    )
    exposed = ", ".join(f"`{port}`" for port in Dac.exposed)
    yield f"### `dac`\n\n{Dac.__doc__} As a group it has the ports {exposed}.\n\n{keys(Dac.Params)}"
    for name in ("perception", "reactive", "adaptive", "contextual", "selection"):
        yield from module(f"#### `{name}`", forage[name], ["perception"])
    yield from module("### `forage_protocol`", forage["protocol"])
    yield from module("### `conditioning_schedule`", trials["schedule"])
    yield f"An entry of `phases`:\n\n{keys(schedule.Phase)}"
    yield from module("### `rescorla_wagner`", trials["amygdala"])
    yield from module("### `auditory_cortex`", trials["cortex"])
    yield from module("### `cerebellum`", trials["cerebellum"])
    yield from module("### `avoidance`", avoid["avoidance"])


def sections() -> Iterator[str]:
    yield "# Reference\n\n`make docs` writes this page from the code. Fields are examples."
    yield f"## Experiment file\n\n{keys(schema.Settings)}"
    for title, model in {
        "`start`": schema.Start,
        "`planar`": schema.Planar,
        "An entry of `modules`": schema.ModuleEntry,
        "An entry of `transfer`": schema.TransferEntry,
        "An entry of `connections`": schema.ConnectionEntry,
        "An entry of `script`": schema.Event,
        "`push`": schema.Push,
        "`measure`": schema.Measure,
    }.items():
        yield f"### {title}\n\n{keys(model)}"
    yield f"## Terrains\n\nAll have these keys.\n\n{keys(terrain.Terrain)}"
    shared = keys(terrain.Patch, terrain.Terrain.model_fields)
    yield f"All but `flat`, `maze` and `arena` also have these.\n\n{shared}"
    for name, kind in generators.TERRAINS.items():
        yield f"### `{name}`\n\n{inspect.getdoc(kind)}"
        if kind.model_fields.keys() - terrain.Patch.model_fields.keys():
            yield keys(kind, terrain.Patch.model_fields)
    yield f"## Options of a run\n\n{keys(Options)}"
    yield "## Modules"
    modules = (
        load("hector_walk", set={"sensors": dict.fromkeys(sensors.SENSORS, True)}).graph().modules
    )
    for name in ("body", "safety", "command"):
        yield f"### `{name}`\n\n{keys(modules[name].Params)}"
        yield ports({"in": modules[name].input_ports, "out": modules[name].output_ports})
    wheels = load("drive").graph().modules
    for name in ("body", "safety", "odometry"):
        yield from module(f"### `{name}` on wheels", wheels[name])
    yield f"### `body.trials`\n\n{Trials.__doc__}\n\n{keys(Trials)}"
    exposed = ", ".join(f"`{port}`" for port in Walknet.exposed)
    yield f"### `walknet`\n\n{Walknet.__doc__} As a group it has the ports {exposed}."
    yield keys(Walknet.Params)
    for name, kind in {"leg_fl": "walknet_leg", "body_model": "body_model"}.items():
        own = ", ".join(f"`{key}`" for key in modules[name].Params.model_fields)
        yield f"### `{kind}`\n\n{modules[name].__doc__} Its parameters are {own}."
        yield ports({"in": modules[name].input_ports, "out": modules[name].output_ports})
    maze = load("mouse_maze").graph().modules
    exposed = ", ".join(f"`{port}`" for port in Quadruped.exposed)
    yield f"### `quadruped`\n\n{inspect.getdoc(Quadruped)} As a group it has the ports {exposed}."
    yield keys(Quadruped.Params)
    yield f"#### `open_loop`\n\n{keys(OpenLoop)}"
    for name in ("pilot", "rhythm", "leg_fl", "spine", "tail", "head"):
        yield f"#### `{name}`\n\n{inspect.getdoc(maze[name])}"
        yield ports({"in": maze[name].input_ports, "out": maze[name].output_ports})
    others = load("tripod_rubble").graph().modules
    for kind, example in {
        "tripod": others["tripod"],
        "leg_odometry": others["odometry"],
        "wall_follower": maze["navigator"],
        "subscriber": outside.Subscriber({"topic": "example"}),
        "publisher": outside.Publisher({"topic": "example"}),
    }.items():
        yield from module(f"### `{kind}`", example)
    yield from learning()
    yield f"### `brain`\n\n{Brain.__doc__}\n\n{keys(Brain.Params)}"
    yield f"An entry of `learning`:\n\n{keys(rule.Rule)}\n\nA trace:\n\n{keys(rule.Trace)}"
    yield f"Every device has these keys.\n\n{keys(devices.Device)}"
    yield f"Every source also has these.\n\n{keys(devices.Source, devices.Device.model_fields)}"
    for name, kind in devices.DEVICES.items():
        yield f"#### `{name}`\n\n{inspect.getdoc(kind)}"
        shared = devices.Source if issubclass(kind, devices.Source) else devices.Device
        if kind.model_fields.keys() - shared.model_fields.keys():
            yield keys(kind, shared.model_fields)
    yield f"## Robot profile\n\n{keys(profile.Profile)}"
    for title, model in {
        "An entry of `legs`": profile.LegProfile,
        "`drives`": profile.Drives,
        "`head`": profile.Head,
        "An entry of `transmissions`": profile.Transmission,
        "`tendon`": profile.Tendon,
        "`sensors.camera`": sensors.Camera,
        "`sensors.scan`": sensors.Scan,
        "`sensors.light`": sensors.Light,
        "`sensors.contact`": sensors.Contact,
        "`sensors.reward`": sensors.Reward,
        "`trunk`": profile.Frame,
        "`seat`": profile.Seat,
        "`step`": profile.Step,
        "`max_velocity`": profile.Envelope,
        "The profile of a robot on wheels": wheeled.WheeledProfile,
        "`wheeled`": wheeled.Disc,
    }.items():
        yield f"### {title}\n\n{keys(model)}"
    rows = [[f"`{name}`", unit, meaning] for name, (unit, meaning) in METRICS.items()]
    yield f"## Metrics\n\n{table(['Key', 'Unit', 'Meaning'], rows)}"


if __name__ == "__main__":
    text = "\n\n".join(sections()) + "\n"
    if sys.argv[1:] == ["-"]:
        print(text, end="")
    else:
        Path(__file__).with_suffix(".md").write_text(text, encoding="utf-8")
