"""Repeated data is paid for once, and every way of reading still works."""

import functools
import io
import lzma
import random
from concurrent.futures import ProcessPoolExecutor

import pytest

import ctwzip
from ctwzip.api.options import resolve_decoding, resolve_encoding
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.container.steps import COPIES
from ctwzip.dictionary import MAX_PRIMER_SIZE
from ctwzip.pipeline.decoder import Decoder
from ctwzip.pipeline.encoder import Encoder
from ctwzip.policy.levels import LEVELS
from tests import copies
from tests.archives import (
    CountingExecutor,
    Pipe,
    assemble,
    coded_blocks,
    flip,
    layers_of,
    noise,
    salvaged,
    split,
    text,
)
from tests.golden.check import REFUSALS, check_refusal
from tests.reference.decoder import decompress as reference_decompress

BLOCK = 10_000
SMALL_BLOCKS = {"level": 1, "block_size": BLOCK, "long": 1 << 20}
FIRST, SECOND, THIRD = (noise(BLOCK, seed) for seed in range(3))
# Three blocks of their own, and one that borrows from the first and the last of those, and repeats a part.
TAIL = FIRST[:6000] + noise(500, 4) + THIRD[:6000] + noise(500, 5) + FIRST[1000:3000] + noise(500, 4)
DATA = FIRST + SECOND + THIRD + TAIL


@functools.cache
def archive():
    return ctwzip.compress(DATA, **SMALL_BLOCKS)


def read(source, start, stop, **options):
    return b"".join(Decoder(Reader(Source(source)), resolve_decoding(options)).read(start, stop))


@pytest.mark.parametrize("make", [noise, text])
def test_data_twice_costs_little_more_than_once(make):
    once = make(20 * BLOCK)
    twice = ctwzip.compress(once * 2, **SMALL_BLOCKS)
    assert ctwzip.decompress(twice) == once * 2
    assert len(twice) < len(ctwzip.compress(once, **SMALL_BLOCKS)) + 800


def test_by_default_blocks_share_and_an_explicit_size_or_independent_keeps_them_apart(monkeypatch):
    monkeypatch.setitem(LEVELS, 1, LEVELS[1]._replace(block_size=2 << 20))
    data = noise(3 << 20) * 2
    assert len(ctwzip.compress(data, 1)) < 1.001 * len(data) / 2
    for options in ({"independent": True}, {"block_size": 1 << 20}, {"memory": 100 << 20}):
        blocks = coded_blocks(ctwzip.compress(data, 1, **options))
        assert sum(len(payload) for _, payload in blocks) == len(data)
        assert all(coding.is_bare for coding, _ in blocks)


def test_the_window_bounds_the_reach():
    data = FIRST + SECOND + THIRD + FIRST
    sizes = [len(ctwzip.compress(data, 1, block_size=BLOCK, long=n * BLOCK)) // BLOCK for n in (2, 3)]
    assert sizes == [4, 3]


@pytest.mark.parametrize("level", [1, 6])
@pytest.mark.parametrize("bytes_per_edit", [8, 64, 2000])
@pytest.mark.parametrize("blocks", [{}, {"block_size": 30_000, "long": 1 << 20}], ids=["one", "several"])
def test_versions_of_noise_are_near_the_size_of_xz(level, bytes_per_edit, blocks):
    data = b"".join(copies.versions(noise(30_000), 4, bytes_per_edit))
    packed = ctwzip.compress(data, level, **blocks)
    assert ctwzip.decompress(packed) == data
    assert len(packed) < 1.2 * len(lzma.compress(data))


def patchwork(rng):
    data = bytearray()
    for _ in range(rng.randint(1, 25)):
        size, start = rng.choice([1, 70, 900, 9000]), rng.randrange(len(data) + 1)
        old = data[start : start + 3 * size] or b"x"
        edited = [*copies.versions(old, 2, rng.choice([9, 300]))][1]
        data += rng.choice([rng.randbytes(size), text(size, start), bytes(size), old, old, edited])
    return bytes(data)


@pytest.mark.parametrize("seed", range(25))
def test_any_patchwork_reads_back_in_every_way(seed):
    rng = random.Random(seed)
    data, output = patchwork(rng), io.BytesIO()
    options = {"level": 1, "block_size": rng.choice([700, 5000]), "long": rng.choice([12_000, 1 << 20])}
    packed = ctwzip.compress(data, threads=1, **options)
    encoder, step = Encoder(*resolve_encoding({"threads": 3, **options}), output.write, verify=True), 777
    for start in range(0, len(data), step):
        encoder.write(memoryview(data)[start : start + step])
    encoder.finish()
    assert output.getvalue() == packed
    assert ctwzip.decompress(packed + packed) == data + data
    assert ctwzip.Decompressor().decompress(packed) == data
    assert salvaged(packed) == (data, [], [])
    with ctwzip.open(io.BytesIO(packed)) as file:
        for _ in range(12):
            start, size = rng.randrange(len(data)), rng.choice([1, 500, 30_000])
            assert (file.seek(start), file.read(size)) == (start, data[start : start + size])
    assert read(Pipe(packed), start, start + size) == data[start : start + size]


@pytest.mark.parametrize(
    ("start", "blocks"), [(6100, 1), (10, 2), (7000, 2), (13_100, 2), (15_100, 1), (5000, 3)]
)
@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
def test_a_read_decodes_only_the_sources_of_its_own_bytes(start, blocks, kind):
    executor, size = CountingExecutor(), 2000 if blocks == 3 else 100
    wanted = 3 * BLOCK + start
    assert read(kind(archive()), wanted, wanted + size, executor=executor) == TAIL[start : start + size]
    assert executor.submitted == blocks


def test_other_processes_give_the_same_bytes():
    with ProcessPoolExecutor(2) as executor:
        assert ctwzip.compress(DATA, **SMALL_BLOCKS, executor=executor) == archive()
        assert read(io.BytesIO(archive()), 3 * BLOCK, len(DATA), executor=executor) == TAIL


def test_salvage_recovers_every_byte_whose_sources_are_intact():
    start, first, *rest = split(archive())
    written, lost, notes = salvaged(b"".join([start, flip(first, 500), *rest]))
    assert lost == [range(BLOCK), range(30_000, 36_000), range(43_000, 45_000)]
    expected = bytearray(DATA)
    for gap in lost:
        expected[gap.start : gap.stop] = bytes(len(gap))
    assert written == expected
    assert "copies from a block that is lost" in notes[-1]


def test_memlimit_refuses_a_long_reach_from_the_header():
    *blocks, (coding, payload) = coded_blocks(archive())
    sharing = coding.sharing._replace(window=1 << 30, reach=1 << 30)
    far = assemble([*blocks, (coding._replace(sharing=sharing), payload)])
    assert ctwzip.decompress(far) == DATA
    with pytest.raises(ctwzip.LimitError, match="memlimit allows 100 MiB"):
        ctwzip.decompress(far, memlimit=100 << 20)


def test_what_was_written_under_a_memlimit_reads_under_it_from_a_pipe():
    data, limit = noise(9 << 20) * 2, 12 << 20
    packed = ctwzip.compress(data, 1, block_size=1 << 20, long=1 << 28, memlimit=limit)
    assert all(coding.sharing.window < limit for coding, _ in coded_blocks(packed)[:-1])
    assert read(Pipe(packed, 1 << 20), 0, len(data), memlimit=limit) == data


@pytest.mark.parametrize("case", range(5))
def test_each_kind_of_copy_comes_back(case):
    """The reference decoder opens these among the golden archives."""
    _, (data, packed) = list(copies.archives())[case]
    assert any(COPIES in layers for layers in layers_of(packed))
    assert ctwzip.decompress(packed, dictionary=copies.SAMPLE) == data


@pytest.mark.parametrize("case", range(3))
def test_impossible_copies_are_refused(case):
    name, packed = list(copies.refused_archives())[case]
    check_refusal(packed, *REFUSALS[name])
    with pytest.raises(ValueError):
        reference_decompress(packed)


def test_a_dictionary_too_large_to_prime_with_is_copied_from():
    old = noise(MAX_PRIMER_SIZE) + text(400_000)
    dictionary = ctwzip.Dictionary(old)
    for new in (old[:9_000_000] + b"an edit" + old[9_000_100:], text(400_000)[-300:], b""):
        packed = ctwzip.compress(new, 1, dictionary=dictionary)
        assert len(packed) < 400
        assert ctwzip.decompress(packed, dictionary=old) == new


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"long": 0}, ValueError),
        ({"long": 1, "independent": True}, ValueError),
        ({"recompress": "no"}, TypeError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error, match=next(iter(options))):
        ctwzip.compress(b"", **options)


def test_a_memlimit_of_a_few_blocks_serves_the_fast_level():
    data, limit = text(1 << 20) + noise(5 << 20), 28 << 20
    assert ctwzip.decompress(ctwzip.compress(data, 1, memlimit=limit), memlimit=limit) == data
