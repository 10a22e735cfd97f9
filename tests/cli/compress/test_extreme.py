"""`-e` is level 10, whatever digit stands beside it."""

import pytest

import ctwzip
from tests.archives import text


@pytest.mark.parametrize(
    ("flags", "level"),
    [(["-e"], 10), (["--extreme"], 10), (["-9e"], 10), (["-e", "-1"], 10), (["--best"], 9)],
)
def test_the_level(run, tmp_path, flags, level):
    (tmp_path / "a").write_bytes(text(500))
    run(*flags, "a")
    assert (tmp_path / "a.ctw").read_bytes() == ctwzip.compress(text(500), level)
