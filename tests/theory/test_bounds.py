"""Each guarantee, on arbitrary sequences and on the worst ones."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctwzip import theory

ROUNDING = 1e-9
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
alphabets = st.sampled_from([2, 3, 4, 7, 256])


def adversarial(predictor, length):
    """The sequence that always goes on with the symbol least expected."""
    sequence = []
    for _ in range(length):
        sequence.append(int(np.argmin(predictor.predict())))
        predictor.update(sequence[-1])
    return sequence


def hard_sequences(data, k, make):
    drawn = data.draw(st.lists(st.integers(0, k - 1), min_size=1, max_size=60))
    return [drawn, sorted(drawn), drawn[:1] * len(drawn), drawn[:5] * 40, adversarial(make(), len(drawn))]


def trees(k, depth):
    yield [()]
    if depth:
        for subtrees in itertools.product(list(trees(k, depth - 1)), repeat=k):
            yield [(symbol, *leaf) for symbol, subtree in enumerate(subtrees) for leaf in subtree]


@seeded
@given(
    alphabets,
    st.sampled_from([(theory.KT, theory.kt_bound), (theory.Laplace, theory.laplace_bound)]),
    st.data(),
)
def test_estimators(k, pair, data):
    estimator, bound = pair
    for sequence in hard_sequences(data, k, lambda: estimator(k)):
        assert 0 <= theory.regret(estimator(k), sequence) <= bound(k, len(sequence)) + ROUNDING


@pytest.mark.parametrize("horizon", [1, 2, 10, 999, 1000, 100_000])
def test_constant_sequences_attain_the_worst_case(horizon):
    zeros = np.zeros(horizon, int)
    assert theory.laplace_bound(2, horizon) == pytest.approx(math.log(horizon + 1), rel=1e-11)
    assert theory.kt_bound(2, horizon) == pytest.approx(math.log(horizon) / 2 + math.log(2))
    for k in (2, 5, 256):
        assert theory.regret(theory.Laplace(k), zeros) == pytest.approx(
            theory.laplace_bound(k, horizon), rel=1e-10
        )
        assert theory.regret(theory.KT(k), zeros) == pytest.approx(
            theory.kt_worst_regret(k, horizon), rel=1e-10
        )
        assert theory.minimax_regret(k, horizon) <= theory.kt_worst_regret(k, horizon) + ROUNDING


def test_the_kt_bound_is_an_equality_at_one_symbol():
    assert theory.regret(theory.KT(2), [1]) == pytest.approx(theory.kt_bound(2, 1))


@pytest.mark.parametrize("k", [2, 3, 4])
def test_kt_is_minimax_only_inside_the_simplex(k):
    gap = theory.kt_worst_regret(k, 10**10) - theory.minimax_regret(k, 10**10)
    assert gap == pytest.approx((k - 1) / 2 * math.log(2), abs=1e-4)
    balanced = np.arange(120_000) % k
    assert theory.regret(theory.KT(k), balanced) == pytest.approx(theory.minimax_regret(k, 120_000), abs=0.01)


def test_expansions():
    assert theory.asymptotic_minimax_regret(256, 100) == pytest.approx(7.8, abs=0.05)
    assert theory.minimax_regret(256, 100) == pytest.approx(136.5, abs=0.05)
    assert theory.asymptotic_bernoulli_regret(50) == pytest.approx(math.log(50 * math.pi / 2) / 2)
    assert theory.asymptotic_markov_regret(2, 3, 50) == pytest.approx(4 * math.log(50))


@seeded
@given(alphabets, st.data())
def test_nml_has_the_same_regret_on_every_sequence(k, data):
    sequence = data.draw(st.lists(st.integers(0, k - 1), min_size=1, max_size=25))
    loss = theory.log_losses(theory.NML(k, len(sequence)), sequence).sum()
    assert loss - theory.best_iid(k, sequence).loss == pytest.approx(
        theory.minimax_regret(k, len(sequence)), rel=1e-10
    )


@seeded
@given(st.integers(2, 4), st.integers(1, 5), st.integers(0, 1000), st.booleans(), st.data())
def test_mixtures(k, size, seed, uniform, data):
    random = np.random.default_rng(seed)
    tables = random.dirichlet(np.full(k, 0.5), (size, k))
    prior = None if uniform else random.dirichlet(np.ones(size))

    def experts():
        return [theory.MarkovChain(table) for table in tables]

    for sequence in hard_sequences(data, k, lambda: theory.BayesMixture(experts(), prior)):
        regret = theory.regret(
            theory.BayesMixture(experts(), prior), sequence, theory.best_expert(experts(), sequence)
        )
        assert -ROUNDING <= regret <= theory.mixture_bound(size, prior) + ROUNDING


def test_certain_experts_attain_the_mixture_bound():
    mixture = theory.BayesMixture([theory.IID(row) for row in np.eye(5)])
    assert theory.log_loss(mixture, [3] * 4) == pytest.approx(theory.mixture_bound(5))


def test_finite_nml_equalises_regret():
    experts = [theory.KT(2), theory.IID([0.9, 0.1]), theory.MarkovChain([[0.1, 0.9], [0.8, 0.2]])]
    for sequence in itertools.product(range(2), repeat=4):
        nml = theory.FiniteNML(experts, 4)
        regret = theory.regret(nml, sequence, theory.best_expert(experts, sequence))
        assert regret == pytest.approx(nml.minimax_regret)
        assert regret <= theory.mixture_bound(3)


@seeded
@given(alphabets, st.integers(0, 6), st.data())
def test_markov(k, order, data):
    for sequence in hard_sequences(data, k, lambda: theory.Markov(k, order)):
        regret = theory.regret(theory.Markov(k, order), sequence, theory.best_markov(k, order, sequence))
        assert 0 <= regret <= theory.markov_bound(k, order, len(sequence)) + ROUNDING


@pytest.mark.parametrize("k", [3, 4, 20])
def test_a_cycle_attains_the_markov_bound(k):
    assert theory.log_loss(theory.Markov(k, 1), np.arange(1, 7 * k + 1) % k) == pytest.approx(
        theory.markov_bound(k, 1, 7 * k)
    )


def test_the_binary_bounds_are_the_classical_ones():
    def in_bits(contexts, horizon):
        share = horizon / contexts
        return contexts * (share if share < 1 else math.log2(share) / 2 + 1)

    for horizon in (0, 2, 3, 100):
        assert theory.markov_bound(2, 3, horizon) / math.log(2) == pytest.approx(in_bits(8, horizon))
        bound = theory.ctw_bound(2, 2, [(0,), (1, 0), (1, 1)], horizon)
        assert bound / math.log(2) == pytest.approx(3 - 1 + 1 + in_bits(3, horizon))


@settings(seeded, max_examples=20)
@given(st.sampled_from([(2, 1), (2, 3), (3, 2), (4, 2)]), st.sampled_from([0.1, 0.5, 0.875]), st.data())
def test_ctw_against_every_tree(shape, stop, data):
    k, depth = shape
    for sequence in hard_sequences(data, k, lambda: theory.CTW(k, depth, stop)):
        loss = theory.log_loss(theory.CTW(k, depth, stop), sequence)
        for leaves in trees(k, depth):
            bound = theory.ctw_bound(k, depth, leaves, len(sequence), stop=stop)
            assert loss - theory.best_tree(k, leaves, sequence).loss <= bound + ROUNDING


def test_ctw_and_markov_on_every_sequence():
    bounds = [(leaves, theory.ctw_bound(2, 2, leaves, 8)) for leaves in trees(2, 2)]
    for sequence in itertools.product(range(2), repeat=8):
        loss = theory.log_loss(theory.CTW(2, 2), sequence)
        for leaves, bound in bounds:
            assert loss - theory.best_tree(2, leaves, sequence).loss <= bound + ROUNDING
        regret = theory.regret(theory.Markov(2, 2), sequence, theory.best_markov(2, 2, sequence))
        assert regret <= theory.markov_bound(2, 2, 8) + ROUNDING


@settings(seeded, max_examples=20)
@given(
    st.sampled_from([theory.LogisticGD, theory.LogisticONS]),
    st.integers(2, 4),
    st.floats(0.1, 4),
    st.integers(0, 1000),
    st.data(),
)
def test_logistic_regression(learner, k, radius, seed, data):
    features = np.random.default_rng(seed).uniform(-1, 1, (200, 2))
    for sequence in hard_sequences(data, k, lambda: learner(features, radius, k=k)):
        model = learner(features[: len(sequence)], radius, k=k)
        best = theory.best_logistic(features, radius, sequence, k=k)
        assert theory.regret(model, sequence, best) <= model.regret_bound
