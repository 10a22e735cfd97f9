"""Index a vocabulary, and turn text into word codes and back."""

import numpy as np

from ctwzip.native.jit import BYTES, INTS, LONGS, Array, Entry, group, kernel
from ctwzip.transforms.words.layout import (
    ALL_CAPITALS,
    CAPITAL,
    ESCAPE,
    FIRST_CODE_BYTE,
    KEY_BITS,
    KEY_SLOTS,
    LONGEST_WORD,
    WORDS_PER_LINE,
    Index,
)

BASE, CASE_BIT, NEWLINE = 27, 32, 10
SHORTEST_STEM = 4  # a shorter word at the start of an unknown one is mostly chance
MALFORMED = -1


@kernel
def is_small(byte: int) -> bool:
    return (byte >= 97) & (byte <= 122)


@kernel
def is_capital(byte: int) -> bool:
    return (byte >= 65) & (byte <= 90)


@kernel
def slot_of(keys: Array, key: int) -> np.uint64:
    """Return the slot that holds the key, or the empty one where it belongs."""
    slot = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - KEY_BITS)
    while keys[slot] != 0 and keys[slot] != key:
        slot = slot + np.uint64(1) & np.uint64(KEY_SLOTS - 1)
    return slot


@kernel
def build_index(index: Index) -> int:
    code, key = 0, 0
    for at in range(len(index.vocabulary)):
        byte = index.vocabulary[at]
        if is_small(byte):
            key = key * BASE + (byte & 31)
        else:
            slot = slot_of(index.keys, key)
            index.keys[slot], index.codes[slot], index.ends[code] = key, code, at
            code, key = (code | WORDS_PER_LINE - 1 if byte == NEWLINE else code) + 1, 0
    return 0


@kernel
def stands_alone(index: Index, line: int) -> bool:
    return bool(index.ends[line * WORDS_PER_LINE + 1] == 0)


@kernel
def word_at(plain: Array, start: int) -> tuple[int, int]:
    """Return where the word ends, and the mark of its case. `HTTPServer` is two words."""
    end = start + 1
    if is_capital(plain[start]):
        while end < len(plain) and is_capital(plain[end]):
            end += 1
        if end > start + 1:
            return end - (end < len(plain) and is_small(plain[end])), ALL_CAPITALS
    while end < len(plain) and is_small(plain[end]):
        end += 1
    return end, CAPITAL if is_capital(plain[start]) else 0


@kernel
def look_up(index: Index, plain: Array, start: int, end: int, mark: int) -> tuple[int, int]:
    """Return the code and the length of the word, or of its longest known stem; else a length of 0."""
    key, length = 0, min(end - start, LONGEST_WORD)
    for at in range(start, start + length):
        key = key * BASE + (plain[at] & 31)
    shortest = end - start if mark == ALL_CAPITALS else min(SHORTEST_STEM, end - start)
    while length >= shortest:
        slot = slot_of(index.keys, key)
        if index.keys[slot]:
            return int(index.codes[slot]), length
        key, length = key // BASE, length - 1
    return 0, 0


@kernel
def put(target: Array, size: int, byte: int) -> int:
    target[np.uint64(size)] = byte
    return size + 1


@kernel
def shorten(index: Index, plain: Array, coded: Array) -> int:
    at = size = 0
    while at < len(plain):
        byte, end = plain[at], at + 1
        if is_small(byte | CASE_BIT):
            end, mark = word_at(plain, at)
            code, length = look_up(index, plain, at, end, mark)
            if length:
                if mark:
                    size = put(coded, size, mark)
                size = put(coded, size, FIRST_CODE_BYTE + code // WORDS_PER_LINE)
                if not stands_alone(index, code // WORDS_PER_LINE):
                    size = put(coded, size, FIRST_CODE_BYTE + code % WORDS_PER_LINE)
                at += length
        elif byte >= FIRST_CODE_BYTE or CAPITAL <= byte <= ESCAPE:
            size = put(coded, size, ESCAPE)
        while at < end:
            size, at = put(coded, size, plain[at]), at + 1
    return size


@kernel
def code_at(index: Index, coded: Array, at: int) -> tuple[int, int]:
    """Return where the code's word ends in the vocabulary, or 0 if there is none, and where the code ends."""
    if at == len(coded) or coded[at] < FIRST_CODE_BYTE:
        return 0, at
    line = coded[at] - FIRST_CODE_BYTE
    if stands_alone(index, line):
        return int(index.ends[line * WORDS_PER_LINE]), at + 1
    if at + 1 == len(coded) or coded[at + 1] < FIRST_CODE_BYTE:
        return 0, at
    return int(index.ends[line * WORDS_PER_LINE + coded[at + 1] - FIRST_CODE_BYTE]), at + 2


@kernel
def restore(index: Index, coded: Array, plain: Array) -> int:
    at = size = 0
    while at < len(coded):
        byte = coded[at]
        is_marked = (byte == CAPITAL) | (byte == ALL_CAPITALS)
        if byte < FIRST_CODE_BYTE and not is_marked:
            at += byte == ESCAPE
            if at == len(coded) or size == len(plain):
                return MALFORMED
            size, at = put(plain, size, coded[at]), at + 1
            continue
        end, at = code_at(index, coded, at + is_marked)
        start = end
        while start and is_small(index.vocabulary[start - 1]):
            start -= 1
        if start == end or size + end - start > len(plain):
            return MALFORMED
        for place in range(start, end):
            is_raised = (byte == ALL_CAPITALS) | (byte == CAPITAL) & (place == start)
            size = put(plain, size, index.vocabulary[place] - CASE_BIT * is_raised)
    return size


INDEX = group(Index(BYTES, INTS, LONGS, INTS))


def indexer() -> Entry:
    return Entry(build_index, (INDEX,))


def shortener() -> Entry:
    return Entry(shorten, (INDEX, BYTES, BYTES))


def restorer() -> Entry:
    return Entry(restore, (INDEX, BYTES, BYTES))
