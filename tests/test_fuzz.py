"""A short run of tests/fuzz.py."""

import collections

import pytest

from tests import fuzz

CASES = 120
SLOW = ("textbook 64", "level 7", "level 10")  # these get half as many


@pytest.mark.parametrize("subject", fuzz.SUBJECTS)
def test_forged_archives_reach_the_kernel_and_give_an_error_or_the_right_bytes(subject):
    cases = CASES // 2 if subject in SLOW else CASES
    outcomes = collections.Counter(fuzz.run_case(subject, number) for number in range(cases))
    assert outcomes["decoded, then refused"] >= cases // 12, outcomes
