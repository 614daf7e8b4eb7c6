"""One build description for pip and colcon, which reads setup.py and not pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup

SHARED_FOLDERS = (
    "launch",
    "config/brains",
    "config/experiments",
    "config/robots",
    "urdf",
    "worlds",
)
ROS_MESSAGES = ("geometry", "nav", "rosgraph", "sensor", "std")

setup(
    name="neuromotor",
    version="0.1.0",
    description="Brain-inspired robot control, embedded on MuJoCo or as ROS 2 nodes",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={"neuromotor": ["py.typed"], "neuromotor.recording": ["*.jinja"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/neuromotor"]),
        ("share/neuromotor", ["package.xml"]),
        *(
            (f"share/neuromotor/{folder}", sorted(map(str, Path(folder).glob("*.*"))))
            for folder in SHARED_FOLDERS
        ),
    ],
    install_requires=Path("requirements.txt").read_text(encoding="utf-8").split(),
    extras_require={
        "ros": ["ros-jazzy-rclpy[fastrtps]", *(f"ros-jazzy-{name}-msgs" for name in ROS_MESSAGES)],
        # Brian2 2.9, the last for Python 3.11, does not import with newer NumPy.
        "spiking": ["brian2>=2.9", "nir>=1.0.8", "numpy<2.3; python_version < '3.12'"],
        "dev": [
            "brian2-loihi",
            "hypothesis",
            "import-linter",
            "mypy",
            "pytest",
            "ruff",
            "setuptools>=70.1",
        ],
    },
    entry_points={
        "console_scripts": ["neuromotor = neuromotor.__main__:main"],
    },
)
