"""The arrays layer: what it finds, what it saves, and that every byte comes back."""

import contextlib
import io
import random
import struct
import zlib

import numpy as np
import pytest

import ctwzip
from ctwzip.coding.varint import pack_varint
from ctwzip.layers.arrays import detection, headers, side
from ctwzip.layers.arrays.kernels.plan import FLOAT, FRACTION, SIGNED, UNSIGNED
from ctwzip.layers.base import Items
from tests import arrays, inputs, numeric
from tests.archives import assemble, coded_blocks, noise, text
from tests.fuzz import mutate_bytes


def deflated_size(sample):
    return len(zlib.compress(sample, 1))


def hopeless(sample):
    return 3 * len(sample)


def round_trip(data, items=None, rival=deflated_size):
    """Return the split, and its arrays."""
    encoded, decoded = [], []
    split = arrays.split(data, rival, items, encoded.append)
    assert arrays.rest_size(split.side, len(data)) == len(split.rest)
    assert arrays.join(split.side, split.rest, len(data), decoded.append) == data
    assert sum(encoded) == sum(decoded) == len(data) - len(split.rest)
    return split, [array for array, _ in side.read(split.side, len(data))]


def declared(data, items=None):
    return [
        range(each.start, each.end) for each in headers.declared_stretches(data, arrays.hints_of(data, items))
    ]


def shape_of(stretch):
    layout = stretch.layout
    return [item.size for item in layout.items], layout.row, layout.plane


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"])
def test_integers_round_trip_at_both_ends_of_their_range(order, kind):
    values, limits = numeric.walk(3000, 2).astype(order + kind), np.iinfo(kind)
    values[100::500], values[300::500] = limits.min, limits.max
    split, _ = round_trip(values.tobytes() + b"\x01"[: values.itemsize - 1], Items(order + kind, (60, 50)))
    assert len(split.side) < 0.75 * len(values)


@pytest.mark.parametrize("item_type", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8"])
def test_nans_infinities_and_negative_zero_round_trip(item_type):
    split, (array,) = round_trip(numeric.npy(numeric.awkward(item_type, 3000)), rival=hopeless)
    assert array.forms[0].has_hole
    assert len(split.rest) == 128


@pytest.mark.parametrize("item_type", ["<f4", ">f8"])
def test_decimals_cost_what_their_numerators_do(item_type):
    whole = numeric.walk(4000, 5)
    decimals = (whole / 100).astype(item_type)
    decimals[7], decimals[9] = np.nan, -0.0
    split, (array,) = round_trip(numeric.npy(decimals))
    assert (array.forms[0].kind, array.forms[0].step) == (FRACTION, 100)
    assert len(split.side) < 1.05 * len(round_trip(numeric.npy(whole))[0].side)


def test_timestamps_cost_little_more_than_their_entropy():
    count, entropy = 20_000, -sum(ways / 25 * np.log2(ways / 25) for ways in (1, 2, 3, 4, 5, 4, 3, 2, 1))
    split, _ = round_trip(numeric.timestamps(count).tobytes())
    assert split.log_loss / 8 <= len(split.side) < 1.04 * count * entropy / 8


@pytest.mark.parametrize("seed", range(12))
def test_any_bytes_round_trip_as_any_type(seed):
    rng = random.Random(seed)
    alphabet = rng.choice([[0, 255], [0, 127, 128, 255], [0] * 300 + list(range(256))])
    data = bytes(rng.choices(alphabet, k=400)) * 2 + bytes(rng.choices(alphabet, k=4000)) + bytes(8000)
    item_type = rng.choice("<>") + ["f2", "f4", "f8", "i8", "u8", "c8"][seed % 6]
    round_trip(data, Items(item_type, rng.choice([(), (9, 9, 9), (99, 3)]), rng.randrange(9)), hopeless)


@pytest.mark.parametrize(
    ("data", "start", "shape"),
    [
        (numeric.wav(numeric.stereo(400), 3), 44, ([3, 3], 0, 0)),
        (numeric.npy(np.zeros((9, 10, 11, 3), "<c8")), 128, ([4] * 6, 11, 10)),
        (numeric.npy(np.zeros((30, 20), "<M8[ns]", order="F")), 128, ([8], 30, 0)),
        (numeric.npy(np.zeros(50, [("a", "<f4", (2,)), ("b", ">u2")])), 128, ([4, 4, 2], 0, 0)),
        (b"P5 # made by hand\n40\n30 65535\n" + bytes(2400), 30, ([2], 40, 0)),
        (b"P7\nWIDTH 20\nHEIGHT 9\nDEPTH 4\nMAXVAL 255\nENDHDR\n" + bytes(720), 47, ([1] * 4, 20, 0)),
    ],
    ids=["wav", "complex", "fortran", "records", "pgm", "pam"],
)
def test_a_header_is_read_anywhere_in_a_block(data, start, shape):
    block = text(333) + data + text(500)
    assert declared(block) == [range(333 + start, 333 + len(data))]
    assert shape_of(*headers.declared_stretches(block, ())) == shape


@pytest.mark.parametrize(
    "header",
    [
        b"P6\n0 0\n255\n",
        b"P7\nWIDTH 9\nHEIGHT 9\nDEPTH 999999999\nMAXVAL 1\nENDHDR\n",
        b"P7\n\n\n\n\nENDHDR\n",
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0" + bytes(16) + b"data\xff\xff\xff\xff",
        b"RIFF\0\0\0\0WAVEdata\xff\xff\xff\xff",
        numeric.npy(np.zeros(300, "U3"))[:128],
        numeric.npy(np.zeros(300, [("a", "<f4"), ("b", "S4")]))[:128],
    ],
)
def test_a_header_that_declares_no_numbers_is_ignored(header):
    assert declared(header + bytes(5000)) == []


def test_a_header_may_lie():
    lie = numeric.wav(numeric.stereo(20))[:40] + struct.pack("<I", 2**32 - 1)
    round_trip(lie + numeric.stereo(2000).tobytes() + b"odd")
    assert arrays.split(lie + text(3000) * 4, deflated_size) is None
    # Once the trial has shown the header wrong, the bytes speak for themselves.
    _, (array,) = round_trip(lie + numeric.timestamps(4000).tobytes(), rival=lambda sample: len(sample) // 12)
    assert shape_of(*array.stretches) == ([8], 0, 0)


def test_a_later_block_of_an_array_starts_at_a_whole_record():
    assert declared(bytes(1000), Items("<i2", (9999, 3), 1001)) == [range(1, 997)]


@pytest.mark.parametrize(
    ("make", "kinds", "shape"),
    [
        (lambda: numeric.tone(20_000).astype(">i2"), [SIGNED], ([2], 0, 0)),
        (lambda: numeric.stereo(10_000), [SIGNED] * 2, ([2, 2], 0, 0)),
        (lambda: (numeric.terrain(80, 150) / 7 + 3000).astype(">f4"), [FLOAT], ([4], 150, 0)),
        (lambda: numeric.photo(100, 130), [UNSIGNED] * 3, ([1] * 3, 130, 0)),
        (lambda: (numeric.walk(6000) + 50_000) / 100, [FRACTION], ([8], 0, 0)),
    ],
    ids=["mono", "stereo", "grid", "photo", "decimals"],
)
def test_numbers_are_found_from_their_bytes_alone(make, kinds, shape):
    values = make()
    split, (array,) = round_trip(text(1001) + values.tobytes() + text(500))
    assert [form.kind for form in array.forms] == kinds
    assert shape_of(*array.stretches) == shape
    assert len(split.rest) < 1501 + values.nbytes // 50


def test_the_fields_of_records_are_found():
    table = numeric.readings(3000)
    found, declared = round_trip(b"odd" + table.tobytes())[0], round_trip(numeric.npy(table))[0]
    assert len(found.side) + len(found.rest) < 1.1 * len(declared.side)


def test_small_pictures_share_a_model():
    _, (array,) = round_trip(numeric.KINDS["pictures"]())
    assert len(array.stretches) == 3


@pytest.mark.parametrize("make", [text, noise, inputs.cyrillic, inputs.markup])
def test_other_data_is_not_even_tried(make):
    data = make(100_000)
    assert list(detection.detect(data, 0, len(data), None)) == []


def test_an_array_that_the_rival_codes_better_is_left():
    assert arrays.split(numeric.KINDS["photo"](), lambda sample: len(sample) // 20) is None


@pytest.mark.parametrize("form", [numeric.npy, np.ndarray.tobytes])
@pytest.mark.parametrize("place", [0, 555])
@pytest.mark.parametrize(
    ("values", "odd"),
    [
        (numeric.timestamps(4000), 1_700_000_000_000_000_123),
        (numeric.timestamps(4000), -(2**63)),
        ((numeric.walk(4000) * 50).astype(">i4"), 1),
        (numeric.walk(4000) / 100, np.pi),
        (numeric.walk(4000) / 100, 0.125),
    ],
    ids=["nanoseconds", "not a time", "multiples", "no decimal", "a finer decimal"],
)
def test_one_odd_item_costs_a_few_bytes(values, odd, place, form):
    spoilt = values.copy()
    spoilt[place] = odd
    clean, patched = (round_trip(form(each))[0] for each in (values, spoilt))
    assert len(patched.side + patched.rest) <= len(clean.side + clean.rest) + 40


def test_rare_values_among_zeros_are_left_to_the_model():
    values = np.zeros(20_000)
    values[::40] = np.pi + numeric.walk(500) / 1e13
    assert not round_trip(numeric.npy(values), rival=hopeless)[1][0].is_patched


def test_a_patch_must_lie_within_its_stretch():
    def patched(gap):
        return b"\x81\1" + described(code=b"\6\4\1%b!x" % pack_varint(8 * gap))[1:]

    assert arrays.join(patched(255), bytes(744), 1000)[255:257] == b"!\0"
    with pytest.raises(ctwzip.CorruptError, match="outside its stretch"):
        arrays.join(patched(256), bytes(744), 1000)


def described(head=0x11, numbers=b"\1\0\0\x7f", stretches=b"\1\0\x80\1\0\0", code=b"\1x"):
    """By default, 128 signed items of two bytes."""
    return bytes([1, head]) + numbers + stretches + code


@pytest.mark.parametrize(
    ("spoilt", "cause"),
    [
        (b"\0", "0 fields"),
        (described(head=0x22), "no such size"),
        (described(head=0x31), "no such size"),
        (described(numbers=b"\0\0\0\1"), "step"),
        (described(head=0x21, numbers=b"\1\0\0\xff\xff\3"), "codes"),
        (described(stretches=b"\0"), "kind of stretch"),
        (described(stretches=b"\1\0\x10\0\0"), "shape"),
        (described(stretches=b"\1\0\x80\1\x80\1\0"), "shape"),
        (described(stretches=b"\1\0\x80\1\0\2"), "shape"),
        (described(stretches=b"\1\xff\x7f\x80\1\0\0"), "end"),
        (described() * 2, "overlap"),
        (described(code=b"\5x"), "ends within"),
    ],
)
def test_a_wrong_description_is_refused(spoilt, cause):
    assert len(arrays.join(described(), bytes(744), 1000)) == 1000
    with pytest.raises(ctwzip.CorruptError, match=cause):
        arrays.rest_size(spoilt, 1000)


@pytest.mark.parametrize("kind", numeric.KINDS)
def test_spoilt_side_data_is_refused_or_decodes_to_something(kind):
    data, rng = numeric.KINDS[kind](), random.Random(kind)
    sound, decoded = arrays.split(data, hopeless).side, 0
    for _ in range(40):
        spoilt = mutate_bytes(sound, rng)
        with contextlib.suppress(ctwzip.CorruptError):
            assert len(arrays.join(spoilt, bytes(arrays.rest_size(spoilt, len(data))), len(data))) == len(
                data
            )
            decoded += 1
    assert 0 < decoded < 40


@pytest.mark.parametrize("form", [numeric.npy, np.ndarray.tobytes, np.asarray])
def test_the_default_level_takes_arrays(form):
    heights = (numeric.terrain(100, 120) / 7 + 3000).astype("<f4")
    data = form(heights)
    packed = ctwzip.compress(data)
    assert len(packed) < 0.9 * len(ctwzip.compress(data, level=3))
    assert len(packed) < 1.01 * len(round_trip(numeric.npy(heights))[0].side) + 200
    assert ctwzip.decompress(packed) == bytes(data)


def test_a_block_is_charged_for_the_rows_that_it_has():
    packed = ctwzip.compress(numeric.terrain(400, 500).astype("<i4"))
    ((coding, payload),) = coded_blocks(packed)
    assert coding.steps[-1].extent == 500
    assert len(ctwzip.decompress(packed, memlimit=32 << 20)) == 800_000
    modest = coding._replace(steps=(coding.steps[-1]._replace(extent=499),))
    with pytest.raises(ctwzip.CorruptError, match="not as its header says"):
        ctwzip.decompress(assemble([(modest, payload)]))


def test_the_later_blocks_of_a_recording_need_no_header():
    data = numeric.wav(numeric.stereo(30_000))
    packed = ctwzip.compress(data, block_size=40_001)
    assert len(packed) < 1.03 * len(ctwzip.compress(data))
    with ctwzip.open(io.BytesIO(packed)) as file:
        file.seek(70_000)
        assert file.read() == data[70_000:]
