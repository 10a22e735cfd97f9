"""The specification's decoder and the real one agree, on sound plain bytes and on spoilt ones."""

import random
import zlib

import pytest

from ctwzip import CorruptError, UnsupportedError
from ctwzip.coding.varint import pack_varint
from ctwzip.layers.deflate import profiles
from ctwzip.layers.deflate.guessing import Guesser
from ctwzip.layers.deflate.profiles import Profile
from ctwzip.layers.unwrapping import marks
from ctwzip.layers.unwrapping.base import APNG_CHUNKS, ASCII85, BASE64, DEFLATE, PNG_CHUNKS, PNG_ROWS
from ctwzip.layers.unwrapping.restoring import restore
from tests import deflated, fuzz_unwrapping, inputs
from tests.archives import text
from tests.deflated import filtered_rows, gzipped, odd_gzip, png, zipped
from tests.fuzz import mutate_bytes
from tests.reference import unwrapping as reference
from tests.reference.fields import Fields
from tests.unwrapped import cut_at, through

pytestmark = pytest.mark.usefixtures("at_any_cost")


def opened_segments(file, room=1 << 16):
    pieces = through(file, room).opened
    assert pieces
    return [(piece.plain, piece.original) for piece in pieces]


@pytest.mark.parametrize("effort", range(len(profiles.EFFORTS)))
def test_any_profile_restores_any_stream(monkeypatch, effort):
    for style in profiles.STYLES:
        profile = Profile(
            effort, style, memory=1 + (effort + style) % 9, window_bits=9 + (effort + 2 * style) % 7
        )
        monkeypatch.setattr("ctwzip.layers.deflate.guessing.ZLIB_LEVELS", [0])
        monkeypatch.setattr(Guesser, "_best", lambda *_, profile=profile: profile)
        file = odd_gzip(5 * effort + style, blocks=4, tokens=30) + gzipped(text(1500, effort), 1 + effort % 9)
        for plain, original in opened_segments(file):
            assert reference.restore(plain, len(original)) == original
        assert profile.packed() in plain


@pytest.mark.parametrize(
    "file",
    [
        zipped([gzipped(inputs.program(9000) + marks.MARK, 9), png(30, 20, filtered_rows(90, 20), chunk=99)]),
        deflated.deflate(deflated.skewed(), memory=9, strategy=zlib.Z_HUFFMAN_ONLY, window_bits=15),
        gzipped(inputs.table(40_000), level=1),
        b"".join(deflated.flushed(text(3000, level), 170, level=level) for level in (1, 6)),
    ],
    ids=["nested", "long codes", "cut", "full flushes"],
)
def test_real_streams(file):
    for plain, original in opened_segments(file, 1 << 15):
        assert reference.restore(plain, len(original)) == original


def test_an_image_that_is_cut():
    file = png(40, 50, filtered_rows(120, 50), chunk=700)
    first, second = cut_at(file, 1000).opened
    for piece in (first, second):
        assert piece.hints
        assert reference.restore(piece.plain, len(piece.original)) == piece.original


def outcome(restore, plain, size, error):
    try:
        return len(restore(plain, size))
    except error:
        return None


def test_the_fuzzer_reaches_every_outcome():
    outcomes = {fuzz_unwrapping.run_case(number, mutate_bytes) for number in range(600)}
    assert outcomes == {"spoilt file opened", "spoilt file left", "refused", "right size"}


def part(kind, content, *numbers, rest=b""):
    return marks.OPENING + content + marks.closing(kind, b"".join(map(pack_varint, numbers)) + rest)


def test_any_code_is_refused_by_both_decoders_or_by_neither():
    rng, accepted = random.Random(0), 0
    for _ in range(80):
        content = text(rng.randrange(120), rng.randrange(9))
        profile = Profile(rng.randrange(len(profiles.EFFORTS)), rng.choice(profiles.STYLES), memory=1)
        code = bytes(rng.randrange(3)) + rng.randbytes(rng.randrange(30))
        carry = 1 << 20  # drops all the output, so that its size is known
        plain = part(DEFLATE, content, carry, 0, rng.randrange(4), rest=profile.packed() + code) + bytes(150)
        result = outcome(restore, plain, 150, CorruptError)
        assert result == outcome(reference.restore, plain, 150, ValueError)
        accepted += result is not None
    assert 8 < accepted < 72


def test_any_style_is_spelt_alike_by_both_decoders():
    rng = random.Random(0)
    for _ in range(300):
        content = bytes(rng.choices(b"\0\0\0\0\xfb\xff\x41", k=rng.randrange(40)))
        strings = [bytes(rng.choices(b"\0+/\\1", k=rng.randint(least, 2))) for least in (1, 0, 0)]
        numbers, kind = [rng.randrange(6) for _ in range(3)], rng.choice([BASE64, ASCII85])
        strings = b"".join(bytes([len(each)]) + each for each in strings)
        spelt = reference.UNWRAPPERS[kind](content, Fields(bytes(numbers[1:]) + strings))[numbers[0] :]
        assert restore(part(kind, content, *numbers, rest=strings), len(spelt)) == spelt


@pytest.mark.parametrize(
    ("plain", "cause"),
    [
        (marks.OPENING * (marks.MAX_DEPTH + 1), "nested too deeply"),
        (marks.OPENING + b"abc", "their size"),
        (marks.closing(DEFLATE, bytes(5)), "out of place"),
        (part(8, b"", 0), "needs a newer ctwzip"),
        (marks.MARK, "ends within"),
        (part(DEFLATE, b"abc", 0, 4, 0, rest=Profile(6).packed()), "out of range"),
        (part(DEFLATE, b"abc", 0, 0, 4, rest=Profile(6).packed()), "out of range"),
        (part(DEFLATE, b"abc", 0, 0, 0, rest=Profile(18).packed()), "unknown encoder"),
        (part(DEFLATE, b"abc", 0, 0, 0, rest=Profile(6, memory=10).packed()), "unknown encoder"),
        (part(DEFLATE, b"", 0, 0, 0, rest=Profile(6).packed() + b"\xff" * 99), "do not fit"),
        (part(PNG_CHUNKS, b"", 0, 0, 0, 1000), "more than their size"),
        (part(PNG_CHUNKS, b"abc", 0, 0, 5, 2), "do not fit"),
        (part(PNG_CHUNKS, b"abc", 0, 1 << 32, 3, 1), "do not fit"),
        (part(PNG_ROWS, b"abc", 0, 2, 1, rest=b"\0\0"), "do not fit"),
        (part(PNG_ROWS, b"abc", 0, 3, 0, rest=b"\0"), "do not fit"),
        (part(PNG_ROWS, b"abc", 0, 3, 1, rest=b"\5"), "do not fit"),
        (part(APNG_CHUNKS, b"abc", 0, 0, 0, 5, 2), "do not fit"),
        (part(BASE64, b"abc", 0, 1, 1, 0, rest=b"\1+\1/"), "more than their size"),
        (part(BASE64, b"abc" * 9, 0, 0, 1, 99, rest=bytes(99) + b"\1+\1/"), "more than their size"),
        (part(ASCII85, b"abc", 0, 0, 0, 0, rest=b"\1+"), "ends within"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_rule_is_held(plain, cause):
    with pytest.raises(UnsupportedError if "newer" in cause else CorruptError, match=cause):
        restore(plain, 4)
    assert outcome(reference.restore, plain, 4, ValueError) is None
