"""Deflated files through the whole compressor."""

import base64
import io
import subprocess
import sys
import tracemalloc

import pytest
from PIL import Image

import ctwzip
from ctwzip.container.steps import ARRAYS, UNWRAPPING
from tests import inputs
from tests.archives import flip, layers_of, noise, salvaged, split, text
from tests.deflated import filtered_rows, gzipped, odd_gzip, png, tarred, zipped

FAST = {"level": 1, "recompress": True}
MANY_BLOCKS = {**FAST, "block_size": 1 << 19, "long": 8 << 20}
LONG = gzipped(inputs.log(2_500_000))
SMALL = tarred([zipped([text(5000, n) for n in range(4)]), gzipped(inputs.markup(9000)), odd_gzip(3)])


@pytest.fixture(scope="module")
def long_archive():
    return ctwzip.compress(LONG, threads=1, **MANY_BLOCKS)


def is_opened(archive):
    return [UNWRAPPING in layers for layers in layers_of(archive)]


@pytest.mark.parametrize(
    ("options", "opened"),
    [({"level": 3}, False), ({"level": 4}, True), (FAST, True), ({"level": 4, "recompress": False}, False)],
)
def test_it_is_on_from_level_4_unless_chosen(options, opened):
    archive = ctwzip.compress(SMALL, **options)
    assert is_opened(archive) == [opened]
    assert ctwzip.decompress(archive) == SMALL


def test_one_stream_spreads_over_many_blocks(long_archive):
    assert sum(is_opened(long_archive)) >= 3
    assert len(long_archive) < 0.85 * len(LONG)
    assert ctwzip.decompress(long_archive, threads=2) == LONG


def test_neither_threads_nor_the_feeding_change_the_archive(long_archive):
    compressor = ctwzip.Compressor(threads=3, **MANY_BLOCKS)
    pieces = [compressor.compress(LONG[at : at + 7001]) for at in range(0, len(LONG), 7001)]
    assert b"".join(pieces) + compressor.flush() == long_archive


def test_offsets_are_those_of_the_original(long_archive):
    with ctwzip.open(io.BytesIO(long_archive)) as file:
        assert file.seek(0, io.SEEK_END) == len(LONG)
        for start in (len(LONG) - 50, 0, len(LONG) // 2):
            file.seek(start)
            assert file.read(100) == LONG[start : start + 100]


def test_salvage_puts_what_is_left_of_a_stream_in_its_place(long_archive):
    *before, last, end = split(long_archive)
    data, lost, _ = salvaged(b"".join([*before, flip(last, len(last) // 2), end]))
    assert 0 < len(lost[0]) < len(LONG) / 3
    assert data == LONG[: lost[0].start] + bytes(len(lost[0])) + LONG[lost[0].stop :]


def test_a_new_version_of_an_archive_costs_its_changes():
    content = noise(150_000).hex().encode()
    old, new = gzipped(content), gzipped(b"one more line\n" + content, level=9)
    options = {**FAST, "block_size": 1 << 18, "long": 8 << 20}
    assert len(ctwzip.compress(old + new, **options)) < 1.02 * len(ctwzip.compress(old, **options))


def test_a_picture_is_modelled_by_its_rows():
    picture = io.BytesIO()
    Image.frombytes("RGB", (20, 20), noise(1200)).resize((200, 200)).save(picture, "PNG")
    file = picture.getvalue()
    assert layers_of(archive := ctwzip.compress(file)) == [[UNWRAPPING, ARRAYS]]
    assert ctwzip.decompress(archive) == file


def test_a_bomb_costs_little_memory():
    bomb = gzipped(bytes(64 << 20), 9) * 16
    tracemalloc.start()
    try:
        archive = ctwzip.compress(bomb, threads=1, **FAST)
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()
    assert not any(is_opened(archive))
    assert ctwzip.decompress(archive) == bomb


@pytest.mark.parametrize(
    "make",
    [
        lambda: zipped([text(60, seed) for seed in range(300)]),
        lambda: gzipped(noise(600_000)),
        lambda: gzipped(base64.b64encode(noise(200_000))),
        lambda: gzipped(b"".join(noise(5000, seed) + bytes(600) for seed in range(110))),
        lambda: gzipped(text(200)) * 5000,
        lambda: gzipped(inputs.log(9000)) * 300,
        lambda: gzipped(bytes(8 << 20), level=1) * 16,
        lambda: png(900, 900, (b"\0" + b"abc" * 900) * 900, level=1),
        lambda: png(300, 300, filtered_rows(900, 300, paeth=0)),
        lambda: png(300, 300, b"".join(b"\0" + noise(900, row) for row in range(300))),
    ],
    ids=[
        "tiny",
        "noise",
        "base64",
        "padded noise",
        "small copies",
        "copies",
        "zeros",
        "flat picture",
        "odd filters",
        "static",
    ],
)
def test_opening_never_costs_more_than_a_thousandth(make):
    data = noise(10) + make()
    options = {"level": 4, "block_size": 2 * len(data) // 3, "long": 8 << 20}  # one block is coded both ways
    opened, closed = (len(ctwzip.compress(data, recompress=choice, **options)) for choice in (True, False))
    assert opened <= 1.001 * closed


def test_the_command_counts_the_streams():
    def run(*flags):
        command = [sys.executable, "-m", "ctwzip", "-1", "-v", *flags]
        return subprocess.run(command, input=SMALL, capture_output=True, check=True).stderr.decode()

    assert "5 deflate streams opened" in run("--recompress")
    assert "deflate" not in run("--no-recompress")
