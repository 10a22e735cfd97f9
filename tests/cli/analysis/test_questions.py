"""`predict`, `segment`, `entropy`, `score`, `directed` and `distance`, run as a user would."""

import csv
import json
import math

import numpy as np
import pytest

from ctwzip import theory

RANDOM = np.random.default_rng(0)
SOURCE = theory.MarkovChain([[0.1, 0.8, 0.1], [0.1, 0.1, 0.8], [0.8, 0.1, 0.1]], alphabet="abc")
NORMAL, LATER = ("".join(theory.sample(SOURCE, size, seed=size)) for size in (600, 200))
FAULTY = LATER[:100] + "cbacbacbac" + LATER[110:]
BIT = math.log(2)


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in {"normal": NORMAL, "faulty": FAULTY, "both": NORMAL + FAULTY}.items():
        (tmp_path / name).write_text(text)
    rows = [f"{n // 100},{cue},{NORMAL[n - 1]},{RANDOM.normal():.4f}" for n, cue in enumerate(NORMAL)]
    (tmp_path / "table.csv").write_text("\n".join(["trial,$\\cue\x7f$,echo,noise", *rows]))


@pytest.fixture
def found(run):
    return lambda line: json.loads(run(*line.split(), "--json"))


def test_pooled_sequences_start_afresh(found, tmp_path):
    (tmp_path / "groups.csv").write_text(
        "who,bit\n"
        + "".join(
            f"{who},{bit}\n"
            for who, bits in zip("xyz", ["01101", "1100", "0111"], strict=True)
            for bit in bits
        )
    )
    tree = found("tree groups.csv --group who --depth 1 --past first")
    assert (tree["lengths"], tree["names"]) == ([5, 4, 4], ["x", "y", "z"])
    assert (math.exp(-tree["log_loss_nats"]), tree["trees"][0]["posterior"]) == pytest.approx(
        (213 / 524288, 143 / 213)
    )
    rows = {
        row["name"]: row
        for row in found("analyze groups.csv --group who --depth 1 --order 1 --past zeros")["predictors"]
    }
    assert math.exp(-rows["CTW depth 1"]["log_loss_nats"]) == pytest.approx(455 / 16777216)
    best = -math.log2((3 / 7) ** 3 * (4 / 7) ** 4 * (2 / 6) ** 2 * (4 / 6) ** 4)
    assert rows["Markov order 1"]["log_loss_bits"] - rows["Markov order 1"]["regret_bits"] == pytest.approx(
        best
    )


def test_segment(found, run):
    expected = theory.segment("abc", 2, NORMAL + FAULTY, stop="bct", start=2, max_changes=2)
    result = found("segment both --depth 2 --stop bct --past first --max-changes 2")
    assert result["posterior"] == pytest.approx(expected.posterior)
    assert result["change_points"] == expected.change_points
    (none,) = found("segment normal --depth 2")["segments"]
    assert (none["start"], none["end"], none["trees"][0]["contexts"]) == (0, 600, [["a"], ["b"], ["c"]])
    steps = b"a" * 50 + b"b" * 50 + b"c" * 50
    assert "raise --max-changes" in run("segment", "-", "--depth", "0", "--max-changes", "1", input=steps)


def test_entropy(found):
    result = found("entropy normal --depth 3 --level 0.99 --draws 300")
    low, high = result["interval_nats"]
    assert low < -0.8 * math.log(0.8) - 0.2 * math.log(0.1) < high < low + 0.25
    assert result["entropy_rate_bits"] == pytest.approx(result["entropy_rate_nats"] / BIT)


def test_the_three_ways_to_a_model_agree(found, tmp_path):
    model = theory.CTW("abc", 3, padded=False)
    theory.log_loss(model, NORMAL)
    model.fit_alpha()
    continued = theory.score(model, FAULTY, frozen=True)
    model.restart()
    separate = theory.score(model, FAULTY, frozen=True)
    cases = [
        ("faulty --train normal --depth 3 --save model", 0, separate),
        ("faulty --model model --continues", 0, continued),
        ("both --split 0.75 --depth 3", 600, continued),
    ]
    for line, offset, expected in cases:
        result = found(f"score {line} --frozen --window 10 --forecasts out.csv -f")
        assert (result["log_loss_nats"], result["errors"]) == (
            pytest.approx(expected.log_loss),
            expected.errors,
        )
        assert result["stretches"][0]["start"] - offset == pytest.approx(100, abs=2)
        assert [each["unusual"] for each in result["stretches"]] == [True] + [False] * 4
        rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[1:]
        assert (rows[0][1], "".join(row[2] for row in rows)) == (str(offset), FAULTY)
        assert np.array([row[5:] for row in rows], float) == pytest.approx(expected.forecasts)


def test_a_forecast_names_symbols_that_the_model_lacks(run, found):
    run("tree", "normal", "--depth", "2", "--save", "model")
    assert "added to its alphabet: 'C'" in run("predict", "-", "--model", "model", input=b"abcabC")
    assert "new_symbols" not in found("predict faulty --model model")


def test_a_new_symbol_joins_the_alphabet(found, tmp_path):
    (tmp_path / "new").write_text("abc!abc")
    model = theory.CTW("abc!", 3, "bct")
    theory.log_loss(model, NORMAL)
    result = found("score new --train normal --depth 3 --stop bct --past zeros")
    assert (result["new_symbols"], result["log_loss_nats"]) == (
        ["!"],
        pytest.approx(theory.log_loss(model, "abc!abc")),
    )


def test_a_saved_model_brings_its_bins_and_its_past(found):
    tree = found("tree table.csv --column noise --bins 4 --depth 2 --past first --save model")
    result = found("score table.csv --column noise --group trial --model model")
    assert (result["edges"], result["scored"]) == (tree["edges"], 6 * 98)


def test_directed(found):
    there, back = found(
        "directed table.csv --column 2 --column echo --depth 1 --group trial --surrogates 39"
    )["directions"]
    expected = theory.directed_information(
        NORMAL, NORMAL[-1] + NORMAL[:-1], 1, lengths=[100] * 6, surrogates=0
    )
    assert (there["to"], there["rate_nats"], back["rate_nats"]) == (
        "echo",
        pytest.approx(expected.forward[3]),
        pytest.approx(expected.backward[3]),
    )
    assert there["rate_bits"] > 3 * there["baseline_bits"] and there["p_value"] < 0.05 < back["p_value"]


def test_predict(found, run, tmp_path):
    ahead = found("predict normal --depth 2 --steps 3 --simulate 400 --seed 5 --save model")
    moves, last = np.array([[0.1, 0.8, 0.1], [0.1, 0.1, 0.8], [0.8, 0.1, 0.1]]), "abc".index(NORMAL[-1])
    expected = [np.linalg.matrix_power(moves, steps)[last] for steps in (1, 2, 3)]
    assert np.array(ahead["probabilities"]) == pytest.approx(np.array(expected), abs=0.08)
    simulation = "".join(ahead["simulation"])
    assert sum(map(simulation.count, ["ab", "bc", "ca"])) == pytest.approx(320, abs=40)
    assert simulation in run("predict", "--model", "model", "--simulate", "400", "--seed", "5")
    (tmp_path / "recent").write_text("b")
    assert found("predict recent --model model")["probabilities"][0] == pytest.approx(moves[1], abs=0.06)


def test_rows_keep_their_positions_and_labels(found, tmp_path):
    values = [*np.where(np.arange(100) % 10 == 3, -999, RANDOM.integers(2, size=100)), *[2] * 60]
    (tmp_path / "gaps.csv").write_text("day,x\n" + "".join(f"d{n},{x}\n" for n, x in enumerate(values)))
    reading = "gaps.csv --label day --missing -999 --ambiguous restart --depth 2"
    changes = found(f"segment {reading}")
    assert (changes["change_points"], changes["change_labels"]) == ([100], ["d100"])
    assert [(each["end"], each["last_label"]) for each in changes["segments"]] == [
        (100, "d99"),
        (160, "d159"),
    ]
    worst = found(f"score {reading} --split 45 --window 1 --forecasts out.csv")["stretches"][0]
    assert (worst["start"], worst["end"], worst["first_label"]) == (100, 101, "d100")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["position"], row["label"]) for row in rows[2:4]] == [("52", "d52"), ("54", "d54")]


def test_the_bins_of_a_split_come_from_its_training_part(found, tmp_path):
    (tmp_path / "rising").write_text("\n".join(f"{n}.5" for n in range(100)))
    assert found("score rising --split 40 --bins 2 --depth 1")["edges"] == [19.5]


def test_distance(found, tmp_path):
    first, other = ("".join(RANDOM.choice(list("ACGT"), 3000)) for _ in range(2))
    (tmp_path / "genes").write_text(f">a\n{first}\n>b\n{other}\n>c\n{first[:1500]}A{first[1501:]}\n")
    result = found("distance genes")
    assert result["names"] == ["a", "b", "c"]
    assert np.array(result["distances"]) == pytest.approx(
        np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), abs=0.15
    )


@pytest.mark.parametrize(
    "line",
    [
        "entropy - --draws 5",
        "segment -",
        "predict - --steps 2 --simulate 3",
        "score - --train normal",
        "directed table.csv --column 2 --column noise --bins 2 --depth 1 --surrogates 3",
        "distance table.csv --column echo --group 2",
    ],
)
def test_figures_of_odd_data(run, tmp_path, line):
    pytest.importorskip("matplotlib.font_manager")  # builds the font cache, which may print a line
    text = run(*line.split(), "--plot", "figure.svg", input=b"aaa")
    assert "nan" not in text
    assert "\x7f" not in text
    assert b"<svg" in (tmp_path / "figure.svg").read_bytes()


def test_curves_that_coincide_get_different_widths():
    canvas = pytest.importorskip("ctwzip.sequences.figures.canvas")
    lowest, apart, middle, top = canvas.nested_widths(np.array([[0, 1], [5, 9], [0, 1.01], [0, 1]]))
    assert lowest > middle > top == apart


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("tree normal faulty", 2, "--pool"),
        ("tree normal --bins 1", 2, "rising edges"),
        ("tree normal --encoding rot13", 2, "no text encoding"),
        ("tree normal missing --pool", 1, "missing: No such file"),
        ("segment normal faulty --pool", 1, "2 sequences"),
        ("segment - --depth 2 --past first", 1, "at least 5"),
        ("score normal", 2, "--train, --model and --split"),
        ("score normal --model faulty", 1, "faulty: not a saved model"),
        ("score normal --model faulty --depth 2", 2, "already fitted"),
        ("score normal --split 600", 1, "on either side"),
        ("score normal --train table.csv", 1, "table.csv: it has 4 columns"),
        ("score normal --train faulty --save faulty -f", 1, "same file"),
        ("predict", 2, "FILE, --model or both"),
        ("tree normal --skip-lines 3-1", 2, "numbers of lines"),
        ("directed table.csv", 1, "name two"),
        ("directed normal", 1, "name two"),
        ("distance normal", 1, "only one"),
    ],
)
def test_errors_are_one_line(run, line, status, message):
    assert message in run(*line.split(), status=status, input=b"abc")
