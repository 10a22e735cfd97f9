"""A PNG's pixels reach the model with their shape."""

import io

import pytest
from PIL import Image

from ctwzip.layers.base import Items
from ctwzip.layers.png.rows import PASSES
from tests.archives import noise
from tests.deflated import animation, filtered_rows, gzipped, png, tarred
from tests.unwrapped import cut_at, through


def rows_in(bands, width):
    return {band[at : at + width] for _, band in bands for at in range(0, len(band), width)}


def pixels_of(file):
    return Image.open(io.BytesIO(file)).tobytes()


@pytest.mark.parametrize(("colour", "channels"), [(0, 1), (2, 3), (4, 2), (6, 4)])
@pytest.mark.parametrize("chunk", [1, 500, 1 << 20])
def test_the_pixels_are_those_that_pillow_reads(colour, channels, chunk):
    file = png(70, 50, filtered_rows(70 * channels, 50), colour=colour, chunk=chunk)
    assert through(file).hinted(Items) == [(Items(">u1", (50, 70, channels)), pixels_of(file))]


@pytest.mark.parametrize(
    ("depth", "row_bytes", "items"),
    [(1, 38, Items(">u1", (90, 38, 1))), (16, 602, Items(">u2", (90, 301, 1)))],
)
def test_other_depths(depth, row_bytes, items):
    file = png(301, 90, filtered_rows(row_bytes, 90), depth=depth, colour=0)
    assert [found for found, _ in through(file).hinted(Items)] == [items]


def test_each_frame_of_an_animation_has_its_own_shape():
    frames = [
        (width, height, filtered_rows(3 * width, height)) for width, height in ((80, 50), (61, 40), (70, 45))
    ]
    expected = [(Items(">u1", (frame[1], frame[0], 3)), pixels_of(png(*frame))) for frame in frames]
    assert through(animation(frames, chunk=700)).hinted(Items) == expected


def test_each_pass_of_an_interlaced_image_is_an_image():
    sizes = [(len(range(x, 99, across)), len(range(y, 77, down))) for x, y, across, down in PASSES]
    file = png(99, 77, b"".join(filtered_rows(*size) for size in sizes), colour=0, interlaced=True)
    passes, pixels = through(file).hinted(Items), pixels_of(file)
    assert [items.shape for items, _ in passes] == [(height, width, 1) for width, height in sizes]
    assert passes[-1][1] == b"".join(pixels[99 * row :][:99] for row in range(1, 77, 2))


@pytest.mark.parametrize("chunk", [8192, 1 << 20])
@pytest.mark.parametrize("wrap", [bytes, lambda file: gzipped(tarred([file]))], ids=["alone", "tar.gz"])
def test_a_large_image_comes_in_bands(chunk, wrap):
    file = png(400, 300, filtered_rows(1200, 300), chunk=chunk)
    bands, pixels = through(wrap(file), 1 << 16).hinted(Items), pixels_of(file)
    assert len(bands) > 4
    assert rows_in(bands, 1200) >= rows_in(
        [(None, pixels[: 280 * 1200])], 1200
    )  # a small last piece may not pay


@pytest.mark.usefixtures("at_any_cost")
def test_a_cut_may_fall_anywhere():
    file = png(20, 12, filtered_rows(60, 12), chunk=50)
    rows = rows_in([(None, pixels_of(file))], 60)
    for cut in range(110, len(file)):
        assert rows_in(cut_at(file, cut).hinted(Items), 60) == rows, cut


@pytest.mark.parametrize(
    "file",
    [
        png(70, 50, filtered_rows(210, 49) + b"\5" + bytes(210)),
        png(70, 50, filtered_rows(210, 30)),
        png(70, 50, filtered_rows(210, 80)),
        png(0, 2**32 - 1, filtered_rows(210, 50)),
        png(2**32 - 1, 1, filtered_rows(210, 50), colour=9, depth=3),
    ],
    ids=["unknown filter", "too few rows", "too many rows", "no width", "nonsense"],
)
def test_the_stream_of_an_odd_image_is_still_opened(file):
    assert through(file).streams == 1


def test_an_image_that_was_only_stored_is_opened_unless_it_is_noise():
    for rows, streams in ((bytes(range(256)) * 20 + bytes(200 * 76), 1), (noise(200 * 101), 0)):
        file = png(
            200, 100, b"".join(b"\0" + rows[200 * row :][:200] for row in range(100)), colour=0, level=0
        )
        assert through(file).streams == streams


def test_rows_that_only_their_own_filters_predict_stay_filtered():
    rows = filtered_rows(600, 200, paeth=0)
    assert rows in through(png(200, 200, rows)).plain


def test_an_image_is_opened_up_to_a_damaged_chunk():
    file = bytearray(png(70, 50, filtered_rows(210, 50), chunk=500))
    pixels = pixels_of(file)
    file[file.index(b"IDAT", 1000) - 5] ^= 1
    assert pixels[:210] in through(bytes(file)).plain
