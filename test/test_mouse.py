"""The mouse's model, its transmissions, and what its bodies report."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuromotor import ConfigError, Simulation, load
from neuromotor.robots.robot import load_robot

from support import ROOT, box, simulate, world_file

# The links a, b, c and the tendon's h and ℓ₀ in mm, the ankle in degrees, and the knee's side s.
LIMBS = {"f": (29.5, 22.5, 14.5, 14.5, 33, 23, -1), "h": (31.7, 30.5, 20.5, 20, 32, 73, 1)}


@pytest.fixture(scope="module")
def mouse():
    return load_robot("mouse")


def published_angles(pair, x, z):
    a, b, c, h, rest, ankle, s = LIMBS[pair]
    cos, sin = np.cos(np.radians(ankle)), np.sin(np.radians(ankle))
    e, d = np.sqrt(b**2 + c**2 + 2 * b * c * cos), np.hypot(x, z)
    kappa = np.arccos((a**2 + e**2 - d**2) / (2 * a * e)) - s * np.arctan2(c * sin, b + c * cos)
    hip = np.arctan2(x, -z) + s * np.arccos((a**2 + d**2 - e**2) / (2 * a * d))
    reel = -s * (np.sqrt(a**2 + h**2 - 2 * a * h * np.cos(kappa)) - rest) / 8
    return hip, -s * (np.pi - kappa), reel


@given(st.sampled_from(["fl", "fr", "hl", "hr"]), st.floats(-30, 15), st.floats(-54, -42))
def test_joints_and_reels_follow_the_published_equations(mouse, name, x, z):
    leg, angles = mouse.legs[name], mouse.posture.copy()
    hip, knee, reel = published_angles(name[0], x, z)
    angles[mouse.indices(leg)] = leg.angles(leg.mount + np.array([x, 0, z]) / 1000)
    np.testing.assert_allclose(angles[mouse.indices(leg)], (hip, knee), atol=1e-3)
    servos = mouse.servos.from_joints(angles)
    assert servos[mouse.servos.names.index(f"{name}_reel")] == pytest.approx(reel, abs=2e-3)
    np.testing.assert_allclose(mouse.servos.to_joints(servos), angles, atol=1e-9)


def test_it_has_the_published_mass_hips_and_twelve_servos(mouse):
    assert mouse.mass == pytest.approx(0.338, abs=0.001)
    np.testing.assert_allclose(mouse.legs["hr"].mount, (-0.1214, -0.0425, 0.0066))
    reels = np.array([name == "spine_reel" for name in mouse.servos.names])
    assert len(reels) == 12
    bent = mouse.servos.to_joints(mouse.servos.from_joints(mouse.posture) + 0.4 * reels)
    np.testing.assert_allclose(
        bent - mouse.posture, [0.09 * ("spine" in n) for n in mouse.joint_names], atol=1e-9
    )


def test_standing_it_reports_the_loads_and_torques_of_statics(sim, mouse):
    trace = simulate("mouse_walk", 1.5, sim=sim, cmd_vel=(0, 0, 0), set={"start.jitter": 0})
    loads, front, hind = trace["body.foot_load"][-1], mouse.legs["fl"], mouse.legs["hl"]
    share = (mouse.centre_of_mass()[0] - hind.stance[0]) / (front.stance[0] - hind.stance[0])
    expected = mouse.mass * 9.81 / 2 * np.repeat([share, 1 - share], 2)
    np.testing.assert_allclose(loads, expected, rtol=0.05)
    angles = mouse.posture[:2]
    torques = mouse.holding_torques(front, angles) - front.jacobian(angles)[:, 2] * loads[0]
    np.testing.assert_allclose(trace["body.joint_effort"][-1, :2], torques, atol=0.003)
    np.testing.assert_allclose(trace["body.joint_position"][-1], mouse.posture, atol=0.01)


def test_the_pelvis_counts_as_trunk(sim):
    world = world_file(box("block", "-0.14 0 0.014 0 0 0", "0.03 0.03 0.028"))
    with Simulation(load("mouse_walk", sim=sim, world=world, cmd_vel=(0, 0, 0))) as simulation:
        assert not simulation.advance(0.3)["body.trunk_contact"].any()
        simulation.apply(disable_leg="hl")
        simulation.apply(disable_leg="hr")
        end = simulation.advance(2).part(slice(-1, None))
    assert end["body.trunk_contact"].all()
    assert end["body.true_position"][0, 2] > 0.04


def test_a_disabled_leg_gives_way(sim):
    with Simulation(load("mouse_walk", sim=sim, cmd_vel=(0, 0, 0))) as simulation:
        before = simulation.advance(0.5)["body.joint_position"][-1]
        simulation.apply(disable_leg="fl")
        simulation.apply(disable_leg="fr")
        moved = np.abs(simulation.advance(1.5)["body.joint_position"][-1] - before)
    assert moved[:4].max() > 0.2
    assert moved[4:8].max() < 0.02


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spine: [spine_1, spine_2, spine_3, spine_4]", "", "list it under spine"),
        ("tail: [tail]", "tail: [tale]", "tail: no joint 'tale' turns. Did you mean 'tail'"),
        ("tail: [tail]", "tail: [fl_knee]", "'fl_knee' is listed under tail"),
        ("joints: [fr_knee]", "joints: [fl_knee]", "already turned by fl_reel"),
        ("joints: [fr_knee]", "joints: [fr_hip]", "cannot bend 'fr_hip' both ways"),
        ("link: eyes", "link: eye", r"sensors.camera.link: .* Did you mean 'eyes'"),
    ],
)
def test_a_faulty_profile_is_refused_with_the_cause(old, new, message):
    text = (ROOT / "config/robots/mouse.yaml").read_text().replace("../..", str(ROOT))
    Path("mouse.yaml").write_text(text.replace(old, new))
    with pytest.raises(ConfigError, match=message):
        load_robot("mouse.yaml")
