"""The figure of `tree`."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ctwzip.theory import Tree
from ctwzip.theory.checks import Context

MAX_DRAWN_NODES = 80
MAX_DRAWN_CHILDREN = 8


def draw_trees(trees: list[Tree], captions: list[str], names: list[str]) -> Figure:
    """Draw each tree with its root on the left: each step to the right goes one symbol further back."""
    drawings = [_TreeDrawing(tree, names) for tree in trees]
    depth, rows = max(1, *(tree.depth for tree in trees)), max(drawing.rows for drawing in drawings)
    width = max(3.6, 1.2 + min(depth, 12) * (0.45 + 0.06 * max(map(len, names))))
    figure = Figure(figsize=(max(width * len(drawings), 7), 1.5 + 0.26 * rows), layout="constrained")
    panels = figure.subplots(1, len(drawings), squeeze=False, sharey=True)[0]
    for axes, drawing, caption in zip(panels, drawings, captions, strict=True):
        drawing.draw(axes, depth)
        axes.set_title(caption, fontsize=10)
    panels[0].set_ylim(rows - 0.3, -0.7)
    figure.supxlabel(
        "symbols back in time; beside each leaf, the number of symbols that followed it", fontsize=9
    )
    return figure


class _TreeDrawing:
    """A layout of the most visited part of a tree. What is left out is summed up in a node "..."."""

    def __init__(self, tree: Tree, names: list[str]) -> None:
        self._names, self._leaves = names, set(tree.leaves)
        self._visits: dict[Context, int] = {}
        for leaf, counts in tree.counts.items():
            for length in range(len(leaf) + 1):
                self._visits[leaf[:length]] = self._visits.get(leaf[:length], 0) + sum(counts.values())
        self._shown = self._most_visited()
        self._nodes: list[tuple[int, float, str, str]] = []  # depth, row, label, remark
        self._edges: list[tuple[int, float, float]] = []  # the parent's depth and row, the child's row
        self.rows = 0
        self._place(())

    def _most_visited(self) -> set[Context]:
        if len(self._visits) <= MAX_DRAWN_NODES:
            return set(self._visits)
        shown: set[Context] = {()}
        siblings: dict[Context, int] = {}
        for context in sorted(self._visits, key=lambda context: (-self._visits[context], len(context)))[1:]:
            parent = context[:-1]
            if parent in shown and siblings.get(parent, 0) < MAX_DRAWN_CHILDREN:
                siblings[parent] = siblings.get(parent, 0) + 1
                shown.add(context)
                if len(shown) == MAX_DRAWN_NODES // 2:
                    break
        return shown

    def _place(self, context: Context) -> float:
        label = self._names[context[-1]] if context else "root"
        if context in self._leaves:
            return self._add_row(len(context), label, f"{self._visits[context]:,}")
        children = [(*context, symbol) for symbol in range(len(self._names))]
        rows = [self._place(child) for child in children if child in self._shown]
        if hidden := [self._visits[child] for child in children if child not in self._shown]:
            rows.append(self._add_row(len(context) + 1, "...", f"{sum(hidden):,} in {len(hidden):,} more"))
        middle = (rows[0] + rows[-1]) / 2
        self._edges += [(len(context), middle, row) for row in rows]
        self._nodes.append((len(context), middle, label, ""))
        return middle

    def _add_row(self, depth: int, label: str, remark: str) -> float:
        self._nodes.append((depth, self.rows, label, remark))
        self.rows += 1
        return self.rows - 1

    def draw(self, axes: Axes, depth: int) -> None:
        for level, parent, child in self._edges:
            axes.plot(
                [level, level + 0.5, level + 0.5, level + 1],
                [parent, parent, child, child],
                color="0.6",
                linewidth=1,
            )
        for level, row, label, remark in self._nodes:
            box = {
                "boxstyle": "round,pad=0.2",
                "facecolor": "#cfe3f5" if remark else "white",
                "edgecolor": "0.6",
            }
            node = axes.text(level, row, label, ha="center", va="center", fontsize=9, bbox=box)
            axes.annotate(
                remark,
                (1, 0.5),
                (6, 0),
                xycoords=node,
                textcoords="offset points",
                va="center",
                fontsize=8,
                color="0.35",
            )
        axes.set(xlim=(-0.5, depth + 1), xticks=range(0, depth + 1, depth // 13 + 1), yticks=[])
        axes.spines[["left", "right", "top"]].set_visible(False)
