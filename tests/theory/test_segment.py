"""Change points: against every segmentation in fractions, published values, and planted changes."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from ctwzip import theory
from tests.theory.brute import digits, events, published, weighted


def enumerated(pairs, k, depth, stop, count):
    """Prior x likelihood of each segmentation, with the prior from its definition by order statistics."""
    n, joint = len(pairs), {}
    draws = list(itertools.combinations(range(2, n), 2 * count + 1))
    for cuts, copies in itertools.groupby(sorted(draw[1::2] for draw in draws)):
        edges = [0, *(cut - 1 for cut in cuts), n]
        likelihood = math.prod(weighted(pairs[a:b], k, depth, stop) for a, b in itertools.pairwise(edges))
        joint[tuple(edges[1:-1])] = Fraction(len(list(copies)), len(draws)) * likelihood
    return joint


@pytest.mark.parametrize(
    ("k", "depth", "start", "filler", "lengths"),
    [
        (2, 0, 0, 0, [13]),
        (2, 3, 0, 0, [13]),
        (3, 2, 2, 0, [13]),
        (5, 1, 1, 0, [13]),
        (2, 6, 3, 0, [13]),
        (4, 3, 0, None, [13]),
        (2, 2, 0, None, [4, 1, 3, 5]),
    ],
)
def test_against_every_segmentation(k, depth, start, filler, lengths):
    sequence = [0] * 6 + np.random.default_rng(k).integers(k, size=7).tolist()
    runs = np.split(sequence, np.cumsum(lengths)[:-1])
    pairs = [pair for run in runs for pair in events([filler] * depth + run.tolist(), depth)][start:]
    joints = [enumerated(pairs, k, depth, Fraction(3, 4), count) for count in range(4)]
    evidence = [sum(joint.values()) for joint in joints]
    options = {"start": start, "padded": filler == 0, "lengths": lengths, "max_changes": 3}
    found = theory.segment(k, depth, sequence, stop=0.75, alpha=0.5, **options)
    assert found.exact
    assert np.exp(found.log_evidence) == pytest.approx(list(map(float, evidence)), rel=1e-11, abs=0)
    for joint, positions in zip(joints, found.positions, strict=True):
        assert joint[tuple(cut - start for cut in positions)] == max(joint.values())
    expected = [
        float(sum(p for joint in joints for cuts, p in joint.items() if at - start in cuts) / sum(evidence))
        for at in range(len(sequence))
    ]
    assert found.probabilities == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("start", "posterior", "two"),
    [
        (1, [0.014985196581, 0.604023030402, 0.380991773017], [5, 9]),
        (0, [0.012117326099, 0.600204148328, 0.387678525573], [4, 9]),
    ],
)
def test_the_small_example(start, posterior, two):
    found = theory.segment(2, 1, digits("0000000001010101"), start=start, padded=True, max_changes=2)
    assert found.posterior == pytest.approx(posterior, abs=1e-12)
    assert (found.change_points, found.positions) == ([9], [[], [9], two])


def test_the_pewee():
    found = theory.segment("012", 10, published("pewee.txt"), stop="bct", start=10, max_changes=5)
    assert found.posterior == pytest.approx(
        [0.004406625, 0.942925198, 0.052470004, 0.000198016, 1.57e-7, 0], abs=1e-9
    )
    assert found.positions[1:4] == [[1145], [39, 1063], [39, 1063, 1289]]


def test_the_approximation_finds_the_genomes_exact_positions():
    found = theory.segment("ACGT", 5, published("MN908947.3.fasta"), stop="bct", start=5, max_changes=3)
    assert not found.exact
    assert found.positions[1:] == [[28258], [857, 28258], [857, 28286, 29870]]
    assert found.posterior[3] == pytest.approx(0.999999, abs=1e-5)


def planted(lengths, seed):
    """Chains that keep their symbol, or flip it, by turns. The symbols' frequencies show nothing."""
    chances = np.repeat(np.resize([0.15, 0.7], len(lengths)), lengths)
    return (np.random.default_rng(seed).random(len(chances)) < chances).cumsum() % 2


def test_the_approximation_is_near_the_exact_posterior():
    sequence = planted([700, 150, 900], 1)
    exact, near = (theory.segment(2, 3, sequence, max_changes=4, exact=each) for each in (True, False))
    assert (exact.exact, near.exact) == (True, False)
    assert near.change_points == exact.change_points
    assert np.ravel(near.intervals) == pytest.approx(np.ravel(exact.intervals), abs=1)
    assert near.log_evidence[2] == pytest.approx(exact.log_evidence[2], abs=0.05)
    assert near.posterior == pytest.approx(exact.posterior, abs=0.1)


@pytest.mark.parametrize("lengths", [[100_000], [31_234, 200, 50_000, 18_566]])
def test_a_long_sequence_with_a_short_segment(lengths):
    shares = []
    found = theory.segment(2, 4, planted(lengths, 2), progress=shares.append)
    assert found.change_points == pytest.approx(np.cumsum(lengths)[:-1], abs=15)
    assert 0.6 <= sum(shares) <= 1


@pytest.mark.parametrize(("blocks", "size", "exact"), [(34, 16, True), (35, 60, False)])
def test_the_limit_on_the_count_rises_as_far_as_needed(blocks, size, exact):
    chances = np.repeat(np.resize([0.03, 0.97], blocks), size)
    sequence = np.random.default_rng(0).random(len(chances)) < chances
    found = theory.segment(2, 0, sequence, exact=exact)
    assert found.change_points == pytest.approx(np.arange(1, blocks) * size, abs=3)
    assert not found.may_have_more
    assert theory.segment(2, 0, sequence, max_changes=3, exact=exact).may_have_more


def test_noise_is_not_cut_up():
    random = np.random.default_rng(0)
    counts = [len(theory.segment(2, 2, random.integers(2, size=100)).change_points) for _ in range(20)]
    assert counts.count(0) >= 15 and max(counts) <= 2


def test_an_interval_is_that_of_its_own_change():
    """Whether there are changes before the sharp one is in doubt."""
    sequence = [*planted([150, 14, 150], 3), *[2] * 60]
    found = theory.segment(3, 1, sequence)
    assert (found.change_points[-1], found.intervals[-1]) == (314, pytest.approx((314, 314), abs=8))
    assert all(
        low <= point <= high for point, (low, high) in zip(found.change_points, found.intervals, strict=True)
    )


def test_only_the_counts_that_fit_are_listed():
    assert len(theory.segment(2, 1, [0, 1, 0, 1, 1, 0]).posterior) == 2
    assert theory.segment(1, 2, [0] * 3).posterior.tolist() == [1]
    assert theory.segment(2, 1, [0, 1] * 1000, max_changes=0, exact=False).change_points == []


def test_refusals():
    with pytest.raises(ValueError, match="at least 5 symbols"):
        theory.segment(2, 2, [0] * 4, start=2)
    with pytest.raises(theory.TooLargeError, match="too many to segment exactly"):
        theory.segment(2, 10, np.zeros(10**6, int), exact=True)
    with pytest.raises(theory.TooLargeError, match="at depth 100 the limit is 657,930"):
        theory.segment(2, 100, np.zeros(10**6, int))
