"""Frames, fields and hidden payloads, against docs/format.md."""

import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctwzip
from ctwzip import methods
from ctwzip.coding.varint import pack_varint, unpack_varint
from ctwzip.container import index, records
from ctwzip.container.escape import hide, reveal
from ctwzip.container.frame import MAGIC, pack_frame
from ctwzip.container.records import Coding, End, pack_end, pack_skippable, pack_whole
from tests.archives import assemble, coded_blocks, content, noise, reframe, split, text

MAGIC_RICH = st.lists(st.sampled_from([MAGIC, MAGIC[:3], MAGIC[1:], b"\0", b"\x04", b"x" * 130])).map(
    b"".join
)


def stored(data):
    return Coding(methods.STORED, 0, len(data), zlib.crc32(data), None), data


def framed(tag, body):
    record = b"\xc3\xd4\xd7\xda" + bytes([tag, len(body)]) + body
    return record + crc(record)


def crc(data):
    return zlib.crc32(data).to_bytes(4, "little")


def test_a_compact_stream_is_laid_out_as_specified():
    assert pack_whole(*stored(b"abc")) == framed(0x20, b"\0\0\0" + crc(b"abc") + b"abc")


def test_a_long_stream_is_laid_out_as_specified():
    name = crc(b"\0\0\2\0\0\0" + crc(b"ab"))
    start = framed(0x24, name)
    first = framed(0x28, name + start[-4:] + b"\0\2" + crc(b"ab") + b"\0\0\0" + crc(b"ab"))
    second = framed(0x28, name + first[-4:] + b"\2\1" + crc(b"c") + b"\0\0\0" + crc(b"c"))
    body = start + first + b"ab" + second + b"c"
    end = framed(0x30, name + second[-4:] + bytes([3, len(body), 0]))
    assert assemble([stored(b"ab"), stored(b"c")]) == body + end


@given(st.integers(0, 2**63 - 1))
def test_varints_round_trip(value):
    packed = pack_varint(value)
    assert unpack_varint(b"x" + packed + b"y", 1, 9) == (value, 1 + len(packed))


@pytest.mark.parametrize("packed", [b"", b"\x80", b"\x80\0", b"\xff" * 9 + b"\1"])
def test_a_varint_has_one_form(packed):
    assert unpack_varint(packed, 0, 9) is None


@given(MAGIC_RICH, MAGIC_RICH)
def test_hiding_removes_every_magic_for_four_bytes(before, after):
    payload = before + MAGIC + after
    hidden = hide(payload)
    assert MAGIC not in hidden
    assert len(hidden) == len(payload) + 4
    assert reveal(hidden) == payload


@pytest.mark.parametrize(
    "hidden",
    [
        b"\0\0\0\0ab",
        b"\4\0\0\0\4\0\0\0",
        b"\2\0\0\0\0\0\0\0",
        b"\5\0\0\0\0\0\0\0",
        b"\x84\0\0\0" + bytes(200),
    ],
    ids=["none", "circular", "overlapping", "outside", "high bit"],
)
def test_invalid_links_are_refused(hidden):
    assert reveal(hidden) is None


@pytest.mark.parametrize("length", [0, 1, 127, 20_000, 3 << 20])
@pytest.mark.parametrize("saving", [0, 100 << 20])
def test_the_compact_form_takes_at_most_24_bytes(length, saving):
    coding = Coding(methods.DEFAULT, 27, length + saving, 0, None)
    assert len(pack_whole(coding, bytes(length))) <= length + 24


def test_stored_data_grows_by_at_most_24_bytes_even_if_it_holds_the_magic():
    data = noise(3 << 20) + MAGIC + noise(9) + MAGIC
    archive = pack_whole(*stored(data))
    assert len(archive) <= len(data) + 24
    assert archive.count(MAGIC) == 1
    assert ctwzip.decompress(archive) == data


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (pack_frame(4 << 5, b"anything"), "format version 4"),
        (pack_frame(2 << 5, b"anything"), "layers of the block"),
        (pack_frame(0x34, b"anything"), "record type 0x34"),
        (pack_frame(1 << 5 | records.START | 1, bytes(4)), "record type 0x25"),
        (pack_whole(Coding(200, 0, 1, 0, None), b"x"), "newer ctwzip"),
    ],
)
def test_an_intact_record_from_the_future_is_unsupported_and_a_damaged_one_is_corrupt(record, cause):
    with pytest.raises(ctwzip.UnsupportedError, match=cause):
        ctwzip.decompress(record)
    with pytest.raises(ctwzip.CorruptError, match="checksum"):
        ctwzip.decompress(record[:-1] + bytes([record[-1] ^ 1]))


@pytest.mark.parametrize("edit", [lambda body: body[:-1], lambda body: body + b"\0", lambda body: body * 20])
@pytest.mark.parametrize("number", [0, 1, -1])
def test_a_record_of_the_wrong_length_is_refused(number, edit):
    parts = split(ctwzip.compress(text(200), 1, block_size=100))
    parts[number] = reframe(parts[number], edit=edit)
    with pytest.raises(ctwzip.CorruptError, match=r"too short|too long|invalid number"):
        ctwzip.decompress(b"".join(parts))


def test_an_unknown_skippable_record_is_skipped():
    *parts, last = split(ctwzip.compress(text(200), 1, block_size=100))
    parts.insert(2, pack_skippable(77, b"for a later release" + MAGIC))
    end = content(last)._replace(position=sum(map(len, parts)))
    assert ctwzip.decompress(b"".join(parts) + pack_end(end)) == text(200)


def test_only_a_long_stream_has_an_index():
    short, long = (ctwzip.compress(noise(10 * blocks), 1, block_size=10) for blocks in (8, 9))
    assert len(coded_blocks(long)) == 9
    ends = [content(split(archive)[-1]) for archive in (short, long)]
    assert all(isinstance(end, End) for end in ends)
    assert [bool(end.index_position) for end in ends] == [False, True]


def test_the_index_stays_bounded_and_evenly_spread():
    builder, blocks = index.IndexBuilder(), 3 * index.MAX_ENTRIES
    for number in range(blocks):
        builder.add(number << 23, number * 1000)
    packed = builder.pack()
    assert len(packed) <= 16 * index.MAX_ENTRIES
    for number in (0, 1, 4, 7, 100_001, blocks - 1):
        listed = number - number % 4
        assert index.look_up(packed, (number << 23) + 5) == (listed << 23, listed * 1000)
