"""How the input is cut: long streams, streams within streams, and the limits on both."""

import pickle
import random
import zlib

import pytest

from ctwzip.layers import deflate
from ctwzip.layers.deflate import inflater, survey
from ctwzip.layers.deflate.limits import MAX_EXPANSION, MAX_NESTING
from tests import inputs
from tests.archives import noise, text
from tests.deflated import filtered_rows, gzipped, odd_gzip, png, tarred, zipped

LIMIT = 1 << 18
LOG = inputs.log(700_000)


def segments_when_fed(data, sizes):
    scanner, segments, at = deflate.Scanner(LIMIT), [], 0
    while at < len(data):
        size = next(sizes)
        segments += scanner.feed(memoryview(data)[at : at + size])
        at += size
    return [*segments, *scanner.finish()]


def placed(segments):
    at, found = 0, []
    for segment in segments:
        found += [(at, segment)] * segment.has_streams
        at += len(segment.original)
    return found


def test_the_feeding_does_not_matter(through):
    files = [noise(90_000), zipped([text(3000, n) for n in range(9)]), gzipped(LOG), gzipped(LOG)[:9000]]
    data = tarred([*files, png(50, 40, filtered_rows(150, 40)), gzipped(text(900))])
    expected, rng = placed(through(data, LIMIT).segments), random.Random(0)
    assert len(expected) > 5
    for largest in (40, 3000, 200_000):
        segments = segments_when_fed(data, iter(lambda largest=largest: rng.randint(1, largest), 0))
        assert b"".join(segment.original for segment in segments) == data
        assert placed(segments) == expected
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_ordinary_bytes_are_passed_on_at_once():
    data = text(50_000) + noise(50_000)
    assert sum(len(segment.original) for segment in deflate.Scanner(LIMIT).feed(data)) > len(data) - 100


def test_text_does_not_load_the_inflater(through, monkeypatch):
    monkeypatch.setattr(inflater, "INFLATE", None)
    data = b"".join(text(9000, seed) + b"(See x^2.) PK " for seed in range(20))
    assert through(data).plain == data


def test_a_zlib_stream_is_found_after_any_number_of_chance_headers(through):
    for count in (0, 10, 1000):
        assert through(b"(See x^2.) " * count + zlib.compress(text(2000))).streams == 1


def test_small_streams_share_a_segment(through):
    files = [text(2000, seed) for seed in range(30)]
    outcome = through(zipped(files))
    assert (outcome.streams, len(placed(outcome.segments))) == (30, 1)
    places = [outcome.plain.index(file) for file in files]
    assert places == sorted(places)


@pytest.mark.parametrize("level", [1, 6, 9])
def test_a_long_stream_is_opened_in_pieces(through, level):
    outcome = through(gzipped(LOG, level), LIMIT)
    assert len(placed(outcome.segments)) > 5
    assert (outcome.streams, outcome.left) == (1, 8)  # the trailer is of all pieces, so it stays


@pytest.mark.usefixtures("at_any_cost")
@pytest.mark.parametrize("seed", range(3))
def test_a_cut_may_fall_anywhere(seed):
    file = odd_gzip(seed, blocks=12, tokens=40)
    for cut in range(40, len(file) - 8, 2):
        first = next(survey.Survey(LIMIT).finds(file[:cut], None, survey.Scope(goes_on=True)))
        halves = (
            deflate.Segment(file[:cut], True, None, cut=True),
            deflate.Segment(file[cut:], True, first.rest),
        )
        second = next(survey.Survey(LIMIT).finds(file[cut:], first.rest, survey.Scope(goes_on=False)))
        assert second.end == len(file) - cut - 8
        for half, find in zip(halves, (first, second), strict=True):
            if find.part and len(find.part.content) < MAX_EXPANSION * len(half.original) and cut % 3 == seed:
                assert deflate.open_segment(half, LIMIT), cut  # which has restored it and compared


def test_streams_are_followed_within_a_long_stream(through):
    files = [gzipped(LOG), *(zipped([text(9000, 9 * m + n) for n in range(9)]) for m in range(4))]
    outcome = through(gzipped(tarred(files)), LIMIT)
    assert outcome.streams >= 1 + 1 + 34  # a header that is cut in two is not found
    assert sum(LOG[at : at + 1000] in outcome.plain for at in range(0, len(LOG), 7000)) == 100


def test_an_inner_stream_that_fits_is_not_cut(through):
    files = [text(50_000, seed) for seed in range(12)]
    plain = through(gzipped(tarred([gzipped(file) for file in files])), LIMIT).plain
    assert all(file in plain for file in files)


def test_copies_of_a_file_give_the_same_plain_bytes(through):
    file = gzipped(LOG)
    assert through(file + noise(777) + file, LIMIT).plain.count(through(file, LIMIT).plain) == 2


def test_nesting_stops_at_its_limit(through):
    data = file = text(20_000)
    for depth in range(1, MAX_NESTING + 3):
        file = gzipped(text(5000, depth) + file)
        outcome = through(file)
        assert (outcome.streams, data in outcome.plain) == (min(depth, MAX_NESTING), depth <= MAX_NESTING)


def test_in_small_blocks_only_whole_streams_are_opened(through):
    outcome = through(gzipped(LOG) + gzipped(text(3000)), limit=20_000)
    assert (outcome.streams, outcome.left) == (1, len(gzipped(LOG)))


@pytest.mark.parametrize("limit", [1, 2, 7, 100, 3000])
def test_any_limit_will_do(through, limit):
    assert through(gzipped(text(9000)) + png(9, 9, filtered_rows(27, 9)), limit).segments


def bombs():
    compressor = zlib.compressobj(9, zlib.DEFLATED, 31)
    start = compressor.compress(bytes(1 << 20)) + compressor.flush(zlib.Z_SYNC_FLUSH)
    more = compressor.compress(bytes(1 << 20)) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield pytest.param(start + more * 1000, id="one stream")
    yield pytest.param(gzipped(bytes(100_000), 9) * 1000, id="many streams")
    yield pytest.param(gzipped(gzipped(gzipped(text(200) * 100) * 100) * 100) * 20, id="nested")
    yield pytest.param((gzipped(b"")[:10] + b"\0\x0a\0\xf5\xff") * 20_000, id="overlapping")


@pytest.mark.parametrize("bomb", list(bombs()))
def test_a_bomb_is_left_after_a_bounded_effort(through, monkeypatch, bomb):
    inflated, stream = [], survey.Survey._stream

    def counted(self, data, status, report, *rest):
        inflated.append(report.plain_size)
        return stream(self, data, status, report, *rest)

    monkeypatch.setattr(survey.Survey, "_stream", counted)
    outcome = through(bomb, LIMIT)
    assert len(outcome.plain) <= MAX_EXPANSION * len(bomb)
    assert 0 < sum(inflated) <= 2 * (MAX_EXPANSION * len(bomb) + 9 * LIMIT)  # by the scanner, and on opening


def test_progress_adds_up_to_the_original_size_in_many_steps(through):
    (segment,) = through(gzipped(LOG)).segments
    opening, restoring = [], []
    opened = deflate.open_segment(segment, 8 << 20, opening.append)
    deflate.restore(opened.plain, len(segment.original), restoring.append)
    for steps in (opening, restoring):
        assert sum(steps) == len(segment.original) > 20 * max(steps)
        assert min(steps) >= 0
