"""The report of `directed`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ctwzip import theory
from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import printable, table
from ctwzip.theory.numerics import BIT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAIN_ESTIMATOR = 3


class DirectedReport(Findings):
    """`method` has the further keywords of `theory.directed_information`."""

    def __init__(self, name: str, x: Sequence, y: Sequence, options: ModelOptions, **method: Any) -> None:
        self.name, self._columns, self._lagged = name, (x, y), method["lagged"]
        self._found = found = theory.directed_information(
            x.symbols, y.symbols, lengths=x.runs, **vars(options.settings(x)), **method
        )
        self._options, self._rates = options._replace(alpha=found.alpha), (found.forward, found.backward)
        names = [display.shortened(printable(str(each.column)), display.LONGEST_LABEL) for each in (x, y)]
        self._titles = [" -> ".join(names), " -> ".join(names[::-1])]

    def lines(self) -> list[str]:
        found = self._found

        def row(title: str, nats: Iterable[float]) -> list[str]:
            return [title, *(f"{each / BIT:z.4f}" for each in nats)]

        rows = [
            ["bits a symbol", *self._titles],
            row("estimate", (each[MAIN_ESTIMATOR] for each in self._rates)),
        ]
        ending = [
            "Only the other column's past counts."
            if self._lagged
            else "What the columns share at one step counts both ways; --lagged leaves it out."
        ]
        if found.baselines and found.p_values:
            rows += [
                row("baseline", found.baselines),
                ["p-value", *(f"{each:.3g}" for each in found.p_values)],
            ]
            ending.append(
                f"The baseline is the mean estimate on {len(found.surrogates):,} surrogates with no link."
            )
        rows += [row(f"estimator {number}", (each[number] for each in self._rates)) for number in (1, 2, 4)]
        return [
            *(line for each in self._columns for line in display.heading(self.name, each)),
            display.model(self._options),
            "",
            *table(rows, left={0}),
            "",
            *ending,
        ]

    def facts(self) -> dict[str, Any]:
        columns, found = self._columns, self._found
        directions = [
            {
                "from": columns[way].column,
                "to": columns[1 - way].column,
                "rate_nats": rates[MAIN_ESTIMATOR],
                "rate_bits": rates[MAIN_ESTIMATOR] / BIT,
                "baseline_nats": found.baselines and found.baselines[way],
                "baseline_bits": found.baselines and found.baselines[way] / BIT,
                "p_value": found.p_values and found.p_values[way],
                "estimators_nats": rates,
            }
            for way, rates in enumerate(self._rates)
        ]
        return {
            "file": self.name,
            "length": len(columns[0].symbols),
            "columns": [
                {"column": each.column, "alphabet": each.alphabet, "edges": each.edges} for each in columns
            ],
            **self._options._asdict(),
            "lagged": self._lagged,
            "surrogates": len(found.surrogates),
            "directions": directions,
        }

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.relations import draw_directed

        baselines = [each / BIT for each in self._found.baselines or ()]
        return draw_directed(self._found.steps, self._found.running / BIT, baselines, self._titles)
