"""The report of `segment`."""

import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

from ctwzip import theory
from ctwzip.sequences.model import context_only, share_of
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Report
from ctwzip.sequences.sequence import Sequence, SequenceError
from ctwzip.tables import table
from ctwzip.theory.checks import Context, Floats, Progress
from ctwzip.theory.inference.changes import SHORTEST
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.prior import Stop
from ctwzip.theory.trees.ranking import Outline, Ranking

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LISTED_LEAVES = 12
MIN_LISTED_POSTERIOR = 1e-4  # higher counts than the last one this probable are left to the JSON
PILED_UP = 0.05  # the probability of the highest count that suggests a higher one


class Segment(NamedTuple):
    start: int
    end: int
    losses: Floats
    trees: list[tuple[Outline, list[Context]]]


class ChangesReport(Report):
    def __init__(
        self,
        name: str,
        sequence: Sequence,
        settings: tuple[int, Stop, str],
        *,
        max_changes: int,
        exact: bool,
        top: int,
        progress: Progress | None,
    ) -> None:
        self.name, self._sequence, self._settings, self._max_changes = name, sequence, settings, max_changes
        (depth, stop, past), k, symbols = settings, len(sequence.alphabet), sequence.symbols
        if len(sequence.lengths) > 1:
            raise SequenceError(
                f"it holds {len(sequence.lengths):,} sequences, but change points are sought in one"
            )
        start = context_only(sequence, depth, past)
        if len(symbols) < start + SHORTEST:
            raise SequenceError(f"it has {len(symbols)} symbols, but at least {start + SHORTEST} are needed")
        self._found = theory.segment(
            k,
            depth,
            symbols,
            stop=stop,
            start=start,
            max_changes=max_changes,
            exact=exact or None,
            progress=share_of(progress, 0.98),
        )
        self._segments = []
        for first, end in itertools.pairwise([start, *self._found.change_points, len(symbols)]):
            model = theory.CTW(k, depth, stop, symbols[max(first - depth, 0) : first])
            losses = theory.log_losses(model, symbols[first:end]) + 0.0
            ranking = Ranking(TreePosterior(model._trie), top)
            trees = [(outline, ranking.leaves(outline)) for outline in ranking.outlines]
            self._segments.append(Segment(first, end, losses, trees))

    @property
    def _is_piled_up(self) -> bool:
        return bool(
            len(self._found.posterior) > self._max_changes > 0 and self._found.posterior[-1] > PILED_UP
        )

    def lines(self) -> list[str]:
        found, names = self._found, display.labels(self._sequence)
        shown = (
            max(count for count, chance in enumerate(found.posterior) if chance >= MIN_LISTED_POSTERIOR) + 2
        )
        counts = [
            [str(count), f"{chance:.4f}", " ".join(map(str, positions))]
            for count, (chance, positions) in enumerate(
                zip(found.posterior[:shown], found.positions, strict=False)
            )
        ]
        rows = [
            [
                "start",
                "95% interval",
                "symbols",
                "bits/symbol",
                "posterior",
                "leaves of the most probable tree",
            ]
        ]
        for (start, end, losses, trees), interval in zip(
            self._segments, [None, *found.intervals], strict=True
        ):
            cells = [str(start), "{} to {}".format(*interval) if interval else "", f"{end - start:,}"]
            cells.append(f"{losses.mean() / BIT:.4f}")
            for outline, leaves in trees:
                listed = display.contexts(leaves, names, MAX_LISTED_LEAVES)
                rows.append([*cells, display.probability(outline.log_posterior), listed])
                cells = [""] * len(cells)
        method = "exact" if found.exact else "approximate, from candidate positions; --exact tries all"
        warning = ["The highest count is probable, so there may be more changes: raise --max-changes."]
        return [
            *display.heading(self.name, self._sequence),
            f"{display.model(self._settings, names)}, for each segment",
            f"The posterior is {method}.",
            "A position is the number of symbols before it. Contexts have their most recent symbol first.",
            "",
            *table([["changes", "posterior", "best positions"], *counts], left={2}),
            *(warning if self._is_piled_up else []),
            "",
            *table(rows, left={5}),
        ]

    def facts(self) -> dict[str, Any]:
        found, alphabet = self._found, self._sequence.alphabet
        segments = [
            {
                "start": start,
                "end": end,
                **display.loss_facts(float(losses.sum())),
                "trees": [
                    display.tree_facts(outline)
                    | {"contexts": [[alphabet[symbol] for symbol in leaf] for leaf in leaves]}
                    for outline, leaves in trees
                ],
            }
            for start, end, losses, trees in self._segments
        ]
        return display.facts(self.name, self._sequence, self._settings) | {
            "change_points": found.change_points,
            "intervals": found.intervals,
            "exact": found.exact,
            "posterior": found.posterior.tolist(),
            "positions": found.positions,
            "log_evidence": found.log_evidence.tolist(),
            "may_have_more": self._is_piled_up,
            "segments": segments,
        }

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_changes

        costs = [(segment.start, segment.losses / BIT) for segment in self._segments]
        return draw_changes(
            self._found, costs, self._sequence.symbols, display.labels(self._sequence, display.SHORT_LABEL)
        )
