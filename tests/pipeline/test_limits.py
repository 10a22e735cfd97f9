"""What is written under a limit on memory opens under it, and the writer never fails for its own choices."""

import base64
import random
import zlib

import pytest

import ctwzip
from ctwzip.api.options import resolve_encoding
from ctwzip.layers.unwrapping import layer
from ctwzip.pipeline.encoder import Encoder
from ctwzip.pipeline.summary import summarise
from tests import numeric, photographs
from tests.archives import flip, noise, source_of, text
from tests.deflated import deflate, filtered_rows, gzip_around, gzipped, png, zipped
from tests.golden import check

MIB = 1 << 20


def mixture(rng, size):
    """Only a little of it needs a model, so that it is quick at every level."""
    words, pieces = text(3000, rng.randrange(99)), [b""]
    kinds = [
        lambda: bytes(rng.randrange(size // 2)),
        lambda: rng.randbytes(rng.randrange(20_000)),
        lambda: rng.choice(pieces),
        lambda: rng.randbytes(rng.randrange(1, 900)) * rng.randrange(300),
        lambda: gzipped(words * rng.choice([1, 30, 150]), rng.choice([1, 6])),
        lambda: gzipped(zipped([words, words * 40, gzipped(words[9:] * 9)])),
        lambda: base64.encodebytes(png(30, 20, filtered_rows(90, 20))),
        lambda: photographs.saved(seed=rng.randrange(3)),
        lambda: numeric.wav(numeric.stereo(700)),
    ]
    while sum(map(len, pieces)) < size:
        pieces.append(rng.choice(kinds)())
    return b"".join(pieces)


def written(data, **options):
    pieces = []
    encoder = Encoder(*resolve_encoding({"threads": 1, **options}), pieces.append, verify=True)
    encoder.write(memoryview(data))
    encoder.finish()
    return b"".join(pieces)


@pytest.mark.parametrize("level", range(1, 11))
@pytest.mark.parametrize("seed", range(2))
def test_any_mixture_opens_under_the_limit_that_it_was_written_under(level, seed):
    rng = random.Random(f"{level} {seed}")
    limit = rng.choice([[8, 12, 16], [24, 40, 64]][seed % 2]) * MIB
    data = mixture(rng, limit // 8)
    archive = written(data, level=level, memlimit=limit, recompress=rng.choice([None, True]))
    assert summarise(source_of(archive)).memory_needed <= limit
    assert ctwzip.decompress(archive, memlimit=limit, threads=1) == data


def test_verification_sees_a_change_that_the_checksums_cancel(monkeypatch):
    """A gzip member's CRC is made anew behind its last stored block, and the block's CRC covers both."""
    words, tail = text(9000), noise(300)
    compressor = zlib.compressobj(6, zlib.DEFLATED, -15)
    head = compressor.compress(words) + compressor.flush(zlib.Z_SYNC_FLUSH)
    sound, changed = (gzip_around(head + deflate(each, 0), words + each) for each in (tail, flip(tail, 99)))
    assert sound != changed and zlib.crc32(sound) == zlib.crc32(changed)

    join = layer.Unwrapping.join
    monkeypatch.setattr(
        layer.Unwrapping,
        "join",
        lambda self, plain, *rest: join(self, plain.replace(tail, flip(tail, 99)), *rest),
    )
    assert ctwzip.decompress(ctwzip.compress(sound, 4)) == changed
    with pytest.raises(ctwzip.CTWError, match="verification failed"):
        written(sound, level=4)


def test_an_archive_that_its_own_release_refused_needs_no_options():
    """`ctwzip -9` of release 1.1 wrote it, and then asked for 2079 MiB. The golden tests decode it."""
    archive = (check.FOLDER / "good-large-blocks.ctw").read_bytes()
    assert summarise(source_of(archive)).memory_needed < 700 * MIB
