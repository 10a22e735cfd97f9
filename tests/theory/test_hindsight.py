"""Maximum likelihood: the parameters really achieve the loss."""

import numpy as np
import pytest

from ctwzip import theory

SEQUENCE = np.random.default_rng(0).choice(3, 300, p=[0.6, 0.3, 0.1])


def test_iid():
    best = theory.best_iid(4, SEQUENCE)
    assert theory.log_loss(theory.IID(best.parameters), SEQUENCE) == pytest.approx(best.loss)


def test_fits_compare_by_value():
    assert theory.best_iid(3, SEQUENCE) == theory.best_iid(3, SEQUENCE) != theory.best_iid(4, SEQUENCE)


def test_a_fitted_chain_is_an_expert_even_with_contexts_unseen():
    best = theory.best_markov(4, 2, SEQUENCE)
    assert theory.log_loss(theory.MarkovChain(best.parameters), SEQUENCE) == pytest.approx(best.loss)
    assert theory.MarkovChain(best.parameters, past=[3]).predict() == pytest.approx([0.25] * 4)
    with pytest.raises(ValueError, match="too large"):
        theory.MarkovChain(theory.best_markov(3, 40, SEQUENCE).parameters)


def test_a_probability_rounded_below_zero_is_zero():
    assert theory.IID([0.5, 0.5, -2e-16]).predict().tolist() == [0.5, 0.5, 0]


def test_a_chain_is_a_full_tree():
    chain = theory.best_markov(3, 2, SEQUENCE, past=[1, 2])
    assert theory.log_loss(theory.TreeSource(chain.parameters, past=[1, 2]), SEQUENCE) == pytest.approx(
        chain.loss
    )
    assert theory.best_tree(3, chain.parameters, SEQUENCE, past=[1, 2]) == chain


def test_a_tree_with_an_unvisited_leaf():
    best = theory.best_tree(2, [(1,), (0, 0), (0, 1)], [1, 1, 1, 0])
    assert best.loss == pytest.approx(-np.log(4 / 27))
    assert best.parameters[0, 1] == pytest.approx([0.5, 0.5])


def test_long_contexts_stay_distinct():
    sequence = [1, *[0] * 69, 2, 2, *[0] * 69, 1]  # two contexts differ only in their oldest symbol
    assert theory.best_markov(256, 70, sequence).loss == 0
    assert theory.best_markov(256, 69, sequence).loss > 0


def test_empty_sequences():
    fits = [
        theory.best_iid(2, []),
        theory.best_markov(2, 3, []),
        theory.best_tree(2, [()], []),
        theory.best_logistic([[1.0]], 1, []),
    ]
    assert [fit.loss for fit in fits] == [0] * 4
