import math

import numpy as np
import pytest

from ctwzip import theory
from ctwzip.theory.regrets.logistic import _safe_curvature

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.uniform(-1, 1, (4000, 2))
TRUTH = np.array([1.0, -0.7])
LABELS = RANDOM.random(len(FEATURES)) < 1 / (1 + np.exp(-FEATURES @ TRUTH))


@pytest.mark.parametrize("learner", [theory.LogisticGD, theory.LogisticONS])
def test_learners_approach_the_best_weights(learner):
    model, best = learner(FEATURES, 1.5), theory.best_logistic(FEATURES, 1.5, LABELS)
    assert best.parameters == pytest.approx(TRUTH, abs=0.15)
    never_learning = len(LABELS) * math.log(2) - best.loss
    assert theory.regret(model, LABELS, best) < min(model.regret_bound, never_learning / 4)
    assert np.linalg.norm(model.weights) <= 1.5 + 1e-12


def test_newton_steps_learn_within_a_generous_radius():
    best = theory.best_logistic(FEATURES, 20, LABELS)
    descent, newton = (
        theory.regret(kind(FEATURES, 20), LABELS, best) for kind in (theory.LogisticGD, theory.LogisticONS)
    )
    assert newton < descent


@pytest.mark.parametrize("k", [2, 3, 5])
def test_the_default_curvature_keeps_its_parabola_below_the_loss(k):
    random = np.random.default_rng(k)
    for scale in np.geomspace(0.01, 20, 2000):
        scores, move = random.normal(0, scale, (2, k))
        before, after = (np.logaddexp.reduce(each) - each[0] for each in (scores, scores + move))
        slope = np.exp(scores - np.logaddexp.reduce(scores)) @ move - move[0]
        curvature = _safe_curvature(math.exp(-before), np.ptp(move))
        assert after >= before + slope + curvature * slope**2 / 2 - 1e-12


def test_the_constant_curvature_has_a_guarantee_only_if_small_enough():
    safe, unsafe = (theory.LogisticONS(FEATURES, 1, curvature=curvature) for curvature in (0.12, 0.13))
    assert theory.regret(safe, LABELS, theory.best_logistic(FEATURES, 1, LABELS)) <= safe.regret_bound < 100
    assert unsafe.regret_bound == math.inf


def test_a_newton_step_follows_its_definition():
    model = theory.LogisticONS(FEATURES, 10, curvature=0.5)
    weights, matrix = np.zeros(2), np.eye(2) / (0.5 * 20) ** 2
    angles = np.linspace(0, 2 * np.pi, 400_000)
    circle, projections = 10 * np.column_stack([np.cos(angles), np.sin(angles)]), 0
    for row, label in zip(FEATURES[:12], LABELS, strict=False):
        gradient = (1 / (1 + math.exp(-row @ weights)) - label) * row
        matrix += np.outer(gradient, gradient)
        weights = weights - np.linalg.solve(matrix, gradient) / 0.5
        if np.linalg.norm(weights) > 10:
            weights = circle[((circle - weights) @ matrix * (circle - weights)).sum(axis=1).argmin()]
            projections += 1
        model.update(label)
        assert model.weights == pytest.approx(weights, abs=1e-3)
        weights = model.weights
    assert projections
    assert model.regret_bound == math.inf


def test_a_bias_alone_fits_the_frequencies():
    sequence = [0] * 5 + [1] * 3 + [2] * 9
    best = theory.best_logistic(np.ones((17, 1)), 10, sequence, k=3)
    assert best.loss == pytest.approx(theory.best_iid(3, sequence).loss, rel=1e-12)
    assert best.parameters.ravel() == pytest.approx(np.log([3 / 5, 9 / 5]))


@pytest.mark.parametrize("radius", [0.1, 3, 1000])
def test_separable_data_with_repeated_and_empty_columns(radius):
    features = [[1, 1, 0], [-1, -1, 0]] * 4
    best = theory.best_logistic(features, radius, [1, 0] * 4)
    assert best.loss == pytest.approx(8 * math.log1p(math.exp(-radius * math.sqrt(2))), abs=1e-12)
    assert np.linalg.norm(best.parameters) <= radius * (1 + 1e-12)


def test_huge_scores_give_finite_losses():
    assert theory.log_loss(theory.LogisticGD([[1e4], [1e4]], 1), [1, 0]) == pytest.approx(math.log(2) + 1e4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.LogisticGD([1, 2], 1), "a row for each step"),
        (lambda: theory.LogisticGD([[1], [math.nan]], 1), "row 1"),
        (lambda: theory.LogisticGD([[1]], math.inf), "radius"),
        (lambda: theory.LogisticONS(np.zeros((1, 10**5)), 1), "too many"),
        (lambda: theory.best_logistic([[1]], 1, [0, 1]), "only 1 rows"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
