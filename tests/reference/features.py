"""docs/methods/engine.md, "Features"."""

import string

KINDS = {
    1: string.ascii_lowercase.encode(),
    2: string.ascii_uppercase.encode(),
    3: bytes(range(128, 256)),
    4: string.digits.encode(),
    5: b" ",
    6: b"\n",
    7: b"([{<",
    8: b")]}>",
    9: b"\"'`",
    10: b".!?",
    11: b",;:\t|",
    12: bytes(range(32)),
}
KIND_OF = [next((kind for kind, members in KINDS.items() if c in members), 0) for c in range(256)]
LETTERS = (1, 2, 3)


def push(feature, value, bits=8):
    return (feature << bits | value) % 2**32


def from_bytes(*values):
    return int.from_bytes(bytes(values), "little")


class Features:
    def __init__(self):
        self.none = self.recent = self.older = self.oldest = self.guess = 0
        self.word = self.last_word = self.word_before = self.kinds = self.brackets = self.field = 0
        self.column = self.row_length = self.above = self.trend = self.followers = self.pair_followers = 0

    def get(self, name):
        return getattr(self, name)

    def update(self, c, position, matches, engine):
        self.oldest = push(self.oldest, self.older >> 24)
        self.older = push(self.older, self.recent >> 24)
        self.recent = push(self.recent, c)
        summaries = [match.end_byte(c, self.recent, self.older, self.oldest) for match in matches]
        self.guess = sum(summary << 16 * j for j, summary in enumerate(summaries))
        self.update_text(c)
        self.update_field(c)
        self.update_rows(c, position, engine.past, engine.record_length)
        self.update_followers(c, engine.followers)

    def update_text(self, c):
        kind, last = KIND_OF[c], self.kinds & 15
        if last in LETTERS and kind not in LETTERS:
            self.word_before, self.last_word = self.last_word, self.word
        if kind in LETTERS:
            x = ((self.word if last in LETTERS else 0) + c + (32 if kind == 2 else 0)) * 0x2F0B4A87 % 2**32
            self.word = x ^ x >> 16
        else:
            self.word = c
        if kind != last:
            self.kinds = push(self.kinds, kind, bits=4)
        if kind == 7:
            self.brackets = push(self.brackets, c)
        if kind == 8:
            self.brackets >>= 8

    def update_field(self, c):
        kind = KIND_OF[c]
        separators, first, mark, quoted = self.field.to_bytes(4, "little")
        if kind == 11:
            separators = (separators + 1) % 256
        if first == 0 and kind != 5:
            first = c
        if kind != 5 and kind not in LETTERS:
            mark = c
        if c == 34:
            quoted ^= 1
        if kind == 6:
            separators = first = quoted = 0
        self.field = from_bytes(separators, first, mark, quoted)

    def update_rows(self, c, position, past, record_length):
        def back(distance):
            return past[max(position - distance, 0)]

        n = self.column + 1
        ends = n == record_length if record_length else c == 10
        row = self.row_length = record_length or (n if ends else max(self.row_length, 1))
        self.column = 0 if ends else n
        up, far, left = back(row), back(2 * row), self.above & 255
        self.above = from_bytes(up, far, back(row - 1), left)
        line = 2 * (256 * up + left) - (256 * far + back(2 * row + 1))
        self.trend = from_bytes(
            (2 * up - far) % 256,
            (line - c + 128) // 256 % 256,
            min(max(up + c - left, 0), 255),
            (up + c) // 2,
        )

    def update_followers(self, c, shared):
        for i in self.recent >> 8 & 255, 256 + (self.recent >> 8 & 65535):
            shared[i] = push(shared[i], c)
        self.followers = push(shared[c], c)
        self.pair_followers = push(shared[256 + (self.recent & 65535)], c)
