"""The report of `directed`."""

from typing import TYPE_CHECKING, Any

from ctwzip import theory
from ctwzip.sequences.model import context_only
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Report
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import printable, table
from ctwzip.theory.checks import Progress
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.prior import Stop

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAIN_ESTIMATOR = 3
REMARKS = {1: "may be negative", 2: "may be negative", 3: "never negative", 4: "never negative"}


class DirectedReport(Report):
    def __init__(
        self, name: str, x: Sequence, y: Sequence, settings: tuple[int, Stop, str], progress: Progress | None
    ) -> None:
        self.name, self._columns, self._settings = name, (x, y), settings
        depth, stop, past = settings
        start = context_only(x, depth, past)
        self._found = theory.directed_information(
            x.symbols, y.symbols, depth, stop=stop, start=start, lengths=x.lengths, progress=progress
        )
        first, second = (
            display.shortened(printable(str(each.column)), display.LONGEST_LABEL) for each in (x, y)
        )
        self._titles = [f"{first} -> {second}", f"{second} -> {first}"]

    def lines(self) -> list[str]:
        found = self._found
        rows = [
            [
                str(number),
                f"{found.forward[number] / BIT:z.4f}",
                f"{found.backward[number] / BIT:z.4f}",
                remark,
            ]
            for number, remark in REMARKS.items()
        ]
        return [
            *(line for each in self._columns for line in display.heading(self.name, each)),
            display.model(self._settings, ["the first of each alphabet"]),
            "",
            *table([["estimator", *self._titles, ""], *rows], left={0, 3}),
            "",
            "In bits a symbol. What two columns share at the same step counts in both directions.",
            "Learning alone makes 3 and 4 positive, so a small value is no evidence of influence.",
        ]

    def facts(self) -> dict[str, Any]:
        (x, y), found = self._columns, self._found
        directions = [
            {
                "from": source.column,
                "to": target.column,
                "rate_nats": rates[MAIN_ESTIMATOR],
                "rate_bits": rates[MAIN_ESTIMATOR] / BIT,
                "estimators_nats": rates,
            }
            for source, target, rates in [(x, y, found.forward), (y, x, found.backward)]
        ]
        columns = [{"column": each.column, "alphabet": each.alphabet, "edges": each.edges} for each in (x, y)]
        settings = dict(zip(display.SETTINGS, self._settings, strict=True))
        return {
            "file": self.name,
            "length": len(x.symbols),
            "columns": columns,
            **settings,
            "directions": directions,
        }

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.relations import draw_directed

        return draw_directed(self._found.steps, self._found.running / BIT, self._titles)
