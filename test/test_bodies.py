"""The conformance suite: every test runs on every body."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

from neuromotor import ConfigError
from neuromotor.bodies.world import load_world
from neuromotor.experiment.catalogue import body_class
from neuromotor.robots import geometry

from support import box, world_file

G = 9.81


@pytest.fixture
def make(sim, hector):
    with ExitStack() as bodies:

        def make(world="flat", **params):
            body = body_class(sim)(params, robot=hector, world=load_world(world))
            bodies.enter_context(closing(body)).reset(0)
            body.step()
            return body

        yield make


def move(body, target, seconds=0.5, rest=0.0):
    """Ramp the motors to a target, rest there, and return each port's values on the way."""
    ramp = np.linspace(body.outputs.motor_position, target, round(seconds * 100) + 1)[1:]
    rows = []
    for command in [*ramp, *[target] * round(rest * 100)]:
        body.inputs.joint_command = command
        body.step()
        rows.append({port: np.copy(getattr(body.outputs, port)) for port in body.output_ports})
    return {port: np.array([row[port] for row in rows]) for port in body.output_ports}


def rotation(quaternion):
    x, y, z, w = quaternion
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def test_at_rest_the_feet_carry_the_weight_and_the_imu_reads_gravity(make, hector):
    seen = {port: rows[-50:] for port, rows in move(make(), hector.posture, 1).items()}
    loads = seen["foot_load"].mean(0)
    assert loads.sum() == pytest.approx(hector.mass * G, rel=0.02)
    assert loads.min() > 5
    np.testing.assert_allclose(loads[::2], loads[1::2], atol=1.5)
    np.testing.assert_allclose(seen["linear_acceleration"].mean(0), (0, 0, G), atol=0.2)
    np.testing.assert_allclose(seen["orientation"].mean(0), (0, 0, 0, 1), atol=0.01)
    assert np.abs(seen["angular_velocity"]).max() < 0.02
    assert seen["true_position"][-1, 2] == pytest.approx(0.24, abs=0.02)
    assert not seen["trunk_contact"].any()


def test_the_springs_deflect_by_torque_over_stiffness(make, hector):
    seen = move(make(), hector.posture, 1)
    deflection = (seen["motor_position"] - seen["joint_position"])[-1]
    assert np.abs(deflection).max() > 0.02
    np.testing.assert_allclose(seen["joint_effort"][-1], 100 * deflection, atol=0.05)


def test_each_joint_alone_follows_its_own_command_with_its_sign(make, hector):
    body = make(world_file("", gravity="0 0 0"))
    lifted = hector.posture + np.tile((0, 0.4, 0), 6)
    for index, step in enumerate(0.12 * np.eye(18)):
        move(body, lifted, 0.2, 0.2)
        seen = move(body, lifted + step, 0.2, 0.2)
        np.testing.assert_allclose(seen["joint_position"][-1] - lifted, step, atol=0.01)
        assert seen["joint_velocity"][:20, index].mean() == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("lifted", range(6))
def test_a_lifted_foot_reads_no_load_and_the_others_take_it(make, hector, lifted):
    target = hector.posture.copy()
    target[3 * lifted + 1] += 0.5
    loads = move(make(), target, 0.5, 1.5)["foot_load"][-50:].mean(0)
    assert loads[lifted] == 0
    assert loads.sum() == pytest.approx(hector.mass * G, rel=0.03)


def test_on_a_slope_the_imu_shows_the_tilt(make, hector):
    body = make(world_file("", ground_pose="0 0 0 0.1 -0.15 0"))
    seen = move(body, hector.posture, 1.5)
    turn = rotation(seen["orientation"][-1])
    roll, pitch, _ = geometry.roll_pitch_yaw(turn)
    assert (roll, pitch) == pytest.approx((0.1, -0.15), abs=0.04)
    np.testing.assert_allclose(seen["linear_acceleration"][-50:].mean(0), G * turn[2], atol=0.1)


def test_velocities_are_in_the_trunks_frame_and_poses_in_the_worlds(make, hector):
    body = make(position=(2, -1), heading=2.0)
    assert body.outputs.true_position[:2] == pytest.approx((2, -1), abs=0.01)
    shifted = geometry.pose((-0.05, 0, 0), (0.08, 0, -0.1))
    feet = {name: (shifted @ (*leg.stance, 1))[:3] for name, leg in hector.legs.items()}
    seen = move(body, hector.standing_at(feet).posture, 1, 0.5)
    way = rotation(seen["orientation"][0]).T @ (
        seen["true_position"][-1] - seen["true_position"][0]
    )
    turned = rotation(seen["orientation"][0]).T @ rotation(seen["orientation"][-1])
    assert way[0] == pytest.approx(0.05, abs=0.01)
    assert geometry.heading(seen["orientation"][-1]) == pytest.approx(2.1, abs=0.02)
    np.testing.assert_allclose(seen["true_velocity"].sum(0) * 0.01, way, atol=0.005)
    angles = geometry.roll_pitch_yaw(turned)
    np.testing.assert_allclose(seen["angular_velocity"].sum(0) * 0.01, angles, atol=0.01)


def test_the_trunk_touches_the_ground_when_the_legs_fold_up(make, hector):
    folded = np.tile((0, 1.55, -0.5), 6)
    assert move(make(), folded, 1, 0.5)["trunk_contact"][-1] > 0


def test_a_drive_gives_no_more_than_its_torque_limit(make, hector):
    seen = move(make(), hector.posture - np.tile((0, 0.5, 0), 6), 0.01, 0.1)
    assert np.abs(seen["joint_effort"]).max() == 15
    assert seen["joint_position"][1, 1] > hector.posture[1] - 0.2


def test_it_stands_on_a_box_and_carries_a_free_one(make, hector):
    models = box("table", "0.2 0 0.1 0 0 0", "2 2 0.2") + box(
        "load", ".05 0 .8 0 0 0", ".1 .1 .1", False
    )
    body = make(world_file(models), position=(0, 0))
    seen = move(body, hector.posture, 3)
    assert seen["true_position"][-1, 2] == pytest.approx(0.44, abs=0.03)
    assert seen["foot_load"][-100:].sum(1).mean() == pytest.approx((hector.mass + 2) * G, rel=0.04)


def test_it_starts_on_the_floor_under_a_roof(make):
    assert make(world_file(box("roof", "0 0 2 0 0 0", "9 9 .1"))).outputs.true_position[2] < 0.3


def test_a_reset_repeats_the_run_exactly(make, hector):
    body, runs = make(), []
    for _ in range(2):
        runs.append(move(body, hector.posture + 0.2))
        body.reset(0)
        body.step()
    for port, values in runs[0].items():
        np.testing.assert_array_equal(values, runs[1][port])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("<include><uri>model://table</uri></include>", "cannot honour <include>"),
        (box("a", "0 0 0", "1 1 1"), "model 'a': pose should be 6 numbers"),
        (box("a", "0 0 0 0 0 0", "1 1 1").replace("box>", "mesh>"), "cannot honour <mesh>"),
        ('<plugin name="mine" filename="mine.so"/>', "the plugin 'mine'"),
    ],
)
def test_a_world_names_what_it_cannot_honour(model, message):
    with pytest.raises(ConfigError, match=message):
        load_world(world_file(model))
