"""One leg on ideal joints, through one swing over ground that the test describes."""

import numpy as np
import pytest

from neuromotor.control.walknet import rules
from neuromotor.control.walknet.leg import Leg

HALF_STEP, BEHIND = 0.09, 0.045


@pytest.fixture
def swing(hector):
    def swing(solid=lambda x, z: z < 0, front_foot=9, **params):
        """Return the foot's path as (x, z) from its stance, from lift-off to touchdown."""
        stance = hector.legs["ml"].stance
        start = stance - (HALF_STEP + 0.001, 0, 0)
        leg = Leg({"leg": "ml", **params}, robot=hector.standing_at({"ml": start}))
        leg.reset(0)
        given, path = leg.inputs, []
        given.velocity, given.may_lift, given.stance_target = (0.01, 0, 0), 1, start
        given.feet[0] = np.add(stance, (front_foot, 0, 0))
        for _ in range(1000):
            given.motor_position = leg.outputs.joint_command
            x, _, z = leg.leg.foot(given.motor_position) - stance
            given.foot_load = 30 * (solid(x, z) or not path)
            leg.step()
            if not leg.outputs.stance[0]:
                path.append((x, z))
            elif path:
                return np.array(path)
        raise AssertionError("the foot never landed")

    return swing


def test_a_free_swing_lands_half_a_step_ahead(swing):
    path = swing()
    assert path[-1] == pytest.approx((HALF_STEP, 0), abs=0.01)
    assert path[:, 1].max() == pytest.approx(0.1, abs=0.005)


def test_the_levator_reflex_draws_back_and_steps_over_a_wall(swing):
    path = swing(lambda x, z: z < (0.12 if -0.03 < x < 0 else 0))
    hit = np.argmax(path[:, 0] > -0.03)
    assert path[hit:, 0].min() < -0.045
    assert path[:, 1].max() > 0.13
    assert path[-1] == pytest.approx((HALF_STEP, 0), abs=0.01)


def test_the_searching_reflex_finds_the_far_side_of_a_hole(swing):
    def solid(x, z):
        return z < 0 and not 0.03 < x < 0.18

    assert swing(solid)[-1] == pytest.approx((0.3, 0), abs=0.02)
    assert swing(solid, reflexes=False)[-1, 1] < -0.1


def test_rule_4_aims_just_behind_the_foot_in_front(swing):
    assert swing(front_foot=0.2, rules=[4])[-1, 0] == pytest.approx(0.2 - BEHIND, abs=0.005)
    assert swing(front_foot=0.2, rules=[])[-1, 0] == pytest.approx(HALF_STEP, abs=0.005)


def test_rule_5_grows_with_the_load_beyond_a_third_of_the_weight():
    assert [rules.load_shift(load) for load in (0.5, 1.5, 9)] == pytest.approx([0, -0.015, -0.03])


def test_rule_6_steps_back_from_the_foot_in_front(swing):
    assert swing(front_foot=0.1, rules=[6])[-1, 0] == pytest.approx(HALF_STEP - BEHIND, abs=0.005)
    assert swing(front_foot=0.1, rules=[])[-1, 0] == pytest.approx(HALF_STEP, abs=0.005)
