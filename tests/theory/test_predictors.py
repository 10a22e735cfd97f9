"""What every predictor promises, and the functions that take any predictor."""

import copy
import math
import pickle

import numpy as np
import pytest

from ctwzip import theory

K, LENGTH = 3, 9
RANDOM = np.random.default_rng(1)
FEATURES = RANDOM.normal(size=(LENGTH, 2))
CHAIN = RANDOM.dirichlet(np.ones(K), (K, K))
TREE = {(0,): CHAIN[0, 0], (2,): CHAIN[0, 1]} | {(1, older): CHAIN[1, older] for older in range(K)}
SEQUENCE = [2, 2, 1, 0, 2, 1, 2, 2, 1]


def binomial(p):
    return [(1 - p) ** 2, 2 * p * (1 - p), p**2]


class Repeater:
    """A user's predictor: it has the two methods and nothing else."""

    last = 0

    def predict(self):
        return [0.8 if symbol == self.last else 0.1 for symbol in range(K)]

    def update(self, symbol):
        self.last = symbol


MAKERS = {
    "KT": lambda: theory.KT(K),
    "Laplace": lambda: theory.Laplace(K),
    "Dirichlet": lambda: theory.Dirichlet([0.1, 2, 7]),
    "IID": lambda: theory.IID([0.2, 0.3, 0.5]),
    "MarkovChain": lambda: theory.MarkovChain(CHAIN, past=[1, 2]),
    "TreeSource": lambda: theory.TreeSource(TREE, past=[1]),
    "Markov": lambda: theory.Markov(K, 2, past=[2]),
    "CTW": lambda: theory.CTW(K, 3, 0.3, [1, 2]),
    "NML": lambda: theory.NML(K, LENGTH),
    "FiniteNML": lambda: theory.FiniteNML([theory.IID([0.2, 0.3, 0.5]), theory.MarkovChain(CHAIN)], LENGTH),
    "BayesMixture": lambda: theory.BayesMixture(
        [theory.CTW(K, 1), theory.NML(K, 20), Repeater()], [0.2, 0.3, 0.5]
    ),
    "LogisticGD": lambda: theory.LogisticGD(FEATURES, 1, k=K),
    "LogisticONS": lambda: theory.LogisticONS(FEATURES, 1, k=K),
    "JeffreysMixture": lambda: theory.JeffreysMixture(theory.Family(binomial, [(0, 1)])),
}
every_predictor = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


@every_predictor
def test_whole_sequences_match_single_steps(make):
    predictor, expected = make(), []
    for symbol in SEQUENCE:
        assert predictor.predict().sum() == pytest.approx(1, abs=1e-12)
        expected.append(-math.log(predictor.predict()[symbol]))
        predictor.update(symbol)
    assert theory.log_losses(make(), SEQUENCE) == pytest.approx(expected, rel=1e-9)
    predictor = make()
    pieces = [
        theory.log_loss(predictor, SEQUENCE[start:end]) for start, end in [(0, 0), (0, 1), (1, 5), (5, 9)]
    ]
    assert pieces == pytest.approx([0, expected[0], sum(expected[1:5]), sum(expected[5:])], rel=1e-9)
    assert len(theory.log_losses(predictor, [])) == 0


@every_predictor
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))])
def test_copies_are_independent(make, clone):
    predictor = make()
    theory.log_loss(predictor, SEQUENCE[:4])
    assert theory.log_loss(clone(predictor), SEQUENCE[4:]) == theory.log_loss(predictor, SEQUENCE[4:])


@every_predictor
def test_bad_symbols_and_edited_forecasts_change_nothing(make):
    predictor = make()
    predictor.predict()[:] = 0
    for bad in (K, -1, 2**70):
        with pytest.raises(ValueError, match=f"symbol {bad} is out of range"):
            predictor.update(bad)
        with pytest.raises(ValueError, match=f"position 1 .* symbol {bad} is out of range"):
            theory.log_loss(predictor, [0, bad])
    with pytest.raises(TypeError, match="integer"):
        theory.log_loss(predictor, [0, 0.5])
    assert theory.log_loss(predictor, SEQUENCE) == theory.log_loss(make(), SEQUENCE)


@every_predictor
def test_joint_and_forecaster_convert_both_ways(make):
    table = theory.joint(make(), 3)
    assert table.sum() == pytest.approx(1)
    assert table[2, 0, 1] == pytest.approx(theory.probability(make(), [2, 0, 1]))
    for given in (table, table.__getitem__):
        losses = theory.log_losses(theory.JointForecaster(K, 3, given), [1, 2, 0])
        assert losses == pytest.approx(theory.log_losses(make(), [1, 2, 0]))


@every_predictor
def test_every_predictor_is_a_code(make):
    assert theory.decode(make(), theory.encode(make(), SEQUENCE), LENGTH) == SEQUENCE


@pytest.mark.parametrize("name", ["NML", "FiniteNML", "LogisticGD", "LogisticONS"])
def test_a_step_past_the_horizon_is_refused(name):
    predictor, other = MAKERS[name](), theory.KT(K)
    with pytest.raises(ValueError, match="step 10 is past the horizon of 9"):
        theory.log_loss(theory.BayesMixture([other, predictor]), [*SEQUENCE, 0])
    assert not other.counts.any()
    theory.log_loss(predictor, SEQUENCE)
    for step in (predictor.predict, lambda: predictor.update(0), lambda: theory.sample(predictor, 1)):
        with pytest.raises(ValueError, match="past the horizon"):
            step()


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        bytes,
        bytearray,
        lambda bits: memoryview(bytes(bits)),
        np.uint8,
        np.bool_,
        lambda bits: np.repeat(bits, 2)[::2],
        lambda bits: np.array(bits, ">i8"),
    ],
)
def test_sequences_come_in_any_form(form):
    assert theory.probability(theory.CTW(2, 0), form([0, 1, 1, 0])) == pytest.approx(3 / 128)


def test_a_subclass_is_run_through_its_own_methods():
    class Stubborn(theory.KT):
        def update(self, symbol):
            pass

    class Biased(theory.CTW):
        def predict(self):
            return [0.25, 0.75]

    assert theory.probability(Stubborn(2), [1, 1, 1]) == pytest.approx(1 / 8)
    assert theory.probability(theory.BayesMixture([Biased(2, 1)]), [1, 1]) == pytest.approx(9 / 16)


def test_a_chain_is_indexed_from_the_most_recent_symbol():
    assert theory.MarkovChain(CHAIN, past=[0, 1, 2]).predict() == pytest.approx(CHAIN[2, 1])
    assert theory.TreeSource(TREE, past=[2, 1]).predict() == pytest.approx(TREE[1, 2])


def test_one_symbol_costs_nothing():
    for predictor in (theory.KT(1), theory.NML(1, 9), theory.Markov(1, 2), theory.CTW(1, 3)):
        assert theory.log_loss(predictor, [0] * 5) == 0
        assert predictor.predict() == pytest.approx([1])


def test_a_mixture_recovers_an_expert_that_was_far_behind():
    mixture = theory.BayesMixture([theory.IID([0.9, 0.1]), theory.IID([0.1, 0.9])])
    losses = theory.log_losses(mixture, [0] * 5000 + [1] * 5001)
    assert mixture.posterior == pytest.approx([0.1, 0.9])
    assert losses.sum() == pytest.approx(-5000 * math.log(0.09) + math.log(2))


def test_an_impossible_symbol_costs_infinity():
    mixture = theory.BayesMixture([theory.IID([1, 0, 0]), theory.IID([0.5, 0.5, 0])])
    assert theory.log_losses(mixture, [0, 2, 1]) == pytest.approx([-math.log(0.75), math.inf, math.log(6)])
    assert mixture.posterior == pytest.approx([0, 1])


def test_samples_follow_the_model_and_leave_it_alone():
    source = theory.TreeSource(TREE)
    symbols = theory.sample(source, 20_000, seed=3)
    for leaf, frequencies in theory.best_tree(K, TREE, symbols).parameters.items():
        assert frequencies == pytest.approx(TREE[leaf], abs=0.06)
    model = theory.CTW(2, 2)
    theory.log_loss(model, [0, 1] * 2000)
    assert (
        theory.sample(model, 5, seed=0).tolist()
        == theory.sample(model, 5, seed=0).tolist()
        == [0, 1, 0, 1, 0]
    )


class Unnormalised(Repeater):
    def predict(self):
        return [0.5, 0.6]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: theory.KT(0), ValueError, "at least 1"),
        (lambda: theory.KT(2.5), TypeError, "must be an integer"),
        (lambda: theory.Dirichlet([1, 0]), ValueError, "positive"),
        (lambda: theory.Dirichlet([1, math.nan]), ValueError, "positive"),
        (lambda: theory.IID([0.5, math.nan]), ValueError, "not a distribution"),
        (lambda: theory.MarkovChain([[0.5, 0.5]]), ValueError, "k entries"),
        (lambda: theory.TreeSource({(0,): [0.5, 0.5]}), ValueError, r"none covers \(1,\)"),
        (lambda: theory.best_tree(2, [(), (0,), (1,)], []), ValueError, "overlaps"),
        (lambda: theory.BayesMixture([]), ValueError, "at least one"),
        (lambda: theory.BayesMixture([theory.KT(2)] * 2), ValueError, "appears twice"),
        (lambda: theory.BayesMixture([theory.KT(2), theory.KT(3)]), ValueError, "share an alphabet"),
        (lambda: theory.BayesMixture([theory.KT(2)], [0.9]), ValueError, "prior .* sums to 0.9"),
        (lambda: theory.BayesMixture([theory.KT(2), theory.KT(2)], [2, -1]), ValueError, "prior .* holds -1"),
        (lambda: theory.BayesMixture([theory.KT(2)], [0.5, 0.5]), ValueError, "prior has 2"),
        (lambda: theory.CTW(2, -1), ValueError, "depth"),
        (lambda: theory.CTW(2, 1, stop=1.5), ValueError, "stop"),
        (lambda: theory.CTW(2, 1, past=[2]), ValueError, "of past"),
        (lambda: theory.log_loss(theory.KT(2), "0110"), TypeError, "string"),
        (lambda: theory.log_loss(theory.KT(2), [[0, 1]]), ValueError, "one dimension"),
        (lambda: theory.log_loss(theory.KT, [0]), TypeError, "a predictor is an object"),
        (
            lambda: theory.log_loss(Unnormalised(), [0]),
            ValueError,
            r"Unnormalised.predict\(\) .* sums to 1.1",
        ),
        (lambda: theory.JointForecaster(2, 2, [0.5, 0.5]), ValueError, "shape"),
        (lambda: theory.KT(10**12), theory.TooLargeError, "too large"),
        (lambda: theory.CTW(2, 10**9), theory.TooLargeError, "too large"),
        (lambda: theory.joint(theory.KT(2), 100), theory.TooLargeError, "too many"),
        (lambda: theory.FiniteNML([theory.IID([0.5, 0.5])], 10**9), theory.TooLargeError, "too many"),
        (lambda: theory.log_loss(theory.NML(256, 10**9), [0]), theory.TooLargeError, "too large"),
        (lambda: theory.log_losses(theory.NML(2, 10**6), [0] * 10**5), theory.TooLargeError, "log_loss"),
        (lambda: theory.minimax_regret(256, 10**18), theory.TooLargeError, "asymptotic"),
        (lambda: theory.markov_minimax_regret(2, 1, 50), theory.TooLargeError, "too many"),
        (lambda: theory.count_trees(256, 10), theory.TooLargeError, "too large"),
    ],
)
def test_errors_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
