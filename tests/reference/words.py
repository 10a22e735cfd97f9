"""docs/methods/words.md."""

import json
from functools import cache
from pathlib import Path

from tests.reference.decisions import varint
from tests.reference.engine import Engine
from tests.reference.fields import Fields, require
from tests.reference.payload import Payload

PACKAGE = Path(__file__).parents[2] / "ctwzip"
CAPITAL, ALL_CAPITALS, ESCAPE = b"\1", b"\2", b"\3"


def decode(table_bits, payload, size, dictionary):
    fields = Fields(payload)
    coded_size = size - varint(fields)
    require(coded_size >= 1, "the codes save too much")
    inner = Payload(load_model, fields.rest(), coded_size)
    block = from_codes(inner.restore(Engine(inner, table_bits).decode(to_codes(dictionary))))
    require(len(block) == size, "the codes stand for the wrong number of bytes")
    return block


def load_model(kind):
    require(kind in ("text", "prose"), "there is no such kind")
    return json.loads((PACKAGE / "methods" / "words" / "models" / f"words-{kind}.json").read_text())


@cache
def words_by_code():
    lines = (PACKAGE / "transforms" / "words" / "vocabulary.txt").read_bytes().splitlines()
    return {
        bytes([128 + number, 128 + place] if b" " in line else [128 + number]): word
        for number, line in enumerate(lines)
        for place, word in enumerate(line.split())
    }


@cache
def codes_by_word():
    return {word: code for code, word in words_by_code().items()}


def from_codes(coded):
    fields, text, words = Fields(coded), [], words_by_code()
    while fields.position < len(coded):
        first = fields.take(1)
        if first == ESCAPE:
            text.append(fields.take(1))
        elif first in (CAPITAL, ALL_CAPITALS) or first[0] >= 128:
            code = first if first[0] >= 128 else fields.take(1)
            code = code if code in words else code + fields.take(1)
            require(code in words, "there is no such code")
            change = {CAPITAL: bytes.capitalize, ALL_CAPITALS: bytes.upper}.get(first, bytes)
            text.append(change(words[code]))
        else:
            text.append(first)
    return b"".join(text)


def to_codes(text):
    coded, start = [], 0
    while start < len(text):
        first = text[start : start + 1]
        word = word_at(text, start) if first.isalpha() else first
        is_escaped = first[0] >= 128 or first in (CAPITAL, ALL_CAPITALS, ESCAPE)
        coded.append(code_word(word) if first.isalpha() else ESCAPE * is_escaped + first)
        start += len(word)
    return b"".join(coded)


def word_at(text, start):
    def end_of(kind, end):
        while kind(text[end : end + 1]):
            end += 1
        return end

    end = end_of(bytes.isupper, start)
    if end - start >= 2:
        return text[start : end - text[end : end + 1].islower()]
    return text[start : end_of(bytes.islower, end)]


def code_word(word):
    mark = ALL_CAPITALS if word.isupper() else CAPITAL if word[:1].isupper() else b""
    stems = [] if mark == ALL_CAPITALS else [word[:length] for length in range(13, 3, -1)]
    for stem in [word, *stems]:
        if code := codes_by_word().get(stem.lower()):
            return mark + code + word[len(stem) :]
    return word
