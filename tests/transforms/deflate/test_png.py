"""A PNG's pixels reach the model as a PNM image."""

import io

import pytest
from PIL import Image

from ctwzip.layers.deflate import survey
from ctwzip.layers.deflate.opening import open_segment
from ctwzip.layers.deflate.rows import PASSES
from ctwzip.layers.deflate.scanner import Segment
from tests.archives import noise
from tests.deflated import filtered_rows, gzipped, png, tarred


def pixels_of(file):
    return Image.open(io.BytesIO(file)).tobytes()


@pytest.mark.parametrize(
    ("colour", "channels", "header"),
    [
        (0, 1, b"P5\n70 50\n255\n"),
        (2, 3, b"P6\n70 50\n255\n"),
        (4, 2, b"P7\nWIDTH 70\nHEIGHT 50\nDEPTH 2\nMAXVAL 255\nENDHDR\n"),
        (6, 4, b"P7\nWIDTH 70\nHEIGHT 50\nDEPTH 4\nMAXVAL 255\nENDHDR\n"),
    ],
)
@pytest.mark.parametrize("chunk", [1, 500, 1 << 20])
def test_the_pixels_are_those_that_pillow_reads(through, colour, channels, header, chunk):
    file = png(70, 50, filtered_rows(70 * channels, 50), colour=colour, chunk=chunk)
    assert header + pixels_of(file) in through(file).plain


@pytest.mark.parametrize(
    ("depth", "row_bytes", "header"), [(1, 38, b"P5\n38 90\n255\n"), (16, 602, b"P5\n301 90\n65535\n")]
)
def test_other_depths(through, depth, row_bytes, header):
    assert header in through(png(301, 90, filtered_rows(row_bytes, 90), depth=depth, colour=0)).plain


def test_each_pass_of_an_interlaced_image_is_an_image(through):
    sizes = [(len(range(x, 99, across)), len(range(y, 77, down))) for x, y, across, down in PASSES]
    file = png(99, 77, b"".join(filtered_rows(*size) for size in sizes), colour=0, interlaced=True)
    plain, pixels = through(file).plain, pixels_of(file)
    assert all(b"P5\n%d %d\n255\n" % size in plain for size in sizes)
    assert b"".join(pixels[99 * row :][:99] for row in range(1, 77, 2)) in plain


@pytest.mark.parametrize("chunk", [8192, 1 << 20])
@pytest.mark.parametrize("wrap", [bytes, lambda file: gzipped(tarred([file]))], ids=["alone", "tar.gz"])
def test_a_large_image_comes_in_bands(through, chunk, wrap):
    file = png(400, 600, filtered_rows(1200, 600), chunk=chunk)
    plain, pixels = through(wrap(file), limit=1 << 18).plain, pixels_of(file)
    assert plain.count(b"P6\n400 ") > 4
    assert all(pixels[1200 * row :][:1200] in plain for row in range(0, 590, 7))


@pytest.mark.usefixtures("at_any_cost")
def test_a_cut_may_fall_anywhere():
    file = png(20, 12, filtered_rows(60, 12), chunk=50)
    last_row = pixels_of(file)[-60:]
    for cut in range(45, len(file) - 60):
        first = next(survey.Survey(1 << 16).finds(file[:cut], None, survey.Scope(goes_on=True)))
        assert not first.part or open_segment(Segment(file[:cut], True, None, cut=True), 1 << 16), cut
        assert last_row in open_segment(Segment(file[cut:], True, first.rest), 1 << 16).plain, cut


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
def test_the_stream_of_an_odd_image_is_still_opened(through, file):
    assert through(file).streams == 1


def test_an_image_that_was_only_stored_is_opened_unless_it_is_noise(through):
    for rows, streams in ((bytes(range(256)) * 20 + bytes(200 * 76), 1), (noise(200 * 101), 0)):
        file = png(
            200, 100, b"".join(b"\0" + rows[200 * row :][:200] for row in range(100)), colour=0, level=0
        )
        assert through(file).streams == streams


def test_rows_that_only_their_own_filters_predict_stay_filtered(through):
    rows = filtered_rows(600, 200, paeth=0)
    assert rows in through(png(200, 200, rows)).plain


def test_an_image_with_a_damaged_chunk_is_left(through):
    file = bytearray(png(70, 50, filtered_rows(210, 50), chunk=500))
    file[file.index(b"IDAT", 1000) - 5] ^= 1
    assert through(bytes(file)).plain == file
