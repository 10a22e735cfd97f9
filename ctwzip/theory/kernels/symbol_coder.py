"""Coding a symbol of any alphabet with the compressor's binary coder, by halving the alphabet."""

from ctwzip.coding.binary import CERTAIN, Coder, code_bit
from ctwzip.native.jit import Array, kernel


@kernel
def mass(probabilities: Array, start: int, end: int) -> float:
    """Summed afresh: a difference of cumulative sums would lose the smallest probabilities."""
    total = 0.0
    for symbol in range(start, end):
        total += probabilities[symbol]
    return total


@kernel
def quantise(zeros: float, ones: float) -> int:
    """Return the chance of a one in the coder's units, with the less likely bit rounded up.

    However small its probability, that bit then costs at most its log loss; the other pays 2^-31 bits.
    """
    rare = min(int(min(zeros, ones) / (zeros + ones) * CERTAIN) + 1, CERTAIN // 2)
    return rare if ones < zeros else CERTAIN - rare


@kernel
def code_symbol(
    decoding: bool, coder: Coder, payload: Array, probabilities: Array, symbol: int
) -> tuple[Coder, int]:
    """Encode `symbol`, or ignore it and decode one. A choice with only one possible side is not coded."""
    start, end = 0, len(probabilities)
    while end - start > 1:
        middle = (start + end) >> 1
        lower, upper = mass(probabilities, start, middle), mass(probabilities, middle, end)
        if lower > 0 and upper > 0:
            coder, bit = code_bit(decoding, coder, payload, quantise(lower, upper), int(symbol >= middle))
        else:
            bit = int(upper > 0)
        start, end = (middle, end) if bit else (start, middle)
    return coder, start
