"""Each block gets the method that earns its time."""

import random

import pytest

import ctwzip
from ctwzip.layers.arrays.kernels.plan import INTEGER
from ctwzip.layers.arrays.layout import Item, Layout, Stretch
from ctwzip.methods import BEST, DEFAULT, LINES, SORTING, STORED, STRONG, WORDS
from ctwzip.policy import copies, levels, sorting
from ctwzip.policy.arrays import Judge
from ctwzip.policy.levels import LEVELS, MIB
from tests import inputs
from tests.archives import coded_blocks, text

SIZE = 200_000


@pytest.fixture
def short_is_long(monkeypatch):
    monkeypatch.setattr(levels, "SHORTEST_HURRIED", SIZE // 2)


def methods_of(data, level, **options):
    archive = ctwzip.compress(data, level, **options)
    assert ctwzip.decompress(archive, **options) == data
    return [coding.method for coding, _ in coded_blocks(archive)]


def media(size):
    """Like compressed sound, it has a few bytes too often: a model would save about 2%."""
    return bytes(random.Random(0).choices([*range(256), *[0, 255] * 7], k=size))


def build_log(size):
    """The same long commands, again and again, each time for another file."""
    commands = [text(400, seed).replace(b"\n", b" ") for seed in range(8)]
    names = (b"%x" % (number * 7919) for number in range(size // 3200))
    return b"".join(b"%b %b.c\n" % (command, name) for name in names for command in commands)


def frames(size):
    """Like an MP3 file, it has the same head on each of its short frames."""
    rng = random.Random(0)
    return b"".join(b"\xff\xfb\x90\x64 head." + rng.randbytes(200) for _ in range(size // 210))


@pytest.mark.parametrize("make", [media, frames])
@pytest.mark.parametrize(("level", "method"), [(1, STORED), (6, STORED), (7, STRONG)])
def test_media_is_stored_until_size_comes_first(short_is_long, make, level, method):
    assert methods_of(make(SIZE), level) == [method]


@pytest.mark.parametrize("options", [{}, {"memory": 200 * MIB}], ids=["with copies", "by the method alone"])
@pytest.mark.parametrize("level", [1, 6])
def test_repeats_and_text_among_media_are_still_found(level, options):
    song, words = media(MIB), text(30_000)
    data = song + words + song[1001:500_000]
    archive = ctwzip.compress(data, level, **options)
    assert ctwzip.decompress(archive) == data
    assert len(archive) < len(song) + len(words) // 2


def test_a_level_sorts_unless_the_model_gains_what_it_asks_for(short_is_long, monkeypatch):
    data = inputs.english(SIZE)
    assert methods_of(data, 6) == [WORDS]
    monkeypatch.setitem(levels.LEAST_GAINS, 6, 90)
    assert methods_of(data, 6) == [SORTING]
    assert methods_of(data, 6, dictionary=b"which sorting could not learn") == [WORDS]


def test_the_default_level_sorts_where_that_is_as_small():
    rng, names = random.Random(0), [text(400, seed)[::7] for seed in range(2000)]
    data = b"".join(rng.choice(names) + rng.randbytes(12) for _ in range(16_000))
    assert methods_of(data, 6) == [SORTING]


def test_even_level_4_models_a_table_that_sorts_badly(short_is_long):
    assert methods_of(inputs.readings(SIZE), 4)[0] in (DEFAULT, LINES)


@pytest.mark.parametrize(
    ("make", "chosen"), [(inputs.english, [WORDS, BEST, BEST]), (inputs.program, [STRONG, STRONG, BEST])]
)
def test_levels_7_to_9_take_up_the_networks_in_turn(short_is_long, make, chosen):
    assert [method for level in (7, 8, 9) for method in methods_of(make(SIZE), level)] == chosen


def test_no_level_is_larger_than_sorting_on_a_log():
    data = build_log(MIB // 2)
    by_sorting = len(ctwzip.compress(data, 3))
    assert all(len(ctwzip.compress(data, level)) <= by_sorting for level in (4, 6, 9))


def suite_log(tests):
    """Each test prints one of a few commands of over 1 KiB, so each line would be a copy."""
    commands = [text(1500, seed).replace(b"\n", b" ") for seed in range(3)]
    return b"".join(b"%b -o test%d\n" % (commands[number % 3], number) for number in range(tests))


@pytest.mark.parametrize("level", [1, 3, 6, 9])
def test_the_long_lines_of_a_log_are_left_to_the_model(monkeypatch, level):
    data = suite_log(600)
    archive = ctwzip.compress(data, level)
    assert ctwzip.decompress(archive) == data
    monkeypatch.setattr(sorting, "is_log", lambda _: False)
    assert len(archive) < 0.85 * len(ctwzip.compress(data, level))


def access_log(rows):
    rng, lines, now = random.Random(0), [], 0
    browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome"
    clients = [(".".join(map(str, rng.randbytes(4))), rng.randrange(100, 125)) for _ in range(999)]
    for _ in range(rows):
        now += rng.randrange(4)
        address, version = clients[int(rng.paretovariate(0.5)) % 999]
        page = int(rng.paretovariate(0.4)) % 2000
        lines.append(
            f"{address} - - [{now // 3600:02}:{now // 60 % 60:02}:{now % 60:02} +0000] "
            f'"GET /usr/share/doc/html/{page}.html HTTP/1.1" {rng.choice([200] * 9 + [304])} '
            f'{page * 7919 % 30011} "-" "{browser}/{version}.0.0.0 Safari"\n'
        )
    return "".join(lines).encode()


def test_the_high_levels_are_no_larger_than_the_default_on_a_server_log():
    data = access_log(2000)
    assert all(len(ctwzip.compress(data, level)) <= 1.01 * len(ctwzip.compress(data)) for level in (7, 9))


def status_log(size):
    """The same short phrases in turn, with a digit after each."""
    rng, phrases = random.Random(0), [text(150, seed).replace(b"\n", b" ") for seed in range(12)]
    return b"".join(b"%b%d " % (phrases[row % 12], rng.randrange(3)) for row in range(size // 152))


@pytest.mark.parametrize(("make", "has_copies"), [(build_log, True), (status_log, False)])
def test_short_copies_are_made_only_where_they_save(monkeypatch, make, has_copies):
    monkeypatch.setitem(LEVELS, 1, LEVELS[1]._replace(block_size=MIB))
    data = make(3 * MIB)
    archive = ctwzip.compress(data, 1)
    assert ctwzip.decompress(archive) == data
    monkeypatch.setattr(copies, "cost_more_than_they_save", lambda *_: has_copies)
    assert len(archive) < 0.95 * len(ctwzip.compress(data, 1))


@pytest.mark.parametrize(("rest", "is_chosen"), [(0, True), (SIZE, False)])
def test_a_doubtful_array_is_tried_whole_only_if_it_fills_its_block(rest, is_chosen):
    data = bytes(random.Random(0).choices(range(16), k=SIZE)) + bytes(rest)
    judge = Judge(data, lambda sample: len(sample) * 515 // 1000, None)  # 3% above the entropy
    assert bool(judge.choose([Stretch(0, SIZE, Layout((Item(INTEGER, 1),)))])) == is_chosen
