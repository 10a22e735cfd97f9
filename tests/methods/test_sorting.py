"""The block-sorting method: round trips, its page, and bad payloads."""

import contextlib
import hashlib
import random
from pathlib import Path

import pytest

import ctwzip
from ctwzip import methods
from ctwzip.methods.sorting import column, method
from ctwzip.policy import sorting as policy
from ctwzip.policy.methods import encode
from ctwzip.transforms.histogram import histogram
from ctwzip.transforms.repeats import Division
from tests import inputs, sorted_blocks
from tests.archives import decode, noise, text
from tests.reference import sorting as reference

each_strength = pytest.mark.parametrize("strength", column.STRENGTHS)


def coded(data, strength, progress=None):
    encoded = encode(methods.Recipe(methods.SORTING, strength), data, progress=progress)
    assert decode(encoded.recipe, encoded.payload, len(data)) == data
    return encoded


@each_strength
@pytest.mark.parametrize("kind", inputs.KINDS)
def test_every_kind_shrinks_and_returns(kind, strength):
    assert coded(inputs.KINDS[kind](50_000), strength).recipe == (methods.SORTING, strength)


@each_strength
def test_short_blocks_and_odd_alphabets(strength, monkeypatch):
    monkeypatch.setattr(policy, "SHORTEST_LINKED", 0)
    rng = random.Random(strength)
    for size in range(1, 300):
        coded(b"A" * size, strength)
        letters = rng.sample(range(256), rng.choice([1, 2, 3, 30, 256]))
        coded(bytes(rng.choices(letters, [0.7**rank for rank in range(len(letters))], k=7 * size)), strength)


@pytest.mark.parametrize(
    ("kind", "strength", "flags"),
    [
        ("text", 1, method.REORDERED),
        ("program", 1, method.CALLS),
        ("program", 3, method.CALLS),
        ("pieces", 2, method.PIECES | method.REORDERED),
        ("pieces", 3, method.PIECES | method.REORDERED),
        ("program", 4, method.CALLS),
        ("program", 5, method.CALLS),
        ("long-runs", 1, 0),
    ],
)
def test_the_page_says_all_that_a_decoder_needs(kind, strength, flags):
    data = sorted_blocks.KINDS[kind]()
    encoded = coded(data, strength)
    assert (encoded.recipe.parameter, encoded.payload[0]) == (strength, flags)
    assert reference.decode(strength, encoded.payload, len(data)) == data


@each_strength
def test_runs_longer_than_a_chunk(strength, monkeypatch):
    monkeypatch.setattr(policy, "divide", lambda data, shortest_copy=0: Division(data))
    data = bytes(4 * column.CHUNK + 9) + b"\1" * column.CHUNK
    encoded = coded(data, strength)
    assert encoded.payload[0] == 0
    assert len(encoded.payload) < 500
    if strength == 1:
        assert reference.decode(strength, encoded.payload, len(data)) == data


@pytest.mark.parametrize("strengths", [(1, 2, 3), (1, 4, 5)])
def test_each_strength_is_smaller_than_the_last(strengths):
    data = Path(ctwzip.__file__).parents[1].joinpath("docs", "theory.md").read_bytes()
    first, second, third = (len(coded(data, strength).payload) for strength in strengths)
    assert first > second > third


def test_a_stretch_that_recurs_in_the_column_costs_less_the_second_time():
    rng = random.Random(0)
    once = rng.randbytes(8000)
    twice, unlike = (column.with_margins(16_000) for _ in range(2))
    twice.view[:], unlike.view[:] = once * 2, once + rng.randbytes(8000)

    def length(rows):
        counts = histogram(rows)
        return column.Coding(5, False, rows, b"", column.most_frequent(counts), counts).step(0, len(rows))

    assert length(twice) < 0.9 * length(unlike)


def test_a_small_block_goes_without_counts():
    assert coded(text(2000), 5) == coded(text(2000), 1)


@each_strength
def test_the_code_is_as_long_as_the_log_loss(strength):
    encoded = coded(inputs.log(100_000), strength)
    assert 0 <= 8 * len(encoded.payload) - encoded.log_loss < 24


@each_strength
def test_noise_and_repeats_bypass_the_model(strength):
    assert coded(noise(50_000), strength).recipe.method == methods.STORED
    assert len(coded(bytes(1 << 20), strength).payload) < 40
    assert len(coded(noise(50_000) * 3, strength).payload) < 50_020
    plain = len(coded(text(50_000), strength).payload)
    assert len(coded(text(50_000) + noise(20 * 4096), strength).payload) < plain + 20 * 4096 + 500


@each_strength
def test_progress_adds_up(strength):
    data, forth, back = text(300_000) + bytes(50_000), [], []
    encoded = coded(data, strength, forth.append)
    decode(encoded.recipe, encoded.payload, len(data), progress=back.append)
    assert sum(forth) == sum(back) == len(data)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("flags", "flags"),
        ("entry", "starts at a row"),
        ("counts", "add up"),
        ("long-run", "not fit"),
        ("spent-byte", "not fit"),
    ],
)
def test_an_impossible_payload_is_refused(fault, words):
    strength, size, payload = sorted_blocks.impossible()[fault]
    with pytest.raises(ctwzip.CorruptError, match=words):
        decode(methods.Recipe(methods.SORTING, strength), payload, size)
    with pytest.raises(ValueError):
        reference.decode(strength, payload, size)


@each_strength
def test_any_code_gives_an_error_or_a_block(strength):
    rng, data = random.Random(strength), inputs.program(9000)
    recipe, payload, _ = coded(data, strength)
    for _ in range(150):
        cut = rng.randrange(len(payload))
        spoilt = payload[:cut] + rng.choice([rng.randbytes(900), b"\xff" * 900, b""])
        with contextlib.suppress(ctwzip.CorruptError):
            assert len(decode(recipe, spoilt, len(data))) == len(data)


@pytest.mark.parametrize(("units", "digest"), [(32, "c8cbc252242828c3"), (8, "e987a26befdd958c")])
def test_the_networks_are_as_released(units, digest):
    assert hashlib.sha256(column.first_weights(units)).hexdigest()[:16] == digest
