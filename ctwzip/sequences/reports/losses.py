"""The report of `analyze`."""

from typing import TYPE_CHECKING, Any

import numpy as np

import ctwzip
from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.sequences.comparison import Comparison
from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.reports.page import pieces_of, shaded_page
from ctwzip.sequences.sequence import WORD_FORMS, Sequence
from ctwzip.tables import table
from ctwzip.theory.checks import Progress, share_of
from ctwzip.theory.numerics import BIT, by_appearance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COMPRESSOR = f"ctwzip -{DEFAULT_LEVEL}"
PREDICTING = 0.7  # a rough share of the time


class LossesReport(Findings):
    def __init__(
        self,
        name: str,
        sequence: Sequence,
        orders: list[int],
        options: ModelOptions,
        progress: Progress | None,
    ) -> None:
        self.name, self._sequence, self._depth = name, sequence, options.depth
        self._length = len(sequence.symbols)
        self._comparison = Comparison(
            sequence, orders, options.settings(sequence), share_of(progress, PREDICTING)
        )
        if sequence.form in WORD_FORMS:  # as numbers, so that their spelling costs nothing
            numbers = by_appearance(sequence.symbols)
            data = numbers.astype(np.min_scalar_type(numbers.max())).tobytes()
        else:
            data = sequence.to_bytes()
        self._input_size, self._size = len(data), len(ctwzip.compress(data, level=DEFAULT_LEVEL))

    def lines(self) -> list[str]:
        def loss_cells(bits: float) -> list[str]:
            return [f"{bits:,.1f}", f"{bits / self._length:.4f}"]

        cells = [["predictor", "log loss", "bits/symbol", "regret", "bound", "against the best"]]
        cells += [
            [
                row.name,
                *loss_cells(row.loss[-1]),
                f"{row.regret[-1]:z,.1f}",
                f"{row.bound[-1]:,.1f}",
                row.against,
            ]
            for row in self._comparison.rows
        ]
        cells.append([COMPRESSOR, *loss_cells(8 * self._size), "", "", ""])
        sizes = f"{self._input_size:,} bytes into {self._size:,}"
        ending = f"All in bits. {COMPRESSOR} really packs the sequence's {sizes}."
        return [*display.heading(self.name, self._sequence), "", *table(cells, left={0, 5}), "", ending]

    def facts(self) -> dict[str, Any]:
        predictors = [
            {
                "name": row.name,
                "log_loss_nats": row.loss[-1] * BIT,
                "log_loss_bits": row.loss[-1],
                "bits_per_symbol": row.loss[-1] / self._length,
                "regret_bits": row.regret[-1],
                "bound_bits": row.bound[-1],
                "against": row.against,
            }
            for row in self._comparison.rows
        ]
        compressor = {
            "level": DEFAULT_LEVEL,
            "input_bytes": self._input_size,
            "bytes": self._size,
            "bits_per_symbol": 8 * self._size / self._length,
        }
        return display.facts(self.name, self._sequence) | {"predictors": predictors, "compressor": compressor}

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.losses import draw_comparison

        return draw_comparison(self._comparison, (f"{COMPRESSOR}, whole file", 8 * self._size / self._length))

    def page(self) -> bytes:
        costs = self._comparison.ctw_costs
        summary = (
            f"{self._length:,} symbols, read as {display.FORMS[self._sequence.form]}. Under CTW of depth "
            f"{self._depth} they cost {costs.mean():.3f} bits each. The darker a character, the more it cost."
        )
        return shaded_page(self.name, summary, pieces_of(self._sequence), costs).encode()
