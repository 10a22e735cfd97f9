"""docs/methods/coder.md: the arithmetic decoder."""

import bisect

from tests.reference.fields import require


class Decoder:
    def __init__(self, code):
        self.bits = (byte >> shift & 1 for byte in code for shift in range(7, -1, -1))
        self.size = 2**32
        self.value = 0
        for _ in range(32):
            self.value = 2 * self.value + next(self.bits, 0)

    def decode(self, probability):
        """The next bit, whose chance of being a one is probability / 2^32."""
        ones = (self.size - 1) * probability // 2**32 + 1
        if self.value < ones:
            bit, self.size = 1, ones
        else:
            bit, self.size, self.value = 0, self.size - ones, self.value - ones
        self.widen()
        return bit

    def decode_symbol(self, bounds):
        """The next symbol. Symbol s has the mass from bounds[s] to bounds[s + 1]."""
        unit = (self.size - 1) // bounds[-1]
        require(self.value // unit < bounds[-1], "the code lies outside every symbol")
        symbol = bisect.bisect_right(bounds, self.value // unit) - 1
        self.value -= unit * bounds[symbol]
        self.size = unit * (bounds[symbol + 1] - bounds[symbol])
        self.widen()
        return symbol

    def widen(self):
        while self.size <= 2**31:
            self.size *= 2
            self.value = 2 * self.value + next(self.bits, 0)


class Known:
    """Stands in for a Decoder while a model learns a dictionary."""

    def __init__(self, bits):
        self.bits = iter(bits)

    def decode(self, probability):
        return next(self.bits)
