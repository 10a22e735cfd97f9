"""docs/methods/sorting.md, from "Estimators" to "Strength 1"."""

import math
from collections import defaultdict, namedtuple
from itertools import accumulate

import numpy as np

from tests.reference.fields import require

NOBODY = 256
SYMBOLS = np.arange(32)
Panel = namedtuple("Panel", "prior in_root in_branch share knowing")
# `knowing` says which experts have an estimator for each value of which recent byte.
PANELS = {
    1: Panel((10, 8, 6, 8), (16384, 1280, 64, 2048), (32768, 2048, 96, 2048), 1 / 128, {3: 0}),
    2: Panel(
        (7, 4, 2, 5, 3, 3, 3, 5),
        (16384, 1280, 64, 6144, 6144, 2560, 320, 192),
        (32768, 2048, 96, 6144, 12288, 4096, 512, 768),
        1 / 128,
        {3: 0, 7: 1},
    ),
    4: Panel(
        (4, 4, 4, 5, 3, 2, 5, 5),
        (12288, 1280, 64, 2048, 4096, 512, 320, 96),
        (32768, 2048, 64, 6144, 8192, 512, 512, 768),
        1 / 256,
        {3: 0, 7: 1, 5: 2},
    ),
}


def pattern(number):
    return int(np.float32(number).view(np.int32))


def lg(number):
    return pattern(number) - 127 * 2**23 >> 10


def sum_by_halves(reals):
    while len(reals) > 1:
        reals = reals[: len(reals) // 2] + reals[len(reals) // 2 :]
    return reals[0]


class Estimator:
    def __init__(self, cumulative, rate):
        self.cumulative, self.rate = cumulative, rate

    def mass(self, symbol):
        return 0 if symbol is None else int(np.diff(self.cumulative, prepend=0)[symbol])

    def observe(self, symbol, slowest, runs):
        dither = runs * 633 % 1024
        goal = np.where(symbol <= SYMBOLS, 64000, 0)
        gained, lost = ((each + dither) * self.rate >> 16 for each in (goal, self.cumulative))
        self.cumulative = self.cumulative + gained - lost
        if self.rate > slowest:
            self.rate = max(self.rate - (self.rate**2 >> 16) - 1, slowest)


def mix(estimators, weights):
    """Each symbol's own mass."""
    cumulative = sum(each.cumulative * weight >> 16 for each, weight in zip(estimators, weights, strict=True))
    return (np.diff(cumulative, prepend=0) + 1).tolist()


class Node:
    """`recent` is `first`, `second`, and their follower."""

    def __init__(self, panel, slowest):
        self.panel, self.slowest, self.estimators = panel, slowest, {}
        self.leaves = {}  # the symbols of the bytes that are coded here
        self.weights = self.prior = np.array(panel.prior, np.float32) / 32
        self.mixing = (self.prior * 65536).astype(np.int64)

    def experts(self, recent):
        knowing = self.panel.knowing
        keys = [(k, recent[knowing[k]]) if k in knowing else k for k in range(len(self.slowest))]
        for number, key in enumerate(keys):
            if key not in self.estimators:
                self.estimators[key] = Estimator(2000 * (SYMBOLS + 1), 8192 if number in knowing else 21845)
        return [self.estimators[key] for key in keys]

    def masses(self, recent, refused=NOBODY):
        masses = mix(self.experts(recent), self.mixing)
        for byte in self.leaves.keys() & {recent[0], refused}:
            masses[self.leaves[byte]] = 0
        return masses

    def learn(self, recent, symbol, runs):
        experts, weights, share = self.experts(recent), self.weights, self.panel.share
        self.mixing = (weights * 65536).astype(np.int64)
        p = np.array([each.mass(symbol) + 1 for each in experts], np.float32)
        q = np.array([64001 - each.mass(self.leaves.get(recent[0])) for each in experts], np.float32)
        ratio = sum_by_halves(weights * q) / sum_by_halves(weights * p)
        self.weights = weights * ((p * ratio - q) * (3 / 2**20) + (1 - share)) + self.prior * share
        for expert, slowest in zip(experts, self.slowest, strict=True):
            expert.observe(symbol, slowest, runs)


class Bytes:
    """The model of the runs' bytes."""

    def __init__(self, frequent, panel):
        self.frequent, self.root = frequent, Node(panel, panel.in_root)
        self.branches = [Node(panel, panel.in_branch) for _ in range(8)]
        self.root.leaves = {byte: symbol for symbol, byte in enumerate(frequent)}
        for byte in set(range(256)) - set(frequent):
            self.branches[byte // 32].leaves[byte] = byte % 32

    def path(self, byte):
        if byte in self.root.leaves:
            return [(self.root, self.root.leaves[byte])]
        return [(self.root, 24 + byte // 32), (self.branches[byte // 32], byte % 32)]

    def decode(self, decoder, recent, refused=NOBODY):
        """The byte and its cost."""
        symbol, cost = decode_symbol(decoder, self.root.masses(recent, refused))
        if symbol < 24:
            return self.frequent[symbol], cost
        low, more = decode_symbol(decoder, self.branches[symbol - 24].masses(recent, refused))
        return 32 * (symbol - 24) + low, cost + more

    def learn(self, recent, byte, runs):
        for node, symbol in self.path(byte):
            node.learn(recent, symbol, runs)


def decode_symbol(decoder, masses):
    symbol = decoder.decode_symbol(list(accumulate(masses, initial=0)))
    return symbol, lg(sum(masses)) - lg(masses[symbol])


class Trends:
    def __init__(self):
        self.quick = self.slow = 0
        self.byte_quick, self.byte_slow = [0] * 256, [0] * 256

    def follow(self, byte, length):
        felt = min(lg(length), 61440)
        self.quick += (felt - self.quick) * 12 >> 6
        self.slow += (felt - self.slow) * 2 >> 6
        self.byte_quick[byte] += (felt - self.byte_quick[byte]) * 24 >> 6
        self.byte_slow[byte] += (felt - self.byte_slow[byte]) * 4 >> 6


def decode(decoder, frequent, rows):
    """The column, at strength 1."""
    model, trends, latest = Bytes(frequent, PANELS[1]), Trends(), [0] * 256
    lengths = defaultdict(lambda: Estimator(64000 - (64000 // (SYMBOLS + 2) - 64000 // 33), 5461))
    column, byte, runs = bytearray(), NOBODY, 0
    while len(column) < rows:
        runs, recent = runs + 1, [byte, NOBODY]
        byte, _ = model.decode(decoder, recent)
        model.learn(recent, byte, runs)
        recency = (min(runs - latest[byte], 64) - 1).bit_length()
        overall = math.isqrt(trends.quick + 2 * trends.slow >> 11)
        first = lengths["first", math.isqrt(trends.byte_quick[byte] >> 9), recency]
        second = lengths["second", math.isqrt(trends.byte_slow[byte] >> 9), overall]
        symbol, _ = decode_symbol(decoder, mix([first, second], [32768, 32768]))
        for estimator in (first, second):
            estimator.observe(symbol, 64, runs)
        length = symbol + 1
        if symbol >= 16:
            excess = 0
            for _ in range(27 if symbol == 31 else symbol - 13):
                excess = 2 * excess + decoder.decode(2**31)
            length = 9 + 2 ** (symbol - 13) + excess
        require(len(column) + length <= rows, "a run passes the column's end")
        column += bytes([byte]) * length
        trends.follow(byte, length)
        latest[byte] = runs
    return column
