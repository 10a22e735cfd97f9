"""The facts about the past that contexts are made of. Each is 32 bits, the latest in the lowest byte."""

import numpy as np

from ctwzip.modelling.layout import FEATURES
from ctwzip.native.jit import Array, Struct, kernel

(
    NONE, RECENT, OLDER, OLDEST, WORD, LAST_WORD, WORD_BEFORE, ABOVE, COLUMN,
    FOLLOWERS, PAIR_FOLLOWERS, GUESS, KINDS, BRACKETS, TREND, FIELD,
) = range(len(FEATURES))  # fmt: skip

OTHER, LOWER, UPPER, FOREIGN, DIGIT, SPACE, NEWLINE, OPENING, CLOSING, QUOTE, STOP, COMMA, CONTROL = range(13)


def _kinds() -> Array:
    kinds = np.full(256, OTHER, np.uint8)
    kinds[:32], kinds[128:] = CONTROL, FOREIGN
    kinds[97:123], kinds[65:91], kinds[48:58] = LOWER, UPPER, DIGIT
    for kind, members in [
        (SPACE, b" "), (NEWLINE, b"\n"), (OPENING, b"([{<"), (CLOSING, b")]}>"),
        (QUOTE, b"\"'`"), (STOP, b".!?"), (COMMA, b",;:\t|"),
    ]:  # fmt: skip
        kinds[list(members)] = kind
    return kinds


KIND_OF = _kinds()


@kernel
def note_bytes(features: Array, byte: int) -> None:
    """RECENT, OLDER and OLDEST are the last twelve bytes."""
    features[OLDEST] = features[OLDEST] << 8 | features[OLDER] >> 24 & 255
    features[OLDER] = features[OLDER] << 8 | features[RECENT] >> 24 & 255
    features[RECENT] = features[RECENT] << 8 | byte


@kernel
def is_letter(kind: int) -> bool:
    return (kind >= LOWER) & (kind <= FOREIGN)


@kernel
def note_text(features: Array, byte: int) -> None:
    """Follow words without regard to case, the kinds of the last runs of bytes, and open brackets."""
    kind, last_kind = KIND_OF[byte], features[KINDS] & 15
    word, last_word, word_before = features[WORD], features[LAST_WORD], features[WORD_BEFORE]
    word_ends = is_letter(last_kind) & (not is_letter(kind))
    features[WORD_BEFORE] = last_word if word_ends else word_before
    features[LAST_WORD] = word if word_ends else last_word
    longer = ((word if is_letter(last_kind) else 0) + byte + (32 if kind == UPPER else 0)) * 0x2F0B4A87
    features[WORD] = longer ^ (longer >> 16 & 0xFFFF) if is_letter(kind) else byte

    features[KINDS] = features[KINDS] if kind == last_kind else features[KINDS] << 4 | kind
    brackets = features[BRACKETS]
    closed = brackets >> 8 & 0xFFFFFF if kind == CLOSING else brackets
    features[BRACKETS] = brackets << 8 | byte if kind == OPENING else closed

    # FIELD: the separators in this line so far; the line's first byte that is not a space; the last
    # byte that is neither letter nor space; and whether an odd number of quotes is in the line.
    field = features[FIELD]
    separators = (field + (kind == COMMA)) & 255
    opener = field >> 8 & 255
    opener = byte if (opener == 0) & (kind != SPACE) else opener
    mark = field >> 16 & 255 if is_letter(kind) | (kind == SPACE) else byte
    quoted = (field >> 24) ^ (byte == 34)
    features[FIELD] = mark << 16 | (0 if kind == NEWLINE else separators | opener << 8 | quoted << 24)


@kernel
def note_rows(substream: Struct, past: Array, record_length: int, byte: int) -> None:
    """See the data as rows: records of `record_length` bytes, or lines if that is 0."""
    features, position = substream.features, substream.position
    column = features[COLUMN] + 1
    row_ends = column == record_length if record_length else byte == 10
    row = record_length if record_length else (column if row_ends else max(substream.row_length, 1))
    features[COLUMN], substream.row_length = 0 if row_ends else column, row

    above, far_above = np.int64(past[max(position - row, 0)]), np.int64(past[max(position - 2 * row, 0)])
    right, left = np.int64(past[max(position - row + 1, 0)]), features[ABOVE] & 255
    features[ABOVE] = above | far_above << 8 | right << 16 | left << 24

    # TREND guesses a number: a straight line down the column, the same for 16-bit little-endian samples
    # (whose low byte is `byte` now), the plane through the three neighbours, and the mean of two.
    sample = above << 8 | left
    line = 2 * sample - (far_above << 8 | past[max(position - 2 * row - 1, 0)])
    plane = min(max(above + byte - left, 0), 255)
    high_byte, mean = (line - byte + 128) >> 8 & 255, (above + byte) >> 1
    features[TREND] = (2 * above - far_above) & 255 | high_byte << 8 | plane << 16 | mean << 24


@kernel
def note_followers(features: Array, followers: Array, byte: int) -> None:
    """Recall what came after the latest byte, and the latest pair, when they were seen before."""
    recent = features[RECENT]
    single, pair = recent >> 8 & 255, 256 + (recent >> 8 & 0xFFFF)
    followers[single] = followers[single] << 8 | byte
    followers[pair] = followers[pair] << 8 | byte
    features[FOLLOWERS] = followers[byte] << 8 | byte
    features[PAIR_FOLLOWERS] = followers[256 + (recent & 0xFFFF)] << 8 | byte
