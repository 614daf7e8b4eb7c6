"""The walk in Gazebo, against the same robot standing on springs with no Python callback."""

from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, medians, timed

from neuromotor import load, run
from neuromotor.bodies.gazebo_body import standing_sdf
from neuromotor.bodies.gazebo_server import add_physics, bindings
from neuromotor.bodies.sdf import Assets
from neuromotor.robots.markup import child, serialise

SECONDS = 20


def _standing() -> float:
    body = load("hector_walk", sim="gazebo").graph().modules["body"]
    root, drives = standing_sdf(body.scene, body.world, Assets("")), body.robot.profile.drives
    # It starts at angles of zero, with longer legs, and the springs pull it into its stance.
    pose = root.find("world/model[@name='hector']/pose")
    pose.text = "0 0 0.42 0 0 0"
    for axis, angle in zip(root.iter("axis"), body.robot.posture, strict=True):
        dynamics = child(axis, "dynamics")
        child(dynamics, "spring_reference", angle)
        child(dynamics, "spring_stiffness", drives.stiffness)
        child(dynamics, "damping", 10 * drives.damping)
    add_physics(root, body.params.physics_step)
    Path("standing.sdf").write_text(serialise(root))
    fixture = bindings().TestFixture("standing.sdf")
    fixture.finalize()
    server = fixture.server()
    server.run(True, 1000, False)
    return timed(lambda: server.run(True, round(SECONDS / body.params.physics_step), False))


def walk() -> Iterator[Figure]:
    experiment = load("hector_walk", sim="gazebo", duration=SECONDS)
    standing, walking = medians(_standing, lambda: run(experiment).wall_seconds, rounds=7)
    detail = f"standing: {SECONDS / standing:.1f} × real time"
    yield Figure("Gazebo walk, recorded", standing / walking, "× standing", 0.6, detail=detail)
    yield Figure("Gazebo walk, recorded", SECONDS / walking, "× real time", 3)
