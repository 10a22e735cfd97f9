"""`segment`: the checks, the limit on the count, and the choice between exact and approximate."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Flags, Progress, Symbols, TooLargeError, share_of
from ctwzip.theory.inference.candidates import solve_approximately
from ctwzip.theory.inference.replay import Replay
from ctwzip.theory.inference.segmentation import (
    CountPrior,
    Segmentation,
    Solution,
    intervals_of,
    solve_exactly,
)
from ctwzip.theory.numerics import softmax
from ctwzip.theory.trees.fitting import Settings, checked_lengths
from ctwzip.theory.trees.prior import Alpha, Stop, TreePrior

FIRST_LIMIT, MAX_CHANGES = 10, 500
PILED_UP = 0.01  # the probability of the highest count that calls for higher ones
MAX_LENGTH = 1 << 22
MAX_STRINGS = 1 << 26  # length x (depth + 2); their numbers take 256 MiB
# The exact posterior takes length^2 x (depth + 1 + changes) steps.
QUICK_EXACT_STEPS = 1 << 31
MAX_EXACT_STEPS = 1 << 37
ALWAYS_EXACT_LENGTH = 1000  # the approximation needs room for its windows
SHORTEST = 3  # the prior gives no weight to a shorter last segment


class _Attempt(NamedTuple):
    found: Solution
    counts: CountPrior
    exact: bool
    is_cut_off: bool  # whether counts above its limit may be probable


def segment(
    k: SizeOrLabels,
    depth: int,
    sequence: Symbols,
    *,
    stop: Stop = 0.5,
    alpha: Alpha | None = None,
    start: int = 0,
    padded: bool = False,
    lengths: Iterable[int] | None = None,
    max_changes: int | None = None,
    exact: bool | None = None,
    progress: Progress | None = None,
) -> Segmentation:
    """Return the posterior over the number and the places of the points at which the source changes.

    Each segment has a tree of its own, with the prior of `CTW`. The first `start` symbols are context only:
    BCT's convention is `start=depth`. With that or `padded`, alpha is 1/2; otherwise the data choose it.
    `lengths` cuts the sequence at gaps, after which the context starts afresh. The count is uniform up to
    `max_changes`; by default it has no limit, but a prior that falls. The exact posterior takes time in
    proportion to the square of the length. By default it is approximated from about 10,000 symbols on.
    """
    alphabet, settings = Alphabet(k), Settings.checked(depth, stop, alpha, start, padded)
    symbols = alphabet.numbers(sequence)
    runs = checked_lengths(lengths, len(symbols))
    history, is_coded = settings.history(symbols, runs)
    if is_coded.sum() < SHORTEST:
        raise ValueError(f"at least {start + SHORTEST} symbols are needed to look for a change")
    _check_length(len(history) - depth - 1, min(MAX_LENGTH, MAX_STRINGS // (depth + 2)), depth, "")
    alpha, prior = settings.alpha_for(alphabet.k, symbols, runs), TreePrior.of(settings.stop, alphabet.k)
    replay = Replay(history, np.flatnonzero(is_coded), alphabet.k, depth, prior, alpha)
    if max_changes is None and alphabet.k > 1:
        attempt = _solve_unlimited(replay, depth, FIRST_LIMIT if padded or start else 1, exact, progress)
    else:
        limit = checks.whole_number("max_changes", max_changes or 0, 0, MAX_CHANGES)
        attempt = _solve(replay, depth, limit, limit, exact, progress)
    return _result(attempt, replay, np.concatenate([np.arange(size) >= start for size in runs]), alpha)


def _result(attempt: _Attempt, replay: Replay, is_coded: Flags, alpha: float) -> Segmentation:
    """Count positions among all symbols, where the solution counts those that are coded."""
    (found, counts, exact, may_have_more), places = attempt, np.flatnonzero(is_coded)
    log_joint = found.log_joint[np.isfinite(found.log_joint)]
    probabilities, best = np.zeros(len(is_coded)), found.positions[log_joint.argmax()]
    probabilities[places] = found.probabilities
    return Segmentation(
        change_points=places[best].tolist(),
        posterior=softmax(log_joint),
        exact=exact,
        positions=[places[cuts].tolist() for cuts in found.positions[: len(log_joint)]],
        intervals=[(int(places[low]), int(places[high])) for low, high in intervals_of(replay, best)],
        probabilities=probabilities,
        log_evidence=log_joint - counts.log_weights(range(len(log_joint))),
        may_have_more=may_have_more,
        alpha=alpha,
    )


def _solve_unlimited(
    replay: Replay, depth: int, flat: int, exact: bool | None, progress: Progress | None
) -> _Attempt:
    limit, share = FIRST_LIMIT, 3 / 4
    while (attempt := _solve(replay, depth, flat, limit, exact, share_of(progress, share))).is_cut_off:
        if limit == MAX_CHANGES:
            raise TooLargeError(
                f"there may be more than {MAX_CHANGES} changes: try a part of the data or a greater depth, "
                "or fix the limit with --max-changes"
            )
        limit, share = min(max(3 * limit, attempt.found.promising_count), MAX_CHANGES), share / 4
    return attempt


def _solve(
    replay: Replay, depth: int, flat: int, limit: int, exact: bool | None, progress: Progress | None
) -> _Attempt:
    length, possible = replay.length, (replay.length - SHORTEST) // 2
    counts, steps = CountPrior(length, flat), depth + 1 + min(limit, possible)
    exact = length <= ALWAYS_EXACT_LENGTH or (
        length**2 * steps <= QUICK_EXACT_STEPS if exact is None else exact
    )
    if exact:
        _check_length(length, int((MAX_EXACT_STEPS / steps) ** 0.5), depth, " exactly")
    solve = solve_exactly if exact else solve_approximately
    found = solve(replay, min(limit, possible), counts, progress or (lambda _: None))
    is_piled_up = softmax(found.log_joint)[-1] > PILED_UP
    return _Attempt(found, counts, exact, 0 < limit < possible and bool(is_piled_up or found.promising_count))


def _check_length(length: int, longest: int, depth: int, how: str) -> None:
    if length > longest:
        raise TooLargeError(
            f"{length:,} symbols are too many to segment{how}: at depth {depth} the limit is {longest:,}"
        )
