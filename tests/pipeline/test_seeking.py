"""Random access decodes only the blocks that it touches, and finds them in a few reads."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctwzip
from ctwzip.container import index
from tests.archives import CountingExecutor, assemble, coded_blocks, flip, noise, split, text

DATA = text(3000)


@pytest.fixture(scope="module")
def mixture():
    """Streams of every form, some padded, that hold DATA between them."""
    pieces = [
        (0, 0, None),
        (0, 200, None),
        (200, 600, 100),
        (600, 600, None),
        (600, 2900, 100),
        (2900, 3000, 100),
    ]
    return b"".join(
        ctwzip.compress(DATA[start:stop], 1, block_size=size) + bytes(start * 3)
        for start, stop, size in pieces
    )


class Watched(io.BytesIO):
    reads = 0

    def read(self, size=-1):
        self.reads += 1
        return super().read(size)


STEPS = st.tuples(st.sampled_from(["seek", "read", "readline"]), st.integers(0, len(DATA)))


@settings(max_examples=60)
@given(steps=st.lists(STEPS, max_size=12), threads=st.integers(1, 3))
def test_it_acts_as_the_original_would(mixture, steps, threads):
    original = io.BytesIO(DATA)
    with ctwzip.open(io.BytesIO(mixture), threads=threads) as file:
        for method, number in steps:
            assert getattr(file, method)(number) == getattr(original, method)(number)
            assert file.tell() == original.tell()


@pytest.mark.parametrize(
    ("start", "size", "touched"),
    [(0, 1, 1), (250, 50, 1), (499, 2, 2), (1000, 300, 3), (2850, 999, 2), (3000, 9, 0)],
)
def test_only_touched_blocks_are_decoded(mixture, start, size, touched):
    executor = CountingExecutor()
    with ctwzip.open(io.BytesIO(mixture), executor=executor, threads=8) as file:
        assert file.seek(0, io.SEEK_END) == len(DATA)
        file.seek(start)
        assert file.read(size) == DATA[start : start + size]
    assert executor.submitted == touched


def test_sequential_reading_works_ahead_and_decodes_each_block_once():
    executor = CountingExecutor()
    with ctwzip.open(
        io.BytesIO(ctwzip.compress(DATA, 1, block_size=300)), executor=executor, threads=4
    ) as file:
        assert b"".join(iter(lambda: file.read(7), b"")) == DATA
    assert (executor.submitted, executor.most_in_flight) == (10, 4)


@pytest.mark.parametrize("entries", [index.MAX_ENTRIES, 200], ids=["full index", "thinned index"])
def test_a_seek_in_a_long_stream_takes_a_few_reads(monkeypatch, entries):
    monkeypatch.setattr(index, "MAX_ENTRIES", entries)
    block = noise(5000)
    raw = Watched(assemble(coded_blocks(ctwzip.compress(block, 1)) * 500) + ctwzip.compress(b"tail"))
    with ctwzip.open(raw) as file:
        file.seek(399 * 5000 + 7)
        assert file.read(9) == block[7:16]
    assert raw.reads < 25


def test_offsets_are_right_past_4_gib():
    size = 4 << 20
    zeros, last = coded_blocks(ctwzip.compress(bytes(size) + b"the end", 1, block_size=size))
    with ctwzip.open(io.BytesIO(assemble([zeros] * 1100 + [last]) * 2)) as file:
        assert file.seek(0, io.SEEK_END) == 2 * (1100 * size + 7)
        for place in (1100 * size, 2200 * size + 7):
            file.seek(place - 2)
            assert file.read(9) == b"\0\0the end"


@pytest.mark.parametrize(
    ("number", "position"), [(2, -1), (2, 8), (-2, 20), (-1, 8)], ids=["payload", "header", "index", "end"]
)
def test_damage_elsewhere_does_not_stop_a_read(number, position):
    parts = split(ctwzip.compress(DATA, 1, block_size=200))
    parts[number] = flip(parts[number], position)
    with ctwzip.open(io.BytesIO(b"".join(parts))) as file:
        file.seek(2000)
        assert file.read(500) == DATA[2000:2500]
        file.seek(0)
        with pytest.raises(ctwzip.CorruptError):
            file.read()
        assert (file.tell(), file.read(9)) == (0, DATA[:9])


def test_a_truncated_archive_seeks_as_far_as_it_goes():
    parts = split(ctwzip.compress(DATA, 1, block_size=200))
    with ctwzip.open(io.BytesIO(b"".join(parts[:6]))) as file:
        file.seek(700)
        with pytest.raises(ctwzip.TruncatedError):
            file.seek(0, io.SEEK_END)
        assert file.read(300) == DATA[700:1000]


def test_a_lost_block_never_shifts_what_follows():
    parts = split(ctwzip.compress(DATA, 1, block_size=200))
    with ctwzip.open(io.BytesIO(b"".join(parts[:3] + parts[4:]))) as file, pytest.raises(ctwzip.CorruptError):
        file.seek(2000)


def test_an_archive_may_begin_inside_a_file(mixture):
    raw = io.BytesIO(b"preamble" + mixture)
    raw.seek(8)
    with ctwzip.open(raw) as file:
        for start in (2500, 0):
            file.seek(start)
            assert file.read(9) == DATA[start : start + 9]
