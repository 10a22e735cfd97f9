"""A CTW fitted to what was read, with what is needed to read, score and continue more data."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ctwzip import theory
from ctwzip.errors import CorruptError
from ctwzip.sequences.sequence import Sequence, SequenceError
from ctwzip.sequences.values import values_of
from ctwzip.theory.checks import Floats, Integers, Progress, share_of
from ctwzip.theory.inference.scoring import joined
from ctwzip.theory.trees import storage
from ctwzip.theory.trees.fitting import Settings
from ctwzip.theory.trees.prior import Alpha, Stop

CONTEXT_BITS = 20
MIN_DEFAULT_DEPTH = 4
PASTS = ("none", "zeros", "first")


def default_depth(k: int) -> int:
    return max(round(CONTEXT_BITS / math.log2(max(k, 2))), MIN_DEFAULT_DEPTH)


class ModelOptions(NamedTuple):
    """As the commands take them, and report them."""

    depth: int
    stop: Stop
    past: str
    alpha: Alpha | None

    def settings(self, sequence: Sequence) -> Settings:
        if self.past not in PASTS:
            raise ValueError(f"past must be none, zeros or first, not {self.past!r}")
        start = self.depth if self.past == "first" else 0
        if start and start >= (longest := max(sequence.runs, default=0)):
            raise SequenceError(f"with --past first, its {longest} symbols must outnumber the depth, {start}")
        return Settings.checked(self.depth, self.stop, self.alpha, start, self.past != "none")

    def predicted(self, sequence: Sequence) -> int:
        """Return how many of the symbols are more than context."""
        start = self.settings(sequence).start
        return sum(max(length - start, 0) for length in sequence.runs)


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
        past: str = "none",
        alpha: Alpha | None = None,
        progress: Progress | None = None,
    ) -> "Model":
        """Learn all parts of `sequence`. The `past` of each is "none", "zeros", or its "first" symbols.

        With "none" the data choose `alpha` by default, and otherwise it is 1/2.
        """
        depth = default_depth(len(sequence.alphabet)) if depth is None else depth
        settings = ModelOptions(depth, stop, past, alpha).settings(sequence)
        ctw, loss = settings.fit(sequence.alphabet, sequence.symbols, sequence.runs or [0], progress)
        return cls(ctw, past, sequence.form, sequence.edges, loss)

    @property
    def options(self) -> ModelOptions:
        return ModelOptions(self.ctw.depth, self.ctw.stop, self.past, self.ctw.alpha)

    def score(
        self,
        sequence: Sequence,
        *,
        frozen: bool = False,
        continues: bool | None = None,
        keep_forecasts: bool = True,
        progress: Progress | None = None,
    ) -> theory.Score:
        """As `theory.score`. Labels that the model has never seen are added to the end of its alphabet.

        A sequence that `continues` the training data takes its first context from them. By default none does,
        but for a single one under the past "zeros" or "first".
        """
        numbers, skipped = self._adopt(sequence), self._skipped(sequence, continues)
        labels = np.array(self.ctw.alphabet, object)[numbers]
        options: dict[str, Any] = {"frozen": frozen, "keep_forecasts": keep_forecasts}
        options["preference"] = self._by_appearance(numbers) if self.past == "none" else None
        scores, context = [], np.array(self.ctw._trie.context(), np.int64)
        for run, start in zip(np.split(labels, np.cumsum(sequence.runs)[:-1]), skipped, strict=True):
            if start is not None:
                self.ctw.restart(run[:start])
            step = share_of(progress, len(run) / max(len(labels), 1))
            scores.append(theory.score(self.ctw, run[start:], progress=step, **options))
        if frozen:
            self.ctw._trie.restart(context)
        return joined(scores)

    def _by_appearance(self, later: Integers) -> Integers:
        """Return the alphabet's places in the order of the data, so that no tie is broken by spelling."""
        nodes = self.ctw._trie.nodes()
        learnt = nodes["newest"][(nodes["length"] == 1) & (nodes["count"] > 0)]
        seen = np.concatenate([learnt, later, range(self.ctw.k)])
        return seen[np.sort(np.unique(seen, return_index=True)[1])]

    def scored(self, sequence: Sequence, continues: bool | None) -> Integers:
        """Return the places of the symbols that `score` predicts."""
        pairs = zip(sequence.runs, self._skipped(sequence, continues), strict=True)
        return np.flatnonzero(np.concatenate([np.arange(size) >= (start or 0) for size, start in pairs]))

    def _skipped(self, sequence: Sequence, continues: bool | None) -> list[int | None]:
        """For each run, how many symbols are context only; or None, if it goes on from the training data."""
        if continues is None:
            continues = self.past != "none" and len(sequence.lengths) == 1
        others = len(sequence.runs) - 1
        start = None if continues and not others else self.options.settings(sequence).start
        return [None if continues else start, *itertools.repeat(start, others)]

    def predict(self, steps: int = 1, *, after: Sequence | None = None) -> Floats:
        """Return a row of probabilities for each of the next symbols, in the order of `ctw.alphabet`.

        They follow the training data, or the sequence `after`, whose end becomes the context.
        """
        if after is not None:
            numbers = self._adopt(after)[len(after.symbols) - min(after.runs[-1], self.ctw.depth) :]
            self.ctw.restart(self.ctw.alphabet[number] for number in numbers)
        return self.ctw.predict_ahead(steps)

    def simulate(self, length: int, *, seed: int | None = None) -> list[str]:
        """Draw a continuation from the posterior. A seed gives the same, however the labels are spelt."""
        order = self._by_appearance(np.empty(0, np.int64))
        return list(theory.sample(self.ctw, length, seed=seed, order=order))

    def _adopt(self, sequence: Sequence) -> Integers:
        """Return the symbols as places in the model's alphabet, which grows if it must."""
        if sequence.edges != self.edges:
            raise SequenceError(f"the model's bins have the edges {self.edges}, the data's {sequence.edges}")
        if not sequence.is_like(self.form, known := list(self.ctw.alphabet)):
            raise SequenceError(
                f"the model's data were read as {self.form}, but these as {sequence.form}; use --symbols"
            )
        # One file's 2.50 is another's 2.5, unless the first has both.
        spare = sorted(label for label in set(known).difference(sequence.alphabet) if "." in label)
        spellings = dict(zip(values_of(spare), spare, strict=True))
        places = {label: place for place, label in enumerate(known)}
        pairs = zip(sequence.alphabet, values_of(sequence.alphabet), strict=True)
        labels = [label if label in places else spellings.pop(value, label) for label, value in pairs]
        numbers = np.array([places.setdefault(label, len(places)) for label in labels], np.int64)
        if len(places) > len(known):
            self.ctw = storage.widened(self.ctw, list(places)[len(known) :])
        return np.asarray(numbers[sequence.symbols])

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
            details.get("past", "zeros" if ctw.padded else "none"),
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
