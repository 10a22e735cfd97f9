"""docs/methods/engine.md, "Matches"."""


def low(x, n):
    return x % 256 ** max(n, 0)


class Match:
    def __init__(self, key_length, engine):
        self.key_length, self.engine = key_length, engine
        self.pointer = self.length = self.misses = self.bucket = self.grade = 0
        self.expected = []  # the decisions still to come

    def start_byte(self, position):
        past, positions = self.engine.past, self.engine.positions
        candidate = positions.get(self.bucket, 0)
        positions[self.bucket] = position
        if self.length < 24 and candidate != self.pointer:
            n = 0
            while n < min(24, candidate, position) and past[candidate - 1 - n] == past[position - 1 - n]:
                n += 1
            if n >= self.key_length and n > self.length:
                self.pointer, self.length, self.misses = candidate, n, 0
        log = ((min(self.length, 127) + 1) ** 2).bit_length() - 1
        self.grade = 1 + log + 15 * min(self.misses, 3) if self.pointer else 0
        self.expected = list(self.engine.tree.paths.get(past[self.pointer], ()))

    def expects(self):
        return self.expected[0] if self.expected else 0

    def vote(self):
        return 0 if not self.grade else 2 if self.expects() else -2

    def see(self, bit):
        if bit != self.expects():
            self.grade = 0
        del self.expected[:1]

    def end_byte(self, byte, recent, older, oldest):
        """Return the summary."""
        past, k = self.engine.past, self.key_length
        key = (low(recent, k) * 0x2C1B3C6D + low(older, k - 4)) * 0x297A2D39 + low(oldest, k - 8) + k
        self.bucket = (key * 0x2F0B4A879E3779B1 % 2**64 >> 40) % 2 ** (self.engine.table_bits - 7)
        agreed = self.pointer != 0 and past[self.pointer] == byte
        self.length = self.length + 1 if agreed else 0
        self.misses = 0 if self.length >= 16 else self.misses + (not agreed)
        goes_on = self.pointer != 0 and self.misses <= 8 and self.pointer + 1 < len(past)
        self.pointer = self.pointer + 1 if goes_on else 0
        if not self.pointer:
            return 0
        return past[self.pointer] + 256 * (1 + min(self.length, 32) // 8 + 8 * min(self.misses, 2))
