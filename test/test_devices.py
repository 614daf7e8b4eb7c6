"""The brain's devices, against their equations."""

import numpy as np
import pytest

from neuromotor import ConfigError, RunError

from brains import CELLS, HEAD, RELAYS, advance, brain, spikes

FEED = {"neurons": "relays", "variable": "v"}
RECORD = {"type": "recorder", "neurons": "relays", "capacity": 2000}
COMPARATORS = "relays = NeuronGroup(200, 'v : 1\\nn : 1', threshold='v > 1', reset='n += 1')"


def relays(count, **devices):
    return brain(HEAD + RELAYS.replace("COUNT", str(count)), **devices)


def test_poisson_trains_have_their_channels_rates_and_are_independent():
    module = relays(100, feed={"type": "poisson", "channels": 2, **FEED}, out=RECORD)
    neurons, times = spikes(advance(module, 10, feed=(20, 80))["out"]).T
    counts = np.bincount(neurons.astype(int)).reshape(2, 50)
    assert counts.mean(1) == pytest.approx((200, 800), rel=0.03)
    assert counts.var(1) == pytest.approx((200, 800), rel=0.5)
    gaps = np.diff(times[neurons == 99])
    assert gaps.std() / gaps.mean() == pytest.approx(1, abs=0.1)
    assert not len(spikes(advance(module, 1, feed=(0, -5))["out"][1:]))


@pytest.mark.parametrize(("rate", "gap"), [(40, 0.025), (2000, 0.002)])
def test_a_regular_train_is_regular_up_to_500_hz(rate, gap):
    module = relays(1, feed={"type": "regular", **FEED}, out=RECORD)
    assert np.diff(spikes(advance(module, 1, feed=rate)["out"])[:, 1]) == pytest.approx(gap)


def test_currents_into_one_variable_add_up_and_follow_their_sine():
    devices = {"wave": {"type": "ac", **FEED}, "level": {"type": "dc", **FEED, "weight": 0.5}}
    module = brain(HEAD + COMPARATORS, **devices, out={**RECORD, "neurons": "relays[0]"})
    times = spikes(advance(module, 0.2, wave=(1, 0.25, 5, 0), level=0.5)["out"])[:, 1]
    assert (times[0], times[-1]) == pytest.approx((0.2 / 12, 0.2 * 5 / 12), abs=1.01e-4)


def test_noise_has_its_mean_and_spread():
    devices = {"feed": {"type": "noise", **FEED}, "rate": {"type": "rate", "neurons": "relays"}}
    rates = advance(brain(HEAD + COMPARATORS, **devices), 0.5, feed=(0.6, 0.4))["rate"]
    assert rates[20:].mean() / (200 * 10_000) == pytest.approx(0.1587, abs=0.003)


@pytest.mark.parametrize(
    ("device", "per_hertz"),
    [
        ({"type": "integrator"}, 5.44e-4),
        ({"type": "integrator", "shape": "exponential"}, 1e-4),
        ({"type": "integrator", "tau_m": 0.002}, 1.087e-4),
        ({"type": "rate"}, 1),
    ],
)
def test_sinks_settle_at_their_published_gains(device, per_hertz):
    module = relays(50, feed={"type": "poisson", **FEED}, out={**device, "neurons": "relays"})
    assert advance(module, 5, feed=200)["out"][30:].mean() == pytest.approx(
        1e4 * per_hertz, rel=0.03
    )


def test_one_spike_gives_the_rates_kernel():
    module = brain(
        HEAD + RELAYS.replace("COUNT", "1") + "relays.v = 1",
        out={"type": "rate", "neurons": "relays"},
    )
    times = 0.01 * np.arange(1, 11)
    expected = (np.exp(-times / 0.02) - np.exp(-times / 0.01)) / 0.01
    np.testing.assert_allclose(advance(module, 0.1)["out"], expected)


def test_a_population_code_comes_back_with_the_precision_of_its_spikes():
    code = {"neurons": "relays", "channels": 51, "span": (0, 50)}
    module = relays(
        510, feed={"type": "encoder", "width": 3, **code, **FEED}, out={"type": "decoder", **code}
    )
    values, counts = advance(module, 5, feed=(20.3, 400))["out"].T
    assert counts.mean() == pytest.approx(40, rel=0.03)
    assert values.mean() == pytest.approx(20.3, abs=0.08)
    assert values.std() == pytest.approx(3 / np.sqrt(40), rel=0.1)
    silent = advance(module, 0.1, feed=(5, 0))["out"]
    assert silent[-1].tolist() == [silent[1, 0], 0]


def test_a_refractory_neuron_ignores_spikes_as_it_does_brian2s_own():
    feed = {"type": "regular", "neurons": "cells", "variable": "v", "weight": 2}
    script = HEAD + CELLS.replace("2*ms", "5*ms")
    module = brain(script, feed=feed, out={**RECORD, "neurons": "cells[0]"})
    assert np.diff(spikes(advance(module, 0.1, feed=500)["out"])[:, 1]) == pytest.approx(0.006)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"neurons": "cels"}, "no group 'cels'. Did you mean 'cells'"),
        ({"neurons": "cells[10:21]"}, "not within the 20 neurons"),
        ({"neurons": "cells[20]"}, "not within the 20 neurons"),
        ({"neurons": "cells[1,2]"}, "names no neurons"),
        ({"channels": 3}, "20 neurons do not split into 3"),
        ({"variable": "J"}, "no variable 'J'"),
        ({"variable": "v"}, "has a differential equation"),
        ({"weight": "2 nA"}, "I has no unit"),
        ({"weight": "1,5"}, "a number and a unit"),
    ],
)
def test_a_device_that_does_not_fit_its_neurons_is_refused(changes, message):
    with pytest.raises(ConfigError, match=f"devices.feed: .*{message}"):
        brain(HEAD + CELLS, feed={"type": "dc", "neurons": "cells", "variable": "I", **changes})


def test_too_many_spikes_or_a_wild_input_end_the_run():
    module = relays(10, feed={"type": "regular", **FEED}, out={**RECORD, "capacity": 20})
    with pytest.raises(RunError, match="feed got nan"):
        advance(module, 0.01, feed=np.nan)
    with pytest.raises(RunError, match="out had 50 spikes in one step"):
        advance(module, 0.01, feed=500)
