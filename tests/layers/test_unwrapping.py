"""How the input is cut: long streams, streams within streams, and the limits on both."""

import pickle
import random
import zlib

import pytest

from ctwzip.layers.deflate import unwrapper
from ctwzip.layers.unwrapping.marks import MAX_DEPTH
from ctwzip.layers.unwrapping.restoring import restore
from ctwzip.layers.unwrapping.scanner import FIRST_ALLOWANCE, MAX_EXPANSION, Scanner
from ctwzip.policy.unwrapping import open_segment
from tests import inputs
from tests.archives import noise, text
from tests.deflated import filtered_rows, gzipped, odd_gzip, png, tarred, zipped
from tests.unwrapped import cut_at, scanned, through

ROOM = 1 << 17
LOG = inputs.log(700_000)


def placed(segments):
    at, found = 0, []
    for segment in segments:
        found += [(at, segment)] * bool(segment.parts)
        at += len(segment.original)
    return found


def test_the_feeding_does_not_matter():
    files = [noise(90_000), zipped([text(3000, n) for n in range(9)]), gzipped(LOG), gzipped(LOG)[:9000]]
    data = tarred([*files, png(50, 40, filtered_rows(150, 40)), gzipped(text(900))])
    expected, rng = placed(scanned(data, ROOM)), random.Random(0)
    assert len(expected) > 5
    for largest in (40, 3000, 200_000):
        segments = scanned(data, ROOM, iter(lambda largest=largest: rng.randint(1, largest), 0))
        assert placed(segments) == expected
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_ordinary_bytes_are_passed_on_at_once():
    data = text(50_000) + noise(50_000)
    assert sum(len(segment.original) for segment in Scanner(ROOM).feed(data)) > len(data) - 300


def test_text_does_not_load_the_inflater(monkeypatch):
    monkeypatch.setattr(unwrapper, "INFLATE", None)
    data = b"".join(text(9000, seed) + b"(See x^2.) PK " for seed in range(20))
    assert through(data).plain == data


def test_a_zlib_stream_is_found_after_any_number_of_chance_headers():
    for count in (0, 10, 1000):
        assert through(b"(See x^2.) " * count + zlib.compress(text(2000))).streams == 1


def test_small_streams_share_a_segment():
    files = [text(2000, seed) for seed in range(30)]
    outcome = through(zipped(files))
    assert (outcome.streams, len(outcome.opened)) == (30, 1)
    places = [outcome.plain.index(file) for file in files]
    assert places == sorted(places)


@pytest.mark.parametrize("level", [1, 6, 9])
def test_a_long_stream_is_opened_in_pieces(level):
    outcome = through(gzipped(LOG, level), ROOM)
    assert len(outcome.opened) > 5
    assert outcome.streams == 1
    assert outcome.left <= 8 + len(
        outcome.opened
    )  # the trailer of all pieces, and the byte that a cut splits


@pytest.mark.usefixtures("at_any_cost")
@pytest.mark.parametrize("seed", range(3))
def test_a_cut_may_fall_anywhere(seed):
    file = odd_gzip(seed, blocks=12, tokens=40)
    content = zlib.decompress(file, 31)
    for cut in range(40 + seed, len(file) - 50, 3):
        outcome = cut_at(file, cut)
        assert (len(outcome.opened), outcome.left) == (len(outcome.pieces), 0), cut
        assert content[-20:] in outcome.plain, cut


def test_streams_are_followed_within_a_long_stream():
    files = [gzipped(LOG), *(zipped([text(9000, 9 * m + n) for n in range(9)]) for m in range(4))]
    outcome = through(gzipped(tarred(files)), ROOM)
    assert outcome.streams >= 1 + 1 + 34  # a header that is cut in two is not found
    assert sum(LOG[at : at + 1000] in outcome.plain for at in range(0, len(LOG), 7000)) == 100


def test_an_inner_stream_that_fits_is_not_cut():
    files = [text(50_000, seed) for seed in range(12)]
    plain = through(gzipped(tarred([gzipped(file) for file in files])), ROOM).plain
    assert all(file in plain for file in files)


def test_copies_of_a_file_give_the_same_plain_bytes():
    file = gzipped(LOG)
    assert through(file + noise(777) + file, ROOM).plain.count(through(file, ROOM).plain) == 2


def test_nesting_stops_at_its_limit():
    data = file = text(20_000)
    for depth in range(1, MAX_DEPTH + 3):
        file = gzipped(text(5000, depth) + file)
        outcome = through(file)
        assert (outcome.streams, data in outcome.plain) == (min(depth, MAX_DEPTH), depth <= MAX_DEPTH)


@pytest.mark.parametrize("room", [300, 1000, 3000])
def test_any_room_will_do(room):
    assert through(gzipped(text(9000)) + png(9, 9, filtered_rows(27, 9)), room).pieces


def bombs():
    compressor = zlib.compressobj(9, zlib.DEFLATED, 31)
    start = compressor.compress(bytes(1 << 20)) + compressor.flush(zlib.Z_SYNC_FLUSH)
    more = compressor.compress(bytes(1 << 20)) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield pytest.param(start + more * 1000, id="one stream")
    yield pytest.param(gzipped(bytes(100_000), 9) * 1000, id="many streams")
    yield pytest.param(gzipped(gzipped(gzipped(text(200) * 100) * 100) * 100) * 20, id="nested")
    yield pytest.param((gzipped(b"")[:10] + b"\0\x0a\0\xf5\xff") * 20_000, id="overlapping")


@pytest.mark.parametrize("bomb", list(bombs()))
def test_a_bomb_is_left_after_a_bounded_effort(monkeypatch, bomb):
    inflated, inflate = [], unwrapper.Deflate._inflate

    def counted(*arguments):
        status, report = inflate(*arguments)
        inflated.append(report.plain_size)
        return status, report

    monkeypatch.setattr(unwrapper.Deflate, "_inflate", counted)
    outcome = through(bomb, ROOM)
    assert len(outcome.plain) <= MAX_EXPANSION * len(bomb)
    assert 0 < sum(inflated) <= 2 * (MAX_EXPANSION * len(bomb) + (FIRST_ALLOWANCE + MAX_DEPTH) * ROOM)


def test_progress_comes_in_many_steps():
    (segment,), opening, restoring = scanned(gzipped(LOG)), [], []
    restore(open_segment(segment, 1 << 21, opening.append).plain, len(segment.original), restoring.append)
    for steps, total in ((opening, len(segment.original)), (restoring, len(LOG))):
        assert sum(steps) == total > 20 * max(steps)
        assert min(steps) >= 0
