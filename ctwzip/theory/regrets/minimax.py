"""The minimax regret V_T, the logarithm of Shtarkov's sum: exactly, and by its asymptotic expansions."""

import math

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import TooLargeError
from ctwzip.theory.numerics import log_sum_exp
from ctwzip.theory.regrets.hindsight import markov_contexts, ml_increments
from ctwzip.theory.regrets.joints import MAX_WALK_BITS, check_enumerable

MAX_TERMS = 1 << 25


def minimax_regret(k: int, horizon: int) -> float:
    """Return the exact minimax regret against all i.i.d. sources on k symbols, in nats.

    That is ln of the sum, over all sequences of T = `horizon` symbols, of their maximum likelihood.
    The sum equals the series with t_0 = 1 and t_(j+1) / t_j = (1 - j/T) (k - 1 + j) / (j + 1).
    """
    k, horizon = checks.whole_number("the alphabet size k", k, 1), checks.whole_number("horizon", horizon)
    if k == 1 or horizon == 0:
        return 0.0
    # The terms peak before sqrt(T k), and 10 sqrt(T) further on they have fallen by e^50.
    terms = min(horizon, math.isqrt(horizon * k) + 10 * math.isqrt(horizon) + 20)
    if terms > MAX_TERMS:
        raise TooLargeError(
            f"the exact sum for k = {k:,} at horizon {horizon:,} is too large to compute; "
            "asymptotic_minimax_regret is accurate where the horizon is far above k^3"
        )
    j = np.arange(terms, dtype=np.float64)
    log_terms = np.cumsum(np.log1p(-j / horizon) + np.log((k - 1 + j) / (j + 1)))
    return float(np.logaddexp(0.0, log_sum_exp(log_terms)))


def markov_minimax_regret(k: int, order: int, horizon: int) -> float:
    """Return the exact minimax regret against all Markov chains of `order`, after a past of zeros.

    This lists every sequence, so the horizon must be short.
    """
    k, horizon = checks.alphabet_size(k), checks.whole_number("horizon", horizon)
    order = min(checks.context_length("order", order), horizon)
    check_enumerable(k, horizon, MAX_WALK_BITS)
    numbers = np.arange(k**horizon)[:, None]
    sequences = numbers // k ** np.arange(horizon) % k
    contexts = markov_contexts(np.pad(sequences, [(0, 0), (order, 0)]), k, order)
    # Number each sequence's contexts apart, so that one pass counts them all.
    increments = ml_increments((contexts * len(numbers) + numbers).ravel(), sequences.ravel(), k)
    return float(log_sum_exp(-increments.reshape(sequences.shape).sum(axis=1)))


def fisher_expansion(dimension: int, horizon: int, log_integral: float) -> float:
    """Return d/2 ln(T / 2 pi) + `log_integral`, the expansion of V_T for a regular class of d parameters.

    `log_integral` is ln of the integral of sqrt(det I), with I the Fisher information of one symbol.
    """
    dimension = checks.whole_number("dimension", dimension)
    horizon = checks.whole_number("horizon", horizon, 1)
    return dimension / 2 * math.log(horizon / (2 * math.pi)) + log_integral


def categorical_log_integral(k: int) -> float:
    """Return ln of the integral of sqrt(det I) over all i.i.d. sources: ln(Gamma(1/2)^k / Gamma(k/2))."""
    k = checks.whole_number("the alphabet size k", k, 1)
    return k * math.lgamma(1 / 2) - math.lgamma(k / 2)


def asymptotic_minimax_regret(k: int, horizon: int) -> float:
    """Return the expansion of `minimax_regret` for long horizons. It is neither exact nor a bound.

    For k = 256 at horizon 100 it gives 7.8 nats, where the exact value is 136.5.
    """
    log_integral = categorical_log_integral(k)
    return fisher_expansion(k - 1, horizon, log_integral)


def asymptotic_bernoulli_regret(horizon: int) -> float:
    """Return 1/2 ln(T pi / 2), the expansion of `minimax_regret(2, horizon)`."""
    return asymptotic_minimax_regret(2, horizon)


def asymptotic_markov_regret(k: int, order: int, horizon: int) -> float:
    """Return k^order (k - 1)/2 ln T, the leading order of the regret against Markov chains: no bound."""
    k, order = checks.alphabet_size(k), checks.context_length("order", order)
    horizon = checks.whole_number("horizon", horizon, 1)
    try:
        return float(k**order) * (k - 1) / 2 * math.log(horizon)
    except OverflowError:
        raise TooLargeError(f"{k}^{order} contexts are too many for a floating-point number") from None
