"""`segment`: the checks, and the choice between the exact posterior and its approximation."""

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Progress, Symbols, TooLargeError
from ctwzip.theory.inference.candidates import solve_approximately
from ctwzip.theory.inference.replay import Stretches
from ctwzip.theory.inference.segmentation import Segmentation, solve_exactly
from ctwzip.theory.numerics import softmax
from ctwzip.theory.trees.prior import Stop, TreePrior, checked_stop

MAX_CHANGES = 100
MAX_LENGTH = 1 << 22
MAX_STRINGS = 1 << 26  # length x (depth + 2); their numbers take 256 MiB
# The exact posterior takes length^2 x (depth + 1 + changes) steps.
QUICK_EXACT_STEPS = 1 << 31
MAX_EXACT_STEPS = 1 << 37
ALWAYS_EXACT_LENGTH = 1000  # the approximation needs room for its windows
SHORTEST = 3  # the prior gives no weight to a shorter last segment


def segment(
    k: SizeOrLabels,
    depth: int,
    sequence: Symbols,
    *,
    stop: Stop = 0.5,
    start: int = 0,
    max_changes: int = 10,
    exact: bool | None = None,
    progress: Progress | None = None,
) -> Segmentation:
    """Return the posterior over the number and the places of the points at which the source changes.

    Each segment has a context tree of its own, with the prior of `CTW(k, depth, stop)`. The first `start`
    symbols are context only: BCT's convention is `start=depth`. The exact posterior takes time in
    proportion to the square of the length. By default it is approximated from about 10,000 symbols on.
    """
    alphabet, depth = Alphabet(k), checks.context_length("depth", depth)
    prior, start = TreePrior.of(checked_stop(stop), alphabet.k), checks.whole_number("start", start)
    history = alphabet.history(None, depth, sequence)[start:]
    length = len(history) - depth
    if length < SHORTEST:
        raise ValueError(f"at least {start + SHORTEST} symbols are needed to look for a change")
    max_changes = checks.whole_number("max_changes", max_changes, 0, MAX_CHANGES)
    max_changes = min(max_changes, (length - SHORTEST) // 2)
    steps = length**2 * (depth + 1 + max_changes)
    exact = length <= ALWAYS_EXACT_LENGTH or (steps <= QUICK_EXACT_STEPS if exact is None else exact)
    longest = min(MAX_LENGTH, MAX_STRINGS // (depth + 2))
    if exact:
        longest = min(longest, int((MAX_EXACT_STEPS / (depth + 1 + max_changes)) ** 0.5))
    if length > longest:
        raise TooLargeError(
            f"{length:,} symbols are too many to segment{' exactly' if exact else ''}: "
            f"at depth {depth} the limit is {longest:,}"
        )
    solve = solve_exactly if exact else solve_approximately
    found = solve(Stretches(history, alphabet.k, depth, prior), max_changes, progress or (lambda _: None))
    possible = np.isfinite(found.log_evidence)
    positions = [[start + cut for cut in cuts] for cuts in found.positions[: possible.sum()]]
    log_evidence = found.log_evidence[possible]
    return Segmentation(
        change_points=positions[log_evidence.argmax()],
        posterior=softmax(log_evidence),
        exact=exact,
        positions=positions,
        intervals=[(start + low, start + high) for low, high in found.intervals],
        probabilities=np.concatenate([np.zeros(start), found.probabilities]),
        log_evidence=log_evidence,
    )
