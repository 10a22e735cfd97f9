"""Binary context-tree weighting with an arithmetic coder, to be read from top to bottom.

    python examples/ctw.py compress FILE PACKED
    python examples/ctw.py decompress PACKED FILE

The model is that of Willems, Shtarkov and Tjalkens (1995), and the coder that of Witten, Neal and Cleary
(1987). It codes about a kilobyte a second, and its files are not ctwzip's archives.
"""

import argparse
import decimal
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

DEPTH = 24  # bits of context
HALF, QUARTER = 1 << 31, 1 << 30  # of the coder's 32-bit range
decimal.getcontext().Emin = decimal.MIN_EMIN  # a whole file's probability is far too small for a float


class Node(NamedTuple):
    """What is known of the bits that have followed one context."""

    counts: tuple[int, int] = (0, 0)  # of zeros and of ones
    estimate: Decimal = Decimal(1)  # P_kt: their probability, if an older bit makes no difference
    weighted: Decimal = Decimal(1)  # P_w: their probability, averaged over all trees below this node


UNSEEN = Node()


class Model:
    def __init__(self, depth: int) -> None:
        self.past = "0" * depth  # the latest bit first
        self.nodes: dict[str, Node] = {}  # by context; the root's is empty

    def path_after(self, bit: int) -> dict[str, Node]:
        """Return the nodes from the deepest context up to the root, as they would be after `bit`."""
        path: dict[str, Node] = {}
        for depth in range(len(self.past), -1, -1):
            context = self.past[:depth]
            counts, estimate, _ = self.nodes.get(context, UNSEEN)
            weighted = estimate = estimate * (counts[bit] + Decimal("0.5")) / (sum(counts) + 1)  # KT's rule
            if depth < len(self.past):
                zero, one = (path.get(context + b) or self.nodes.get(context + b, UNSEEN) for b in "01")
                weighted = (estimate + zero.weighted * one.weighted) / 2  # P_w = 1/2 P_kt + 1/2 P_w0 P_w1
            path[context] = Node((counts[0] + 1 - bit, counts[1] + bit), estimate, weighted)
        return path

    def probability(self, bit: int) -> Decimal:
        return self.path_after(bit)[""].weighted / self.nodes.get("", UNSEEN).weighted

    def learn(self, bit: int) -> None:
        self.nodes.update(self.path_after(bit))
        self.past = (str(bit) + self.past)[:-1]


class Interval:
    """The numbers from `low` up to `high`, whose digits could still be the code."""

    def __init__(self) -> None:
        self.low, self.high = 0, 2 * HALF

    def split(self, probability_of_zero: Decimal) -> int:
        """Return where the zero's part ends and the one's begins. Neither is ever empty."""
        size = self.high - self.low
        return self.low + min(max(round(size * probability_of_zero), 1), size - 1)

    def narrow(self, split: int, bit: int) -> Iterator[int]:
        """Keep the bit's part. While that fits in half the range, zoom in, and yield where the half began."""
        self.low, self.high = (split, self.high) if bit else (self.low, split)
        while fits := [
            start for start in (0, HALF, QUARTER) if start <= self.low < self.high <= start + HALF
        ]:
            self.low, self.high = 2 * (self.low - fits[0]), 2 * (self.high - fits[0])
            yield fits[0]


def encode(bits: Iterable[int], model: Model) -> list[int]:
    interval, halves = Interval(), list[int]()
    for bit in bits:
        halves += interval.narrow(interval.split(model.probability(0)), bit)
        model.learn(bit)
    halves += [QUARTER, 0 if interval.low < QUARTER else HALF]  # a quarter that lies wholly inside
    code, undecided = [], 0
    for start in halves:
        if start == QUARTER:  # the middle half: its digit is the opposite of the next one that is settled
            undecided += 1
        else:
            code += [start // HALF] + [1 - start // HALF] * undecided
            undecided = 0
    return code


def decode(code: Iterable[int], count: int, model: Model) -> Iterator[int]:
    interval, digits = Interval(), chain(code, repeat(0))
    value = sum(next(digits) << place for place in reversed(range(32)))
    for _ in range(count):
        split = interval.split(model.probability(0))
        bit = int(value >= split)
        for start in interval.narrow(split, bit):
            value = 2 * (value - start) + next(digits)
        model.learn(bit)
        yield bit


def to_bits(data: bytes) -> list[int]:
    return [byte >> n & 1 for byte in data for n in range(8)]


def to_bytes(bits: list[int]) -> bytes:
    return bytes(sum(b << n for n, b in enumerate(bits[at : at + 8])) for at in range(0, len(bits), 8))


def compress(data: bytes, depth: int = DEPTH) -> bytes:
    """Four bytes give the size, and the code follows."""
    return len(data).to_bytes(4) + to_bytes(encode(to_bits(data), Model(depth)))


def decompress(packed: bytes, depth: int = DEPTH) -> bytes:
    return to_bytes(list(decode(to_bits(packed[4:]), 8 * int.from_bytes(packed[:4]), Model(depth))))


if __name__ == "__main__":
    actions = {"compress": compress, "decompress": decompress}
    parser = argparse.ArgumentParser(description="Binary context-tree weighting, as published.")
    parser.add_argument("action", choices=actions)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    source = arguments.source.read_bytes()
    with arguments.target.open("xb") as target:  # which refuses to replace a file
        target.write(actions[arguments.action](source))
