"""An ordinary wrapping costs little beside what is in it."""

import base64
import io
import zlib

import numpy as np
import pytest
from PIL import Image

import ctwzip
from tests import inputs, numeric, spelt
from tests.archives import noise, text
from tests.deflated import animation, filtered_rows, flushed, gzipped, png, png_chunk, tarred, zipped

FAST = {"level": 1, "recompress": True}


def size(data, **options):
    archive = ctwzip.compress(data, threads=1, **options)
    assert ctwzip.decompress(archive, dictionary=options.get("dictionary"), threads=1) == data
    return len(archive)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda files: gzipped(tarred(files)),
        lambda files: zlib.compress(tarred(files), 1),
        lambda files: gzipped(tarred([zipped(files)]), 9),
        zipped,
    ],
    ids=["tar.gz", "zlib", "zip in tar.gz", "zip"],
)
def test_a_patch_between_deflated_files_costs_their_difference(wrap):
    files = [noise(3000, seed).hex().encode() for seed in range(4)]
    old, new = wrap(files), wrap([b"One more line.\n" + files[0], *files[1:]])
    assert size(new, dictionary=old, **FAST) < 300 < size(new, **FAST) / 30


@pytest.mark.parametrize(
    "wrap",
    [gzipped, lambda file: zipped([file]), lambda file: gzipped(base64.encodebytes(file))],
    ids=["gzip", "zip", "base64 in gzip"],
)
def test_a_long_stream_within_another_pays_for_no_history(wrap):
    file, options = gzipped(inputs.log(900_000), 1), {**FAST, "block_size": 1 << 19}
    assert size(wrap(file), **options) < 1.04 * size(file, **options)


def test_independent_blocks_open_a_stream_that_is_longer():
    file = gzipped(inputs.log(900_000), 1)
    assert size(file, **FAST, block_size=1 << 16) < 0.75 * len(file)


@pytest.mark.parametrize("level", [1, 6, 9])
@pytest.mark.parametrize(("flush", "window_bits"), [(zlib.Z_FULL_FLUSH, 31), (zlib.Z_NO_FLUSH, 28)])
def test_full_flushes_and_small_windows_cost_little(level, flush, window_bits):
    content = inputs.log(80_000)
    stream = flushed(content, 8192, flush, level, window_bits)
    assert size(stream, **FAST) < size(content, **FAST) + 0.01 * len(stream)


def test_a_zipped_recording_of_24_bits_is_no_noise():
    samples = numeric.stereo(12_000).astype("<i4") * 4096 + numeric.noise(24_000, 900).reshape(-1, 2)
    recording = numeric.wav(samples, width=3)
    file = zipped([recording])
    assert len(file) > len(recording) / 1.05
    assert size(file) < 1.01 * size(recording) < 0.85 * len(file)


@pytest.mark.parametrize("strip_size", [8192, 65536])
def test_nor_is_a_deflated_tiff(strip_size):
    def saved(**options):
        Image.fromarray(heights).save(file := io.BytesIO(), "TIFF", **options)
        return file.getvalue()

    heights = (numeric.terrain(150, 200) * np.pi + numeric.noise(30_000, 30).reshape(150, 200) / 7).astype(
        "f4"
    )
    assert size(saved(compression="tiff_adobe_deflate", strip_size=strip_size)) < 1.05 * size(saved())


def test_an_animation_costs_what_its_frames_do():
    frames = [(width, 50, filtered_rows(3 * width, 50, width)) for width in (80, 61, 70)]
    assert size(animation(frames, chunk=1000)) < size(b"".join(png(*frame) for frame in frames)) + 250


@pytest.mark.parametrize(
    "head", [(b"zTXt", b"Comment\0\0"), (b"iCCP", b"ICC\0\0"), (b"iTXt", b"XML\0\1\0\0\0")]
)
@pytest.mark.parametrize("place", [33, -12], ids=["before the pixels", "after"])
def test_a_pictures_other_streams_are_opened_after_any_number_of_chunks(head, place):
    picture, words = png(30, 20, filtered_rows(90, 20)), text(9000)
    others = png_chunk(b"tEXt", b"key\0value") * 300
    deflated, plain = (
        picture[:place] + others + png_chunk(head[0], head[1] + body) + picture[place:]
        for body in (zlib.compress(words), words)
    )
    assert size(deflated) < size(plain) + 100


@pytest.mark.parametrize("style", ["mail", "json", "pem", "pdf"])
def test_spelling_a_file_as_text_costs_a_few_bytes(style):
    file = zlib.compress(text(30_000))
    assert size(spelt.STYLES[style](file), **FAST) < size(file, **FAST) + 250
