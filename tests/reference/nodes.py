"""docs/methods/engine.md, "Nodes". The reals are arrays of binary32, so each operation rounds to that."""

from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    """The bits of each field."""

    estimate: int
    weight: int
    history: int
    visits: int


WITHOUT_MIXER = Layout(16, 9, 0, 7)
WITH_MIXER = Layout(14, 6, 6, 6)


class Nodes:
    """The nodes in some words. Each rate is an array that holds the value of each node's lane."""

    def __init__(self, words, layout, rates):
        self.layout, self.rates = layout, rates
        words = np.array(words, np.int64)
        self.seen = words != 0
        self.estimate = (words >> 32 - layout.estimate).astype(np.float32) / 2.0**layout.estimate
        weight = words >> layout.history + layout.visits & 2**layout.weight - 1
        self.weight = weight.astype(np.float32) / 2.0**layout.weight
        self.history = words >> layout.visits & 2**layout.history - 1
        self.visits = (words & 2**layout.visits - 1).astype(np.float32)

    def weigh(self, c):
        return self.weight * self.estimate + (1 - self.weight) * c

    def beyond(self):
        return np.where(self.seen, (self.estimate - 0.5) * self.rates["beyond"] + 0.5, 0.5)

    def learn(self, bit, w, p, rounding):
        """The new words."""
        rates, seen, layout = self.rates, self.seen, self.layout
        e = np.where(seen, self.estimate, rates["inherit"] * (p - np.float32(0.5)) + 0.5)
        error = bit - e
        forgotten = (np.maximum(self.visits - rates["patience"], 0) * rates["discount"]) * (error * error)
        visits = (self.visits - forgotten) + 1
        estimate = e + error / (visits + np.where(seen, rates["pseudo_count"], rates["first_pseudo_count"]))
        posterior = self.weight * ((self.estimate - (1 - bit)) / (w - (1 - bit)))
        weight = np.where(seen, posterior * rates["keep"] + rates["share"], rates["first_weight"])

        word = fraction(estimate, layout.estimate, rounding) << layout.weight
        word |= fraction(weight, layout.weight, rounding)
        if layout.history:
            h = 2 * np.maximum(self.history, 1) + bit
            word = word << layout.history | np.where(h < 64, h, (h | 32) & 63)
        visits = np.minimum((visits + rounding).astype(np.int64), 2**layout.visits - 1)
        return (word << layout.visits | visits).tolist()


def fraction(value, bits, rounding):
    return np.minimum(np.maximum((value * 2.0**bits + rounding).astype(np.int64), 1), 2**bits - 1)
