"""Several sequences in one model, BCT's prior, held-out scores, and saved models."""

import functools
import io
import itertools
import json
import math
import zipfile
from fractions import Fraction

import numpy as np
import pytest

import ctwzip
from ctwzip import theory
from tests.theory.brute import chain, digits, events, kt, published, weighted

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(("start", "expected"), [(1, 213 / 524288), (0, 455 / 16777216)])
def test_each_sequence_starts_its_context_afresh(start, expected):
    model, probability = theory.CTW(2, 1), 1
    for sequence in map(digits, ["01101", "1100", "0111"]):
        model.restart(sequence[:start])
        probability *= theory.probability(model, sequence[start:])
    assert probability == pytest.approx(expected, rel=1e-13)
    if start:
        assert (model.map_tree().leaves, model.map_tree().posterior) == ([()], pytest.approx(143 / 213))


@pytest.mark.parametrize(("k", "loss"), [(64, 1486.924581), (256, 9260.859037)])
def test_bcts_stop_does_not_round_to_one(k, loss):
    model = theory.CTW(k, 1, "bct", past=[0])
    assert theory.log_loss(model, (list(range(k)) * 10)[1:]) == pytest.approx(loss, abs=1e-6)
    assert model.map_tree().log_prior == pytest.approx((1 - k) * math.log(2))


def test_bcts_stop_below_the_smallest_float():
    k, sequence = 1100, [0, 1, 2] * 700
    exact = weighted(events([0, *sequence], 1), k, 1, 1 - Fraction(1, 2 ** (k - 1)))
    model = theory.CTW(k, 1, "bct")
    loss = theory.log_loss(model, sequence)
    assert loss == pytest.approx(math.log(exact.denominator) - math.log(exact.numerator), rel=1e-11)
    assert [tree.depth for tree in model.top_trees(5)] == [1, 0]
    assert theory.ctw_bound(k, 1, model.map_tree().leaves, 0, stop="bct") == pytest.approx(1099 * math.log(2))


@pytest.mark.parametrize(("filler", "alpha"), [(0, Fraction(1, 2)), (None, Fraction(1, 8))])
@pytest.mark.parametrize(("k", "depth"), [(2, 5), (4, 3), (6, 2), (2, 0)])
def test_forecasts_online_and_frozen_against_fractions(k, depth, filler, alpha):
    runs, pairs = np.split(RANDOM.integers(k, size=35), [1, 3, 5, 9, 25]), []
    model = theory.CTW(k, depth, alpha=float(alpha), padded=filler == 0)
    for run in runs:
        pairs += events([filler] * depth + run.tolist(), depth)
    for run in runs[:-1]:
        theory.log_loss(model, run)
        model.restart()
    weigh = functools.partial(weighted, k=k, depth=depth, alpha=alpha)

    def expected(known, context):
        return [float(weigh([*known, (context, a)]) / weigh(known)) for a in range(k)]

    frozen = theory.score(model, runs[-1], frozen=True)  # first, to show that it changes nothing
    assert frozen.forecasts == pytest.approx(np.array([expected(pairs[:25], each) for each, _ in pairs[25:]]))
    online = theory.score(model, runs[-1])
    assert online.forecasts == pytest.approx(
        np.array([expected(pairs[:t], pairs[t][0]) for t in range(25, 35)])
    )
    assert math.exp(-online.log_loss) == pytest.approx(weigh(pairs) / weigh(pairs[:25]), rel=1e-9, abs=0)


@pytest.mark.parametrize(("frozen", "loss"), [(False, 83.418833), (True, 87.224531)])
def test_the_pewees_last_tenth(frozen, loss):
    song = published("pewee.txt")
    model = theory.CTW("012", 10, "bct", past=song[:10])
    theory.log_loss(model, song[10:1194])
    score = theory.score(model, song[1194:], frozen=frozen)
    assert (score.log_loss, score.errors) == (pytest.approx(loss, abs=1e-6), 33)


def test_the_posterior_of_each_tree_when_sequences_begin_with_no_past():
    model, pairs = theory.CTW(2, 3, 0.25, padded=False), []
    for run in map(digits, ["1", "10", "1011010", "1001", "0", "110110"]):
        model.restart()
        theory.log_loss(model, run)
        pairs += events([None] * 3 + run, 3)
    evidence, trees = weighted(pairs, 2, 3, Fraction(1, 4)), model.top_trees(99)
    for tree in trees:
        groups = {}
        for context, symbol in pairs:
            cuts = (context[:size] for size in range(4))
            groups.setdefault(next(c for c in cuts if c in tree.leaves or None in c), []).append(symbol)
        likelihood = math.prod(kt(symbols, 2) for symbols in groups.values())
        assert tree.posterior == pytest.approx(tree.prior * likelihood / evidence)
    assert (len(trees), sum(tree.prior for tree in trees)) == (26, pytest.approx(1))


def test_the_data_choose_alpha():
    for sequence, low, high in [([*range(26)] * 40, 1e-5, 2e-3), (RANDOM.integers(26, size=999), 0.5, 0.5)]:
        model = theory.CTW(26, 3, padded=False)
        theory.log_loss(model, sequence)
        loss, twin = model.fit_alpha(), theory.CTW(26, 3, alpha=model.alpha, padded=False)
        assert low <= model.alpha <= high
        assert loss == pytest.approx(theory.log_loss(twin, sequence))
        assert theory.log_losses(model, [0, 1, 5, 5]) == pytest.approx(theory.log_losses(twin, [0, 1, 5, 5]))


@pytest.mark.parametrize(("k", "depth", "length"), [(2, 0, 9), (2, 4, 30), (5, 2, 40), (3, 3, 1)])
def test_forecasts_ahead_sum_over_the_symbols_between(k, depth, length):
    model, expected = theory.CTW(k, depth, padded=False), np.zeros((3, k))
    theory.log_loss(model, RANDOM.integers(k, size=length))
    for path in itertools.product(range(k), repeat=3):
        expected[range(3), path] += math.exp(-theory.score(model, path, frozen=True).log_loss)
    assert model.predict_ahead(3) == pytest.approx(expected)
    assert model.predict_ahead(500).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("frozen", [False, True])
def test_sound_data_seldom_hold_an_unusual_stretch_and_a_fault_does(frozen):
    random, alarms = np.random.default_rng(1), []
    for fault in [[]] * 40 + [[2, 1, 0] * 4] * 5:
        model, symbols = theory.CTW(3, 3, padded=False), chain(0.1 + 0.7 * np.eye(3)[[1, 2, 0]], 2000, random)
        theory.log_loss(model, symbols[:500])
        score = theory.score(model, np.insert(symbols[500:], 700, fault), frozen=frozen)
        alarms.append(min(score.p_value(*each[:2]) for each in theory.surprising_stretches(score.losses, 12)))
    assert sum(p <= 0.05 for p in alarms[:40]) <= 2 and max(alarms[40:]) < 0.05


def test_other_predictors():
    online = theory.score(theory.KT(2), [1, 1, 0], keep_forecasts=False)
    assert (math.exp(-online.log_loss), online.errors) == (pytest.approx(kt([1, 1, 0], 2)), 2)
    assert (online.guesses.tolist(), online.forecasts) == ([0, 1, 1], None)
    assert theory.score(theory.KT(2), [1, 1, 0], frozen=True).log_loss == pytest.approx(3 * math.log(2))
    with pytest.raises(TypeError, match="NML cannot be frozen"):
        theory.score(theory.NML(2, 5), [1], frozen=True)


def test_a_long_score_is_the_same_in_pieces():
    sequence = RANDOM.integers(40, size=20_000)
    expected = theory.log_losses(theory.CTW(40, 2), sequence)
    assert theory.score(theory.CTW(40, 2), sequence).losses == pytest.approx(expected)


def test_surprising_stretches_do_not_overlap():
    losses = [0, 5, 4, 3, 0, 0, 2, 2]
    assert theory.surprising_stretches(losses, 2) == [(1, 3, 9), (6, 8, 4), (3, 5, 3)]
    assert theory.surprising_stretches(losses, 100) == [(0, 8, 16)]
    assert theory.surprising_stretches([], 3) == []


def saved(model):
    file = io.BytesIO()
    theory.save(model, file)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"alpha": 0.01, "padded": False}])
@pytest.mark.parametrize(("k", "stop"), [(2, 0.5), (3, 0), (3, 1), ("ACGT", "bct"), (range(1, 90), "bct")])
def test_a_loaded_model_goes_on_as_the_saved_one_would(k, stop, options, tmp_path):
    model = theory.CTW(k, 4, stop, **options)
    noise = theory.sample(theory.KT(k), 600, seed=1).tolist()
    theory.log_loss(model, noise[:300] + noise[:4] * 400)
    model.restart(noise[:2])
    theory.save(model, tmp_path / "model")
    loaded = theory.load(tmp_path / "model")
    assert (loaded.alphabet, loaded.top_trees(3)) == (model.alphabet, model.top_trees(3))
    assert theory.log_losses(loaded, noise) == pytest.approx(theory.log_losses(model, noise), rel=1e-9)
    assert np.load(tmp_path / "model", allow_pickle=False)["count"].sum() == 5 * 1900


def altered(data, name, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(output, "w") as new:
        for member in old.namelist():
            with new.open(member, "w") as file:
                if member != name:
                    file.write(old.read(member))
                elif name.endswith("json"):
                    file.write(json.dumps(json.loads(old.read(name)) | change).encode())
                else:
                    np.save(file, change(np.load(old.open(name))))
    output.seek(0)
    return output


def test_a_damaged_model_is_refused():
    model = theory.CTW("abc", 3)
    theory.log_loss(model, "abcabbcaacb" * 5)
    data = saved(model)
    changes = [
        np.flip,
        np.negative,
        np.ones_like,
        lambda x: x + 10**9,
        lambda x: x[1:],
        lambda x: x.astype(object),
    ]
    files = [
        altered(data, f"{name}.npy", change) for name in ("prefix", "newest", "count") for change in changes
    ]
    settings = [
        {"depth": 1},
        {"depth": -1},
        {"alphabet": 2},
        {"stop": 7},
        {"context": [9]},
        {"format": "other"},
        {"alpha": 0},
        {"context": [0, -1, 0]},
    ]
    files += [altered(data, "settings.json", change) for change in settings]
    for file in [*files, io.BytesIO(b""), io.BytesIO(data[:-30])]:
        with pytest.raises(ctwzip.CorruptError, match="not a saved model"):
            theory.load(file)
    with pytest.raises(ctwzip.UnsupportedError, match="newer"):
        theory.load(altered(data, "settings.json", {"version": 3}))
    for position in range(len(data)):
        try:
            loaded = theory.load(
                io.BytesIO(data[:position] + bytes([data[position] ^ 0x44]) + data[position + 1 :])
            )
        except ctwzip.CorruptError:
            continue
        assert loaded.predict() == pytest.approx(model.predict())
