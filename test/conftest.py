import importlib.util
import os
import shutil
import uuid

import pytest
from hypothesis import settings

from neuromotor.robots.robot import load_robot

os.environ.update(
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    ROS_DOMAIN_ID=str(20 + os.getpid() % 80),
    GZ_PARTITION=uuid.uuid4().hex,
    GZ_IP="127.0.0.1",
)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

_AVAILABLE = {
    "ros": importlib.util.find_spec("rclpy"),
    "gazebo": importlib.util.find_spec("gz"),
    "display": shutil.which("xvfb-run"),
}


def pytest_configure(config):
    for name in _AVAILABLE:
        config.addinivalue_line("markers", f"{name}: needs {name}")


def pytest_runtest_setup(item):
    for name, available in _AVAILABLE.items():
        if item.get_closest_marker(name) and not available:
            pytest.skip(f"needs {name}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(params=["mujoco", pytest.param("gazebo", marks=pytest.mark.gazebo)])
def sim(request):
    return request.param


@pytest.fixture(scope="session")
def hector():
    return load_robot("hector")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
