"""The report of `segment`."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ctwzip import theory
from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import Sequence, SequenceError
from ctwzip.tables import table
from ctwzip.theory.checks import Context, Floats
from ctwzip.theory.inference.changes import SHORTEST
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.fitting import Settings
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.ranking import Outline, Ranking

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LISTED_LEAVES = MAX_LISTED_POSITIONS = 12
MIN_LISTED_POSTERIOR = 1e-4  # counts that are not next to one this probable are left to the JSON


class FittedSegment(NamedTuple):
    start: int
    end: int
    losses: Floats
    trees: list[tuple[Outline, list[Context]]]


class ChangesReport(Findings):
    """`method` has the further keywords of `theory.segment`."""

    def __init__(self, name: str, sequence: Sequence, options: ModelOptions, top: int, **method: Any) -> None:
        settings, k = options.settings(sequence), len(sequence.alphabet)
        if (parts := len(sequence.lengths)) > 1:
            raise SequenceError(f"it holds {parts:,} sequences, but change points are sought in one")
        if options.predicted(sequence) < SHORTEST:
            least = settings.start + SHORTEST
            raise SequenceError(f"it has {len(sequence.symbols)} symbols, but at least {least} are needed")
        found = theory.segment(
            k, sequence=sequence.symbols, lengths=sequence.runs, **vars(settings), **method
        )
        self.name, self._sequence, self._found = name, sequence, found
        self._options = options._replace(alpha=found.alpha)
        self._place = functools.partial(display.place, sequence)
        self._segments = list(self._fit_segments(replace(settings, alpha=found.alpha), top))

    def _fit_segments(self, settings: Settings, top: int) -> Iterator[FittedSegment]:
        sequence = self._sequence
        history, is_coded = settings.history(sequence.symbols, sequence.runs)
        coded = np.flatnonzero(np.concatenate([np.arange(size) >= settings.start for size in sequence.runs]))
        places, cuts = np.flatnonzero(is_coded), coded.searchsorted(self._found.change_points).tolist()
        for first, end in itertools.pairwise([0, *cuts, len(coded)]):
            model, span = settings.model(len(sequence.alphabet)), slice(places[first], places[end - 1] + 1)
            model._trie.restart(history[span.start - settings.depth : span.start])
            losses = model._losses(history[span])[is_coded[span]] + 0.0
            ranking = Ranking(TreePosterior(model._trie), top)
            trees = [(outline, ranking.leaves(outline)) for outline in ranking.outlines]
            yield FittedSegment(int(coded[first]), int(coded[end - 1]) + 1, losses, trees)

    def lines(self) -> list[str]:
        found, names = self._found, display.labels(self._sequence)
        method = "exact" if found.exact else "approximate, from candidate positions; --exact tries all"
        position = "counts the symbols before it" if self._sequence.row_labels is None else "is a row's label"
        warning = ["Higher counts are probable, so there may be more changes: raise --max-changes."]
        return [
            *display.heading(self.name, self._sequence),
            f"{display.model(self._options, names[0])}, for each segment",
            f"The posterior is {method}.",
            f"A position {position}. Contexts have their most recent symbol first.",
            "",
            *table([["changes", "posterior", "best positions"], *self._count_rows()], left={2}),
            *(warning if found.may_have_more else []),
            "",
            *table(list(self._segment_rows(names)), left={5}),
        ]

    def _count_rows(self) -> Iterator[list[str]]:
        posterior, joint = self._found.posterior, " " if self._sequence.row_labels is None else "; "
        likely = np.flatnonzero(posterior >= MIN_LISTED_POSTERIOR)
        for count in range(max(likely[0] - 1, 0), min(likely[-1] + 2, len(posterior))):
            listed = list(map(self._place, self._found.positions[count][:MAX_LISTED_POSITIONS]))
            yield [
                str(count),
                f"{posterior[count]:.4f}",
                joint.join(listed + ["..."] * (count > len(listed))),
            ]

    def _segment_rows(self, names: list[str]) -> Iterator[list[str]]:
        yield [
            "start",
            "95% interval",
            "symbols",
            "bits/symbol",
            "posterior",
            "leaves of the most probable tree",
        ]
        for (start, end, losses, trees), interval in zip(
            self._segments, [(), *self._found.intervals], strict=True
        ):
            cells = [self._place(start), " to ".join(map(self._place, interval)), f"{end - start:,}"]
            cells.append(f"{losses.mean() / BIT:.4f}")
            for outline, leaves in trees:
                listed = display.contexts(leaves, names, MAX_LISTED_LEAVES)
                yield [*cells, display.probability(outline.log_posterior), listed]
                cells = [""] * len(cells)

    def facts(self) -> dict[str, Any]:
        found, sequence = self._found, self._sequence
        segments = [
            display.span_facts(sequence, start, end)
            | display.loss_facts(float(losses.sum()))
            | {"trees": [self._tree_facts(*tree) for tree in trees]}
            for start, end, losses, trees in self._segments
        ]
        points, intervals = np.array(found.change_points, int), np.array(found.intervals, int)
        facts = display.facts(self.name, sequence, self._options) | {
            "change_points": sequence.positions[points].tolist(),
            "intervals": sequence.positions[intervals].tolist(),
        }
        if (labels := sequence.row_labels) is not None:
            facts |= {"change_labels": labels[points].tolist(), "interval_labels": labels[intervals].tolist()}
        return facts | {
            "exact": found.exact,
            "posterior": found.posterior.tolist(),
            "positions": [sequence.positions[each].tolist() for each in found.positions],
            "log_evidence": found.log_evidence.tolist(),
            "may_have_more": found.may_have_more,
            "segments": segments,
        }

    def _tree_facts(self, outline: Outline, leaves: list[Context]) -> dict[str, Any]:
        contexts = [[self._sequence.alphabet[symbol] for symbol in leaf] for leaf in leaves]
        return display.tree_facts(outline) | {"contexts": contexts}

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_changes

        costs = [(segment.start, segment.losses / BIT) for segment in self._segments]
        names = display.labels(self._sequence, display.SHORT_LABEL)
        return draw_changes(self._found, costs, self._sequence.symbols, names, self._place)
