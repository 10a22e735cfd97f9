"""Salvage recovers every intact block, in its place, and says what it could not."""

import itertools
import zlib

import pytest

import ctwzip
from ctwzip.coding.varint import pack_varint
from ctwzip.container.frame import MAGIC
from ctwzip.container.records import pack_block
from tests.archives import assemble, coded_blocks, content, flip, noise, salvaged, split, text

BLOCK = 100
DATA = text(250) + noise(150) + text(50, seed=1)


@pytest.fixture(scope="module")
def parts():
    """The start record, five blocks, and the end record."""
    return split(ctwzip.compress(DATA, 1, block_size=BLOCK))


def without(first, last, data=DATA):
    """The result when these blocks are lost."""
    lost = range(first * BLOCK, min((last + 1) * BLOCK, len(data)))
    return data[: lost.start] + bytes(len(lost)) + data[lost.stop :], [lost]


def test_an_intact_archive_gives_no_note(parts):
    archive = b"".join(parts) + bytes(7) + ctwzip.compress(b"more") + ctwzip.compress(DATA, 1, block_size=9)
    assert salvaged(archive + bytes(512), threads=2) == (DATA + b"more" + DATA, [], [])


def test_a_hit_on_any_byte_costs_one_block_at_most(parts):
    for number, part in enumerate(parts):
        for position in range(len(part)):
            *result, notes = salvaged(b"".join([*parts[:number], flip(part, position), *parts[number + 1 :]]))
            harmless = number in (0, len(parts) - 1) or position < len(MAGIC)
            assert tuple(result) == ((DATA, []) if harmless else without(number - 1, number - 1))
            assert notes


def test_a_record_whose_tag_names_another_kind_shifts_nothing(parts):
    for number, mask in itertools.product((0, 2, 6), (4, 8, 12, 16)):
        damaged = [*parts[:number], flip(parts[number], len(MAGIC), mask), *parts[number + 1 :]]
        assert salvaged(b"".join(damaged))[:2] == (without(1, 1) if number == 2 else (DATA, []))


def test_every_cut_keeps_the_blocks_before_it(parts):
    archive, ends = b"".join(parts), list(itertools.accumulate(map(len, parts)))
    for length in range(ends[0], len(archive)):
        data, lost, notes = salvaged(archive[:length])
        kept = DATA[: BLOCK * sum(end <= length for end in ends[1:-1])]
        assert data == kept + bytes(sum(map(len, lost)))
        assert "the end of a stream is missing" in notes[-1]


def test_a_lost_head_keeps_the_rest_in_place(parts):
    assert salvaged(b"".join(parts[2:])[9:])[:2] == without(0, 1)


@pytest.mark.parametrize("replacement", [b"", b"more bytes than before", MAGIC * 3])
def test_bytes_missing_from_a_payload_or_added_to_it(parts, replacement):
    damaged = parts[4][:-30] + replacement + parts[4][-10:]
    assert salvaged(b"".join([*parts[:4], damaged, *parts[5:]]))[:2] == without(3, 3)


def test_lost_and_repeated_blocks(parts):
    assert salvaged(b"".join(parts[:2] + parts[4:]))[:2] == without(1, 2)
    for number in range(1, 6):
        data, lost, notes = salvaged(b"".join(parts[: number + 1] + parts[number:]))
        assert (data, lost) == (DATA, [])
        assert "repeated" in notes[0]


def test_swapped_blocks_go_back_in_place_where_the_output_can_seek(parts):
    swapped = b"".join(parts[number] for number in (0, 4, 2, 3, 1, 5, 6))
    assert salvaged(swapped, seekable=True)[:2] == (DATA, [])
    assert salvaged(swapped)[:2] == without(0, 2)


def test_a_block_of_another_stream_is_left_out(parts):
    other = split(ctwzip.compress(noise(500, seed=5), 1, block_size=BLOCK))
    assert salvaged(b"".join([*parts[:3], other[3], *parts[4:]]))[:2] == without(2, 2)


@pytest.mark.parametrize("second", [DATA, text(450, seed=3)], ids=["same name", "another name"])
def test_damage_across_the_border_of_two_streams(parts, second):
    following = split(ctwzip.compress(second, 1, block_size=BLOCK))
    data, lost, _ = salvaged(b"".join(parts[:-1]) + b"?" * 90 + b"".join(following[2:]))
    assert data == DATA + without(0, 0, second)[0]
    assert lost == [range(len(DATA), len(DATA) + BLOCK)]


def test_a_damaged_compact_stream_keeps_its_room():
    streams = [ctwzip.compress(DATA[start : start + BLOCK], 1) for start in range(0, len(DATA), BLOCK)]
    streams[1] = flip(streams[1], 30)
    assert salvaged(b"".join(streams))[:2] == without(1, 1)


def test_a_hit_on_a_compact_stream_never_shifts_the_rest_in_silence():
    first, second, third = (ctwzip.compress(letter * 5000, 1) for letter in (b"A", b"B", b"C"))
    for position in range(len(MAGIC), len(second)):
        data, _, notes = salvaged(first + flip(second, position) + third)
        assert data.replace(b"\0", b"") == b"A" * 5000 + b"C" * 5000
        assert any("after byte 5000 of the output: what follows may be shifted" in note for note in notes)


def test_an_inner_archive_is_never_mistaken_for_the_outer_one():
    inner = ctwzip.compress(noise(6000), 1, block_size=1500) + ctwzip.compress(noise(50))
    coding, _ = coded_blocks(ctwzip.compress(noise(9)))[0]
    halves = [inner[:3000], inner[3000:]]
    stored = [(coding._replace(size=len(half), checksum=zlib.crc32(half)), half) for half in halves]
    start, *blocks, end = split(assemble(stored))
    assert ctwzip.decompress(start + b"".join(blocks) + end) == inner
    headless = b"".join(block[content(block).payload.start :] for block in blocks)
    assert salvaged(start + headless + end)[:2] == (bytes(len(inner)), [range(len(inner))])
    for cut in range(60):
        with pytest.raises(ctwzip.CorruptError):
            salvaged(headless[cut:])


def test_a_block_that_decodes_wrongly_or_needs_a_newer_release_is_lost(parts):
    blocks = coded_blocks(b"".join(parts))
    blocks[1] = (blocks[1][0]._replace(checksum=0), blocks[1][1])
    blocks[2] = (blocks[2][0]._replace(method=99), blocks[2][1])
    assert salvaged(assemble(blocks), threads=2)[:2] == without(1, 2)


def test_an_absurd_gap_is_reported_and_not_filled(parts):
    block = content(parts[2])
    forged = pack_block(block.stream, block.chain, 1 << 60, *coded_blocks(parts[2])[0])
    data, lost, notes = salvaged(b"".join([*parts[:2], *forged]))
    assert (data, lost) == (DATA[: 2 * BLOCK], [])
    assert "too many to fill" in notes[0]


def test_false_magics_that_claim_huge_records_hide_nothing(parts):
    decoys = (MAGIC + b"\x20" + pack_varint(100 << 20)) * 2000
    assert salvaged(b"".join([*parts[:3], decoys, *parts[3:]]))[:2] == (DATA, [])


def test_what_is_no_damage_is_an_error():
    with pytest.raises(ctwzip.DictionaryError):
        salvaged(ctwzip.compress(DATA, 1, dictionary=b"sample"))
    with pytest.raises(ctwzip.LimitError, match="memlimit"):
        salvaged(ctwzip.compress(DATA, 1), memlimit=1000)
    with pytest.raises(ctwzip.CorruptError, match="gzip"):
        salvaged(b"\x1f\x8b" + noise(100))
    with pytest.raises(ctwzip.CorruptError, match="no intact block"):
        salvaged(ctwzip.compress(DATA, 1)[:-9])
