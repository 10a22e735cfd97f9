"""Suffix sorting against Python's own, and the transform there and back."""

import itertools
import random

import pytest

from ctwzip.native import Buffer
from ctwzip.transforms import burrows_wheeler, suffixes
from ctwzip.transforms.kernels.passes import OVERREAD
from tests.archives import noise, text


def padded(data, filler=b"\xff"):
    """What follows a text must not matter."""
    return Buffer.holding(data, filler * OVERREAD).part(0, len(data))


def check_order(data, filler=b"\xff"):
    found = suffixes.suffix_array(padded(data, filler), None).view.cast("i").tolist()
    assert found == sorted(range(len(data)), key=lambda start: data[start:])


def fibonacci(size):
    earlier, later = b"b", b"a"
    while len(later) < size:
        earlier, later = later, later + earlier
    return later[:size]


HARD = {
    "fibonacci": fibonacci,
    "thue-morse": lambda size: bytes(at.bit_count() % 2 for at in range(size)),
    "period": lambda size: (text(333) * size)[:size],
    "run": bytes,
    "rising runs": lambda size: bytes(sorted(noise(size), key=lambda byte: byte >> 6)).translate(
        bytes(b >> 6 for b in range(256))
    ),
    "long valleys": lambda size: ((b"b" + b"a" * 70 + b"c" * 40) * size)[: size - 1] + b"d",
    "valleys at every other byte": lambda size: bytes(
        byte >> 1 | at % 2 << 7 for at, byte in enumerate(noise(size))
    ),
    "noise": noise,
    "text": text,
}


def test_every_short_text():
    for size in range(1, 7):
        for letters in itertools.product(b"\0a\xff", repeat=size):
            check_order(bytes(letters))


def test_sizes_around_the_windows():
    rng = random.Random(0)
    for size in range(1, 400):
        check_order(
            bytes(rng.choices(b"ab\0\xff"[: rng.randint(2, 4)], k=size)), rng.choice([b"\0", b"a", b"\xff"])
        )


@pytest.mark.parametrize("chunk", [128, suffixes.CHUNK])
@pytest.mark.parametrize("kind", HARD)
def test_hard_texts(kind, chunk, monkeypatch):
    monkeypatch.setattr(suffixes, "CHUNK", chunk)
    check_order(HARD[kind](5000))


@pytest.mark.parametrize("kind", HARD)
def test_the_work_is_linear(kind, monkeypatch):
    """Each level of the recursion makes a fixed number of passes over at most half as much."""
    monkeypatch.setattr(suffixes, "CHUNK", 1024)
    chunks = []
    suffixes.suffix_array(padded(HARD[kind](1 << 17)), chunks.append)
    assert 7 * 128 <= len(chunks) <= 30 * 128


def test_banana():
    column = Buffer(6)
    assert burrows_wheeler.transform(padded(b"banana"), column, None) == [3]
    assert bytes(column.view) == b"nnbaaa"


@pytest.mark.parametrize("size", [1, 2, 32767, 32768, 100_001, (1 << 20) + 5])
def test_there_and_back(size, monkeypatch):
    monkeypatch.setattr(burrows_wheeler, "CHUNK", 10_000)
    data, column = fibonacci(size // 2) + noise(size - size // 2), Buffer(size)
    entries = burrows_wheeler.transform(padded(data), column, None)
    assert bytes(burrows_wheeler.restore(column, entries, None).view) == data


def test_more_rows_than_a_word_can_pack():
    size = (1 << 24) + 2
    column = Buffer.holding(b"a" * (size - 2), b"ba")  # of b, then a's; their suffixes sort shortest first
    stretch = -(-size // 32) | 1
    entries = [size - 1, *range(stretch - 1, size, stretch)][:32]
    assert bytes(burrows_wheeler.restore(column, entries, None).view) == b"b" + b"a" * (size - 1)
