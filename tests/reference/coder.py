"""docs/methods/coder.md: the arithmetic decoder."""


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
        while self.size <= 2**31:
            self.size *= 2
            self.value = 2 * self.value + next(self.bits, 0)
        return bit


class Known:
    """Stands in for a Decoder while a model learns a dictionary."""

    def __init__(self, bits):
        self.bits = iter(bits)

    def decode(self, probability):
        return next(self.bits)
