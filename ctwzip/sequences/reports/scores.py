"""The report of `score`."""

import csv
import io
import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ctwzip import theory
from ctwzip.sequences.model import Model
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Report
from ctwzip.sequences.sequence import WORD_FORMS, Sequence
from ctwzip.tables import table
from ctwzip.theory.checks import Progress
from ctwzip.theory.numerics import BIT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_EXCERPT = 48  # characters


class Surprise(NamedTuple):
    log_loss: float
    part: int
    start: int  # in its part
    end: int
    step: int  # how many symbols were scored before it


class ScoresReport(Report):
    """`offset` is the number of the first part's symbols that went into the model."""

    def __init__(
        self,
        name: str,
        sequence: Sequence,
        model: Model,
        *,
        offset: int,
        frozen: bool,
        window: int,
        top: int,
        keep_forecasts: bool,
        progress: Progress | None,
    ) -> None:
        self.name, self._sequence, self._model, self._frozen = name, sequence, model, frozen
        self._offsets = [offset] + [0] * (len(sequence.lengths) - 1)
        known, self._skipped = len(model.ctw.alphabet), model.unscored(sequence)
        self._score = model.score(sequence, frozen=frozen, keep_forecasts=keep_forecasts, progress=progress)
        self._new_labels, self._window = list(model.ctw.alphabet[known:]), window
        sizes = [max(length - self._skipped, 0) for length in sequence.lengths]
        surprises = [
            Surprise(loss, part, start + self._skipped, end + self._skipped, first + start)
            for part, (first, last) in enumerate(itertools.pairwise(itertools.accumulate(sizes, initial=0)))
            for start, end, loss in theory.surprising_stretches(self._score.losses[first:last], window, top)
        ]
        self._surprises = sorted(surprises, key=lambda each: -each.log_loss)[:top]
        self._settings = model.ctw.depth, model.ctw.stop, model.past

    def lines(self) -> list[str]:
        score, sequence, names = self._score, self._sequence, display.labels(self._sequence)
        count, arrays = len(score.losses), list(sequence.arrays())
        rows = [["start", "end", "bits/symbol", "symbols"]]
        for loss, part, start, end, _ in self._surprises:
            excerpt = (" " if sequence.form in WORD_FORMS else "").join(
                (names if sequence.form in WORD_FORMS else sequence.alphabet)[symbol]
                for symbol in arrays[part][start:end][:MAX_EXCERPT]
            )
            place = [str(self._offsets[part] + start), str(self._offsets[part] + end)]
            rows.append(
                [*place, f"{loss / BIT / (end - start):.4f}", display.shortened(excerpt, MAX_EXCERPT)]
            )
        left, (depth, stop, _) = {3}, self._settings
        if len(arrays) > 1:
            titles = ["sequence", *(sequence.names[each.part] for each in self._surprises)]
            rows, left = [[title, *row] for title, row in zip(titles, rows, strict=True)], {0, 4}
        new = ", ".join(map(repr, self._new_labels[: display.MAX_LISTED_SYMBOLS]))
        return [
            *display.heading(self.name, sequence),
            f"CTW of depth {depth}, stop {stop}, {'frozen' if self._frozen else 'learning as it goes'}",
            *(
                [f"{len(self._new_labels):,} new to the model, and added to its alphabet: {new}"]
                if new
                else []
            ),
            "",
            f"log loss  {score.log_loss / BIT:,.1f} bits, {score.log_loss / BIT / count:.4f} a symbol",
            f"errors    {score.errors:,} of {count:,}, {score.errors / count:.2%}",
            "",
            "The most surprising stretches:",
            *table(rows, left),
        ]

    def facts(self) -> dict[str, Any]:
        score, count = self._score, len(self._score.losses)
        stretches = [
            {
                "sequence": self._sequence.names[part],
                "start": self._offsets[part] + start,
                "end": self._offsets[part] + end,
            }
            | display.loss_facts(loss)
            for loss, part, start, end, _ in self._surprises
        ]
        return display.facts(self.name, self._sequence, self._settings) | {
            "frozen": self._frozen,
            "scored": count,
            **display.loss_facts(score.log_loss),
            "bits_per_symbol": score.log_loss / BIT / count,
            "errors": score.errors,
            "error_rate": score.errors / count,
            "new_symbols": self._new_labels,
            "stretches": stretches,
        }

    def forecasts(self) -> bytes:
        """A CSV with a row for each symbol that was scored."""
        text, score, alphabet = io.StringIO(), self._score, self._model.ctw.alphabet
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(
            ["sequence", "position", "symbol", "guess", "bits", *(f"p({label})" for label in alphabet)]
        )
        steps = (
            (part.names[0], offset + position, label)
            for offset, part in zip(self._offsets, self._sequence.parts(), strict=True)
            for position, label in itertools.islice(enumerate(part.labels), self._skipped, None)
        )
        for step, guess, loss, row in zip(
            steps, score.guesses, score.losses / BIT, np.asarray(score.forecasts), strict=True
        ):
            writer.writerow([*step, alphabet[guess], f"{loss:.9g}", *(f"{chance:.9g}" for chance in row)])
        return text.getvalue().encode(errors="backslashreplace")

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_scores

        spans = [(each.step, each.step + each.end - each.start) for each in self._surprises]
        return draw_scores(self._score.losses / BIT, self._offsets[0], self._window, spans)
