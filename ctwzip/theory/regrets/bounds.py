"""Guarantees: each function bounds a predictor's regret, in nats, on every sequence of `horizon` symbols."""

import math
from collections.abc import Iterable

from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Symbols
from ctwzip.theory.numerics import log
from ctwzip.theory.predictors.experts import checked_leaves, inner_nodes
from ctwzip.theory.trees.prior import Stop, TreePrior, checked_stop


def mixture_bound(size: int, prior: ArrayLike | None = None) -> float:
    """Bound `BayesMixture` against the best of its `size` experts: ln size, or -ln of the least prior."""
    size = checks.whole_number("size", size, 1)
    return (
        math.log(size) if prior is None else -float(log(checks.distribution("the prior", prior, size).min()))
    )


def laplace_bound(k: int, horizon: int) -> float:
    """Bound `Laplace` against i.i.d. sources: ln C(T + k - 1, T), which is ln(T + 1) for k = 2.

    A constant sequence attains it.
    """
    return _loss_on_constant(checks.alphabet_size(k), checks.whole_number("horizon", horizon), 1.0)


def kt_worst_regret(k: int, horizon: int) -> float:
    """Return the exact worst regret of `KT` against i.i.d. sources, which a constant sequence attains.

    It does not approach `minimax_regret`, but stays (k - 1)/2 ln 2 above it.
    """
    return _loss_on_constant(checks.alphabet_size(k), checks.whole_number("horizon", horizon), 0.5)


def kt_bound(k: int, horizon: int) -> float:
    """Bound `KT` against i.i.d. sources: 1/2 ln T + ln 2 for k = 2, and otherwise `kt_worst_regret`."""
    return markov_bound(k, 0, horizon)


def markov_bound(k: int, order: int, horizon: int) -> float:
    """Bound `Markov` against the chains of its order: C g(T / C), for C = k^order contexts.

    g(z) is z ln k below 1, and otherwise `kt_bound` at z.
    """
    k = checks.alphabet_size(k)
    return parameter_cost(k, k ** checks.context_length("order", order), horizon)


def ctw_bound(
    k: SizeOrLabels, depth: int, leaves: Iterable[Symbols], horizon: int, *, stop: Stop = 0.5
) -> float:
    """Bound `CTW` against the tree S with these leaves, whatever its parameters.

    The bound is -ln prior(S) + |S| g(T / |S|), with g as in `markov_bound`: the cost of naming the tree,
    and of learning its parameters (Willems, Shtarkov and Tjalkens, 1995).
    """
    alphabet, depth = Alphabet(k), checks.context_length("depth", depth)
    contexts = checked_leaves(leaves, alphabet)
    if max(map(len, contexts)) > depth:
        raise ValueError(f"the leaf {max(contexts, key=len)} is deeper than the depth, {depth}")
    splits, stops = len(inner_nodes(contexts)), sum(len(leaf) < depth for leaf in contexts)
    log_prior = TreePrior.of(checked_stop(stop), alphabet.k).log_probability(splits, stops)
    return parameter_cost(alphabet.k, len(contexts), horizon) - log_prior


def gradient_descent_bound(diameter: float, gradient: float, horizon: int) -> float:
    """Bound online gradient descent with the step D / (G sqrt t): 3/2 G D sqrt T.

    D is the `diameter` of the set of weights, and G bounds the length of every `gradient`.
    """
    scale = checks.positive("diameter", diameter) * checks.positive("gradient", gradient)
    return 1.5 * scale * math.sqrt(checks.whole_number("horizon", horizon))


def newton_step_bound(
    dimension: int, diameter: float, gradient: float, curvature: float, horizon: int
) -> float:
    """Bound Online Newton Step on n weights: (n ln(1 + T (gamma G D)^2 / n) + 1) / (2 gamma).

    It holds for alpha-exp-concave losses if gamma, the `curvature`, is at most min(1 / GD, alpha) / 2.
    """
    dimension, curvature = (
        checks.whole_number("dimension", dimension, 1),
        checks.positive("curvature", curvature),
    )
    scale = curvature * checks.positive("diameter", diameter) * checks.positive("gradient", gradient)
    growth = checks.whole_number("horizon", horizon) * scale**2 / dimension
    return (dimension * math.log1p(growth) + 1) / (2 * curvature)


def parameter_cost(k: int, contexts: int, horizon: int) -> float:
    """C g(T / C): g is concave, so KT estimators lose most when they share the symbols evenly."""
    horizon = checks.whole_number("horizon", horizon)
    if horizon <= contexts:
        return horizon * math.log(k)
    share = horizon / contexts
    return contexts * (math.log(share) / 2 + math.log(2) if k == 2 else _loss_on_constant(k, share, 0.5))


def _loss_on_constant(k: int, length: float, alpha: float) -> float:
    """The loss of the estimator that adds `alpha` to each count, when one symbol comes `length` times."""
    extra = (k - 1) * alpha
    return _log_gamma_ratio(length + alpha, extra) - _log_gamma_ratio(alpha, extra)


def _log_gamma_ratio(x: float, step: float) -> float:
    """ln(Gamma(x + step) / Gamma(x)). For large x, Stirling's series avoids subtracting huge logarithms."""
    if x < 1000:
        return math.lgamma(x + step) - math.lgamma(x)
    y = x + step
    correction = (1 / y - 1 / x) / 12 - (y**-3 - x**-3) / 360
    return (x - 0.5) * math.log1p(step / x) + step * (math.log(y) - 1) + correction
