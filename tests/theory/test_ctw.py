"""CTW and its trees: against the definition, at the known traps, and on real data."""

import itertools
import json
import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from ctwzip import methods, theory
from ctwzip.policy.methods import encode
from ctwzip.theory.trees import ranking, trie

SHARED = Path(__file__).resolve().parents[3] / "shared"


def real_cases(group):
    if not (SHARED / "theory/real-data.json").exists():
        pytest.skip("needs ../shared/theory/real-data.json and ../shared/data")
    return json.loads((SHARED / "theory/real-data.json").read_text())[group]["cases"]


def bits_of(data):
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")


def fitted(sequence, *arguments):
    model = theory.CTW(*arguments)
    theory.log_loss(model, sequence)
    return model


def joint_of_each_tree(k, depth, stop, past, sequence):
    """Prior x likelihood, from the definition."""
    history, followers = [0] * depth + past + sequence, defaultdict(list)
    for position in range(len(history) - len(sequence), len(history)):
        for length in range(depth + 1):
            followers[tuple(reversed(history[position - length : position]))].append(history[position])

    def below(context):
        estimate = theory.probability(theory.KT(k), followers[context])
        if len(context) == depth:
            return [((context,), estimate)]
        splits = itertools.product(*[below((*context, older)) for older in range(k)])
        return [((context,), stop * estimate)] + [
            (sum((leaves for leaves, _ in parts), ()), (1 - stop) * math.prod(joint for _, joint in parts))
            for parts in splits
        ]

    return {leaves: joint for leaves, joint in below(()) if joint}


@pytest.mark.parametrize("stop", [0, 0.05, 0.5, 0.9, 1])
@pytest.mark.parametrize(
    ("k", "depth", "length"), [(2, 0, 5), (2, 3, 0), (2, 3, 40), (2, 4, 6), (3, 2, 30), (5, 2, 3)]
)
def test_the_mixture_and_the_order_of_all_trees(k, depth, length, stop):
    random = np.random.default_rng([k, depth, length])
    past, sequence = random.integers(k, size=3).tolist(), random.integers(k, size=length).tolist()
    joints = joint_of_each_tree(k, depth, stop, past, sequence)
    evidence, model = sum(joints.values()), theory.CTW(k, depth, stop, past)
    assert theory.probability(model, sequence) == pytest.approx(evidence, rel=1e-11, abs=0)
    found = model.top_trees(1000)
    posteriors = [tree.posterior for tree in found]
    assert posteriors == sorted(posteriors, reverse=True)
    assert sorted(tuple(tree.leaves) for tree in found) == sorted(joints)
    assert posteriors == pytest.approx([joints[tuple(tree.leaves)] / evidence for tree in found], rel=1e-9)
    assert sum(tree.prior for tree in found) == pytest.approx(1)
    assert model.top_trees(3) == found[:3]


def test_the_published_example():
    assert theory.probability(theory.CTW(2, 3, past=[0, 1, 0]), [0, 1, 1, 0, 1, 0, 0]) == pytest.approx(
        95 / 32768
    )


def test_weights_are_never_clipped():
    assert theory.log_loss(theory.CTW(2, 1), [0, 1] * 100 + [0] * 100 + [1] * 100) == pytest.approx(
        281.10, abs=0.005
    )


@pytest.mark.parametrize("stop", [1e-300, 0.5, 1 - 1e-16])
def test_odds_come_back_from_beyond_the_floating_point_range(stop):
    sequence = [0, 1] * 5000 + [0] * 5000 + [1] * 5000 + [0, 1] * 300
    experts = [theory.KT(2), theory.Markov(2, 1)]
    expected = theory.log_losses(theory.BayesMixture(experts, [stop, 1 - stop]), sequence)
    np.testing.assert_allclose(
        theory.log_losses(theory.CTW(2, 1, stop), sequence), expected, rtol=1e-7, atol=1e-10
    )


def test_a_tree_keeps_its_counts_and_parameters():
    model = fitted([0, 0, 1] * 30, 2, 2)
    tree = model.map_tree()
    theory.log_loss(model, [1] * 50)
    assert (tree.leaves, tree.depth) == ([(0, 0), (0, 1), (1,)], 2)
    assert tree.counts == {(0, 0): {0: 2, 1: 30}, (0, 1): {0: 29}, (1,): {0: 29}}
    assert tree.parameters[0, 0] == pytest.approx([2.5 / 33, 30.5 / 33])


def test_memory_follows_the_contexts_seen():
    model = fitted([999_999, 5, 70_000] * 10_000, 1_000_000, 40)
    assert len(model._trie.nodes()) < 40 * 40
    assert model.predict().argmax() == 999_999


def test_models_and_trees_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(trie, "MAX_NODES", 1024)
    monkeypatch.setattr(ranking, "MAX_TREE_NODES", 1024)
    with pytest.raises(theory.TooLargeError, match="smaller depth"):
        fitted(np.random.default_rng(0).integers(2, size=1000), 2, 30)
    with pytest.raises(theory.TooLargeError, match="too large to list"):
        theory.CTW(2, 30, stop=0).map_tree()


@pytest.mark.parametrize("depth", [0, 1, 8, 24, 64])
def test_the_textbook_compressor_has_the_same_log_loss(depth):
    data = b"".join(b"%d bottles of beer on the wall\n" % count for count in range(99)) + bytes(300)
    bits = encode(methods.Recipe(methods.TEXTBOOK, depth), data).log_loss
    assert theory.log_loss(theory.CTW(2, depth), bits_of(data)) / math.log(2) == pytest.approx(bits, rel=1e-7)


@pytest.mark.parametrize("index", range(2), ids=["pewee", "SARS-CoV-2"])
def test_published_trees(index):
    case = real_cases("bayesian_context_trees")[index]
    given, expected = case["input"], case["value"]
    text = "".join(line for line in (SHARED / given["file"]).read_text().split() if line[0] != ">")
    sequence = np.unique(list(text), return_inverse=True)[1]
    depth = given["depth"]
    model = theory.CTW(given["k"], depth, given["beta"], sequence[:depth])
    assert theory.log_loss(model, sequence[depth:]) == pytest.approx(expected["loss"], rel=1e-9)
    tree = model.map_tree()
    assert ["".join(map(str, leaf)) for leaf in tree.leaves] == expected["map_tree"]
    assert tree.posterior == pytest.approx(expected["map_posterior"], rel=1e-9)
    assert tree.prior == pytest.approx(expected["map_prior"], rel=1e-9)


@pytest.mark.parametrize("index", range(2, 9))  # the others need more memory
def test_textbook_losses_on_the_calgary_corpus(index):
    case = real_cases("textbook_ctw")[index]
    bits = bits_of((SHARED / case["input"]["file"]).read_bytes())
    assert theory.log_loss(theory.CTW(2, case["input"]["depth"]), bits) == pytest.approx(
        case["value"]["loss"], rel=1e-9
    )
