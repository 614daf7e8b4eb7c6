"""Runs any experiment as ROS 2 nodes.

`ros2 launch` may use a Python that lacks neuromotor's dependencies, so this file imports none
of them. It asks the package's own executable which processes to start.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

# Each of these is passed on as the option of `neuromotor run` that has its name.
OPTIONS = {
    "robot": ("", "A bundled robot or a profile, in place of the experiment's."),
    "world": ("", "A bundled world or an SDF file, in place of the experiment's."),
    "sim": ("", "mujoco, gazebo or planar, in place of the experiment's."),
    "duration": ("", "Simulated seconds, or 0 for no end, in place of the experiment's."),
    "seed": ("", "In place of the experiment's."),
    "learned": ("", "A run's folder. The modules begin with what they learned there."),
    "rate": ("1", "The real-time factor; 0 is as fast as possible."),
    "out": ("", "A new or empty folder for the run. By default, one under ./runs."),
    "namespace": ("", "For all nodes and topics."),
    "processes": ("separate", "separate or single."),
    "discovery": ("localhost", "localhost or subnet: who can see and drive the robot."),
}
OTHERS = {
    "cmd_vel": ("", "A fixed command such as '0.1 0 0', in place of the cmd_vel topic."),
    "set": ("", "Changes to the experiment, such as 'command.timeout=1 command.stamped=true'."),
    "record": ("true", "Whether to write the bag and the report."),
    "gui": ("false", "Whether to show the robot in a window."),
}


def _executable() -> str:
    prefix = Path(__file__).absolute().parents[3]
    for folder in ("lib/neuromotor", "bin"):
        if (path := prefix / folder / "neuromotor").exists():
            return str(path)
    raise RuntimeError(f"neuromotor is not installed in {prefix}. Launch the installed file.")


def _is_true(values: dict[str, str], name: str) -> bool:
    if values[name].lower() not in ("true", "false", "1", "0"):
        raise RuntimeError(f"{name} should be true or false, not '{values[name]}'.")
    return values[name].lower() in ("true", "1")


def _arguments(values: dict[str, str]) -> list[str]:
    arguments = [f"--{name}={values[name]}" for name in OPTIONS if values[name]]
    arguments += [f"--set={change}" for change in shlex.split(values["set"])]
    arguments += ["--record" if _is_true(values, "record") else "--no-record"]
    arguments += ["--view"] * _is_true(values, "gui")
    if values["cmd_vel"]:
        arguments += ["--cmd-vel", *values["cmd_vel"].split()]
    return arguments


def _on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
    """Nodes end together by themselves, but cannot miss one that died before they saw it."""
    return Shutdown(reason=f"{event.process_name} died") if event.returncode else None


def _nodes(context: LaunchContext) -> list[ExecuteProcess]:
    values = context.launch_configurations
    # The nodes' Python must set up the ROS wheels' library path for itself.
    os.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    command = [_executable(), "run", values["experiment"], "--host=ros", "--for-launcher"]
    answer = subprocess.run([*command, *_arguments(values)], stdout=subprocess.PIPE, text=True)
    if answer.returncode:
        raise RuntimeError("neuromotor did not start; any message above says why.")
    return [
        ExecuteProcess(cmd=cmd, name=name, output="screen", on_exit=_on_exit)
        for name, cmd in json.loads(answer.stdout.splitlines()[-1]).items()
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("experiment", description="A bundled name or a YAML file."),
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in (OPTIONS | OTHERS).items()
            ),
            OpaqueFunction(function=_nodes),
        ]
    )
