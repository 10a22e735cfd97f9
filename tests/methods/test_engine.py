"""The engine's choices and round trips, block by block."""

import pickle
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctwzip import CorruptError, Dictionary
from ctwzip.coding.varint import FieldReader
from ctwzip.methods import DEFAULT, FAST, STORED, STRONG, Recipe
from ctwzip.methods.engine import profile
from ctwzip.policy.methods import encode
from tests import inputs
from tests.archives import decode, noise, text

every_method = pytest.mark.parametrize("method", [FAST, DEFAULT, STRONG], ids=["fast", "default", "strong"])


def round_trip(method, data, table_bits=24, dictionary=None):
    done = []
    encoded = encode(Recipe(method, table_bits), data, dictionary, done.append)
    assert decode(encoded.recipe, encoded.payload, len(data), dictionary, done.append) == data
    assert sum(done) == 2 * len(data)
    assert len(encoded.payload) <= len(data)
    return encoded


def size_of(method, data, **options):
    return len(round_trip(method, data, **options).payload)


def profile_of(encoded):
    return profile.read(FieldReader(encoded.payload))[0]


@every_method
@pytest.mark.parametrize("kind", inputs.KINDS)
def test_every_kind_beats_deflate_and_tracks_its_log_loss(method, kind):
    data = inputs.KINDS[kind](30_000)
    encoded = round_trip(method, data)
    assert len(encoded.payload) < len(zlib.compress(data, 9))
    head = profile.write(*profile.read(FieldReader(encoded.payload)))
    assert len(encoded.payload) - len(head) == pytest.approx(encoded.log_loss / 8, abs=2)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("prose", ("prose", 0, False)),
        ("markup", ("text", 0, False)),
        ("readings", ("digits", 0, False)),
        ("cyrillic", ("wide", 0, False)),
        ("utf16", ("wide", 2, False)),
        ("program", ("binary", 0, True)),
        ("samples", ("numbers", 2, False)),
    ],
)
def test_the_survey_tells_the_kinds_apart(kind, expected):
    chosen = profile_of(round_trip(DEFAULT, inputs.KINDS[kind](60_000)))
    assert (chosen.kind, chosen.record_length, chosen.filters_calls) == expected


def test_the_record_length_is_found():
    assert profile_of(round_trip(DEFAULT, inputs.table(30_000))).record_length == 23


@every_method
def test_every_short_run(method):
    for length in range(301):
        round_trip(method, b"A" * length)


PARTS = st.tuples(
    st.sampled_from([noise, lambda size, _: bytes(size), *inputs.KINDS.values()]), st.integers(2, 9000)
)


@every_method
@settings(max_examples=25)
@given(st.lists(PARTS, max_size=5))
def test_any_mixture_of_kinds(method, parts):
    round_trip(method, b"".join(make(size, 0) for make, size in parts))


@every_method
def test_the_smallest_table_overfilled(method):
    assert round_trip(method, inputs.program(100_000), table_bits=16).recipe == (method, 16)


def test_a_small_block_gets_a_small_table():
    assert round_trip(DEFAULT, text(1000), table_bits=30).recipe.parameter <= 18


def test_a_large_fast_block_is_coded_in_substreams():
    assert profile_of(round_trip(FAST, text((1 << 20) + 3))).substreams == 4


@every_method
@pytest.mark.parametrize("data", [noise(200_000), zlib.compress(text(600_000))], ids=["random", "deflated"])
def test_noise_is_stored(method, data):
    assert round_trip(method, data).recipe.method == STORED


@every_method
def test_text_after_noise_is_still_modelled(method):
    assert size_of(method, noise(100_000) + text(50_000)) < 100_000 + size_of(method, text(50_000)) + 1000


@every_method
@pytest.mark.parametrize(
    ("size", "gap", "copies"), [(300, 0, 99), (3000, 0, 9), (50_000, 0, 2), (9000, 900_000, 1)]
)
def test_repeated_noise_costs_one_copy(method, size, gap, copies):
    assert size_of(method, noise(size) + noise(gap, 1) + noise(size) * copies) - gap <= 1.05 * size


def test_noise_repeated_in_short_pieces():
    original, rng = noise(100_000), random.Random(1)
    pieces = [original[start : start + 250] for start in range(0, 100_000, 250)]
    assert size_of(DEFAULT, original + b"".join(rng.sample(pieces, len(pieces)))) <= 105_000


def test_bytes_with_a_flat_histogram_are_not_taken_for_noise():
    rng = random.Random(4)
    ramps = b"".join(bytes(range(256))[rng.randrange(9) :] for _ in range(400))
    assert size_of(DEFAULT, ramps) < len(ramps) // 20


@every_method
def test_zeros(method):
    assert size_of(method, bytes(8 << 20)) < 64


@every_method
def test_a_dictionary_helps_and_is_unchanged_by_use(method):
    data = text(21_000)
    dictionary, record = Dictionary(data[:20_000]), data[20_000:]
    first = round_trip(method, record, dictionary=dictionary)
    assert len(first.payload) < 0.8 * size_of(method, record)
    round_trip(method, inputs.program(3000), dictionary=dictionary)
    for same in (dictionary, pickle.loads(pickle.dumps(dictionary))):
        assert round_trip(method, record, dictionary=same) == first


@every_method
@pytest.mark.parametrize("sample", [b"", b"x", inputs.samples(9000)], ids=["empty", "one byte", "samples"])
@pytest.mark.parametrize("size", [500, 70_000])
def test_a_dictionary_unlike_the_data(method, sample, size):
    assert size_of(method, text(size), dictionary=Dictionary(sample)) < size


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("", "ends within"),
        ("06", "names a model"),
        ("10 ffffffffff", "too long"),
        ("10 808004", "records are too long"),
        ("20 00 8102", "lists its bytes wrongly"),
        ("20 00 00", "lists its bytes wrongly"),
        ("20 8002 00", "malformed"),
        ("20 00 01 ff01 00", "malformed"),
        ("20 00 02 fe01 07", "malformed"),
        ("20 00 22 de01 555555555555555501", "malformed"),
        ("80 01 00 03 01", "outside"),
        ("80 01 05 03 06", "outside"),
        ("80 01 05 03 00", "outside"),
        ("80 01 09 04 0000", "outside"),
        ("80 01 00 00", "outside"),
        ("80 01 00 08 00", "ends within"),
    ],
)
def test_a_bad_head_names_its_fault(payload, cause):
    with pytest.raises(CorruptError, match=cause):
        decode(Recipe(DEFAULT, 16), bytes.fromhex(payload), 10)
