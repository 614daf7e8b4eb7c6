"""Hector, walking under the cmd_vel topic. It takes the arguments of experiment.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("experiment", default_value="hector_walk"),
            IncludeLaunchDescription(str(Path(__file__).with_name("experiment.launch.py"))),
        ]
    )
