"""Every case of exact.json, whose values come from exact enumeration."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from ctwzip import theory

GROUPS = json.loads(Path(__file__).with_name("exact.json").read_text())
del GROUPS["_about"]
ESTIMATORS = {"kt": theory.KT, "laplace": theory.Laplace}
INFORMATION = {"poisson_mean": lambda mean: 1 / mean, "exponential_rate": lambda rate: rate**-2}
NOTES = {"agreeing_methods", "method"}  # on how a value was derived


def numbers(value):
    if isinstance(value, list):
        return [numbers(item) for item in value]
    return float(Fraction(value)) if isinstance(value, str) and value != "inf" else float(value)


def spelled(tree):
    return ["".join(map(str, leaf)) for leaf in tree.leaves]


def experts_of(descriptions):
    kinds = {"iid": theory.IID, "markov1": theory.MarkovChain}
    return [kinds[kind](numbers(table)) for expert in descriptions for kind, table in expert.items()]


def fed(make, sequence):
    predictor = make()
    loss = theory.log_loss(predictor, sequence)
    return predictor, {
        "loss": loss,
        "prob": theory.probability(make(), sequence),
        "next": predictor.predict(),
    }


def against(make, sequence, best):
    return fed(make, sequence)[1] | {"ml_loss": best.loss, "regret": theory.regret(make(), sequence, best)}


def kt_joint(k, sequence):
    return against(lambda: theory.KT(k), sequence, theory.best_iid(k, sequence))


def laplace_joint(k, sequence):
    return against(lambda: theory.Laplace(k), sequence, theory.best_iid(k, sequence))


def markov_kt(k, order, sequence):
    return against(lambda: theory.Markov(k, order), sequence, theory.best_markov(k, order, sequence))


def worst_case_regret(estimator, k, T):
    regrets = {
        tuple(map(sequence.count, range(k))): theory.regret(ESTIMATORS[estimator](k), sequence)
        for sequence in itertools.combinations_with_replacement(range(k), T)
    }
    worst = {"kt": theory.kt_worst_regret, "laplace": theory.laplace_bound}[estimator](k, T)
    assert worst == pytest.approx(max(regrets.values()), rel=1e-12)
    attained = sorted(counts for counts, regret in regrets.items() if regret > worst - 1e-10)
    return {"max_regret": worst, "min_regret": min(regrets.values()), "argmax_counts": attained}


def shtarkov(k, n):
    value = theory.minimax_regret(k, n)
    return {
        "log_sum": value,
        "sum": math.exp(min(value, 700)),
        "asymptotic": theory.asymptotic_minimax_regret(k, n),
    }


def nml_conditional(k, T, prefix):
    _, values = fed(lambda: theory.NML(k, T), prefix)
    return {"next": values["next"], "next_exact": values["next"], "prefix_loss": values["loss"]}


def finite_bayes(k, experts, prior, sequence):
    def make():
        return theory.BayesMixture(experts_of(experts), numbers(prior))

    mixture, values = fed(make, sequence)
    return values | {
        "expert_losses": [theory.log_loss(expert, sequence) for expert in experts_of(experts)],
        "regret": theory.regret(make(), sequence, theory.best_expert(experts_of(experts), sequence)),
        "posterior": mixture.posterior,
    }


def finite_nml(k, experts, T, sequence):
    def make():
        return theory.FiniteNML(experts_of(experts), T)

    value = make().minimax_regret
    return {
        "log_sum": value,
        "sum": math.exp(value),
        "loss": theory.log_loss(make(), sequence),
        "prob": theory.probability(make(), sequence),
        "conditionals": [fed(make, sequence[:seen])[1]["next"] for seen in range(T)],
    }


def markov_worst_case(k, order, T):
    regrets = [
        theory.regret(theory.Markov(k, order), sequence, theory.best_markov(k, order, sequence))
        for sequence in itertools.product(range(k), repeat=T)
    ]
    return {"kt_max_regret": max(regrets), "shtarkov_log_sum": theory.markov_minimax_regret(k, order, T)}


def ctw(k, depth, sequence):
    model, values = fed(lambda: theory.CTW(k, depth), sequence)
    best, trees = model.map_tree(), model.top_trees(1000)
    return values | {
        "n_trees": len(trees),
        "map_tree": spelled(best),
        "map_prior": best.prior,
        "map_joint_loss": values["loss"] - best.log_posterior,
        "map_posterior": best.posterior,
        "map_ties": [spelled(tree) for tree in trees if tree.log_posterior > best.log_posterior - 1e-10],
        "top_posteriors": [tree.posterior for tree in model.top_trees(5)],
    }


def ctw_tree_count(k, depth):
    (full,) = theory.CTW(k, depth, stop=0).top_trees(2)
    nodes = {leaf[:length] for leaf in full.leaves for length in range(depth + 1)}
    return {"trees": theory.count_trees(k, depth), "leaves": len(full.leaves), "nodes": len(nodes)}


def fisher_integral(family, k=None, low=None, high=None):
    if family == "categorical":
        integral = math.exp(theory.categorical_log_integral(k))
    elif family == "bernoulli":
        integral = theory.Family(lambda p: [1 - p, p], [(low, high)]).fisher_integral()
    else:
        integral = theory.fisher_integral(INFORMATION[family], [(low, high)])
    return {"integral": integral, "log_integral": math.log(integral)}


SOLVERS = {
    solver.__name__: solver
    for solver in (
        kt_joint,
        laplace_joint,
        markov_kt,
        worst_case_regret,
        nml_conditional,
        finite_bayes,
        finite_nml,
        markov_worst_case,
        ctw,
        ctw_tree_count,
        fisher_integral,
    )
} | {"shtarkov_bernoulli": shtarkov, "shtarkov_categorical": shtarkov}
CASES = [(group, index) for group in GROUPS for index in range(len(GROUPS[group]["cases"]))]


def test_no_case_is_lost():
    assert len(CASES) == 285


@pytest.mark.parametrize(("group", "index"), CASES)
def test_case(group, index):
    case = GROUPS[group]["cases"][index]
    found = SOLVERS[group](**case["input"])
    for name, expected in case["value"].items():
        if name in {"map_tree", "map_ties"}:
            assert sorted(found[name]) == sorted(expected), name
        elif name not in NOTES:
            # Losses are differences and may be zero; probabilities hold however small they are.
            absolute = (
                1e-12 if any(word in name for word in ("loss", "log", "regret", "asymptotic")) else 1e-300
            )
            np.testing.assert_allclose(found[name], numbers(expected), rtol=1e-9, atol=absolute, err_msg=name)
