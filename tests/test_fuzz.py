"""A short run of tests/fuzz.py."""

import collections

import pytest

from tests import fuzz

CASES = 120


@pytest.mark.parametrize("subject", fuzz.SUBJECTS)
def test_forged_archives_reach_the_kernel_and_give_an_error_or_the_right_bytes(subject):
    outcomes = collections.Counter(fuzz.run_case(subject, number) for number in range(CASES))
    assert outcomes["decoded, then refused"] >= CASES // 12, outcomes
