import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neuromotor.control.safety import Safety


def guard(robot):
    safety = Safety(robot=robot)
    safety.reset(0)
    return safety


@given(arrays(float, (8, 18), elements=st.floats()))
def test_whatever_comes_in_the_body_gets_finite_slow_commands_in_range(hector, commands):
    safety, before = guard(hector), hector.posture
    for command in commands:
        safety.inputs.joint_command = command
        safety.step()
        sent = safety.outputs.joint_command.copy()
        assert (hector.limits("lower") <= sent).all()
        assert (sent <= hector.limits("upper")).all()
        assert np.abs(sent - before).max() <= 6 * 0.01 + 1e-12
        if not np.isfinite(command).all():
            assert (sent == before).all()
        before = sent


def test_an_emergency_stop_holds_until_a_reset(hector):
    safety = guard(hector)
    safety.inputs.joint_command = hector.posture + 0.01
    for pressed in (1, 0):
        safety.inputs.emergency_stop = pressed
        safety.step()
        assert (safety.outputs.joint_command == hector.posture).all()
    safety.reset(0)
    safety.step()
    assert (safety.outputs.joint_command == hector.posture + 0.01).all()
