"""The posterior of the entropy rate under CTW (Papageorgiou and Kontoyiannis, 2023).

The paper fixes the leaves' Dirichlet prior at 1/2. That gives weight to transitions that cannot occur, and
the more so the larger the alphabet. So by default the leaves' prior is unknown too, and is drawn first.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, Integers, Progress, TooLargeError
from ctwzip.theory.inference.chains import ADVICE, MAX_TRANSITIONS, StateChain, check_size
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.numerics import log_rising, softmax
from ctwzip.theory.trees.ctw import CTW
from ctwzip.theory.trees.posterior import UNSEEN, TreePosterior
from ctwzip.theory.trees.prior import KT_ALPHA, Alpha, usual_alpha

MAX_DRAWS = 1 << 24
MAX_WORK = 1 << 32  # transitions in all the draws
CACHED_BYTES = 1 << 26
# For each bonus of a leaf's favourite symbol, the range on which log2 of alpha is uniform.
OCTAVES = {0: (-24, 32), 2: (-10, 4), 8: (-10, 4), 32: (-8, 6), 128: (-6, 8), 512: (-4, 10), 2048: (-2, 12)}
UNIFORM_ALPHA = 2.0**24  # from here on it stands for infinity, so that a fair die is among the sources
THINNING = 1 / 8  # of the prior above 2^6, where all alphas say much the same
COARSE_STEP, FINEST_STEP = 2.0, 2.0**-8  # in octaves
MAX_WEIGHT = 0.35  # of one point of a grid that is fine enough
NEGLIGIBLE = 15.0  # nats
HORIZON = 100  # times the length of the data


@dataclass(frozen=True, eq=False)
class EntropyPosterior:
    """Independent draws from the posterior of the entropy rate, in nats a symbol."""

    draws: Floats = field(repr=False)
    mean: float
    standard_deviation: float

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return the central interval that holds this share of the posterior."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level!r}")
        low, high = np.quantile(self.draws, [(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)


def entropy_posterior(
    model: CTW,
    draws: int = 1000,
    *,
    alpha: Alpha | None = None,
    seed: int | np.random.Generator | None = None,
    progress: Progress | None = None,
) -> EntropyPosterior:
    """Draw a tree and its parameters from the posterior, and find that source's rate, many times.

    With the `alpha` "auto", each draw takes the leaves' prior from its posterior. That is the default,
    unless the model was made with an alpha, or as BCT makes it: with the stop "bct" and a past.
    """
    if not isinstance(model, CTW):
        raise TypeError(f"the entropy rate's posterior needs a CTW, not a {type(model).__name__}")
    draws = checks.whole_number("draws", draws, 1, MAX_DRAWS)
    alpha = usual_alpha(model._given_alpha if alpha is None else alpha, False)
    posterior, random = TreePosterior(model._trie), np.random.default_rng(seed)
    priors, weights = _leaf_priors(posterior) if alpha == "auto" else ([(alpha, 0)], np.ones(1))
    sampler = _Sampler(posterior, random, is_exact=alpha != "auto" and alpha >= KT_ALPHA)
    rates, work = [], 0
    for prior, count in zip(priors, random.multinomial(draws, weights).tolist(), strict=True):
        if alpha == "auto" and prior[0] >= UNIFORM_ALPHA:
            rates += [math.log(model.k)] * count
            continue
        for rate, transitions in sampler.draws(*prior, count):
            rates.append(rate)
            work += transitions
            if (work - MAX_TRANSITIONS) * draws > MAX_WORK * len(rates):  # one large tree may be bad luck
                raise TooLargeError(f"the trees are too large for {draws:,} draws: ask for fewer; {ADVICE}")
            if progress:
                progress(1 / draws)
    mixed = random.permutation(rates) if alpha == "auto" else np.array(rates)
    return EntropyPosterior(mixed, float(mixed.mean()), float(mixed.std()))


def _leaf_priors(posterior: TreePosterior) -> tuple[list[tuple[float, int]], Floats]:
    """Return pairs of alpha and bonus, and their probabilities. Each grid is refined where it matters."""
    priors: list[tuple[float, int]] = []
    log_weights: list[float] = []
    log_evidence = functools.cache(lambda octave, bonus: posterior.under(2.0**octave, bonus).log_evidence)
    for bonus, (low, high) in list(OCTAVES.items())[: None if posterior.k > 2 else 1]:
        grid, step = np.arange(low, high, COARSE_STEP), COARSE_STEP
        while True:
            values = np.array([log_evidence(octave, bonus) for octave in grid.tolist()])
            if softmax(values).max() <= MAX_WEIGHT or step <= FINEST_STEP:
                break
            step /= 2
            grid = np.unique(grid[values > values.max() - NEGLIGIBLE][:, None] + [-step, 0, step])
        priors += [(2.0**octave, bonus) for octave in grid.tolist()]
        share = 1 / (len(OCTAVES) - 1) if bonus else 1  # a favourite is as likely as none
        log_weights += list(values + np.log(share * step / (high - low) * np.where(grid > 6, THINNING, 1)))
    return priors, softmax(np.array(log_weights))


class _Sampler:
    """Under a small alpha, a loop of contexts that never occurred could hold a source for ever, however hard
    it is to enter. So unless `is_exact`, a source that enters such a context jumps back to one that occurred,
    as it also does from any other once in `HORIZON` lengths of the data.
    """

    def __init__(self, posterior: TreePosterior, random: np.random.Generator, *, is_exact: bool) -> None:
        self._posterior, self._random, self._k, self._is_exact = posterior, random, posterior.k, is_exact
        self._root_counts = self._counts([ROOT])
        self._fade = 1 / (HORIZON * (self._root_counts.sum() + 1))
        self._family = functools.lru_cache(CACHED_BYTES // (8 * self._k**2 + 1024))(self._find_family)
        self._chain = functools.lru_cache(4)(functools.partial(StateChain, k=self._k))  # for a favourite tree

    def draws(self, alpha: float, bonus: int, count: int) -> Iterator[tuple[float, int]]:
        """Yield the rates of so many sources, and the numbers of their transitions."""
        if count:
            self._posterior = self._posterior.under(alpha, bonus)
        for _ in range(count):
            inner, counts = self._tree()
            chain, visits, rows = self._chain(inner), counts.sum(axis=1), np.arange(len(counts))
            keep = np.ones_like(visits)
            if not self._is_exact:  # the leaves that were never visited weigh little, and share one draw
                drawn, rows = np.unique(np.where(visits > 0, rows, visits.argmin()), return_inverse=True)
                counts, visits, keep = counts[drawn], visits[drawn], (visits[drawn] > 0) * (1 - self._fade)
            rate = chain.entropy_rate(self._parameters(counts), rows, keep, visits + self._fade)
            yield rate, chain.successors.size

    def _tree(self) -> tuple[tuple[Context, ...], Floats]:
        """Return the inner nodes and their children's counts. Each stops with its posterior probability."""
        inner: list[Context] = []
        counts: list[Floats] = []
        root_stops = self._random.random() < self._posterior.stop_probabilities(np.array([ROOT]), 0)[0]
        level: list[tuple[Context, int]] = [] if root_stops else [((), ROOT)]
        while level:
            inner += [context for context, _ in level]
            check_size(len(inner), self._k)
            families, seen = zip(*(self._family(node) for _, node in level), strict=True)
            counts += seen
            children = np.array(families)
            stops = self._posterior.stop_probabilities(children, len(inner[-1]) + 1)
            splits = (self._random.random(stops.shape) >= stops) & (self._is_exact | (children != UNSEEN))
            level = [
                ((*level[at][0], older), children[at, older]) for at, older in np.argwhere(splits).tolist()
            ]
        return tuple(inner), np.concatenate(counts or [self._root_counts])

    def _parameters(self, counts: Floats) -> Floats:
        alpha, bonus = self._posterior.alpha, self._posterior.bonus
        shapes = counts + alpha
        if bonus:
            whole, places = np.unique(counts[counts > 0].astype(np.int64), return_inverse=True)
            gains = np.zeros_like(counts)
            gains[counts > 0] = (log_rising(alpha + bonus, whole) - log_rising(alpha, whole))[places]
            below = softmax(gains).cumsum(axis=1)[:, :-1] < self._random.random((len(gains), 1))
            shapes[np.arange(len(shapes)), below.sum(axis=1)] += bonus
        # Gamma(a) is Gamma(a + 1) U^(1/a). In logarithms, that does not underflow for a small a.
        logs = np.log(self._random.standard_gamma(shapes + 1))
        return softmax(logs - self._random.standard_exponential(shapes.shape) / shapes)

    def _find_family(self, node: int) -> tuple[Integers, Floats]:
        children = self._posterior.children(node)
        return children, self._counts(children.tolist())

    def _counts(self, nodes: list[int]) -> Floats:
        counts = np.zeros((len(nodes), self._k))
        for row, followers in zip(counts, map(self._posterior.followers, nodes), strict=True):
            row[list(followers)] = list(followers.values())
        return counts
