"""Context-tree weighting on any alphabet (Willems, Shtarkov and Tjalkens, 1995).

Each context gives the symbols that have followed it the probability

    P_w = stop * P_kt + (1 - stop) * the product of its children's P_w,

and P_w = P_kt at full depth. A symbol changes only the contexts on one path. So the forecast, which is
P_w after the symbol over P_w before it, is an average of the context's own KT estimate and the forecast
of its one child on the path, weighted by the two terms above. A node keeps only their ratio, the odds.
"""

from typing import Any

from ctwzip.native.jit import Array, kernel
from ctwzip.theory.kernels.layout import BIG, ROOT
from ctwzip.theory.kernels.trie import Trie, advance, extend_path, find, follow, has_room, look_ahead


@kernel
def kt_estimate(count: int, total: int, k: int) -> float:
    return (count + 1 / 2) / (total + k / 2)


@kernel
def weights(context: Any) -> tuple[float, float]:
    """Return the shares of P_w's two terms: the posterior probabilities of stopping and of splitting."""
    if context.scale > 0:
        return 1.0, 0.0
    if context.scale < 0:
        return 0.0, 1.0
    split = 1 / (context.odds + 1)
    return context.odds * split, split


@kernel
def multiply_odds(context: Any, factor: float) -> None:
    """Odds are never clipped: a context that has lost a million bits must win them all back."""
    odds = context.odds * factor
    if odds > (1.0 if context.scale < 0 else BIG):
        odds /= BIG
        context.scale += 1
    elif odds < (1.0 if context.scale > 0 else 1 / BIG):
        odds *= BIG
        context.scale -= 1
    context.odds = odds


@kernel
def weigh(context: Any, follower: Any, k: int, is_deepest: bool, deeper: float) -> float:
    """Count a symbol in one context, and return its probability there. `deeper` is the child's."""
    weighted = estimate = kt_estimate(follower.count, context.total, k)
    if not is_deepest:
        stop, split = weights(context)
        multiply_odds(context, estimate / deeper)
        weighted = stop * estimate + split * deeper
    follower.count += 1
    context.total += 1
    return weighted


@kernel
def learn_symbol(trie: Trie) -> float:
    """Count the symbol that leads to `next_path`, and return the probability that it had."""
    k, full_depth = trie.header[0].k, trie.header[0].depth
    weighted = 0.0
    for depth in range(full_depth, -1, -1):
        context, follower = trie.nodes[trie.path[depth]], trie.nodes[trie.next_path[depth + 1]]
        weighted = weigh(context, follower, k, depth == full_depth, weighted)
    return weighted


@kernel
def learn(trie: Trie, symbols: Array, probabilities: Array) -> int:
    """Learn symbols while there is room for their nodes, and return how many were learnt.

    The first `depth` symbols of all are the past: context only, with no probability.
    """
    header = trie.header[0]
    for position in range(len(symbols)):
        if not has_room(trie):
            return position
        extend_path(trie, symbols[position])
        look_ahead(trie, symbols[min(position + 1, len(symbols) - 1)])
        if header.known < header.depth:
            header.known += 1
        else:
            probabilities[position] = learn_symbol(trie)
        advance(trie)
    return len(symbols)


@kernel
def predict(trie: Trie, probabilities: Array) -> int:
    """Write the forecast of every symbol."""
    k, full_depth = trie.header[0].k, trie.header[0].depth
    for symbol in range(k):
        # From the root down, since a symbol that is new to a context is new to all longer ones.
        probability, reach, seen = 0.0, 1.0, True
        for depth in range(trie.header[0].known + 1):
            context = trie.nodes[trie.path[depth]]
            follower = find(trie, trie.path[depth], symbol) if seen else ROOT
            seen = follower != ROOT
            stop, split = weights(context) if depth < full_depth else (1.0, 0.0)
            probability += reach * stop * kt_estimate(trie.nodes[follower].count, context.total, k)
            reach *= split
        probabilities[symbol] = probability + reach / k  # a frozen trie may lack the longer contexts
    return 0


@kernel
def forecast(trie: Trie, symbols: Array, rows: Array, frozen: int) -> int:
    """As `learn`, but write each whole forecast. If `frozen`, only the context moves on."""
    k = trie.header[0].k
    for position in range(len(symbols)):
        if not (frozen or has_room(trie)):
            return position
        predict(trie, rows[position * k : (position + 1) * k])
        if frozen:
            follow(trie, symbols[position])
        else:
            extend_path(trie, symbols[position])
            learn_symbol(trie)
            advance(trie)
    return len(symbols)
