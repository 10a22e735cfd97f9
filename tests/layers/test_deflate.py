"""Every valid stream is restored, and those of the common encoders cost next to nothing."""

import random
import shutil
import subprocess
import zlib

import pytest

from ctwzip.layers.unwrapping.marks import MARK
from tests import inputs
from tests.archives import noise, text
from tests.deflated import OddWriter, deflate, gzip_around, gzipped, odd_gzip, skewed
from tests.unwrapped import through

MIXED = inputs.markup(60_000) + inputs.program(40_000) + bytes(3000) + inputs.log(120_000)
MARKS = 16  # bytes around a stream that needs no corrections
real_zlib = pytest.mark.skipif("ng" in zlib.ZLIB_RUNTIME_VERSION, reason="this Python's zlib is zlib-ng")


def corrections(outcome, data):
    """Count the bytes from the mark that closes a file's only stream to the end of the stream's record."""
    assert outcome.streams == 1
    closing = outcome.plain[outcome.plain.index(data + MARK) + len(data) + len(MARK) + 1 :]
    return closing[0] if closing[0] < 128 else closing[0] - 128 + 128 * closing[1]


@real_zlib
@pytest.mark.parametrize("level", range(1, 10))
@pytest.mark.parametrize("memory", [8, 9])
def test_zlib_needs_no_corrections(level, memory):
    outcome = through(gzip_around(deflate(MIXED, level, memory), MIXED))
    assert corrections(outcome, MIXED) == 5


@real_zlib
@pytest.mark.parametrize(
    "options",
    [
        {"memory": 1},
        {"memory": 5, "level": 9},
        {"window_bits": 9},
        {"window_bits": 12, "level": 2},
        *({"strategy": s} for s in (zlib.Z_FILTERED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE, zlib.Z_FIXED)),
    ],
    ids=str,
)
def test_the_other_settings_of_zlib_cost_under_one_percent(options):
    stream = deflate(MIXED, **{"window_bits": 15, **options})
    assert corrections(through(stream), MIXED) < len(stream) / 100


@real_zlib
def test_flushes_cost_little():
    compressor = zlib.compressobj()
    flushes = [zlib.Z_SYNC_FLUSH, zlib.Z_PARTIAL_FLUSH, zlib.Z_BLOCK] * 10
    pieces = (
        compressor.compress(MIXED[n * 9000 :][:9000]) + compressor.flush(f) for n, f in enumerate(flushes)
    )
    stream = b"".join(pieces) + compressor.flush()
    assert corrections(through(stream), MIXED) < len(stream) / 100


@pytest.mark.parametrize(
    ("command", "share"),
    [
        *((f"gzip -{level} -c in > out.zip", 0.01) for level in (1, 3, 6, 9)),
        *((f"zip -q -{level} out.zip in", 0.01) for level in (1, 6, 9)),
        ("zip -q - - < in | cat > out.zip", 0.01),
        ("7z a out.zip in", 0.17),
        ("zopfli --i1 -c in > out.zip", 0.17),
        *((f"libdeflate-gzip -{level} -c in > out.zip", 0.17) for level in (1, 6, 9)),
    ],
)
def test_real_encoders(tmp_path, command, share):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    (tmp_path / "in").write_bytes(MIXED)
    subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True)
    file = (tmp_path / "out.zip").read_bytes()
    assert corrections(through(file), MIXED) < share * len(file)


@pytest.mark.usefixtures("at_any_cost")
@pytest.mark.parametrize("seeds", range(0, 240, 60))
def test_streams_with_every_oddity(seeds):
    for seed in range(seeds, seeds + 60):
        stream, plain = OddWriter(seed).stream(blocks=1 + seed % 7, tokens=150)
        assert zlib.decompress(stream, -15) == plain
        if len(stream) > 26 and plain:
            outcome = through(gzip_around(stream, plain), 1 << 16)
            assert (outcome.streams, outcome.left) == (1, 0), seed


@pytest.mark.usefixtures("at_any_cost")
def test_codes_that_reach_the_limit_on_length():
    data = skewed()
    stream = deflate(data, memory=9, strategy=zlib.Z_HUFFMAN_ONLY, window_bits=15)
    assert corrections(through(stream), data) == 5


def test_a_mark_in_the_data_is_only_data():
    data = MARK.join([text(3000), b"\1", b"\2" + MARK[:3], text(2000, seed=1), b""])
    assert through(gzipped(data) + MARK + b"\1" + gzipped(data[::-1])).streams == 2


@pytest.mark.usefixtures("at_any_cost")
def test_damaged_streams_raise_nothing_and_spare_their_neighbours():
    rng, neighbour, spared = random.Random(0), text(2000, seed=5), 0
    for seed in range(300):
        file = bytearray(odd_gzip(seed, blocks=3, tokens=60) if seed % 2 else gzipped(text(1500, seed)))
        at = rng.randrange(10, len(file))
        file[at : at + rng.choice([1, 1, len(file)])] = rng.randbytes(1)
        spared += neighbour in through(bytes(file) + gzipped(neighbour), 1 << 18).plain
    assert spared > 270  # a stream that is cut short can read the next one's bits as its own


@pytest.mark.parametrize(
    "file",
    [
        gzipped(noise(100_000)),
        gzipped(text(20_000), level=0),
        gzipped(text(60)),
        gzipped(text(300)) * 99,
        gzipped(bytes(1 << 20), level=1),
    ],
    ids=[
        "noise",
        "stored",
        "tiny",
        "copies of a small one",
        "its bits repeat",
    ],
)
def test_what_would_not_pay_is_left(file):
    assert through(file).plain == file


def test_a_stream_with_a_wrong_checksum_or_no_end_is_opened():
    data = text(20_000)
    assert data in through(gzipped(data)[:-8] + bytes(8)).plain
    assert data[:15_000] in through(gzipped(data)[:-500]).plain
