"""The manual's examples give what it shows, and it names everything public."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ctwzip import theory

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/theory.md").read_text(encoding="utf-8")


def test_python_examples():
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", PAGE, re.DOTALL))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, "theory.md", None, 0)
    )
    assert result == (0, PAGE.count(">>> "))


def test_every_public_name_is_mentioned():
    assert [name for name in theory.__all__ if not re.search(rf"[`.]{name}\b", PAGE)] == []


def test_the_figure_can_be_drawn_again(tmp_path):
    pytest.importorskip("matplotlib")
    subprocess.run(
        [sys.executable, "-m", "benchmarks.regret_figure", tmp_path / "new.png"], cwd=ROOT, check=True
    )
    header = 24  # a PNG's signature, width and height
    assert (tmp_path / "new.png").read_bytes()[:header] == (ROOT / "docs/regret.png").read_bytes()[:header]
