"""Definitions in exact fractions, for the tests of inference on sequences."""

import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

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


def kt(symbols, k):
    numerator = math.prod(Fraction(2 * n + 1, 2) for count in Counter(symbols).values() for n in range(count))
    return Fraction(numerator) / math.prod(Fraction(2 * n + k, 2) for n in range(len(symbols)))


def weighted(pairs, k, depth, stop=Fraction(1, 2), level=0):
    estimate = kt([symbol for _, symbol in pairs], k)
    if level == depth or not pairs:
        return estimate
    children = ([pair for pair in pairs if pair[0][level] == older] for older in range(k))
    return stop * estimate + (1 - stop) * math.prod(
        weighted(each, k, depth, stop, level + 1) for each in children
    )
