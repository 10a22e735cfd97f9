"""A subcommand's name is the subcommand, whatever files lie about."""

import pytest

from ctwzip.cli.root import SUBCOMMANDS, root


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_a_file_of_that_name_changes_nothing(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for file in (name, "notes"):
        (tmp_path / file).write_bytes(b"x")
    assert root.make_context("ctwzip", [name, "notes"], resilient_parsing=True).command.name == name
    for line in ([f"./{name}"], ["--", name], ["notes", name]):
        assert root.make_context("ctwzip", line).command is root


def test_after_an_option_it_is_wrong_usage(run, tmp_path, book):
    (tmp_path / "pack").write_bytes(b"x")
    assert "before the options; a file of that name is ./pack" in run.error("-1", "pack", "book", status=2)
