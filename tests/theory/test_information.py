"""The entropy rate, and directed information."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from ctwzip import theory
from ctwzip.theory.trees.posterior import TreePosterior
from tests.theory.brute import chain, digits, events, published


def binary_entropy(p):
    return -p * np.log(p) - (1 - p) * np.log1p(-p)


def test_a_tree_whose_leaves_are_not_states():
    ones = {(1,): 0.1, (0, 0): 0.5, (0, 1, 0): 0.8, (0, 1, 1): 0.3}
    source = theory.TreeSource({leaf: [1 - p, p] for leaf, p in ones.items()})
    assert theory.entropy_rate(source) == pytest.approx(0.466937427615, abs=1e-12)


@pytest.mark.parametrize(
    ("k", "depth", "split"), [(2, 0, 1), (2, 6, 0.7), (3, 4, 0.5), (2, 9, 0.97), (5, 4, 0.8)]
)
def test_against_the_chain_on_all_contexts(k, depth, split):
    random, leaves = np.random.default_rng(depth), [()]
    for level in range(depth):
        grown = [leaf for leaf in leaves if len(leaf) == level and (not level or random.random() < split)]
        leaves = [leaf for leaf in leaves if leaf not in grown] + [
            (*leaf, a) for leaf in grown for a in range(k)
        ]
    parameters = {leaf: random.dirichlet(np.ones(k)) for leaf in leaves}
    states = {context: index for index, context in enumerate(itertools.product(range(k), repeat=depth))}
    matrix, entropies = np.zeros((len(states), len(states))), []
    for context, index in states.items():
        row = next(parameters[context[:size]] for size in range(depth + 1) if context[:size] in parameters)
        np.add.at(matrix[index], [states[(a, *context)[:depth]] for a in range(k)], row)
        entropies.append(-row @ np.log(row))
    expected = np.linalg.matrix_power(matrix, 4096)[0] @ entropies
    assert theory.entropy_rate(theory.TreeSource(parameters)) == pytest.approx(expected, abs=1e-9)


def test_sources_with_certain_symbols():
    assert theory.entropy_rate(theory.TreeSource({(0,): [0, 1], (1,): [1, 0]})) == 0
    with pytest.raises(ValueError, match="several stationary"):
        theory.entropy_rate(theory.TreeSource({(0,): [1, 0], (1,): [0, 1]}))


def test_the_posterior_against_the_sum_over_trees():
    model, random = theory.CTW(2, 3, 0.3, alpha=0.5), np.random.default_rng(0)
    theory.log_loss(model, digits("0010010110010010010"))
    expected = []
    trees = model.top_trees(26)
    for tree in random.choice(trees, 1500, p=[tree.posterior for tree in trees]):
        rows = {
            leaf: random.dirichlet([seen.get(a, 0) + 0.5 for a in (0, 1)])
            for leaf, seen in tree.counts.items()
        }
        expected.append(theory.entropy_rate(theory.TreeSource(rows)))
    found = theory.entropy_posterior(model, 1500, seed=1)
    assert (found.mean, found.standard_deviation) == pytest.approx(
        (np.mean(expected), np.std(expected)), abs=0.012
    )
    assert found.draws[:5].tolist() == theory.entropy_posterior(model, 5, seed=1).draws.tolist()


def test_the_pewee():
    song = published("pewee.txt")
    model = theory.CTW("012", 10, "bct", past=song[:10])
    theory.log_loss(model, song[10:])
    found = theory.entropy_posterior(model, 2000, seed=0)
    assert (found.mean, found.standard_deviation) == pytest.approx((0.2575, 0.0226), abs=0.0015)
    assert found.interval() == pytest.approx((0.214, 0.302), abs=0.004)


def shifted(k, *steps):
    return sum(np.roll(np.eye(k), step, axis=1) for step in steps) / len(steps)


SOURCES = {
    "fair coin": lambda random: np.full((2, 2), 0.5),
    "no two ones": lambda random: np.array([[0.5, 0.5], [1, 0]]),
    "dense, 4": lambda random: random.dirichlet(np.ones(4), 4),
    "dense, 26": lambda random: random.dirichlet(np.ones(26), 26),
    "sparse, 12": lambda random: shifted(12, 1) * 0.3 + random.dirichlet(np.full(12, 0.1), 12) * 0.7,
    "walk, 20": lambda random: shifted(20, 1, 2),
    "cycle, 26": lambda random: shifted(26, 1),
    "sticky, 26": lambda random: 0.8 * np.eye(26) + 0.2 / 26,
}


def test_the_interval_covers_about_as_often_as_it_says():
    random, covered, widths = np.random.default_rng(0), Counter(), []
    for (name, source), _ in itertools.product(SOURCES.items(), range(5)):
        rows = source(random)
        truth = theory.entropy_rate(theory.TreeSource({(a,): row for a, row in enumerate(rows)}))
        model = theory.CTW(len(rows), 2, 1 - 1 / len(rows), padded=False)
        theory.log_loss(model, chain(rows, 1500, random))
        low, high = theory.entropy_posterior(model, 80, seed=random).interval(0.9)
        covered[name] += low - 1e-12 <= truth <= high + 1e-12
        widths.append(high - low)
    assert covered.total() >= 0.8 * 40 and min(covered.values()) >= 3, covered
    assert max(widths) < 0.2


def test_the_evidence_with_a_favourite_symbol():
    sequence, model = digits("0120110222120001"), theory.CTW(3, 1, stop=0)
    theory.log_loss(model, sequence)
    expected = 0
    for context in range(3):
        followers = [symbol for (last,), symbol in events([0, *sequence], 1) if last == context]
        chances = [theory.probability(theory.Dirichlet(0.25 + 8 * each), followers) for each in np.eye(3)]
        expected += math.log(np.mean(chances))
    assert TreePosterior(model._trie).under(0.25, 8).log_evidence == pytest.approx(expected)


def test_a_source_that_mixes_slowly():
    rows = {(a,): row for a, row in enumerate(shifted(400, 1))} | {(0,): shifted(400, 0, 1)[0]}
    assert theory.entropy_rate(theory.TreeSource(rows)) == pytest.approx(2 / 401 * math.log(2))


def test_trees_that_grow_without_end_are_refused():
    with pytest.raises(theory.TooLargeError, match="larger stop"):
        theory.entropy_posterior(theory.CTW(50, 10, 0.1), alpha=0.5, seed=0)


def test_the_four_estimators():
    found = theory.directed_information("0110100110010110", digits("0011010011001011"), 1, start=1)
    assert found.forward == pytest.approx(
        {1: 0.33974845, 2: 0.08296009, 3: 0.12258211, 4: 0.12355263}, abs=1e-8
    )
    assert found.backward == pytest.approx(
        {1: 0.09167328, 2: 0.01681475, 3: 0.07044911, 4: 0.06210470}, abs=1e-8
    )


def test_a_noisy_copy_of_the_last_symbol():
    random = np.random.default_rng(0)
    x = random.integers(4, size=20_000)  # y sees only the lower bit
    y = np.roll(x, 1) % 2 ^ (random.random(len(x)) < 0.1)
    found = theory.directed_information(x, y, 2, surrogates=0)
    assert found.p_values is None
    assert list(found.forward.values()) == pytest.approx([math.log(2) - binary_entropy(0.1)] * 4, abs=0.02)
    assert list(found.backward.values()) == pytest.approx([0] * 4, abs=0.01)


def test_no_context_crosses_from_one_trial_to_the_next():
    x, y = np.random.default_rng(0).integers(2, size=(2, 60))
    pairs, alone, total = theory.CTW(4, 2), theory.CTW(2, 2), 0
    for t in range(60):
        if t % 20 == 2:
            pairs.restart(2 * x[t - 2 : t] + y[t - 2 : t])
            alone.restart(y[t - 2 : t])
        if t % 20 >= 2:
            given = pairs.predict().reshape(2, 2)[x[t]]
            total += math.log(given[y[t]] / given.sum() / alone.predict()[y[t]])
            pairs.update(2 * x[t] + y[t])
            alone.update(y[t])
    found = theory.directed_information(x, y, 2, start=2, lengths=[20, 20, 20, 0], surrogates=0)
    assert found.forward[1] == pytest.approx(total / 54)
    with pytest.raises(ValueError, match="in pairs"):
        theory.directed_information(x, y[1:], 1)


def p_values(pair, trials=12, **options):
    random = np.random.default_rng(0)
    found = (theory.directed_information(*pair(random), 2, surrogates=19, **options) for _ in range(trials))
    return np.array([each.p_values for each in found])


def sticky(random):
    return chain(0.7 * np.eye(3) + 0.1, 400, random)


def echo(x, share, random):
    return x, np.where(random.random(len(x)) < share, np.roll(x, 1), random.integers(3, size=len(x)))


def test_columns_with_memory_but_no_link_seldom_raise_an_alarm():
    assert (p_values(lambda random: (sticky(random), sticky(random)), 20) <= 0.05).mean() <= 0.075


@pytest.mark.parametrize("lagged", [False, True])
def test_a_link_is_found_and_its_reverse_is_not(lagged):
    for source, share in [(sticky, 0.5), (sticky, 0.95), (lambda random: random.integers(3, size=400), 0.6)]:
        found = p_values(lambda random: echo(source(random), share, random), 4, lagged=lagged)  # noqa: B023
        assert (found <= 0.05).sum(axis=0).tolist() == [4, 0]


def test_what_is_shared_at_one_step_is_no_lagged_link():
    x = np.random.default_rng(0).integers(2, size=500)
    now, lagged = (theory.directed_information(x, x, 1, lagged=each, surrogates=19) for each in (False, True))
    assert (now.p_values, now.forward[3]) == ((0.05, 0.05), pytest.approx(math.log(2), abs=0.05))
    assert min(lagged.p_values) > 0.05 and lagged.forward[3] < 0.02


def test_trials_that_only_share_their_course_have_no_link():
    def pair(random):
        return (random.random((2, 60, 6)) < [0.1, 0.1, 0.9, 0.9, 0.5, 0.1]).reshape(2, -1)

    assert (p_values(pair, 10, lengths=[6] * 60) <= 0.05).sum() <= 1
