"""NML where its convolution is large or lopsided."""

import numpy as np
import pytest

from ctwzip import theory


@pytest.mark.parametrize(("horizon", "expected"), [(2, 0.8), (10, 0.7805)])
def test_forecasts_depend_on_the_horizon(horizon, expected):
    nml = theory.NML(2, horizon)
    nml.update(1)
    assert nml.predict()[1] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("k", "horizon"), [(2, 10**5), (3, 10**4), (256, 10**4), (100_000, 1000)])
def test_the_first_symbol_is_uniform(k, horizon):
    """This sets the convolution against the series of `minimax_regret`."""
    assert theory.probability(theory.NML(k, horizon), [1]) == pytest.approx(1 / k, rel=1e-8)


@pytest.mark.parametrize("k", [2, 3, 50, 10_000])
@pytest.mark.parametrize("remaining", [1, 2, 30, 2000])
@pytest.mark.parametrize("spread", [0.001, 1])
def test_forecasts_are_ratios_of_marginals(k, remaining, spread):
    random = np.random.default_rng(k)
    prefix = random.choice(k, 3000, p=random.dirichlet(np.full(k, spread)))
    horizon = len(prefix) + remaining
    nml = theory.NML(k, horizon)
    loss = theory.log_loss(nml, prefix)
    forecast = nml.predict()
    for symbol in (forecast.argmin(), forecast.argmax()):
        longer = theory.log_loss(theory.NML(k, horizon), [*prefix, symbol])
        assert forecast[symbol] == pytest.approx(np.exp(loss - longer), rel=1e-9, abs=0)


def test_a_million_bytes_need_no_forecasts():
    sequence = np.random.default_rng(0).integers(256, size=10**6)
    assert theory.regret(theory.NML(256, 10**6), sequence) == pytest.approx(1183.481551487121)
