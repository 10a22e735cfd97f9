"""The tuners and the ablations, on samples small enough for a test."""

import itertools
import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from corpus import training
from ctwzip.methods.engine import model as engine_model
from ctwzip.methods.forest import model
from ctwzip.methods.words.method import KINDS, load_model
from tests import inputs
from tests.archives import text
from tools.tuning import ablation, samples, tune, vocabulary, words
from tools.tuning.forest import __main__ as forest
from tools.tuning.forest import ablation as forest_ablation
from tools.tuning.forest import designs, models


def succeed(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def table(output):
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in output.splitlines()]
    return {
        name: [float(cell) for cell in cells if cell] for name, *cells in rows if cells and "." in cells[-1]
    }


@pytest.fixture
def prose(tmp_path):
    (tmp_path / "tune").mkdir()
    (tmp_path / "tune" / "prose-sample.txt").write_bytes(inputs.KINDS["prose"](4000))
    return tmp_path / "tune"


def test_the_engines_tuner_improves_on_its_seed_and_repeats_itself(prose, tmp_path, monkeypatch):
    monkeypatch.setitem(tune.EFFORT, "default", (2000, 2000, 5))
    monkeypatch.setitem(tune.FINE_FACTORS, "default", ())
    outputs = [succeed(tune.main, prose, tmp_path / name, "default-text") for name in "ab"]
    costs = [float(line.split()[1]) for line in outputs[0].splitlines()]
    assert costs == sorted(costs, reverse=True) and costs[-1] < costs[0]
    first, second = (json.loads((tmp_path / name / "default-text.json").read_text()) for name in "ab")
    assert first == second
    assert engine_model.Model(first).shape == samples.ENGINES["default"].shape


@pytest.mark.parametrize("kind", KINDS)
def test_the_tuner_for_word_codes_makes_a_model_like_the_shipped_one(kind, tmp_path, monkeypatch):
    monkeypatch.setitem(words.EFFORT, kind, (1500, 0, 3 * (kind == "text")))
    monkeypatch.setattr(words, "FACTORS", words.FACTORS[:1])
    (tmp_path / "prose-sample.txt").write_bytes(inputs.english(4000))
    costs = [float(line.split()[1]) for line in succeed(words.main, tmp_path, tmp_path, kind).splitlines()]
    assert costs[-1] < costs[0]
    tuned = json.loads((tmp_path / f"words-{kind}.json").read_text())
    assert engine_model.Model(tuned).shape == load_model(kind).shape


def test_words_that_keep_like_company_share_a_line_of_the_vocabulary(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "ONE_BYTE_WORDS", 2)
    dice, names = random.Random(0), ["".join(name) for name in itertools.product("bcdefghi", repeat=3)]
    nouns, verbs = names[:256:2], names[1:256:2]
    phrases = (f"the {dice.choice(nouns)} to {dice.choice(verbs)} ." for _ in range(5000))
    monkeypatch.setattr(vocabulary, "EXCERPT", 320)
    (tmp_path / "text").write_text(" ".join(phrases))
    succeed(vocabulary.main, tmp_path / "text", tmp_path / "out")
    lines = [sorted(line.split()) for line in (tmp_path / "out").read_text().splitlines()]
    assert sorted(lines) == [nouns, verbs, ["the"], ["to"]]


@pytest.mark.parametrize(
    ("tool", "trees"),
    [(ablation, "weights fixed at 1/2, without Bayes' rule"), (forest_ablation, "no context trees")],
)
def test_each_ablation_changes_the_model(prose, tool, trees):
    rows = table(succeed(tool.main, prose))
    assert list(rows) == list(tool.ABLATIONS)
    whole = rows.pop("nothing")
    assert all(row != whole[-len(row) :] for row in rows.values())
    assert rows[trees][0] > whole[0]


def test_the_forests_tuner_trains_a_network_that_helps(tmp_path, monkeypatch):
    monkeypatch.setitem(designs.NETWORKS, "text", designs.NETWORKS["text"]._replace(row_bits=12))
    language = text(110_000)
    (tmp_path / "text").write_bytes(language[:100_000])
    for number, name in enumerate(designs.PROSE):
        (tmp_path / name).write_bytes(language[100_000 + 2000 * number :][:2000])
    for name in "ab":
        succeed(forest.main, tmp_path, tmp_path, tmp_path / name, "best-prose")
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "ab")
    assert first == second
    spec = json.loads(first["best-prose.json"])
    trained, without = (
        models.learn(model.Model(each, str(tmp_path / "a")), language[-500:])[1]
        for each in (spec, spec | {"embeddings": []})
    )
    assert trained < 0.8 * without


@pytest.mark.parametrize("name", designs.DESIGNS)
def test_a_shipped_model_is_its_design(name):
    shipped, design = json.loads(Path(model.FOLDER, f"{name}.json").read_text()), designs.DESIGNS[name]
    network = design.network and {"embeddings": designs.NETWORKS[design.network].embeddings}
    designed = models.seed(name, design, network)
    del designed["first_weights"]
    assert {key: shipped[key] for key in designed} == designed


def test_training_excerpts_are_shuffled_within_their_limits():
    size = training.EXCERPT
    mixed = training.interleave([(b"a" * 50 * size, 10 * size // 1024), (b"b" * 10 * size, 1000)], False)
    assert sorted(mixed[::size]) == list(b"a" * 10 + b"b" * 10) != list(mixed[::size])
