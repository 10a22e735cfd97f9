"""Each benchmark runs, on a tiny input. What it measures is not judged here."""

import argparse
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

import ctwzip
from benchmarks import (
    blocks,
    cluster,
    compare,
    deflate,
    dictionary,
    easy,
    fast,
    long_files,
    photographs,
    recovery,
    scaling,
    startup,
    threads,
)
from benchmarks.harness import inputs
from tests.photographs import saved

TEXT = Path(argparse.__file__).read_bytes()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A folder of text, which also stands in for the published corpora so that none is downloaded."""
    folder = tmp_path / "data"
    (folder / "inner").mkdir(parents=True)
    (folder / "first").write_bytes(TEXT[:9000])
    (folder / "inner/second").write_bytes(TEXT[9000:20_000])
    (folder / "empty").touch()
    monkeypatch.setattr(inputs, "published", lambda *_: inputs.files_at(folder))
    return folder


def invoke(module, *arguments, status=0):
    result = CliRunner().invoke(module.main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def row(output, label):
    """Return the cells of the first table row with this label."""
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines())
    return next(cells[1:] for cells in rows if cells[:1] == [label])


def test_compare_prints_true_sizes_and_writes_json_and_a_plot(folder, tmp_path):
    saved, plot = tmp_path / "results.json", tmp_path / "plot.png"
    output = invoke(
        compare, folder, "-c", "ctwzip -1", "-cgzip", "--repeats=2", "--json", saved, "--plot", plot
    )
    size = len(ctwzip.compress(TEXT[:9000], level=1))
    assert row(output, "first")[0] == f"{size:,}"
    figures = json.loads(saved.read_text())["figures"]
    assert list(figures["gzip -9"]) == ["first", "inner/second"]
    assert figures["ctwzip -1"]["first"]["packed_size"] == size
    assert len(figures["ctwzip -1"]["first"]["seconds"]["decompress"]) == 2
    assert Image.open(plot).format == "PNG"
    assert invoke(compare, "--load", saved) == output


def test_compare_takes_calgary_by_default_and_can_leave_out_times():
    output = invoke(compare, "-cgzip", "--sizes-only")
    assert output.startswith("## Calgary-14")
    assert "MB/s" not in output


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere"], 1, "no file, folder or corpus"),
        (["data/empty"], 1, "holds no data"),
        (["-c", "ctwzip --nonsense"], 1, "--nonsense"),
        (["--load", "data/first"], 1, "not a file that --json wrote"),
        (["--json", "nowhere/results.json"], 2, "not a folder"),
        (["--plot", "plot.txt"], 2, ".png"),
        (["--plot", "plot.png", "--sizes-only"], 2, "needs times"),
    ],
)
def test_compare_names_what_is_wrong(arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in invoke(compare, *arguments, status=status)


@pytest.mark.skipif(not shutil.which("par2"), reason="no par2 here")
def test_recovery_runs_beside_par2():
    output = invoke(recovery, "--megabytes=1", "--percent=5", "--repeats=1")
    assert 4.9 < float(row(output, "ctwzip, a burst")[0].removesuffix("%")) <= 5
    assert row(output, "par2, scattered sectors")[2].endswith("(1.00)")


def test_long_text_does_not_repeat():
    text = inputs.text(50_000)
    assert len(text) == 50_000
    assert text.count(TEXT[:200]) == 1


@pytest.mark.parametrize(
    ("module", "arguments", "label"),
    [
        (startup, "--repeats 1", "first run of compress -6, installed"),
        (deflate, "encoders searching --level 1 --kb 20", "zlib 9"),
        (easy, "--level 1 --kib 8", "Noise, then that text"),
        (fast, f"{fast.__file__} --kib 16 --repeats 1", "ctwzip -3"),
        (threads, "--level 1 --block-kib 64 --repeats 1", "Two threads"),
        (scaling, "--kb 10 --restore", "Decompress 0.1 MB"),
        (blocks, "--level 1 --block-size 64K --memory 64M", "ctwzip -1 --memory 64M"),
        (cluster, "--level 1 --block-kib 64 --noise-mib 2 --repeats 1", "Decompress"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_benchmark_fills_its_table(module, arguments, label):
    cells = row(invoke(module, *arguments.split()), label)
    assert all(any(character.isdigit() for character in cell) for cell in cells)


def test_long_files_gives_true_sizes(folder):
    output = invoke(long_files, folder / "first", "--level=1")
    assert row(output, "ctwzip -1")[0] == f"{len(ctwzip.compress(TEXT[:9000], level=1)):,}"


def test_dictionary_takes_a_file_of_records(tmp_path):
    records = tmp_path / "records.jsonl"
    lines = (json.dumps({"line": line, "number": n}) for n, line in enumerate(TEXT.decode().splitlines()))
    records.write_text("\n".join(lines))
    output = invoke(dictionary, records, "--level=6", "--records=20", "--sample=5000")
    primed, plain = (
        int(row(output, name)[0].replace(",", "")) for name in ("ctwzip -6, sample", "ctwzip -6")
    )
    assert primed < plain


def test_photographs_are_set_beside_lepton(folder):
    (folder / "a.JPG").write_bytes(saved())
    output = invoke(photographs, folder, "--level=6", "--repeats=1")
    assert row(output, "data, ctwzip -6")[0] == f"{len(ctwzip.compress(saved())):,}"
    assert row(output, "data, Lepton")[2:] == ["1.000 / 1.000", "1.00 / 1.00"]
    assert "no JPEG file" in invoke(photographs, folder / "inner", status=1)
