"""What `tree` prints and writes."""

import math
from collections.abc import Mapping
from typing import Any

from ctwzip import theory
from ctwzip.cli.sequences import display
from ctwzip.cli.sequences.job import Job, Results
from ctwzip.cli.sequences.reading import Sequence
from ctwzip.files.errors import Refusal
from ctwzip.tables import printable
from ctwzip.theory.checks import Context
from ctwzip.theory.experts import inner_nodes

MOST_LEAVES = 40
MOST_COLUMNS = 8  # a larger alphabet shows only each leaf's likeliest symbols
LIKELIEST = 4
MOST_CHANGES = 8


def report(job: Job, sequence: Sequence, top: int, stop: float, past: str) -> Results:
    k, names = len(sequence.alphabet), display.labels(sequence)
    depth = job.depth_for(k)
    skipped = depth if past == "first" else 0
    if skipped >= len(sequence.symbols):
        raise Refusal(
            f"with --past first, its {len(sequence.symbols)} symbols must outnumber the depth, {depth}"
        )
    model = theory.CTW(k, depth, stop, sequence.symbols[:skipped])
    loss = abs(theory.log_loss(model, sequence.symbols[skipped:]))  # never -0.0
    trees = model.top_trees(top)
    files = {}
    if job.plot is not None:
        from ctwzip.cli.sequences.plots import LONGEST_LABEL, draw_trees

        captions = [_caption(rank, tree) for rank, tree in enumerate(trees, 1)]
        short_names = display.labels(sequence, LONGEST_LABEL)
        files[job.plot] = draw_trees(printable(job.name), trees, captions, short_names, job.image_format)
    bits = loss / math.log(2)
    if job.as_json:
        facts = {"depth": depth, "stop": stop, "past": past, "log_loss_nats": loss, "log_loss_bits": bits}
        described = [_describe(tree, sequence.alphabet) for tree in trees]
        return Results(display.as_json(job.name, sequence, facts | {"trees": described}), files)
    start = (
        f"the first {depth} symbols as the past" if past == "first" else f"the past padded with {names[0]}"
    )
    rate = bits / (len(sequence.symbols) - skipped)
    lines = [
        *display.heading(job.name, sequence),
        f"CTW of depth {depth}, stop {stop}, {start}: {bits:,.1f} bits, {rate:.4f} a symbol",
        "Contexts have their most recent symbol first.",
    ]
    for rank, tree in enumerate(trees, 1):
        lines += ["", _summary(rank, tree)]
        lines += [
            "  " + line for line in (_leaves(tree, names) if rank == 1 else _changes(trees[0], tree, names))
        ]
    return Results("\n".join([*lines, ""]), files)


def _caption(rank: int, tree: theory.Tree) -> str:
    return f"Tree {rank}: posterior {_probability(tree.log_posterior)}"


def _summary(rank: int, tree: theory.Tree) -> str:
    size = f"{len(tree.leaves):,} {'leaves' if len(tree.leaves) > 1 else 'leaf'}, depth {tree.depth}"
    return f"{_caption(rank, tree)}, prior {_probability(tree.log_prior)}, {size}"


def _probability(logarithm: float) -> str:
    """From the logarithm, since a large tree's prior is far below the smallest float."""
    if logarithm > math.log(1e-3):
        return f"{math.exp(logarithm):.5f}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    digits, carry = f"{10**fraction:.2e}".split("e")
    return f"{digits}e{int(exponent) + int(carry)}"


def _spell(context: Context, names: list[str]) -> str:
    return " ".join(names[symbol] for symbol in context) or "(root)"


def _leaves(tree: theory.Tree, names: list[str]) -> list[str]:
    visits = {leaf: sum(counts.values()) for leaf, counts in tree.counts.items()}
    shown = sorted(sorted(tree.leaves, key=visits.__getitem__, reverse=True)[:MOST_LEAVES])
    in_columns = len(names) <= MOST_COLUMNS
    rows = [["context", "visits", *([f"p({name})" for name in names] if in_columns else ["likeliest next"])]]
    for leaf in shown:
        forecast, counts = tree.parameters[leaf], tree.counts[leaf]
        if in_columns:
            cells = [f"{probability:.3f}" for probability in forecast]
        else:
            likeliest = sorted(counts, key=counts.__getitem__, reverse=True)[:LIKELIEST]
            cells = ["  ".join(f"{names[symbol]} {forecast[symbol]:.3f}" for symbol in likeliest)]
        rows.append([_spell(leaf, names), f"{visits[leaf]:,}", *cells])
    hidden = len(tree.leaves) - len(shown)
    ending = [f"and {hidden:,} leaves with no more visits; --json lists them all"] if hidden else []
    return display.table(rows, left={0} if in_columns else {0, 2}) + ending


def _changes(best: theory.Tree, tree: theory.Tree, names: list[str]) -> list[str]:
    before, after = inner_nodes(best.leaves), inner_nodes(tree.leaves)
    changes = [("split at", after - before), ("pruned to", before.intersection(tree.leaves))]
    lines = []
    for verb, contexts in changes:
        if contexts:
            listed = "; ".join(_spell(context, names) for context in sorted(contexts)[:MOST_CHANGES])
            lines.append(f"tree 1, {verb}: {listed}" + ("; ..." if len(contexts) > MOST_CHANGES else ""))
    return lines


def _describe(tree: theory.Tree, alphabet: list[str]) -> dict[str, Any]:
    return {
        "posterior": tree.posterior,
        "prior": tree.prior,
        "log_posterior": tree.log_posterior,
        "log_prior": tree.log_prior,
        "depth": tree.depth,
        "leaves": [_describe_leaf(leaf, counts, alphabet) for leaf, counts in tree.counts.items()],
    }


def _describe_leaf(leaf: Context, counts: Mapping[int, int], alphabet: list[str]) -> dict[str, Any]:
    """Only the symbols seen are listed, or a large alphabet would square the output."""
    total = sum(counts.values()) + len(alphabet) / 2
    return {
        "context": [alphabet[symbol] for symbol in leaf],
        "counts": {alphabet[symbol]: count for symbol, count in counts.items()},
        "probabilities": {alphabet[symbol]: (count + 1 / 2) / total for symbol, count in counts.items()},
        "unseen_probability": 1 / 2 / total,
    }
