"""NML where its convolution is large or lopsided."""

import numpy as np
import pytest

from ctwzip import theory
from ctwzip.theory.regrets.shtarkov import TransitionCounts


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


COINS = [theory.IID([0.5, 0.5]), theory.IID([0.4, 0.6])]
DICE = [theory.IID(row) for row in ([1 / 3] * 3, [1 / 2, 1 / 4, 1 / 4], [0.2, 0.3, 0.5])]
CHAINS = [
    theory.MarkovChain([[0.9, 0.1], [0.3, 0.7]], past=[1]),
    theory.MarkovChain([[[0.5, 0.5], [0, 1]], [[0.2, 0.8], [0.6, 0.4]]], past=[1, 0]),
    theory.IID([0.4, 0.6]),
]


@pytest.mark.parametrize(
    ("experts", "horizon", "expected"),
    [
        (COINS, 10, np.log(6280750663 / 5000000000)),
        (COINS, 100, 0.522045557386),
        (COINS, 1000, 0.692428385441),
        (DICE, 8, 0.578755723285),
        (DICE, 60, 0.980308903395),
    ],
)
def test_a_finite_class_by_types(experts, horizon, expected):
    assert theory.FiniteNML(experts, horizon).minimax_regret == pytest.approx(expected, abs=1e-11)


def test_a_finite_class_forecasts_by_types():
    nml = theory.FiniteNML(COINS, 100)
    theory.log_loss(nml, [1, 1, 1])
    assert nml.predict()[1] == pytest.approx(0.566943674897, abs=1e-11)


@pytest.mark.parametrize(
    ("experts", "horizon"), [(COINS, 1000), (DICE, 100), (CHAINS, 30), (CHAINS[::2], 100)]
)
def test_a_finite_class_has_one_regret_on_long_sequences(experts, horizon):
    for expert in experts:
        nml, sequence = theory.FiniteNML(experts, horizon), theory.sample(expert, horizon, seed=0)
        regret = theory.regret(nml, sequence, theory.best_expert(experts, sequence))
        assert regret == pytest.approx(nml.minimax_regret, abs=1e-9)


def test_types_of_chains_against_all_sequences():
    best = np.max([theory.joint(expert, 12) for expert in CHAINS], axis=0)
    assert TransitionCounts(CHAINS, 12).log_total == pytest.approx(np.log(best.sum()), abs=1e-12)


def test_too_many_types_are_refused():
    for experts in (CHAINS, DICE):
        with pytest.raises(theory.TooLargeError, match="too many types"):
            theory.FiniteNML(experts, 10**6)
