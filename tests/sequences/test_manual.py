"""The manual's study runs as written, and gives what it shows."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ctwzip import sequences

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "sequences.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib.font_manager")  # builds the font cache, which may print a line
    monkeypatch.chdir(tmp_path)
    exec(blocks("python")[0], {})
    song = re.search(r"`song.txt` holds `(\w+)` (\d+) times", PAGE)
    Path("song.txt").write_text(song[1] * int(song[2]))
    assert len(blocks("console")) == 8
    for command, expected in (block.removeprefix("$ ").split("\n", 1) for block in blocks("console")):
        result = subprocess.run([sys.executable, "-m", *command.split()], capture_output=True, text=True)
        found = result.stderr + result.stdout
        assert doctest.OutputChecker().check_output(expected, found, doctest.ELLIPSIS), found
    header = 24  # a PNG's signature, width and height
    assert Path("changes.png").read_bytes()[:header] == (DOCS / "changes.png").read_bytes()[:header]
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks("pycon")), {}, "sequences.md", None, 0)
    assert doctest.DocTestRunner().run(examples) == (0, PAGE.count(">>> "))


def test_every_public_name_is_mentioned():
    assert [name for name in sequences.__all__ if not re.search(rf"[`.]{name}\b", PAGE)] == []
