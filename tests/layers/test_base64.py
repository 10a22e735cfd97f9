"""Bytes that are spelt as text reach the model as bytes, however they are laid out."""

import base64
import random
import string

import pytest

from ctwzip.layers.base import Items
from ctwzip.layers.base64.unwrapper import Base64
from tests import inputs, spelt
from tests.archives import noise, text
from tests.deflated import filtered_rows, gzipped, png
from tests.unwrapped import cut_at, through

each_style = pytest.mark.parametrize("spell", spelt.STYLES.values(), ids=spelt.STYLES)


@each_style
def test_the_whole_content_is_found(spell):
    for content in (noise(size, size) for size in (9000, 9001, 9002, 57 * 160)):
        assert content in through(text(300) + spell(content) + text(300)).plain


@pytest.mark.parametrize("separator", [b"\n", b"\r\n", b"\r", b"\\n"])
@pytest.mark.parametrize("width", [4, 31, 57, 72, 998, 4096])
def test_any_length_of_line_and_any_ending(width, separator):
    content = noise(12_000, width)
    assert content in through(b"data:" + spelt.lines(content, width, separator) + b";").plain


@each_style
def test_what_is_inside_is_opened_in_its_turn(spell):
    outcome = through(spell(gzipped(text(9000) + png(70, 50, filtered_rows(210, 50)))))
    assert (outcome.streams, len(outcome.hinted(Items))) == (2, 1)


@each_style
def test_a_long_text_is_opened_in_pieces(spell):
    log = inputs.log(200_000)
    outcome = through(spell(gzipped(log, 1)), 1 << 15)
    assert len(outcome.opened) > 5
    assert all(log[at : at + 50] in outcome.plain for at in range(0, len(log), 9000))


@pytest.mark.usefixtures("at_any_cost")
@pytest.mark.parametrize("style", ["mail", "json", ".net", "vcard", "pdf"])
def test_a_cut_may_fall_anywhere(style):
    content = noise(1200) + bytes(12) + noise(600, 1)
    file = spelt.STYLES[style](content)
    for cut in range(1550, 1650):
        plain = cut_at(file, cut).plain
        assert content[:1000] in plain and content[-300:] in plain, cut


def test_a_flaw_loses_only_its_own_line():
    content = noise(20_000)
    file = bytearray(spelt.lines(content))
    file[13_001] = ord("?")
    plain = through(bytes(file)).plain
    assert content[:9000] in plain and content[-9000:] in plain


def test_bits_to_spare_in_the_last_group_are_kept():
    content = noise(6000)
    assert content in through(base64.b64encode(content) + b"QR==").plain


WORDS_WITHOUT_SPACES = (9 * string.ascii_lowercase + string.ascii_uppercase).encode()


@pytest.mark.parametrize(
    "alphabet", [b"ACGTacgt", b"0123456789abcdef", b"ACDEFGHIKLMNPQRSTVWYmn", WORDS_WITHOUT_SPACES]
)
def test_other_runs_of_letters_are_left(alphabet):
    letters = bytes(random.Random(0).choices(alphabet, k=30_000))
    assert not through(b"\n".join(letters[at : at + 60] for at in range(0, len(letters), 60))).opened


def test_a_list_of_hashes_is_dismissed_by_the_search_itself():
    hashes = b"".join(
        b'"integrity": "sha512-%b",\n' % base64.b64encode(noise(64, seed)) for seed in range(99)
    )
    assert Base64(0, None).find(hashes, 0) == len(hashes)
