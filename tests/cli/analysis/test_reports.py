"""`ctwzip analyze` and `ctwzip tree`, run as a user would."""

import json
import math
import os
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import ctwzip
from ctwzip import theory

SEQUENCES = Path(__file__).resolve().parents[4] / "shared/data/sequences"
SOURCE = {(0,): [0.1, 0.6, 0.3], (2,): [0.8, 0.1, 0.1]} | {
    (1, older): np.roll([0.9, 0.05, 0.05], older) for older in range(3)
}
SYMBOLS = theory.sample(theory.TreeSource(SOURCE), 2000, seed=0)
SONG = "".join("xyz"[symbol] for symbol in SYMBOLS).encode()
HOSTILE = "<script>alert(1)</script> &amp; $\\frac$ \x1b[2J é字 </pre><img src=x>\n"
BIT = math.log(2)


@pytest.fixture(autouse=True)
def song(tmp_path):
    (tmp_path / "song").write_bytes(SONG)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.costs, self.shades = set(), "", [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if "title" in dict(attributes):
            self.costs.append(float(dict(attributes)["title"].split()[0]))
            self.shades.append(dict(attributes)["class"])

    def handle_data(self, data):
        self.text += data


def test_the_table_agrees_with_the_library(run):
    found = json.loads(run("analyze", "song", "--json", "--order", "2", "--depth", "4", "--past", "zeros"))
    assert (found["symbols"], found["length"], found["alphabet"]) == ("chars", 2000, ["x", "y", "z"])

    def members():
        return [theory.Laplace(3), theory.KT(3), theory.NML(3, 2000), theory.Markov(3, 2), theory.CTW(3, 4)]

    fits = [theory.best_iid(3, SYMBOLS)] * 3 + [
        theory.best_markov(3, 2, SYMBOLS),
        theory.best_tree(3, SOURCE, SYMBOLS),
        theory.best_expert(members(), SYMBOLS),
    ]
    bounds = [bound(3, 2000) for bound in (theory.laplace_bound, theory.kt_bound, theory.minimax_regret)]
    bounds += [theory.markov_bound(3, 2, 2000), theory.ctw_bound(3, 4, SOURCE, 2000), theory.mixture_bound(5)]
    predictors = [*members(), theory.BayesMixture(members())]
    for row, predictor, best, bound in zip(found["predictors"], predictors, fits, bounds, strict=True):
        loss = theory.log_loss(predictor, SYMBOLS)
        expected = {
            "log_loss_nats": loss,
            "log_loss_bits": loss / BIT,
            "bits_per_symbol": loss / BIT / 2000,
            "regret_bits": (loss - best.loss) / BIT,
            "bound_bits": bound / BIT,
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-9)
    assert found["compressor"]["bytes"] == len(ctwzip.compress(SONG))


@pytest.mark.parametrize("command", ["analyze", "tree"])
def test_a_file_from_windows_gives_the_same_report(run, command):
    wrapped = b"\r\n".join(SONG[start : start + 70] for start in range(0, len(SONG), 70))
    assert run(command, "-", input=b"\xef\xbb\xbf" + wrapped + b"\r\n\r\n") == run(command, "-", input=SONG)


def test_the_source_tree_is_found(run):
    first, second = json.loads(run("tree", "song", "--depth", "5", "--top", "2", "--json"))["trees"]
    model = theory.CTW(3, 5, padded=False)
    theory.log_loss(model, SYMBOLS)
    model.fit_alpha()
    assert [first["posterior"], second["posterior"]] == pytest.approx(
        [tree.posterior for tree in model.top_trees(2)]
    )
    assert ["".join(leaf["context"]) for leaf in first["leaves"]] == ["x", "yx", "yy", "yz", "z"]
    assert list(first["leaves"][0]["probabilities"].values()) == pytest.approx(
        model.map_tree().parameters[0,]
    )


@pytest.mark.parametrize(
    ("name", "stop", "posterior"), [("pewee.txt", "0.75", 0.12436), ("MN908947.3.fasta", "0.875", 0.96303)]
)
def test_published_posteriors(run, name, stop, posterior):
    if not (SEQUENCES / name).exists():
        pytest.skip("needs ../shared/data/sequences")
    assert f"Tree 1: posterior {posterior}," in run(
        "tree", SEQUENCES / name, "--depth", "10", "--stop", stop, "--past", "first"
    )


def test_a_prior_below_the_smallest_float_is_still_shown(run):
    text = run("tree", "song", "--depth", "7", "--stop", "1e-300", "--top", "1", "--symbols", "bytes")
    assert "2,187 leaves" in text
    assert "and 2,147 leaves with no more visits" in text
    assert "prior 1.00e-600" in run(
        "tree", "-", "--depth", "2", "--stop", "1e-300", "--top", "5", input=b"ab"
    )


@pytest.mark.parametrize("form", ["bytes", "bits", "chars", "tokens"])
def test_the_page_shades_the_text_and_keeps_it_text(run, tmp_path, form):
    (tmp_path / "<b>.txt").write_text(HOSTILE * 30, encoding="utf-8")
    found = json.loads(run("analyze", "<b>.txt", "--symbols", form, "--html", "page.html", "--json"))
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert page.tags == {"html", "head", "meta", "title", "style", "body", "h1", "p", "pre", "span"}
    assert page.text.count("<script>alert(1)</script> &amp") == page.text.count("\\x1b[2J é字 </pre>") == 30
    assert sum(page.costs) == pytest.approx(
        found["predictors"][-2]["log_loss_bits"], abs=0.005 * len(page.costs)
    )
    assert page.shades[np.argmax(page.costs)] > page.shades[np.argmin(page.costs)]


@pytest.mark.parametrize("command", ["analyze", "tree"])
def test_odd_names_reach_neither_the_terminal_nor_tex(run, tmp_path, command):
    pytest.importorskip("matplotlib.font_manager")  # builds the font cache, which may print a line
    name = "$\\bad$\x1b"
    (tmp_path / name).write_text(HOSTILE * 30, encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    text = run(command, name, "--symbols", "tokens", "--plot", "figure.png", env=ascii_only)
    assert text.isascii()
    assert "\x1b" not in text
    assert "\\x1b[2J" in text
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", ["analyze", "tree"])
def test_a_single_symbol(run, tmp_path, command):
    pytest.importorskip("matplotlib")
    text = run(command, "-", "--plot", "figure.svg", input=b"a")
    assert "alphabet of 1: a" in text
    assert "nan" not in text
    assert "-0.0" not in text
    assert b"<svg" in (tmp_path / "figure.svg").read_bytes()


def test_nothing_is_overwritten_unasked(run, tmp_path):
    (tmp_path / "page").write_text("mine")
    assert "page: already exists" in run("analyze", "song", "--html", "page", status=1)
    assert "same file" in run("analyze", "song", "--html", "./song", "-f", status=1)
    assert "no symbols" in run("analyze", "-", "--html", "page", "-f", input=b"", status=1)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"song": SONG, "page": b"mine"}
    run("analyze", "song", "--html", "page", "-f")
    assert (tmp_path / "page").read_text().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("analyze missing", 1, "missing: No such file"),
        ("analyze .", 1, ".: is a directory"),
        ("analyze song --symbols fasta", 1, "song: line 1 has 'X'"),
        ("analyze song --plot figure.doc", 2, ".png"),
        ("analyze song --plot a.png --html a.png", 2, "same file"),
        ("analyze song --symbols bits --record 1", 2, "FASTA"),
        ("tree song --stop nan", 2, "probability"),
        ("tree song --depth -1", 2, "--depth"),
        ("tree - --depth 3 --past first", 1, "outnumber"),
    ],
)
def test_errors_are_one_line(run, arguments, status, message):
    assert message in run(*arguments.split(), status=status, input=b"abc")


def test_a_missing_extra_names_its_install_command(run):
    prelude = "import sys; sys.modules['matplotlib'] = None"
    assert "ctwzip[plot]" in run("tree", "song", "--plot", "figure.png", prelude=prelude, status=1)


@pytest.mark.parametrize("command", ["analyze", "tree"])
def test_help_needs_nothing_heavy(run, command):
    assert "--symbols" in run(
        command, "--help", prelude="import sys; sys.modules.update(numpy=None, numba=None)"
    )
