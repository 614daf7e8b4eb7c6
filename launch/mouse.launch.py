"""The mouse, walking under the cmd_vel topic. It takes the arguments of experiment.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription


def generate_launch_description() -> LaunchDescription:
    general = str(Path(__file__).with_name("experiment.launch.py"))
    arguments = [("experiment", "mouse_walk")]
    return LaunchDescription([IncludeLaunchDescription(general, launch_arguments=arguments)])
