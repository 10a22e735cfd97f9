import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctwzip
from ctwzip import Dictionary
from ctwzip.methods import TEXTBOOK, Recipe
from ctwzip.policy.methods import encode
from tests.archives import decode, text

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="the Calgary corpus is not in ../shared"
)

# Bits per byte at depth 48: Bellemare, Veness and Talvitie, Skip Context Tree Switching (2014), Table 1.
PUBLISHED = {
    "bib": 2.25, "book1": 2.31, "book2": 2.12, "geo": 5.01, "news": 2.78, "obj1": 4.63, "obj2": 3.19,
    "paper1": 2.84, "paper2": 2.59, "pic": 0.90, "progc": 3.00, "progl": 2.11, "progp": 2.24, "trans": 2.09,
}  # fmt: skip


def log_loss(data, depth, dictionary=None):
    encoded = encode(Recipe(TEXTBOOK, depth), data, dictionary)
    assert encoded.recipe == (TEXTBOOK, depth)
    assert decode(encoded.recipe, encoded.payload, len(data), dictionary) == data
    assert len(encoded.payload) <= encoded.log_loss / 8 + 2
    return encoded.log_loss


def by_definition(data, depth):
    """-log2 P_w, straight from the recursion over whole sequences."""
    bits = [0] * depth + [byte >> place & 1 for byte in data for place in range(8)]

    def weighted(times, level):
        if not times:
            return 0.0
        ones = sum(bits[time] for time in times)
        own = math.lgamma(ones + 0.5) + math.lgamma(len(times) - ones + 0.5) - math.lgamma(len(times) + 1)
        own -= math.log(math.pi)
        if level == depth:
            return own
        split = sum(weighted([t for t in times if bits[t - 1 - level] == side], level + 1) for side in (0, 1))
        return max(own, split) + math.log1p(math.exp(-abs(own - split))) - math.log(2)

    return -weighted(range(depth, len(bits)), 0) / math.log(2)


@settings(max_examples=30)
@given(st.binary(min_size=1, max_size=12), st.sampled_from([0, 1, 2, 7, 24, 63, 64]))
def test_the_loss_is_that_of_the_definition(piece, depth):
    data = (piece + bytes(20)) * 3
    assert log_loss(data, depth) == pytest.approx(by_definition(data, depth), rel=1e-9)


def test_a_weight_comes_back_from_beyond_the_range_of_a_float():
    data = b"\x55" * 400 + b"\x0f" * 3000 + b"\x33" * 6000 + bytes(5000)
    assert log_loss(data, 1) == pytest.approx(by_definition(data, 1), rel=1e-9)


def test_a_dictionary_is_a_prefix():
    data = text(3000)
    primed = log_loss(data[2000:], 24, Dictionary(data[:2000]))
    assert primed == pytest.approx(log_loss(data, 24) - log_loss(data[:2000], 24), rel=1e-9)


def test_a_megabyte_of_zeros_costs_what_kt_says():
    assert log_loss(bytes(1 << 20), 48) == pytest.approx(0.5 * math.log2(math.pi * (1 << 23)), abs=1e-3)


@needs_shared
@pytest.mark.parametrize("number", range(11))
def test_archives_are_near_the_ideal_lengths(number):
    case = json.loads((SHARED / "theory" / "real-data.json").read_text())["textbook_ctw"]["cases"][number]
    data, ideal = (SHARED / case["input"]["file"]).read_bytes(), case["value"]["ideal_bytes"]
    assert (
        ideal
        <= len(ctwzip.compress(data, model="textbook", depth=case["input"]["depth"]))
        <= ideal * 1.0001 + 32
    )


@needs_shared
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_row(name):
    data = (SHARED / "data" / "calgary" / name).read_bytes()
    loss = encode(Recipe(TEXTBOOK, 48), data).log_loss
    assert loss / len(data) == pytest.approx(PUBLISHED[name], abs=0.01)
