"""Shannon-Fano codes, and arithmetic coding with any predictor."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctwzip import theory

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
distributions = st.lists(st.floats(-700, 0) | st.floats(-3, 0), min_size=1, max_size=40).map(
    lambda logs: np.exp(logs) / np.exp(logs).sum()
)


def assert_tight_round_trip(make, sequence):
    data = theory.encode(make(), sequence)
    assert theory.decode(make(), data, len(sequence)) == list(sequence)
    assert len(data) <= theory.log_loss(make(), sequence) / math.log(256) * 1.0001 + 8


@seeded
@given(distributions)
def test_shannon_fano_is_a_prefix_code_within_a_bit(probabilities):
    lengths, code = theory.shannon_fano_lengths(probabilities), theory.shannon_fano_code(probabilities)
    assert theory.kraft_sum(lengths) <= 1
    assert list(map(len, code)) == lengths
    assert lengths == pytest.approx(0.5 - np.log2(probabilities), abs=0.5 + 1e-9)
    assert not any(a.startswith(b) for a, b in itertools.permutations(code, 2))


def test_lengths_are_exact_at_powers_of_two():
    assert theory.shannon_fano_code([0.25, 0.5, 0.125, 0.125]) == ["10", "0", "110", "111"]
    assert theory.shannon_fano_lengths([0.25, math.nextafter(0.25, 0), 0.5]) == [2, 3, 1]
    assert theory.kraft_sum([1, 1, 2]) == 1.25


@seeded
@given(distributions, st.data())
def test_any_symbols_under_any_distribution(probabilities, data):
    sequence = data.draw(st.lists(st.integers(0, len(probabilities) - 1), max_size=100))
    assert_tight_round_trip(lambda: theory.IID(probabilities), sequence)


@pytest.mark.parametrize("rare", [5e-324, 1e-300, 1e-12, 2**-33, 1.9 * 2**-32, 1e-5])
def test_extreme_probabilities(rare):
    for sequence in ([1] * 1000, [0, 2] * 150):
        assert_tight_round_trip(lambda: theory.IID([rare, 1 - 2 * rare, rare]), sequence)


def test_a_large_alphabet():
    assert_tight_round_trip(
        lambda: theory.KT(100_003), np.random.default_rng(0).integers(100_003, size=200).tolist()
    )


def test_a_long_adaptive_code():
    assert_tight_round_trip(
        lambda: theory.CTW(128, 2), b"".join(b"%d squared is %d. " % (n, n * n) for n in range(200))
    )


def test_probability_zero_is_an_error():
    with pytest.raises(ValueError, match="symbol 1 at position 2 has probability zero"):
        theory.encode(theory.IID([0.5, 0, 0.5]), [0, 2, 1])
    with pytest.raises(ValueError, match="symbol 1 has probability zero"):
        theory.shannon_fano_code([1, 0])


def test_decoding_notices_a_mismatch():
    sequence, used = [0, 1, 1, 1, 0, 1, 1, 1] * 8, theory.KT(2)
    data = theory.encode(used, sequence)
    for arguments in [
        (used, data, 64),
        (theory.KT(2), data, 63),
        (theory.KT(2), data[1:], 64),
        (theory.KT(2), b"", 64),
    ]:
        with pytest.raises(theory.MismatchError, match="checksum"):
            theory.decode(*arguments)
