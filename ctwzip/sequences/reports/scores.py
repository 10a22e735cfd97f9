"""The report of `score`."""

import csv
import io
import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ctwzip import theory
from ctwzip.sequences.model import Model
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import WORD_FORMS, Sequence
from ctwzip.tables import table
from ctwzip.theory.numerics import BIT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_EXCERPT = 48  # characters
UNUSUAL = 0.05  # the p-value


class Surprise(NamedTuple):
    log_loss: float
    part: str
    steps: slice  # among the symbols that were scored
    start: int  # among all
    end: int
    p_value: float


class ScoresReport(Findings):
    """`method` has the keywords of `Model.score`."""

    def __init__(
        self, name: str, sequence: Sequence, model: Model, window: int, top: int, **method: Any
    ) -> None:
        self.name, self._sequence, self._model, self._frozen = name, sequence, model, method["frozen"]
        known, self._window = len(model.ctw.alphabet), window
        self._score = model.score(sequence, **method)
        self._scored = model.scored(sequence, method["continues"])
        self._new_labels = list(model.ctw.alphabet[known:])
        self._edges = self._scored.searchsorted(np.cumsum([0, *sequence.lengths])).tolist()  # of the parts
        stretches = [
            (loss, part, first + start, first + end)
            for part, (first, last) in zip(sequence.names, itertools.pairwise(self._edges), strict=True)
            for start, end, loss in theory.surprising_stretches(self._score.losses[first:last], window, top)
        ]
        self._surprises = [
            self._surprise(*each) for each in sorted(stretches, key=lambda each: -each[0])[:top]
        ]

    def _surprise(self, loss: float, part: str, first: int, last: int) -> Surprise:
        start, end = int(self._scored[first]), int(self._scored[last - 1]) + 1
        return Surprise(loss, part, slice(first, last), start, end, self._score.p_value(first, last))

    def lines(self) -> list[str]:
        score, count = self._score, len(self._score.losses)
        unusual = sum(each.p_value <= UNUSUAL for each in self._surprises)
        verdict = f"{unusual or 'none'} {'are' if unusual > 1 else 'is'} unusual"
        return [
            *display.heading(self.name, self._sequence),
            f"{display.model(self._model.options)}, {'frozen' if self._frozen else 'learning as it goes'}",
            *display.new_labels(self._new_labels),
            "",
            f"log loss  {score.log_loss / BIT:,.1f} bits, {score.log_loss / BIT / count:.4f} a symbol",
            f"errors    {score.errors:,} of {count:,}, {score.errors / count:.2%}",
            "",
            f"Of the costliest stretches, {verdict} for the model (p at most {UNUSUAL}):",
            *self._stretches(),
        ]

    def _stretches(self) -> list[str]:
        sequence, has_labels = self._sequence, self._sequence.row_labels is not None
        joint = " " if sequence.form in WORD_FORMS else ""
        names = display.labels(sequence) if joint else sequence.alphabet
        ends = ["first", "last"] if has_labels else ["start", "end"]
        rows = [["sequence", *ends, "bits/symbol", "p-value", "symbols"]]
        for loss, part, steps, start, end, p_value in self._surprises:
            last = display.place(sequence, end - 1) if has_labels else str(sequence.positions[end - 1] + 1)
            excerpt = joint.join(names[symbol] for symbol in sequence.symbols[start:end][:MAX_EXCERPT])
            figures = [f"{loss / BIT / (steps.stop - steps.start):.4f}", f"{p_value:.2g}"]
            rows.append(
                [
                    part,
                    display.place(sequence, start),
                    last,
                    *figures,
                    display.shortened(excerpt, MAX_EXCERPT),
                ]
            )
        return table(rows, {0, 5}) if len(sequence.lengths) > 1 else table([row[1:] for row in rows], {4})

    def facts(self) -> dict[str, Any]:
        score, count = self._score, len(self._score.losses)
        stretches = [
            {"sequence": part, **display.span_facts(self._sequence, start, end), **display.loss_facts(loss)}
            | {"p_value": p_value, "unusual": p_value <= UNUSUAL}
            for loss, part, _, start, end, p_value in self._surprises
        ]
        return display.facts(self.name, self._sequence, self._model.options) | {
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
        sequence, score, alphabet = self._sequence, self._score, self._model.ctw.alphabet
        labels = {} if sequence.row_labels is None else {"label": sequence.row_labels[self._scored]}
        columns = {
            "sequence": np.repeat(np.array(sequence.names, object), np.diff(self._edges)),
            "position": sequence.positions[self._scored],
            **labels,
            "symbol": np.array(sequence.alphabet, object)[sequence.symbols[self._scored]],
            "guess": np.array(alphabet, object)[score.guesses],
        }
        text, numbers = io.StringIO(), np.column_stack([score.losses / BIT, np.asarray(score.forecasts)])
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*columns, "bits", *(f"p({label})" for label in alphabet)])
        for row, *cells in zip(numbers, *columns.values(), strict=True):
            writer.writerow([*cells, *(f"{number:.9g}" for number in row)])
        return text.getvalue().encode(errors="backslashreplace")

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_scores

        spans = [each.steps for each in self._surprises if each.p_value <= UNUSUAL]
        bits = self._score.losses / BIT
        return draw_scores(
            bits, self._window, spans, lambda step: display.place(self._sequence, self._scored[step])
        )
