"""No damage passes for data."""

import io
import itertools

import pytest

import ctwzip
from ctwzip.container.source import Source
from ctwzip.pipeline.summary import summarise
from tests.archives import Pipe, assemble, coded_blocks, flip, noise, source_of, split, text

DATA = text(300) + noise(20) + bytes(130)


@pytest.fixture(scope="module", params=[None, 150, 50], ids=["compact", "three blocks", "indexed"])
def archive(request):
    return ctwzip.compress(DATA, 1, block_size=request.param)


@pytest.fixture(scope="module")
def parts():
    return split(ctwzip.compress(DATA, 1, block_size=50))


def assert_refused(damaged, error=ctwzip.CorruptError):
    """Whatever is handed out before the error must be right."""
    with ctwzip.open(Pipe(damaged), threads=1) as file, pytest.raises(error):
        while chunk := file.read1():
            assert chunk == DATA[file.tell() - len(chunk) : file.tell()]


def test_every_bit_flip_is_found_without_decoding(archive):
    for position, bit in itertools.product(range(len(archive)), range(8)):
        with pytest.raises(ctwzip.CorruptError):
            summarise(source_of(flip(archive, position, 1 << bit)), check_payloads=True)


def test_every_bit_flip_of_a_small_archive_is_an_error():
    archive = ctwzip.compress(DATA[:240], 1, block_size=100)
    for position, bit in itertools.product(range(len(archive)), range(8)):
        assert_refused(flip(archive, position, 1 << bit))


def test_every_cut_is_an_error(archive):
    for length in range(len(archive)):
        assert_refused(archive[:length], ctwzip.TruncatedError)
        with pytest.raises(ctwzip.TruncatedError, match=f"at offset {length}:" if length else "empty"):
            summarise(source_of(archive[:length]))


def test_every_lost_or_repeated_record_is_an_error(parts):
    for number in range(len(parts)):
        assert_refused(b"".join(parts[:number] + parts[number + 1 :]))
        for place in range(len(parts) + 1):
            assert_refused(b"".join([*parts[:place], parts[number], *parts[place:]]))


def test_every_swap_is_an_error(parts):
    for first, second in itertools.combinations(range(len(parts)), 2):
        swapped = list(parts)
        swapped[first], swapped[second] = parts[second], parts[first]
        assert_refused(b"".join(swapped))


def test_equal_blocks_cannot_stand_in_for_each_other():
    start, first, second, third, end = split(ctwzip.compress(bytes(300), 1, block_size=100))
    with pytest.raises(ctwzip.CorruptError, match="out of order"):
        ctwzip.decompress(start + first + third + second + end)


@pytest.mark.parametrize("number", range(4))
def test_a_block_from_an_archive_that_differs_only_there_is_an_error(number):
    data = noise(400)
    ours, theirs = (
        split(ctwzip.compress(each, 1, block_size=100)) for each in (data, flip(data, 100 * number))
    )
    ours[1 + number] = theirs[1 + number]
    with pytest.raises(ctwzip.CorruptError, match="another stream"):
        ctwzip.decompress(b"".join(ours))


def test_the_original_bytes_are_checked_after_decoding(archive):
    *blocks, (coding, payload) = coded_blocks(archive)
    forged = assemble([*blocks, (coding._replace(checksum=coding.checksum ^ 1), payload)])
    with pytest.raises(ctwzip.CorruptError, match="decoded bytes fail"):
        ctwzip.decompress(forged)


def test_streams_concatenate_with_or_without_padding(archive):
    empty = ctwzip.compress(b"")
    assert ctwzip.decompress(archive + empty + bytes(3) + archive + bytes(10240)) == DATA * 2


@pytest.mark.parametrize("tail", [b"x", bytes(5000) + b"x", b"\xc3", b"\x1f\x8b\x08"])
def test_anything_else_after_a_stream_is_an_error(archive, tail):
    with pytest.raises(ctwzip.CorruptError):
        ctwzip.decompress(archive + tail)


def test_padding_cannot_come_first(archive):
    with pytest.raises(ctwzip.CorruptError, match="not a ctwzip file"):
        ctwzip.decompress(bytes(4) + archive)


def test_listing_leaves_payloads_unread():
    file = io.BytesIO(ctwzip.compress(noise(1 << 20), 1, block_size=1 << 18))
    sizes, read = [], file.read
    file.read = lambda size: sizes.append(size) or read(size)
    summary = summarise(Source(file))
    assert (summary.original_size, summary.blocks, summary.streams) == (1 << 20, 4, 1)
    assert sum(sizes) < 1 << 16
