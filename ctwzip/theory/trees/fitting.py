"""How an analysis sets up CTW and feeds it runs of symbols, each of which starts its context afresh."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import SizeOrLabels
from ctwzip.theory.checks import Flags, Floats, Integers, Progress
from ctwzip.theory.kernels.layout import RESTART
from ctwzip.theory.trees.ctw import CTW, filler
from ctwzip.theory.trees.prior import Alpha, Stop, checked_stop, usual_alpha

SYMBOLS_PER_STEP = 1 << 18
SAMPLE_NODES = 1 << 22  # the most that a trie may take if it only serves to choose alpha


@dataclass(frozen=True)
class Settings:
    """As `CTW` takes them. The first `start` symbols of each run are context only."""

    depth: int
    stop: Stop = 0.5
    alpha: Alpha = "auto"
    start: int = 0
    padded: bool = False

    @classmethod
    def checked(cls, depth: int, stop: Stop, alpha: Alpha | None, start: int, padded: bool) -> "Settings":
        depth, start = checks.context_length("depth", depth), checks.whole_number("start", start)
        return cls(depth, checked_stop(stop), usual_alpha(alpha, padded or start > 0), start, padded)

    def model(self, k: SizeOrLabels) -> CTW:
        alpha = None if self.alpha == "auto" else self.alpha
        return CTW(k, self.depth, self.stop, alpha=alpha, padded=self.padded)

    def history(self, symbols: Integers, lengths: Iterable[int]) -> tuple[Integers, Flags]:
        """Return the runs, each after RESTART and `depth` symbols of past, and which places are predicted."""
        opening = np.array([RESTART] + [filler(self.padded)] * self.depth)
        pieces, sizes = [], []
        for first, end in itertools.pairwise(itertools.accumulate(lengths, initial=0)):
            coded = min(first + self.start, end)
            known = min(coded - first, self.depth)
            pieces += [opening[: len(opening) - known], symbols[coded - known : end]]
            sizes += [len(opening), end - coded]
        return np.concatenate(pieces), np.repeat(np.resize([False, True], len(sizes)), sizes)

    def learn(
        self, model: CTW, symbols: Integers, lengths: Iterable[int], progress: Progress | None = None
    ) -> Iterator[Floats]:
        """Feed the runs to the model, and yield the losses in pieces."""
        history, is_coded = self.history(symbols, lengths)
        for first in range(0, len(history), SYMBOLS_PER_STEP):
            piece = slice(first, first + SYMBOLS_PER_STEP)
            yield model._losses(history[piece])[is_coded[piece]]
            if progress:
                progress(len(history[piece]) / len(history))

    def fit(
        self, k: SizeOrLabels, symbols: Integers, lengths: Iterable[int], progress: Progress | None = None
    ) -> tuple[CTW, float]:
        """Return the model of the runs, and its loss on them."""
        model = self.model(k)
        loss = sum(float(losses.sum()) for losses in self.learn(model, symbols, lengths, progress))
        return model, model.fit_alpha() if self.alpha == "auto" else loss + 0.0

    def alpha_for(self, k: int, symbols: Integers, lengths: list[int]) -> float:
        """Return alpha as a number. Of long data, the beginning chooses it."""
        if self.alpha != "auto":
            return self.alpha
        ends = np.unique(np.minimum(np.cumsum(lengths), SAMPLE_NODES // (self.depth + 1)))
        return self.fit(k, symbols, np.diff(ends, prepend=0).tolist())[0].alpha


def checked_lengths(lengths: Iterable[int] | None, total: int) -> list[int]:
    runs = [total] if lengths is None else [checks.whole_number("a length", size) for size in lengths]
    if sum(runs) != total:
        raise ValueError(f"the lengths add up to {sum(runs):,}, not to {total:,}")
    return runs or [0]
