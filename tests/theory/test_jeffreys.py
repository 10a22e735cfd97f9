"""The numerical Jeffreys machinery, against the families that have closed forms."""

import math

import numpy as np
import pytest

from ctwzip import theory

COIN = theory.Family(lambda p: [1 - p, p], [(0, 1)])
DIE = theory.Family(lambda a, b: [a, (1 - a) * b, (1 - a) * (1 - b)], [(0, 1), (0, 1)])


@pytest.mark.parametrize(
    "counts",
    [
        (0, 1),
        (3, 4),
        (0, 10**5),
        (1, 10**4),
        (500_000, 500_100),
        (2, 0, 1),
        (0, 0, 3000),
        (50_000, 25_000, 25_050),
    ],
)
def test_the_mixture_of_all_iid_sources_is_kt(counts):
    k = len(counts)
    sequence = np.repeat(range(k), counts)
    mixture, kt = theory.JeffreysMixture({2: COIN, 3: DIE}[k]), theory.KT(k)
    assert theory.log_loss(mixture, sequence) == pytest.approx(theory.log_loss(kt, sequence), abs=1e-7)
    assert mixture.predict() == pytest.approx(kt.predict(), rel=1e-7)
    best = mixture.family.best(sequence)
    assert best.loss == pytest.approx(theory.best_iid(k, sequence).loss, abs=1e-7)
    assert best.parameters[0] == pytest.approx(counts[k == 2] / sum(counts), abs=1e-6)


def test_information_prior_and_expansion():
    assert COIN.fisher_information(0.2) == pytest.approx(1 / 0.16)
    assert COIN.jeffreys_prior(0.2) == pytest.approx(1 / (math.pi * 0.4))
    assert DIE.fisher_information(0.2, 0.5) == pytest.approx(np.diag([1 / 0.16, 0.8 / 0.25]), abs=1e-8)
    assert DIE.fisher_integral() == pytest.approx(2 * math.pi, rel=1e-9)
    assert DIE.asymptotic_regret(1000) == pytest.approx(theory.asymptotic_minimax_regret(3, 1000))


def test_the_parametrisation_does_not_matter():
    by_odds = theory.Family(lambda odds: [1 / (1 + odds), odds / (1 + odds)], (1 / 3, 999))
    by_probability = theory.Family(lambda p: [1 - p, p], (0.25, 0.999))
    sequence = [0] * 900 + [1] * 100  # its frequency lies outside the family
    assert by_odds.fisher_integral() == pytest.approx(by_probability.fisher_integral(), rel=1e-9)
    losses = [
        theory.log_loss(theory.JeffreysMixture(family), sequence) for family in (by_odds, by_probability)
    ]
    assert losses[0] == pytest.approx(losses[1], abs=1e-7)
    assert by_odds.best(sequence).parameters == pytest.approx([1 / 3])


def test_a_prior_confined_to_a_small_part_of_the_bounds():
    by_log_odds = theory.Family(lambda x: [1 / (1 + math.exp(x)), 1 / (1 + math.exp(-x))], (-700, 500))
    assert by_log_odds.fisher_integral() == pytest.approx(math.pi, rel=1e-5)


def test_regret_tends_to_the_expansion_inside_a_curved_family():
    genotypes = theory.Family(lambda p: [p * p, 2 * p * (1 - p), (1 - p) ** 2], (0, 1))
    sequence = np.repeat(range(3), [9000, 42_000, 49_000])
    regret = theory.regret(theory.JeffreysMixture(genotypes), sequence, genotypes.best(sequence))
    assert regret == pytest.approx(genotypes.asymptotic_regret(len(sequence)), abs=1e-4)


def test_a_continuous_class_of_two_parameters():
    integral = theory.fisher_integral(lambda mean, sigma: np.diag([1, 2]) / sigma**2, [(0, 5), (0.01, 10)])
    assert integral == pytest.approx(5 * math.sqrt(2) * (100 - 0.1), rel=1e-9)


def test_an_impossible_symbol_costs_infinity():
    mixture = theory.JeffreysMixture(theory.Family(lambda p: [1 - p, p, 0], (0, 1)))
    assert theory.log_loss(mixture, [0, 2, 1]) == math.inf
    assert mixture.family.best([2]).loss == math.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.Family(lambda p: [1 - p, p], (0, math.inf)), "finite"),
        (lambda: theory.Family(lambda *p: p, [(0, 1)] * 3), "one or two"),
        (
            lambda: theory.Family(lambda p: [1 - p, p], (0, 1.5)).fisher_integral(),
            r"at \(1\..* not a distribution",
        ),
        (lambda: theory.Family(lambda p: [0.5, 0.5], (0, 1)).fisher_integral(), "singular"),
        (
            lambda: theory.Family(lambda a, b: [a * b, 1 - a * b, 0], [(0, 1)] * 2).fisher_integral(),
            "singular",
        ),
        (lambda: theory.fisher_integral(lambda rate: rate**-2, (0, 1)), "does not converge"),
        (lambda: theory.fisher_integral(lambda rate: -1, (0, 1)), "no Fisher information"),
        (lambda: COIN.jeffreys_prior(1.5), "within the bounds"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
