"""The pages on the format, Python and the command line say what is so."""

import re
from pathlib import Path

import ctwzip
from ctwzip.cli.root import root
from ctwzip.container.escape import hide


def page(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")


def test_the_python_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page("python.md"), re.DOTALL)), {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blocks.ctw", "notes.txt.ctw"]


def test_every_public_name_and_every_option_is_documented():
    assert [name for name in ctwzip.__all__ if f"`{name}" not in page("python.md")] == []
    options = [name for option in root.params for name in option.opts if re.match(r"-\D", name)]
    assert [name for name in options if not re.search(rf"`{name}\b", page("cli.md"))] == []


def test_the_examples_of_the_format_are_real():
    _, hiding, _, compact, long = re.findall(r"```\n(.*?)```", page("format.md"), re.DOTALL)
    revealed, hidden = (bytes.fromhex(line.split(maxsplit=1)[1]) for line in hiding.splitlines())
    assert hide(revealed) == hidden
    assert bytes.fromhex(compact.splitlines()[1]) == ctwzip.compress(b"abc")
    assert bytes.fromhex(re.sub("START|BLOCK|END", "", long)) == ctwzip.compress(b"abc", block_size=2)
