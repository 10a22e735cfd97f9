"""docs/layers/deflate.md: questions, dynamic heads and Huffman lengths."""

import collections
import dataclasses

from tests.reference.coder import Decoder

RUN_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
RUNS = {18: (11, 7), 17: (3, 3), 16: (3, 2)}  # the least count, and extra bits


class Questions:
    def __init__(self, code):
        self.decoder, self.counts = Decoder(code), collections.defaultdict(lambda: [0, 0])

    def ask(self, question, *context):
        general, special = self.counts[question], self.counts[question, context]
        prior = (4 * general[1] + 1) * 2**32 // (4 * sum(general) + 2)
        answer = self.decoder.decode((special[1] * 2**32 + 4 * prior) // (sum(special) + 4))
        for pair in (general, special):
            pair[answer] += 1
            if sum(pair) == 1024:
                pair[:] = pair[0] // 2, pair[1] // 2
        return bool(answer)

    def raw(self, k):
        return sum((1 - self.decoder.decode(2**31)) << place for place in reversed(range(k)))

    def field(self, name, guess, k):
        return guess if self.ask("FIELD_RIGHT", name) else self.raw(k)

    def number(self, question):
        k = next((k for k in range(15) if self.ask(question, k)), 15)
        return k if k < 2 else 2 ** (k - 1) + self.raw(k - 1)


def read_head(questions, literal_counts, distance_counts):
    """Return the lengths of the two codes, the runs as (symbol, count), and the lengths of their code."""
    literals = read_lengths(questions, "literals", huffman(literal_counts, 288, 15), 257, 5, 15)
    distances = read_lengths(questions, "distances", huffman(distance_counts, 32, 15), 1, 5, 15)
    runs, at = [], 0
    while at < len(literals + distances):
        runs.append(read_run(questions, literals + distances, at, len(literals)))
        at += runs[-1][1]
    guesses = huffman(collections.Counter(symbol for symbol, _ in runs), 19, 7)
    return (
        literals,
        distances,
        runs,
        read_lengths(questions, "runs", [guesses[s] for s in RUN_ORDER], 4, 4, 7),
    )


def read_lengths(questions, name, guesses, least, bits, limit):
    used = max(symbol + 1 for symbol, guess in enumerate(guesses) if guess)
    lengths, previous, missed = [], limit, False
    for guess in guesses[: least + questions.field(name, max(used - least, 0), bits)]:
        missed, length = not questions.ask("CODE_LENGTH_RIGHT", guess, missed, limit), guess
        for step in range(2 * limit + 1) if missed else ():
            length = (guess or previous) + ((step + 1) // 2 if step % 2 else -step // 2)
            if (
                length != guess
                and 0 <= length <= limit
                and questions.ask("THIS_CODE_LENGTH", min(step, 15), guess)
            ):
                break
        lengths.append(max(length, 0))
        previous = lengths[-1] or previous
    return lengths


def read_run(questions, lengths, at, literals):
    def most(symbol, end):
        if symbol == 16 and at == 0:
            return 0
        (least, extra), value, count = RUNS[symbol], lengths[at - 1] if symbol == 16 else 0, 0
        while at + count < end and lengths[at + count] == value:
            count += 1
        return min(count, least + 2**extra - 1) if count >= least else 0

    end = literals if at < literals else len(lengths)
    guesses = [(s, 0 if s == 16 and at == literals else most(s, end)) for s in RUNS] + [(lengths[at], 1)]
    choice = next(number for number, (_, count) in enumerate(guesses) if count)
    if questions.ask("RUN_RIGHT", choice):
        return guesses[choice]
    for symbol, (least, extra) in RUNS.items():
        count = most(symbol, len(lengths))
        if count and questions.ask("THIS_RUN", choice, symbol):
            longest = questions.ask("THIS_RUN", "longest", symbol)
            return symbol, count if longest else min(count, least + questions.raw(extra))
    return guesses[3]


@dataclasses.dataclass
class Node:
    key: tuple  # frequency, height
    symbol: int | None = None
    parent: "Node | None" = None
    depth: int = 0


def sift(heap, at):
    while 2 * at < len(heap):
        child = 2 * at + (2 * at + 1 < len(heap) and heap[2 * at + 1].key <= heap[2 * at].key)
        if heap[at].key <= heap[child].key:
            return
        heap[at], heap[child], at = heap[child], heap[at], child


def huffman(frequencies, size, limit):
    leaves = [Node((count, 0), symbol) for symbol, count in sorted(frequencies.items())]
    while len(leaves) < 2:
        highest = max((leaf.symbol for leaf in leaves), default=-1)
        leaves.append(Node((1, 0), highest + 1 if highest < 2 else 0))
    heap, taken = [None, *leaves], []
    for at in range(len(leaves) // 2, 0, -1):
        sift(heap, at)
    while len(heap) > 2:
        first, heap[1] = heap[1], heap.pop()
        sift(heap, 1)
        second = heap[1]
        key = first.key[0] + second.key[0], max(first.key[1], second.key[1]) + 1
        heap[1] = first.parent = second.parent = Node(key)
        sift(heap, 1)
        taken += [first, second]
    excesses = 0
    for node in reversed(taken):
        node.depth, excesses = min(node.parent.depth + 1, limit), excesses + (node.parent.depth == limit)
    leaves = [node for node in taken if node.symbol is not None]
    depths = [leaf.depth for leaf in leaves]
    for _ in range(excesses // 2):
        depth = max(depth for depth in depths if depth < limit)
        depths.remove(depth)
        depths.remove(limit)
        depths = sorted([*depths, depth + 1, depth + 1], reverse=True)
    lengths = {leaf.symbol: depth for leaf, depth in zip(leaves, depths, strict=True)}
    return [lengths.get(symbol, 0) for symbol in range(size)]
