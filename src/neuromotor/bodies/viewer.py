"""MuJoCo's window, for a robot in either simulator."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from neuromotor.bodies.scene import Scene
from neuromotor.core.errors import ConfigError


def require_display() -> None:
    """Refuse to go on without a window, because MuJoCo would then end the whole process."""
    import glfw

    glfw.ERROR_REPORTING = "ignore"
    if sys.platform == "darwin":
        if "MJPYTHON_BIN" not in os.environ:
            raise ConfigError("on macOS, --view needs 'mjpython -m neuromotor run …'.")
        return
    if not glfw.init():
        raise ConfigError("--view found no display. Run without it, and open the report.")
    glfw.window_hint(glfw.VISIBLE, False)
    probe = glfw.create_window(1, 1, "", None, None)
    glfw.terminate()
    if not probe:
        raise ConfigError("--view needs OpenGL, which this display lacks. Run without it.")


@contextmanager
def window(scene: Scene, on_close: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Open a window that follows the trunk, and yield a function that redraws it.

    It shows a copy, so that nothing done in it changes the run.
    """
    import mujoco.viewer

    model = scene.compiled(visuals=True)
    data = mujoco.MjData(model)
    before = set(threading.enumerate())
    viewer = mujoco.viewer.launch_passive(model, data, show_left_ui=False, show_right_ui=False)
    drawing = set(threading.enumerate()) - before
    camera = viewer.cam
    camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, 1
    camera.distance, camera.azimuth, camera.elevation = model.stat.extent, 125, -22

    def show() -> None:
        if not viewer.is_running():
            on_close()
            return
        with viewer.lock():
            data.qpos, data.time = scene.data.qpos, scene.data.time
            mujoco.mj_forward(model, data)
        viewer.sync()

    try:
        yield show
    finally:
        viewer.close()
        # A window that is still drawing when Python exits crashes it.
        for thread in drawing:
            thread.join(timeout=2)
