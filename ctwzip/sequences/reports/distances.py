"""The report of `distance`."""

from typing import TYPE_CHECKING, Any

from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.sequences.distance import compression_distances
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import Sequence, SequenceError
from ctwzip.tables import printable, table
from ctwzip.theory.checks import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DistancesReport(Findings):
    def __init__(self, sequence: Sequence, compressor: bool, progress: Progress | None) -> None:
        self.name, self._sequence = "Normalised compression distance", sequence
        if len(sequence.lengths) < 2:
            raise SequenceError("distances need several files, records or groups, but there is only one")
        self._code = f"ctwzip -{DEFAULT_LEVEL}" if compressor else "CTW with copying"
        self._matrix = compression_distances(sequence.parts(), compressor=compressor, progress=progress)

    def lines(self) -> list[str]:
        names, form = self._sequence.names, display.FORMS[self._sequence.form]
        rows = [
            [str(number), name, *(f"{distance:.3f}" for distance in row)]
            for number, (name, row) in enumerate(zip(names, self._matrix, strict=True), 1)
        ]
        return [
            f"{len(names)} sequences, read as {form}",
            f"{self.name} under {self._code}: near 0 for copies, near 1 for nothing in common",
            "",
            *table([["", "", *(row[0] for row in rows)], *rows], left={1}),
        ]

    def facts(self) -> dict[str, Any]:
        sequence = self._sequence
        return {
            "names": sequence.names,
            "symbols": sequence.form,
            "lengths": sequence.lengths,
            "code": self._code,
            "distances": self._matrix.tolist(),
        }

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.relations import draw_distances

        names = [
            display.shortened(printable(name), 2 * display.LONGEST_LABEL) for name in self._sequence.names
        ]
        return draw_distances(self._matrix, names)
