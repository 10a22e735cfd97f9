"""The coder alone: it inverts, it tracks the log loss, and it stays inside its buffers."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from ctwzip.coding.binary import (
    CERTAIN,
    HALF,
    decode_bit,
    encode_bit,
    finish_encoder,
    start_decoder,
    start_encoder,
)


@njit
def _encode(probabilities, bits, payload):
    coder = start_encoder()
    for index in range(len(bits)):
        coder = encode_bit(coder, payload, probabilities[index], bits[index])
    return finish_encoder(coder, payload)


@njit
def decode(probabilities, payload):
    coder, bits = start_decoder(payload), np.zeros_like(probabilities)
    for index in range(len(bits)):
        coder, bits[index] = decode_bit(coder, payload, probabilities[index])
    return bits


def round_trip(probabilities, bits):
    probabilities, bits = np.array(probabilities, np.int64), np.array(bits, np.int64)
    payload = np.zeros(4 * len(bits) + 8, np.uint8)
    payload = payload[: _encode(probabilities, bits, payload)]
    assert (decode(probabilities, payload) == bits).all()
    loss = -np.log2(np.where(bits, probabilities, CERTAIN - probabilities) / CERTAIN).sum() / 8
    assert len(payload) <= math.floor(loss) + 2
    return payload.tobytes()


EXTREMES = [1, 2, 3, HALF - 1, HALF, HALF + 1, CERTAIN - 3, CERTAIN - 2, CERTAIN - 1]


@given(st.lists(st.tuples(st.sampled_from(EXTREMES) | st.integers(1, CERTAIN - 1), st.integers(0, 1))))
def test_any_bits_at_any_probabilities(pairs):
    round_trip([probability for probability, _ in pairs], [bit for _, bit in pairs])


@pytest.mark.parametrize("probability", EXTREMES)
@pytest.mark.parametrize("bit", [0, 1])
def test_long_runs_at_the_extremes(probability, bit):
    round_trip([probability] * 300_000, [bit] * 300_000)


def test_a_source_that_follows_its_probabilities():
    rng = np.random.default_rng(1)
    probabilities = (rng.beta(0.1, 0.1, 500_000) * CERTAIN).astype(np.int64).clip(1, CERTAIN - 1)
    round_trip(probabilities, rng.integers(0, CERTAIN, 500_000) < probabilities)


@pytest.mark.parametrize("code", [b"\x80" + bytes(5000), b"\x7f" + b"\xff" * 5000], ids=["carry", "no carry"])
def test_a_long_run_of_pending_carries(code):
    """These bits keep the interval astride one half, so that only the last of them settle the first byte."""
    rng = random.Random(2)
    probabilities = np.array([rng.randrange(CERTAIN // 4, 3 * CERTAIN // 4) for _ in range(50_000)])
    bits = decode(probabilities, np.frombuffer(code + rng.randbytes(9000), np.uint8).copy())
    assert round_trip(probabilities, bits).startswith(code)


@pytest.mark.parametrize("room", [0, 1, 7, 100])
def test_a_full_payload_is_reported_and_not_overrun(room):
    memory = np.full(300, 0xFF, np.uint8)
    bits = np.random.default_rng(3).integers(0, 2, 1000)
    assert _encode(np.full(1000, CERTAIN // 3), bits, memory[50 : 50 + room]) > room
    assert (memory[:50] == 0xFF).all() and (memory[50 + room :] == 0xFF).all()


@given(st.binary(max_size=20))
def test_the_decoder_reads_zeros_past_the_end(code):
    probabilities = np.full(400, CERTAIN // 3)
    followed, padded = (np.array([*code, *[byte] * 99], np.uint8) for byte in (0xA5, 0))
    assert (decode(probabilities, followed[: len(code)]) == decode(probabilities, padded)).all()
