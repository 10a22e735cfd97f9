"""docs/methods/forest.md, "Features"."""

from collections import defaultdict

from tests.reference import features
from tests.reference.features import KIND_OF, LETTERS, from_bytes, push

SOUNDS = {0: b" ", 1: b"aeiou", 2: b"lmnry", 3: b"dhst", 5: b"0", 6: b".!?,;:"}


def extend(a, b):
    x = (a + b + 1) * 0x2F0B4A87 % 2**32
    return x ^ x >> 16


def fold(c):
    return 32 if c in b"\t\n\r" else 48 if KIND_OF[c] == 4 else c + 32 if KIND_OF[c] == 2 else c


def sound(f):
    listed = [sound for sound, members in SOUNDS.items() if f in members]
    return listed[0] if listed else 4 if KIND_OF[f] in LETTERS else 7


def key(value, use):
    return extend(value, use * 2**24) >> 14


class Features(features.Features):
    def __init__(self):
        super().__init__()
        self.third_word = self.topic = self.line_word = self.endings = self.next_word = self.letters = 0
        self.shape = self.gap = self.sentence = self.folded = self.folded_older = self.sounds = 0
        self.token = self.last_token = self.outer = self.nesting = 0
        self.openers = self.indents = self.margin = self.width = 0
        self.aligned = self.cell = self.last_cell = self.line = self.aligned_at = 0
        self.triple_followers = self.word_followers = self.bases = self.position = 0
        self.recall, self.outers, self.cell_starts = defaultdict(int), [0] * 64, defaultdict(int)

    def update(self, c, position, matches, engine):
        old_word = self.word
        if self.kinds & 15 in LETTERS and KIND_OF[c] not in LETTERS:
            self.end_word()
        super().update(c, position, matches, engine)
        self.guess %= 2**32
        self.position = position
        self.triple_followers = push(self.follow(0, self.recent >> 8, c, self.recent % 2**24), c)
        self.word_followers = self.follow(1, old_word, c, self.word)
        self.update_prose(c)
        self.update_code(c)
        self.update_lines(c)
        self.update_cells(c, engine.past, engine.period)
        if c != 10:
            self.bases = push(self.bases, c >> 1 & 3, bits=2)

    def end_word(self):
        length = self.shape >> 2 & 15
        self.recall[key(self.last_word, 2)] = self.word
        self.next_word = self.recall[key(self.word, 2)]
        self.third_word = self.word_before
        if length >= 5:
            self.topic = self.word
        self.line_word = self.line_word or self.word
        self.endings = push(self.endings, self.word % 2**16 | 2**15 if length <= 3 else self.letters, bits=16)
        if self.sentence % 256 < 15:
            self.sentence += 1
        self.shape, self.gap = push(self.shape, 0), 0

    def follow(self, use, before, c, now):
        self.recall[key(before, use)] = push(self.recall[key(before, use)], c)
        return self.recall[key(now, use)]

    def update_prose(self, c):
        kind, f = KIND_OF[c], fold(c)
        if kind in LETTERS:
            length = self.shape >> 2 & 15
            self.shape += 4 if length < 15 else 0
            if kind == 2:
                self.shape |= 2 if length else 1
            self.letters = (self.letters * 32 + f % 32) % 2**15
        if (f, self.folded % 256) != (32, 32):
            self.folded_older, self.folded = push(self.folded_older, self.folded >> 24), push(self.folded, f)
            if kind not in LETTERS:
                self.gap = extend(self.gap, f)
        self.sounds = push(self.sounds, sound(f), bits=3)
        words, stop, quoted, _ = self.sentence.to_bytes(4, "little")
        if kind in (10, 11):
            words, stop = 0, c
        if c == 34:
            quoted = self.recent >> 8 & 255 <= 32
        self.sentence = from_bytes(words, stop, quoted)

    def update_code(self, c):
        kind = KIND_OF[c]
        if kind in (*LETTERS, 4) or c == 95:
            self.token = extend(self.token, c)
        elif self.token:
            self.last_token, self.token = self.token, 0
        if kind == 7:
            self.outers[self.nesting] = self.outer
            self.nesting, self.outer = (self.nesting + 1) % 64, extend(self.last_token, c)
        if kind == 8:
            self.nesting = (self.nesting - 1) % 64
            self.outer = self.outers[self.nesting]

    def update_lines(self, c):
        if c == 10:
            self.openers, self.indents, self.line_word = push(self.openers, 0), push(self.indents, 0), 0
            self.width = max(2 * min(self.row_length, 120), self.width - 1)
        elif self.openers % 256 == 0 and fold(c) != 32:
            self.openers += c
        elif self.openers % 256 == 0 and self.indents % 256 < 255:
            self.indents += 1
        self.margin = min(max(self.width // 2 - self.column, 0), 15)

    def update_cells(self, c, past, period):
        guess, _, hits, number = self.aligned.to_bytes(4, "little")
        if KIND_OF[c] in (6, 11) or (c == 32 and self.recent >> 8 & 255 != 32):
            number = min(number + 1, 63)
            if c == 10:
                number, self.line = 0, self.line + 1 if self.line + 1 < period else 0
            self.aligned_at = self.cell_starts[self.line, number]
            self.cell_starts[self.line, number] = self.position
            self.last_cell, self.cell = self.cell, 0
        else:
            self.aligned_at += 1
            self.cell = extend(self.cell, c)
        at = self.aligned_at
        self.aligned = from_bytes(past[at], past[at + 1], (2 * hits + (guess == c)) % 256, number)
