"""More facts about the past, beside those of `modelling/features.py`. Each is 32 bits."""

import numpy as np

from ctwzip.methods.forest.kernels.layout import CELLS, FEATURES, NESTING, RECALL_BITS, Memory
from ctwzip.modelling.features import (
    CLOSING,
    COLUMN,
    COMMA,
    DIGIT,
    KIND_OF,
    KINDS,
    LAST_WORD,
    NEWLINE,
    OPENING,
    RECENT,
    SPACE,
    STOP,
    UPPER,
    WORD,
    WORD_BEFORE,
    is_letter,
    note_followers,
    note_rows,
    note_text,
)
from ctwzip.native.jit import Array, Struct, kernel

(
    THIRD_WORD, TOPIC, LINE_WORD, ENDINGS, SHAPE, GAP, SENTENCE, FOLDED, FOLDED_OLDER,
    SOUNDS, TOKEN, LAST_TOKEN, OUTER, OPENERS, INDENTS, MARGIN, ALIGNED, CELL, LAST_CELL,
    TRIPLE_FOLLOWERS, WORD_FOLLOWERS, NEXT_WORD, BASES, POSITION,
) = range(FEATURES.index("third_word"), len(FEATURES))  # fmt: skip

SHORT_WORD, LONG_WORD = 3, 5  # letters: the short ones carry the grammar, and the long ones the topic
WIDEST_LINE = 120
WHITE = 32


def _folds() -> Array:
    """Ignore case, and the differences among digits and among white space."""
    return np.frombuffer(
        bytes(range(256)).translate(bytes.maketrans(b"\t\n\r123456789", b"   000000000")).lower(), np.uint8
    )


def _sounds() -> Array:
    sounds = np.full(256, 7, np.uint8)
    sounds[97:123] = sounds[128:] = 4
    for sound, members in {0: b" ", 1: b"aeiou", 2: b"lmnry", 3: b"dhst", 5: b"0", 6: b".!?,;:"}.items():
        sounds[list(members)] = sound
    return sounds


FOLD, SOUND_OF = _folds(), _sounds()


@kernel
def extend(digest: int, more: int) -> int:
    mixed = (digest + more + 1) * 0x2F0B4A87 & 0xFFFFFFFF
    return mixed ^ mixed >> 16


@kernel
def recall_at(key: int, use: int) -> np.uint64:
    """One table serves several uses."""
    return np.uint64(extend(key, use << 24) >> 32 - RECALL_BITS)


@kernel
def end_word(features: Array, letters: int, recall: Array) -> None:
    """ENDINGS stands in for the last two words' parts of speech. NEXT_WORD followed this word last time."""
    word, length = features[WORD], features[SHAPE] >> 2 & 15
    recall[recall_at(features[LAST_WORD], 2)] = word
    features[NEXT_WORD] = recall[recall_at(word, 2)]
    features[THIRD_WORD] = features[WORD_BEFORE]
    features[TOPIC] = word if length >= LONG_WORD else features[TOPIC]
    features[LINE_WORD] = features[LINE_WORD] if features[LINE_WORD] else word
    ending = word & 0x7FFF | 0x8000 if length <= SHORT_WORD else letters
    features[ENDINGS] = features[ENDINGS] << 16 | ending
    features[SENTENCE] += features[SENTENCE] & 255 < 15
    features[SHAPE] <<= 8
    features[GAP] = 0


@kernel
def note_prose(place: Struct, byte: int) -> None:
    """SHAPE has the words' lengths and capitals, GAP what follows the last, SENTENCE the punctuation."""
    features, kind, folded = place.features, KIND_OF[byte], FOLD[byte]
    if is_letter(kind):
        shape = features[SHAPE]
        capitals = 0 if kind != UPPER else 1 if shape & 255 == 0 else 2
        features[SHAPE] = (shape + 4 if shape & 60 < 60 else shape) | capitals
        place.letters = (place.letters << 5 | folded & 31) & 0x7FFF
    if folded != WHITE or features[FOLDED] & 255 != WHITE:
        features[FOLDED_OLDER] = features[FOLDED_OLDER] << 8 | features[FOLDED] >> 24 & 255
        features[FOLDED] = features[FOLDED] << 8 | folded
        features[GAP] = features[GAP] if is_letter(kind) else extend(features[GAP], folded)
    features[SOUNDS] = features[SOUNDS] << 3 | SOUND_OF[folded]
    if (kind == STOP) | (kind == COMMA):
        features[SENTENCE] = features[SENTENCE] & 0x10000 | byte << 8
    if byte == 34:  # a quote opens after white space
        features[SENTENCE] = features[SENTENCE] & 0xFFFF | (features[RECENT] >> 8 & 255 <= WHITE) << 16


@kernel
def note_code(place: Struct, byte: int) -> None:
    """A TOKEN is a name or a number. OUTER is the one before the innermost open bracket."""
    features, kind = place.features, KIND_OF[byte]
    if is_letter(kind) | (kind == DIGIT) | (byte == 95):
        features[TOKEN] = extend(features[TOKEN], byte)
    elif features[TOKEN]:
        features[LAST_TOKEN], features[TOKEN] = features[TOKEN], 0
    if kind == OPENING:
        place.outers[np.uint64(place.nesting)] = features[OUTER]
        place.nesting = place.nesting + 1 & NESTING - 1
        features[OUTER] = extend(features[LAST_TOKEN], byte)
    elif kind == CLOSING:
        place.nesting = place.nesting - 1 & NESTING - 1
        features[OUTER] = place.outers[np.uint64(place.nesting)]


@kernel
def note_lines(place: Struct, byte: int) -> None:
    """Keep the lines' INDENTS, the OPENERS that follow them, and the MARGIN left before a line wraps."""
    features = place.features
    if byte == 10:
        features[OPENERS] <<= 8
        features[INDENTS] <<= 8
        features[LINE_WORD] = 0
        place.width = max(2 * min(place.row_length, WIDEST_LINE), place.width - 1)
    elif features[OPENERS] & 255 == 0:
        if FOLD[byte] == WHITE:
            features[INDENTS] += features[INDENTS] & 255 < 255
        else:
            features[OPENERS] |= byte
    features[MARGIN] = min(max(place.width // 2 - features[COLUMN], 0), 15)


@kernel
def note_cells(place: Struct, past: Array, period: int, byte: int) -> None:
    """See the data as a table, whose records are `period` lines of cells.

    ALIGNED has the two bytes at this point of the cell above, where they were right, and the cell's number.
    """
    features, kind, aligned = place.features, KIND_OF[byte], place.features[ALIGNED]
    number = aligned >> 24
    if (kind == COMMA) | (kind == NEWLINE) | (kind == SPACE) & (features[RECENT] >> 8 & 255 != WHITE):
        number = 0 if kind == NEWLINE else min(number + 1, CELLS - 1)
        if kind == NEWLINE:
            place.line = place.line + 1 if place.line + 1 < period else 0
        cell = np.uint64(place.line * CELLS + number)
        place.aligned_at, place.cell_starts[cell] = place.cell_starts[cell], place.position
        features[LAST_CELL], features[CELL] = features[CELL], 0
    else:
        place.aligned_at += 1
        features[CELL] = extend(features[CELL], byte)
    above = past[np.uint64(place.aligned_at)] | past[np.uint64(place.aligned_at + 1)] << 8
    hits = (aligned >> 15 & 254) | (aligned & 255 == byte)
    features[ALIGNED] = above | hits << 16 | number << 24


@kernel
def follow(recall: Array, use: int, key: int, byte: int, next_key: int) -> int:
    """Note that `byte` followed `key`, and return the bytes that have followed `next_key`."""
    at = recall_at(key, use)
    recall[at] = recall[at] << 8 | byte
    return int(recall[recall_at(next_key, use)])


@kernel
def note(place: Struct, past: Array, memory: Memory, rows: tuple[int, int], byte: int, is_slim: bool) -> None:
    """Update all but the bytes and the guess. `rows` is the record length and the period."""
    features, recall = place.features, memory.recall
    word, recent = features[WORD], features[RECENT]
    if not is_slim and is_letter(features[KINDS] & 15) & (not is_letter(KIND_OF[byte])):
        end_word(features, place.letters, recall)
    note_text(features, byte)
    note_rows(place, past, rows[0], byte)
    if not is_slim:
        note_followers(features, memory.followers, byte)
        triple = follow(recall, 0, recent >> 8 & 0xFFFFFF, byte, recent & 0xFFFFFF)
        features[TRIPLE_FOLLOWERS] = triple << 8 | byte
        features[WORD_FOLLOWERS] = follow(recall, 1, word, byte, features[WORD])
        note_prose(place, byte)
        note_code(place, byte)
    note_lines(place, byte)
    note_cells(place, past, rows[1], byte)
    if byte != 10:  # these two bits tell A, C, G and T apart
        features[BASES] = features[BASES] << 2 | byte >> 1 & 3
    features[POSITION] = place.position
