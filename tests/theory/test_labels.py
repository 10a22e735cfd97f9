"""Labels in place of numbers give the same results, and come back out."""

import pickle

import numpy as np
import pytest

from ctwzip import theory

NUMBERS = [0, 1, 1, 2, 0, 1, 1, 2, 0, 1, 2, 2] * 5
FEATURES = np.random.default_rng(0).random((len(NUMBERS), 2))
ROWS = [[0.2, 0.5, 0.3], [0.1, 0.1, 0.8], [0.6, 0.2, 0.2]]
PREDICTORS = {
    "KT": theory.KT,
    "Laplace": theory.Laplace,
    "NML": lambda k: theory.NML(k, len(NUMBERS)),
    "Markov": lambda k: theory.Markov(k, 2),
    "CTW": lambda k: theory.CTW(k, 3),
    "chain": lambda k: theory.MarkovChain(ROWS, alphabet=k),
    "mixture": lambda k: theory.BayesMixture([theory.KT(3), theory.CTW(k, 2)]),
    "finite NML": lambda k: theory.FiniteNML([theory.IID(row, alphabet=k) for row in ROWS], len(NUMBERS)),
    "logistic": lambda k: theory.LogisticGD(FEATURES, 1, k=k),
}


@pytest.mark.parametrize("name", PREDICTORS)
@pytest.mark.parametrize(
    "labels", ["xyz", ["no rain", "rain", "snow"], [2, 0, 1], np.array([-1, 5, 9])], ids=str
)
def test_labels_change_nothing_but_the_symbols(name, labels):
    make, sequence = PREDICTORS[name], [labels[number] for number in NUMBERS]
    assert theory.log_losses(make(labels), sequence).tolist() == theory.log_losses(make(3), NUMBERS).tolist()
    assert theory.regret(make(labels), sequence) == theory.regret(make(3), NUMBERS)
    assert theory.score(make(labels), sequence).errors == theory.score(make(3), NUMBERS).errors
    assert theory.joint(make(labels), 2).tolist() == theory.joint(make(3), 2).tolist()
    assert list(theory.sample(make(labels), 9, seed=1)) == [
        labels[n] for n in theory.sample(make(3), 9, seed=1)
    ]
    assert theory.decode(make(labels), theory.encode(make(labels), sequence), len(sequence)) == sequence
    assert make(labels).forecast() == pytest.approx(dict(zip(labels, make(3).predict(), strict=True)))


def test_trees_and_fits_are_in_labels():
    text = "abb" * 100
    model = pickle.loads(pickle.dumps(theory.CTW({"b", "a"}, 2, past="bb")))
    theory.log_loss(model, text)
    tree = model.map_tree()
    assert tree.counts == {("a",): {"b": 100}, ("b", "a"): {"b": 100}, ("b", "b"): {"a": 100}}
    assert tree.parameters["b", "b"] == pytest.approx([100.5 / 101, 0.5 / 101])
    best = theory.best_tree("ab", tree.leaves, text, past="bb")
    source = theory.TreeSource(best.parameters, past="bb", alphabet=model.alphabet)
    assert "".join(theory.sample(source, 6)) == "abbabb"
    chain = theory.MarkovChain(
        theory.best_markov("ab", 2, text, past="bb").parameters, past="bb", alphabet="ab"
    )
    assert theory.log_loss(chain, text) == 0
    assert theory.regret(theory.CTW("ab", 2, past="bb"), text, best) < theory.ctw_bound(
        "ab", 2, tree.leaves, 300
    )


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="position 2 of the sequence: 'N' is not in the alphabet: 'A', 'C'"):
        theory.log_loss(theory.KT("AC"), "ACN")
    with pytest.raises(ValueError, match="must differ"):
        theory.CTW("abba", 2)
    with pytest.raises(ValueError, match="their labels or the order"):
        theory.BayesMixture([theory.KT("ab"), theory.KT("ba")])
    with pytest.raises(ValueError, match="3 labels, where 2"):
        theory.IID([0.5, 0.5], alphabet="abc")


FITS = [
    lambda sequence: theory.best_iid(3, sequence),
    lambda sequence: theory.best_markov(3, 1, sequence),
    lambda sequence: theory.best_tree(3, [()], sequence),
    lambda sequence: theory.best_expert([theory.KT(3)], sequence),
    lambda sequence: theory.best_logistic(FEATURES, 1, sequence, k=3),
    lambda sequence: theory.Family(lambda p: [p / 2, p / 2, 1 - p], [(0, 1)]).best(sequence),
]


@pytest.mark.parametrize("fit", FITS)
def test_regret_refuses_a_fit_on_another_sequence(fit):
    best, model = pickle.loads(pickle.dumps(fit(NUMBERS))), theory.KT(3)
    for other in (NUMBERS[:-1], [1, *NUMBERS[1:]]):
        with pytest.raises(ValueError, match="another sequence, of 60 symbols"):
            theory.regret(model, other, best)
    own = theory.Fit(best.loss, best.parameters)
    assert theory.regret(model, bytes(NUMBERS), best) == theory.regret(theory.KT(3), NUMBERS, own)
