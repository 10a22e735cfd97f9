"""Context-tree weighting on any alphabet (Willems, Shtarkov and Tjalkens, 1995).

Each context gives the symbols that have followed it the probability

    P_w = stop * P_kt + (1 - stop) * the product of its children's P_w,

and P_w = P_kt at full depth. A symbol changes only the contexts on one path. So the forecast, which is
P_w after the symbol over P_w before it, is an average of the context's own KT estimate and the forecast
of its one child on the path, weighted by the two terms above. A node keeps only their ratio, the odds.
"""

from typing import Any

from ctwzip.native.jit import Array, kernel
from ctwzip.theory.kernels.layout import BIG, RESTART, ROOT
from ctwzip.theory.kernels.trie import TrieArrays, advance, extend_path, find, follow, has_room, look_ahead


@kernel
def kt_estimate(header: Any, count: int, total: int) -> float:
    """Krichevsky and Trofimov's has alpha = 1/2."""
    return float((count + header.alpha) / (total + header.k * header.alpha))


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
def weigh(header: Any, context: Any, follower: Any, is_deepest: bool, deeper: float) -> float:
    """Count a symbol in one context, and return its probability there. `deeper` is the child's."""
    weighted = estimate = kt_estimate(header, follower.count, context.total)
    if not is_deepest:
        stop, split = weights(context)
        multiply_odds(context, estimate / deeper)
        weighted = stop * estimate + split * deeper
    follower.count += 1
    context.total += 1
    return weighted


@kernel
def learn_symbol(trie: TrieArrays) -> float:
    """Count the symbol that leads to `next_path`, and return the probability that it had."""
    header = trie.header[0]
    weighted = 0.0
    for depth in range(header.depth, -1, -1):
        context, follower = trie.nodes[trie.path[depth]], trie.nodes[trie.next_path[depth + 1]]
        weighted = weigh(header, context, follower, depth == header.depth, weighted)
    return weighted


@kernel
def take(trie: TrieArrays, symbol: int, following: int) -> float:
    """Learn a symbol and return its probability, unless it is part of a sequence's past, or RESTART."""
    header, probability = trie.header[0], 1.0
    if symbol == RESTART:
        header.known = 0
        return probability
    extend_path(trie, symbol)
    look_ahead(trie, following)
    if header.known < header.depth:
        header.known += 1
    else:
        probability = learn_symbol(trie)
    advance(trie)
    return probability


@kernel
def learn(trie: TrieArrays, symbols: Array, probabilities: Array) -> int:
    """Learn symbols while there is room for their nodes, and return how many were learnt."""
    for position in range(len(symbols)):
        if not has_room(trie):
            return position
        probabilities[position] = take(trie, symbols[position], symbols[min(position + 1, len(symbols) - 1)])
    return len(symbols)


@kernel
def predict(trie: TrieArrays, probabilities: Array) -> int:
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
            probability += (
                reach * stop * kt_estimate(trie.header[0], trie.nodes[follower].count, context.total)
            )
            reach *= split
        probabilities[symbol] = probability + reach / k  # a frozen trie may lack the longer contexts
    return 0


@kernel
def forecast(trie: TrieArrays, symbols: Array, rows: Array, frozen: int) -> int:
    """As `learn`, but write each whole forecast. If `frozen`, only the context moves on."""
    k = trie.header[0].k
    for position in range(len(symbols)):
        if not (frozen or has_room(trie)):
            return position
        predict(trie, rows[position * k : (position + 1) * k])
        if frozen:
            follow(trie, symbols[position])
        else:
            take(trie, symbols[position], symbols[min(position + 1, len(symbols) - 1)])
    return len(symbols)


@kernel
def spread(trie: TrieArrays, contexts: Array, chances: Array, row: Array, total: Array, later: Array) -> int:
    """Take a frozen trie one step on, from each of the nodes `contexts`, which have these `chances`.

    Add the forecast to `total`, and the chance of being the next context to each node's place in `later`.
    """
    header = trie.header[0]
    for index in range(len(contexts)):
        node = contexts[index]
        header.known = trie.nodes[node].length
        for depth in range(header.known, 0, -1):
            trie.path[depth], node = node, trie.nodes[node].parent
        predict(trie, row)
        for symbol in range(header.k):
            depth, longest = min(header.known, header.depth - 1), ROOT
            while depth >= 0 and longest == ROOT:
                depth, longest = depth - 1, find(trie, trie.path[depth], symbol)
            total[symbol] += chances[index] * row[symbol]
            later[longest] += chances[index] * row[symbol]
    return 0
