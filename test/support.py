"""Helpers that several test files share."""

import subprocess
import sys
import time
from pathlib import Path

from neuromotor import Experiment, Simulation, load

ROOT = Path(__file__).parents[1]
COMPASS = ROOT / "docs/example/compass.yaml"
MODULES = Path(__file__).with_name("user_modules.py")
NEUROMOTOR = [sys.executable, "-m", "neuromotor"]
SEEING = {
    "world": "maze",
    "command": {"cmd_vel": (0, 0, 0.3)},
    "sensors.scan": True,
    "modules.eye": {"type": f"{MODULES}:Negative", "every": 3},
    "modules.sum": {"type": f"{MODULES}:RedSum"},
    "connections": [
        {"from": "command.cmd_vel", "to": "quadruped.cmd_vel"},
        {"from": "body.joint_position", "to": "odometry.joint_position"},
        {"from": "quadruped.stance", "to": "odometry.stance"},
        {"from": "quadruped.joint_command", "to": "safety.joint_command"},
        {"from": "body.image", "to": "eye.image"},
        {"from": "eye.corner", "to": "sum.image"},
    ],
}
"""Changes to mouse_walk, which pass its images through a Python module and a kernel."""


def simulate(name, seconds, **changes):
    with Simulation(name if isinstance(name, Experiment) else load(name, **changes)) as simulation:
        return simulation.advance(seconds)


def cli(*arguments):
    command = [*NEUROMOTOR, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def world_file(models, gravity="0 0 -9.81", ground_pose="0 0 0 0 0 0"):
    """Write a world with ground and some more models into the current folder."""
    path = Path("world.sdf").resolve()
    path.write_text(f"""<sdf version="1.9"><world name="test"><gravity>{gravity}</gravity>
        <model name="ground"><static>true</static><pose>{ground_pose}</pose><link name="link">
          <collision name="c"><geometry><plane><size>50 50</size></plane></geometry></collision>
        </link></model>{models}</world></sdf>""")
    return path


def box(name, pose, size, static=True):
    return f"""<model name="{name}"><static>{static}</static><pose>{pose}</pose><link name="link">
        <inertial><mass>2</mass><inertia><ixx>.01</ixx><iyy>.01</iyy><izz>.01</izz></inertia>
        </inertial>
        <collision name="c"><geometry><box><size>{size}</size></box></geometry></collision>
        </link></model>"""
