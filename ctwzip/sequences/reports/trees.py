"""The report of `tree`."""

import functools
import heapq
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ctwzip.sequences.model import Model
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import table
from ctwzip.theory.alphabet import Alphabet
from ctwzip.theory.checks import Context
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.ranking import Outline, Ranking

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LEAVES = 40
MAX_CHANGES = 8
MAX_DRAWN_TREES = 6


class TreesReport(Findings):
    def __init__(self, name: str, sequence: Sequence, model: Model, top: int) -> None:
        self.name, self._sequence, self._loss = name, sequence, model.log_loss
        self._options, self._alpha = model.options, model.ctw.alpha
        self._ranking, self._names = Ranking(TreePosterior(model.ctw._trie), top), display.labels(sequence)

    def lines(self) -> list[str]:
        bits = self._loss / BIT
        rate = bits / self._options.predicted(self._sequence)
        lines = [
            *display.heading(self.name, self._sequence),
            f"{display.model(self._options, self._names[0])}: {bits:,.1f} bits, {rate:.4f} a symbol",
            "Contexts have their most recent symbol first.",
        ]
        for rank, tree in enumerate(self._ranking.outlines, 1):
            size = f"{tree.size:,} {'leaves' if tree.size > 1 else 'leaf'}, depth {tree.depth}"
            lines += ["", f"{_caption(rank, tree)}, prior {display.probability(tree.log_prior)}, {size}"]
            lines += ["  " + line for line in (self._leaves(tree) if rank == 1 else self._changes(tree))]
        return lines

    def _leaves(self, tree: Outline) -> list[str]:
        names, counts_at = self._names, self._ranking.counts
        shown = sorted(
            heapq.nlargest(MAX_LEAVES, self._ranking.leaves(tree), lambda leaf: sum(counts_at(leaf).values()))
        )
        rows = [["context", "visits", *display.chance_headings(names)]]
        for leaf in shown:
            seen, unseen = self._estimates(counts_at(leaf))
            visits = f"{sum(counts_at(leaf).values()):,}"
            rows.append([display.contexts([leaf], names), visits, *display.chances(seen, names, unseen)])
        hidden = tree.size - len(shown)
        ending = [f"and {hidden:,} leaves with no more visits; --json lists them all"] if hidden else []
        return table(rows, left={0} if len(names) <= display.MAX_COLUMNS else {0, 2}) + ending

    def _estimates(self, counts: dict[int, int]) -> tuple[dict[int, float], float]:
        """Return the probabilities of the symbols seen, and that of each other one."""
        total = sum(counts.values()) + len(self._names) * self._alpha
        return {
            symbol: (count + self._alpha) / total for symbol, count in counts.items()
        }, self._alpha / total

    def _changes(self, tree: Outline) -> list[str]:
        changes = [
            ("split at", sorted(tree.added)),
            ("pruned to", [each for each in tree.reversals if each in tree.removed]),
        ]
        return [
            f"tree 1, {verb}: {display.contexts(nodes, self._names, MAX_CHANGES)}"
            for verb, nodes in changes
            if nodes
        ]

    def facts(self) -> dict[str, Any]:
        return display.facts(self.name, self._sequence, self._options) | display.loss_facts(self._loss)

    def json(self) -> Iterator[str]:
        """A tree at a time, since together they may be huge. They share most of their leaves."""
        describe = functools.cache(self._describe)
        yield json.dumps(self.facts(), indent=2).removesuffix("\n}") + ',\n  "trees": ['
        for index, tree in enumerate(self._ranking.outlines):
            head = json.dumps(display.tree_facts(tree), allow_nan=False).removesuffix("}")
            leaves = ",\n      ".join(map(describe, self._ranking.leaves(tree)))
            yield f'{"," if index else ""}\n    {head}, "leaves": [\n      {leaves}\n    ]}}'
        yield "\n  ]\n}\n"

    def _describe(self, leaf: Context) -> str:
        """Only the symbols seen are listed, or a large alphabet would square the output."""
        counts, alphabet = self._ranking.counts(leaf), self._sequence.alphabet
        seen, unseen = self._estimates(counts)
        return json.dumps(
            {
                "context": [alphabet[symbol] for symbol in leaf],
                "counts": {alphabet[symbol]: count for symbol, count in counts.items()},
                "probabilities": {alphabet[symbol]: chance for symbol, chance in seen.items()},
                "unseen_probability": unseen,
            }
        )

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.trees import draw_trees

        outlines = self._ranking.outlines[:MAX_DRAWN_TREES]
        trees = [self._ranking.tree(outline, Alphabet(len(self._names))) for outline in outlines]
        captions = [_caption(rank, outline) for rank, outline in enumerate(outlines, 1)]
        return draw_trees(trees, captions, display.labels(self._sequence, display.SHORT_LABEL))


def _caption(rank: int, tree: Outline) -> str:
    return f"Tree {rank}: posterior {display.probability(tree.log_posterior)}"
