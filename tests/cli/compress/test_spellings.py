"""Subcommands, gzip's flags, help and completion."""

import re
import shutil

import pytest

import ctwzip
from ctwzip.cli.root import SUBCOMMANDS
from tests.archives import text


def test_the_subcommands_make_a_round_trip_and_keep_their_input(run, book, data):
    assert run.out("compress", "book") == b""
    assert run.contents() == {"book": data, "book.ctw": ctwzip.compress(data)}
    book.unlink()
    assert run.out("decompress", "book.ctw") == b""
    assert run.contents() == {"book": data, "book.ctw": ctwzip.compress(data)}


def test_so_do_gzips_flags_in_clusters(run, book, data):
    _, [report] = run("-9kvT2", "book")
    assert report.startswith("book: 3000 -> ")
    assert run.contents()["book.ctw"] == ctwzip.compress(data, 9)
    assert run.out("-dc", "book.ctw") == data
    assert run.out("-dfq", "book.ctw") == run.out("-t", "book.ctw") == b""
    assert b"book.ctw" in run.out("-l", "book.ctw")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--fast", {"level": 1}),
        ("--best", {"level": 9}),
        ("-9 -2 -", {"level": 2}),
        ("compress -1 --block-size 1K -T3 -o -", {"level": 1, "block_size": 1024}),
        ("compress --verify --memory 40MiB --block-size 0.5k", {"memory": 40 << 20, "block_size": 512}),
        ("compress --model textbook --depth 0", {"model": "textbook", "depth": 0}),
    ],
)
def test_a_pipe_gives_the_bytes_of_the_python_call(run, data, flags, options):
    assert run.out(*flags.split(), input=data) == ctwzip.compress(data, **options)


@pytest.mark.skipif(not shutil.which("tar"), reason="no tar here")
@pytest.mark.parametrize("program", ["ctwzip", "ctwzip -9"])
def test_tar_can_use_it(run, book, data, program):
    run.shell(f"tar -I '{program}' -cf a.tar.ctw book && rm book && tar -I '{program}' -xf a.tar.ctw")
    assert book.read_bytes() == data
    assert data in ctwzip.decompress(run.contents()["a.tar.ctw"])


def test_verbose_shows_the_log_loss_beside_the_coded_length(run):
    output, [line] = run("compress", "-v", input=text(50_000))
    pattern = r"\(stdin\): 50000 -> (\d+) bytes, (\S+) bits/byte "
    pattern += r"\(log loss (\S+) bytes, coded (\d+), container (\d+)\)"
    size, rate, loss, coded, container = map(float, re.fullmatch(pattern, line).groups())
    assert size == len(output) == coded + container
    assert rate == pytest.approx(8 * size / 50_000, abs=0.001)
    assert loss <= coded <= 1.03 * loss


@pytest.mark.parametrize(
    ("word", "meant"), [("compres", "compress"), ("lst", "list"), ("analyse", "analyze")]
)
def test_a_mistyped_subcommand_gets_a_suggestion_and_does_nothing(run, book, word, meant):
    assert f"Did you mean '{meant}'?" in run.error(word, "book", status=2)


def test_a_file_may_be_named_like_a_subcommand(run, tmp_path):
    for name in ("tests", "test"):
        (tmp_path / name).write_bytes(b"x")
    run.out("tests", "./test")
    assert set(run.contents()) == {"test", "test.ctw", "tests", "tests.ctw"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--nonsense", "No such option"),
        ("-v compress book", "must come before"),
        ("-o x -c book", "-o and -c"),
        ("-o x book book", "one input"),
        ("--depth 8 book", "--model textbook"),
        ("--model textbook --depth 65 book", "--depth"),
        ("--block-size 134217729 book", "128 MiB"),
        ("--memory lots book", "not a size"),
        ("--salvage book", "need -d"),
        ("decompress --range 9:2 book", "ends before"),
        ("decompress --range 2:9 --rm book", "--rm cannot"),
        ("-t --rm book", "need an output"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(run, book, arguments, cause):
    assert cause in run.error(*arguments.split(), status=2)


def test_help_has_examples_and_names_every_subcommand(run):
    page = run.out("--help").decode()
    assert "Examples:" in page
    assert all(f"\n  {name} " in page for name in SUBCOMMANDS)
    assert "ctwzip decompress --salvage" in run.out("decompress", "-h").decode()
    assert run.out("--version").decode().splitlines() == [f"ctwzip {ctwzip.__version__}"]


@pytest.mark.parametrize("arguments", ["--help", "-c book", "-dc packed.ctw"])
def test_a_warm_start_imports_nothing_heavy(run, book, packed, data, arguments):
    ctwzip.decompress(ctwzip.compress(data))
    _, lines = run(*arguments.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "tqdm", "ctwzip.theory", "ctwzip.integrations"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [("ctwzip de", "decompress"), ("ctwzip test --quic", "--quick"), ("ctwzip --be", "--best")],
)
def test_completion_works_in_bash(run, words, expected):
    script = f"""
    eval "$(_CTWZIP_COMPLETE=bash_source ctwzip)"
    compopt() {{ :; }}  # it works only at a prompt
    COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}
    _ctwzip_completion ctwzip; echo "${{COMPREPLY[@]}}"
    """
    assert run.shell(script).decode().split() == [expected]
