"""A CTW fitted to what was read, with what is needed to read and score more data in the same way."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ctwzip import theory
from ctwzip.errors import CorruptError
from ctwzip.sequences.sequence import Sequence, SequenceError
from ctwzip.theory.checks import Floats, Integers, Progress
from ctwzip.theory.trees import storage
from ctwzip.theory.trees.prior import Stop

CONTEXT_BITS = 20
MIN_DEFAULT_DEPTH = 4
SYMBOLS_PER_STEP = 1 << 18
PASTS = ("zeros", "first")


def default_depth(k: int) -> int:
    return max(round(CONTEXT_BITS / math.log2(max(k, 2))), MIN_DEFAULT_DEPTH)


def context_only(sequence: Sequence, depth: int, past: str) -> int:
    """Return how many symbols at the start of each part are not predicted."""
    if past not in PASTS:
        raise ValueError(f"past must be zeros or first, not {past!r}")
    if past == "first" and depth >= (longest := max(sequence.lengths, default=0)):
        raise SequenceError(f"with --past first, its {longest} symbols must outnumber the depth, {depth}")
    return depth if past == "first" else 0


def learn(
    model: theory.CTW | theory.Markov, sequence: Sequence, start: int, progress: Progress | None
) -> Iterator[Floats]:
    """Feed each part to a model of the sequence's alphabet, and yield the losses in pieces."""
    for symbols in sequence.arrays():
        model.restart(model.alphabet[number] for number in symbols[:start])
        for first in range(start, len(symbols), SYMBOLS_PER_STEP):
            losses = model._losses(symbols[first : first + SYMBOLS_PER_STEP])
            if progress:
                progress(len(losses) / len(sequence.symbols))
            yield losses


def share_of(progress: Progress | None, share: float) -> Progress | None:
    """Return the `progress` for a step that is this share of the work."""
    return progress and (lambda done: progress(done * share))


@dataclass
class Model:
    """Made by `fit` or `load`."""

    ctw: theory.CTW
    past: str
    form: str
    edges: list[float] | None
    """Give these to `read` as `bins`, so that new data are cut as the old were."""
    log_loss: float
    """On the data that it was fitted to, in nats."""

    @classmethod
    def fit(
        cls,
        sequence: Sequence,
        depth: int | None = None,
        *,
        stop: Stop = 0.5,
        past: str = "zeros",
        progress: Progress | None = None,
    ) -> "Model":
        """Learn all parts of `sequence`. The `past` of each is "zeros", or its own "first" symbols."""
        depth = default_depth(len(sequence.alphabet)) if depth is None else depth
        ctw = theory.CTW(sequence.alphabet, depth, stop)
        losses = learn(ctw, sequence, context_only(sequence, depth, past), progress)
        return cls(ctw, past, sequence.form, sequence.edges, sum(float(each.sum()) for each in losses) + 0.0)

    def score(
        self,
        sequence: Sequence,
        *,
        frozen: bool = False,
        keep_forecasts: bool = True,
        progress: Progress | None = None,
    ) -> theory.Score:
        """As `theory.score`. One sequence goes on from the model's context; each of several starts afresh.

        Labels that the model has never seen are added to the end of its alphabet.
        """
        if sequence.edges != self.edges:
            raise SequenceError(
                f"the model's bins have the edges {self.edges}, but the data's have {sequence.edges}"
            )
        if not sequence.is_like(self.form, list(self.ctw.alphabet)):
            raise SequenceError(
                f"the model's data were read as {self.form}, but these as {sequence.form}; use --symbols"
            )
        start, known = self.unscored(sequence), set(self.ctw.alphabet)
        if new := [label for label in sequence.alphabet if label not in known]:
            self.ctw = storage.widened(self.ctw, new)
        scores = []
        for part in sequence.parts():
            labels = part.labels
            if len(sequence.lengths) > 1:
                self.ctw.restart(labels[:start])
            step = share_of(progress, len(labels) / len(sequence.symbols))
            scores.append(
                theory.score(
                    self.ctw, labels[start:], frozen=frozen, keep_forecasts=keep_forecasts, progress=step
                )
            )
        losses = np.concatenate([score.losses for score in scores])
        guesses: Integers = np.concatenate([score.guesses for score in scores])
        rows = [score.forecasts for score in scores if score.forecasts is not None]
        errors = sum(score.errors for score in scores)
        return theory.Score(
            float(losses.sum()), errors, losses, guesses, np.concatenate(rows) if rows else None
        )

    def unscored(self, sequence: Sequence) -> int:
        """Return how many symbols at the start of each part `score` takes as context only."""
        return context_only(sequence, self.ctw.depth, self.past) if len(sequence.lengths) > 1 else 0

    def save(self, file: storage.File) -> None:
        """Write the file of `theory.save`, with the other fields added."""
        storage.write(self.ctw, file, {name: value for name, value in vars(self).items() if name != "ctw"})

    @classmethod
    def load(cls, file: storage.File) -> "Model":
        ctw, details = storage.read(file)
        if not all(isinstance(label, str) for label in ctw.alphabet):
            raise SequenceError("the model's symbols are not strings, so no file's labels can match them")
        model = cls(
            ctw,
            details.get("past", "zeros"),
            str(details.get("form", "tokens")),
            details.get("edges"),
            details.get("log_loss", math.nan),
        )
        edges = [0.0] if model.edges is None else model.edges
        has_edges = (
            isinstance(edges, list)
            and edges
            and all(isinstance(edge, float) and math.isfinite(edge) for edge in edges)
        )
        if model.past not in PASTS or not has_edges or edges != sorted(edges):
            raise CorruptError("not a saved model, or a damaged one: its details are wrong")
        return model
