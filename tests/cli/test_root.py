"""A command line of release 1.0 keeps its meaning beside a file named like a later subcommand."""

import pytest

from ctwzip.cli import root

LATER = "later"


@pytest.fixture
def meaning(tmp_path, monkeypatch):
    """Which command a line runs, with `test` standing in for a later subcommand."""
    monkeypatch.setitem(root.SUBCOMMANDS, LATER, root.SUBCOMMANDS["test"])
    monkeypatch.chdir(tmp_path)
    for name in ("notes", "a.ctw"):
        (tmp_path / name).write_bytes(b"x")
    (tmp_path / "folder").mkdir()

    def meaning(line):
        context = root.root.make_context("ctwzip", line.split(), resilient_parsing=True)
        return "gzip" if context.command is root.root else "subcommand"

    return meaning


@pytest.mark.parametrize(
    "rest", ["", "notes", "-9k notes -", "-o out", "-c a.ctw", "-f a.ctw", "-r folder", "-dc", "-t a.ctw"]
)
def test_a_line_that_works_on_the_file_still_does(meaning, tmp_path, rest):
    assert meaning(f"{LATER} {rest}") == "subcommand"
    (tmp_path / LATER).write_bytes(b"x")
    assert meaning(f"{LATER} {rest}") == "gzip"


@pytest.mark.parametrize("rest", ["-o out notes", "folder", "a.ctw", "missing", "-C folder", "--help", "-d"])
def test_a_line_that_could_not_work_on_the_file_runs_the_subcommand(meaning, tmp_path, rest):
    (tmp_path / LATER).write_bytes(b"x")
    assert meaning(f"{LATER} {rest}") == "subcommand"


def test_a_folder_of_that_name_counts_only_with_r(meaning, tmp_path):
    (tmp_path / LATER).mkdir()
    assert meaning(f"{LATER} notes") == "subcommand"
    assert meaning(f"{LATER} -r notes") == "gzip"


def test_the_first_subcommands_never_give_way(meaning, tmp_path):
    (tmp_path / "test").write_bytes(b"x")
    assert meaning("test notes") == "subcommand"
