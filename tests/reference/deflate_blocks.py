"""docs/layers/deflate.md: blocks and their tokens, and writing them as RFC 1951 says."""

import bisect
import collections

from tests.reference.deflate_heads import RUN_ORDER, RUNS, Questions, read_head
from tests.reference.deflate_matcher import Match
from tests.reference.fields import require

# RFC 1951, 3.2.5 and 3.2.6.
LENGTH_EXTRAS = [0] * 4 + [bits for bits in range(6) for _ in range(4)]
DISTANCE_EXTRAS = [0, 0] + [bits for bits in range(14) for _ in range(2)]
FIXED_LENGTHS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8, [5] * 32


def spelling(value, extras, symbol):
    """The symbol, the extra value and its number of bits for a length less 3, or a distance less 1."""
    for bits in extras:
        if value < 2**bits:
            return symbol, value, bits
        value, symbol = value - 2**bits, symbol + 1
    raise ValueError("the value has no symbol")


def canonical(lengths):
    """Each symbol's code as a list of bits (RFC 1951, 3.2.2)."""
    codes, code, before = collections.defaultdict(list), 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        code <<= length - before
        codes[symbol], code, before = (
            [code >> place & 1 for place in reversed(range(length))],
            code + 1,
            length,
        )
    return codes


class Bits(list):
    def put(self, value, count):
        self += [value >> place & 1 for place in range(count)]

    def pad(self, value):
        self.put(value, -len(self) % 8)

    def put_head(self, literals, distances, runs, run_lengths):
        """`runs` holds (symbol, count), and `run_lengths` is in the order in which it is written."""
        self.put(len(literals) - 257 | (len(distances) - 1) << 5 | (len(run_lengths) - 4) << 10, 14)
        for length in run_lengths:
            self.put(length, 3)
        by_symbol = dict(zip(RUN_ORDER, run_lengths, strict=False))
        codes = canonical([by_symbol.get(symbol, 0) for symbol in range(19)])
        for symbol, count in runs:
            least, extra = RUNS.get(symbol, (1, 0))
            self += codes[symbol]
            self.put(count - least, extra)

    def put_tokens(self, tokens, lengths):
        """A token is one spelling, or for a match two."""
        codes = [canonical(part) for part in lengths]
        for token in tokens:
            for code, (symbol, value, extra) in zip(codes, token, strict=False):
                self += code[symbol]
                self.put(value, extra)

    def whole_bytes(self):
        return bytes(
            sum(self[at + place] << place for place in range(8)) for at in range(0, len(self) - 7, 8)
        )


def length_class(length):
    return bisect.bisect([4, 5, 6, 7, 11, 19, 258], length)


class Stream:
    def __init__(self, matcher, code, history, first_bits):
        self.matcher, self.questions, self.bits = matcher, Questions(code), Bits([0] * first_bits)
        self.ask, self.data = self.questions.ask, matcher.data
        self.p, self.deferred, self.recent = history, None, [(False, False)] * 3

    def blocks(self, cut, room):
        last = False
        while not last:
            start = len(self.bits)
            self.bits.put(0, 1)
            end_bits = (
                self.huffman_block() if self.ask("HUFFMAN", self.p == len(self.data)) else self.stored_block()
            )
            last = self.p == len(self.data) and self.ask("LAST_BLOCK")
            self.bits[start] = self.questions.raw(1) if last and cut else int(last)
            self.bits += [] if last and cut else end_bits
            if last and not cut:
                self.bits.pad(self.questions.raw(7))
            require(len(self.bits) // 8 <= room + 8, "a stream is too long")
        return self.bits.whole_bytes()

    def stored_block(self):
        length = self.questions.field("size", min(len(self.data) - self.p, 65535), 16)
        body = self.data[self.p : self.p + length]
        self.bits.put(0, 2)
        self.bits.pad(self.questions.field("padding", 0, 7))
        for byte in length.to_bytes(2, "little") + (65535 - length).to_bytes(2, "little") + body:
            self.bits.put(byte, 8)
        self.p, self.deferred = self.p + len(body), None if body else self.deferred
        if self.matcher.forgets and not body:
            self.matcher.forget_through(self.p)
            self.deferred = None
        return []

    def huffman_block(self):
        """Write the block, and return the bits of its end."""
        tokens, lengths = [], FIXED_LENGTHS
        while self.p < len(self.data) and (token := self.token(len(tokens))):
            tokens.append(token)
        fixed = (len(tokens) < 64) == self.ask("KIND_RIGHT", len(tokens).bit_length())
        self.bits.put(1 if fixed else 2, 2)
        if not fixed:
            literals = collections.Counter([256, *(token[0][0] for token in tokens)])
            distances = collections.Counter(token[1][0] for token in tokens if token[1:])
            head = read_head(self.questions, literals, distances)
            self.bits.put_head(*head)
            lengths = head[:2]
        self.bits.put_tokens(tokens, lengths)
        return canonical(lengths[0])[256]

    def token(self, t):
        """Return the next token's spellings, or None at the block's end."""
        if t == 2 ** (self.matcher.memory + 6) - 1 and self.ask("BLOCK_FULL"):
            return None
        match, better = self.matcher.predict(self.p, self.deferred)
        kind = match and (length_class(match.length), ((match.distance - 1) >> 8).bit_length())
        if not match:
            right = self.ask("NO_MATCH_RIGHT", *self.recent)
        elif better:
            right = self.ask("DEFERRAL_RIGHT", kind, min(better.length - match.length - 1, 3))
        else:
            right = self.ask("MATCH_RIGHT", kind, self.recent[-1])
        match = None if better else match
        if not right:
            if not self.ask("BLOCK_GOES_ON", t % 4096 == 0):
                return None
            literal = match and not self.ask("OTHER_MATCH", kind, self.recent[-1])
            match = None if literal else self.another_match(match or Match(0, 0))
        self.deferred, self.recent = better if right else None, [*self.recent[1:], (not right, bool(match))]
        if not match:
            self.p += 1
            return ((self.data[self.p - 1], 0, 0),)
        self.matcher.note_match(self.p, match.length)
        self.p += match.length
        short = match.length == 258 and self.ask("SHORT_SPELLING")
        length = (285, 0, 0) if short else spelling(match.length - 3, LENGTH_EXTRAS, 257)
        return length, spelling(match.distance - 1, DISTANCE_EXTRAS, 0)

    def another_match(self, refused):
        p, r = self.p, refused.length
        chain = [Match(self.matcher.extent(p, distance), distance) for distance in self.matcher.chain(p, 512)]
        candidates = [candidate for candidate in chain if candidate.length >= 3]
        if not candidates or not self.ask("LISTED", max(candidates).length > r):
            distance = 1 + self.questions.number("DISTANCE_SIZE")
            require(distance <= p, "a match starts before the data")
            length = self.matcher.extent(p, distance) - self.questions.number("SHORTFALL_SIZE")
            require(length >= 3, "a match is too short")
            return Match(length, distance)
        longest = max(candidates).length
        for length in range(longest, 2, -1):
            rivals = [candidate for candidate in candidates if candidate.length >= length]
            steps = min(3, min(rivals).length - length)
            relation = 0 if r == 0 else 1 if length > r else 2 if length < r else 3 if len(rivals) == 1 else 4
            if length > 3 and self.ask(
                "THIS_LENGTH", relation, length_class(length), steps, length == longest
            ):
                break
        for rank, (extent, distance) in enumerate(c for c in rivals if (length, c.distance) != refused):
            final = rank + 1 >= len(rivals) - (length == r)
            if self.ask(
                "THIS_CANDIDATE",
                min(rank, 3),
                final,
                extent == length,
                length == r,
                distance == refused.distance,
            ):
                return Match(length, distance)
        raise ValueError("no candidate is the one")
