"""What the analyses owe to no spelling and no invented past, and the distance of near copies."""

import io

import numpy as np
import pytest

from ctwzip import sequences, theory
from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.reports.changes import ChangesReport
from ctwzip.sequences.reports.entropy import EntropyReport
from ctwzip.sequences.reports.losses import LossesReport

RANDOM = np.random.default_rng(0)
MOVES = [[0.05, 0.15, 0.8], [0.1, 0.2, 0.7], [0.3, 0.3, 0.4]]
VISITS = [theory.sample(theory.MarkovChain(MOVES, past=[1]), 5, seed=RANDOM).tolist() for _ in range(200)]


def visits(names, **options):
    rows = [f"v{who},{names[page]}" for who, pages in enumerate(VISITS) for page in [1, *pages]]
    return sequences.read(io.BytesIO("\n".join(["who,page", *rows]).encode()), column="page", **options)


def results(names):
    grouped, joined, options = visits(names, group="who"), visits(names), ModelOptions(3, 0.5, "none", None)
    model, short = sequences.Model.fit(grouped), sequences.Model.fit(joined[:2], 0)
    losses = LossesReport("", grouped, [2], options._replace(alpha=0.5), None).facts()
    assert all(row["regret_bits"] <= row["bound_bits"] + 1e-9 for row in losses["predictors"])
    return [
        model.log_loss,
        short.score(joined[2:99]).errors,
        *model.predict(2)[:, [grouped.alphabet.index(name) for name in names]].ravel(),
        *map(names.index, model.simulate(30, seed=0)),
        *(row[name] for row in losses["predictors"] for name in ("log_loss_bits", "regret_bits")),
        losses["compressor"]["bytes"],
        *EntropyReport("", grouped, options, draws=20, level=0.9, seed=0, progress=None).facts()[
            "interval_bits"
        ],
        *ChangesReport("", joined[:200], options, 1).facts()["log_evidence"],
        *sequences.compression_distances([joined[:300], joined[100:400]])[0],
    ]


def test_no_result_depends_on_how_the_labels_are_spelt():
    assert results(["cart", "home", "item"]) == pytest.approx(results(["trolley", "start", "an item"]))


def test_the_starts_of_many_short_sequences_invent_no_memory():
    grouped = visits(["cart", "home", "item"], group="who")
    assert sequences.Model.fit(grouped).ctw.map_tree().depth == 1
    assert sequences.Model.fit(grouped, past="zeros").ctw.map_tree().depth > 1


def test_a_frozen_score_leaves_the_model_as_it_was():
    grouped = visits("abc", group="who")
    model = sequences.Model.fit(grouped)
    before = model.predict(2)
    assert model.score(grouped[:6], frozen=True).forecasts[0, 1] > 0.99  # all visits begin alike
    assert model.predict(2) == pytest.approx(before)


@pytest.mark.parametrize("k", [2, 4, 200])
@pytest.mark.parametrize("length", [100, 1000, 4000])
def test_distances_of_near_copies(k, length):
    x, other = RANDOM.integers(k, size=(2, length), dtype=np.uint8)
    changed = np.where(np.arange(length) == length // 2, (x + 1) % k, x)
    items = [x, changed, np.delete(x, length // 3), x[length // 2 :], other]
    copy, *near, half, unrelated = (sequences.compression_distances([x, each])[0, 1] for each in items)
    assert (copy, half) == (0, pytest.approx(0.5, abs=0.2))
    assert max(near) < 0.01 + 25 / length and 0.9 < unrelated <= 1


def test_distances_by_the_compressor():
    x, other = RANDOM.bytes(3000), RANDOM.bytes(3000)
    found = sequences.compression_distances([x, x, other], compressor=True)
    assert found[0] == pytest.approx([0, 0, 1], abs=0.05)
