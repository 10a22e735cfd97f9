"""Definitions in exact fractions, for the tests of inference on sequences."""

import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).resolve().parents[3] / "shared/data/sequences"


def digits(text):
    return [int(digit) for digit in text]


def published(name):
    if not (DATA / name).exists():
        pytest.skip("needs ../shared/data/sequences")
    return "".join(line.strip() for line in (DATA / name).read_text().splitlines() if line[:1] != ">")


def events(history, depth):
    """Each symbol after the first `depth`, with its context."""
    return [(tuple(history[t - depth : t][::-1]), history[t]) for t in range(depth, len(history))]


def kt(symbols, k, alpha=Fraction(1, 2)):
    numerator = math.prod(n + alpha for count in Counter(symbols).values() for n in range(count))
    return Fraction(numerator) / math.prod(n + k * alpha for n in range(len(symbols)))


def weighted(pairs, k, depth, stop=Fraction(1, 2), alpha=Fraction(1, 2), level=0):
    """In a context, None stands before the beginning: it is a child of its own, and a leaf."""
    estimate = kt([symbol for _, symbol in pairs], k, alpha)
    if level == depth or not pairs or (level and pairs[0][0][level - 1] is None):
        return estimate
    children = ([pair for pair in pairs if pair[0][level] == older] for older in [*range(k), None])
    return stop * estimate + (1 - stop) * math.prod(
        weighted(each, k, depth, stop, alpha, level + 1) for each in children
    )


def chain(transitions, length, random):
    """Draw from a chain of order 1, after time for it to settle."""
    cumulative, symbols = np.cumsum(transitions, axis=1)[:, :-1], [0]
    for uniform in random.random(length + 99):
        symbols.append(int(cumulative[symbols[-1]].searchsorted(uniform)))
    return np.array(symbols[100:])
