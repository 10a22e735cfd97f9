"""Any predictor as a lossless code, on the compressor's 32-bit arithmetic coder.

This is no storage format. The code depends on every bit of the predictor's floating-point forecasts,
so it decodes only with the same predictor, in the same state, with the same software and platform.
"""

from typing import Any

import numpy as np

from ctwzip.errors import CorruptError
from ctwzip.theory import checks
from ctwzip.theory.checks import Integers, Symbols
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import DECODE, ENCODE, FINISH, START_DECODER, START_ENCODER
from ctwzip.theory.numerics import checksum
from ctwzip.theory.predictors.base import Predictor, alphabet_of, check_room, checked_sequence, feed, forecast

CHECKSUM_SIZE = 4
ROOM = 256  # bytes: a symbol takes at most 4 for each halving of the alphabet, and the ending 8
NO_FORECAST = np.zeros(1)

CODER = ArrayKernel("code")


class MismatchError(CorruptError, ValueError):
    """`decode` did not get back the symbols that were encoded."""


def encode(predictor: Predictor, symbols: Symbols) -> bytes:
    """Feed `symbols` to `predictor`, and return a code at most 0.01% + 8 bytes longer than its log loss.

    Four of those bytes are a checksum, with which `decode` notices a wrong predictor or length.
    """
    sequence, k = checked_sequence(predictor, symbols), alphabet_of(predictor).k
    state, payload = np.zeros(4, np.int64), np.zeros(ROOM, np.uint8)
    CODER.run(START_ENCODER, state, payload, NO_FORECAST, 0)
    for position, symbol in enumerate(sequence.tolist()):
        distribution = forecast(predictor, k)
        if distribution[symbol] == 0:
            raise ValueError(
                f"symbol {symbol} at position {position} has probability zero, so it has no code"
            )
        CODER.run(ENCODE, state, payload, distribution, symbol)
        feed(predictor, symbol)
        if state[-1] + ROOM > len(payload):  # the state ends with the bytes written
            payload = np.pad(payload, (0, len(payload)))
    size = CODER.run(FINISH, state, payload, NO_FORECAST, 0)
    return payload[:size].tobytes() + _checksum(sequence)


def decode(predictor: Predictor, data: bytes | bytearray | memoryview, length: int) -> list[Any]:
    """Return the `length` symbols in `data`, and feed them to `predictor`.

    The predictor must be as the encoder's was before `encode`: usually, a new one.
    """
    length, alphabet = checks.whole_number("length", length), alphabet_of(predictor)
    check_room(predictor, length)
    code = memoryview(data).tobytes()
    state, payload = np.zeros(4, np.int64), np.frombuffer(code[:-CHECKSUM_SIZE], np.uint8)
    CODER.run(START_DECODER, state, payload, NO_FORECAST, 0)
    symbols = []
    for _ in range(length):
        symbols.append(CODER.run(DECODE, state, payload, forecast(predictor, alphabet.k), 0))
        feed(predictor, symbols[-1])
    if _checksum(np.array(symbols, np.int64)) != code[-CHECKSUM_SIZE:]:
        raise MismatchError(
            "the symbols fail their checksum: the data is damaged, the length is wrong, "
            "or the predictor is not as the encoder's was before it learnt them"
        )
    return list(alphabet.spell(symbols))


def _checksum(symbols: Integers) -> bytes:
    return checksum(symbols).to_bytes(CHECKSUM_SIZE, "little")
