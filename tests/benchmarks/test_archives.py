"""The benchmark of archives runs, on tiny inputs."""

import re

from click.testing import CliRunner

from benchmarks import archives
from benchmarks.harness import inputs
from corpus import workloads
from tests.archives import text
from tests.tars import indexed


def test_every_part_prints_a_row_and_the_size_is_true(tmp_path, monkeypatch):
    data = workloads.tar_of({"a": text(5000)}, {"b": text(5000, 1)})
    for name in ("versions.tar", "previous.tar", "latest.tar"):
        (tmp_path / name).write_bytes(data)
    monkeypatch.setattr(inputs, "text", text)
    monkeypatch.setattr(archives, "MB", 10_000)
    monkeypatch.setattr(archives, "FILE_SIZE", 3000)
    small = ["--level", "1", "--zpaq", "1", "--twice-mb", "1", "--tree-mb", "1", "--members", "9"]
    result = CliRunner().invoke(archives.main, [*archives.PARTS, "--workloads", str(tmp_path), *small])
    assert result.exit_code == 0, result.output
    figures = re.findall(r"\| ctwzip -1[ D-]*\| +([\d,.]+)", result.output)
    assert len(figures) == len(archives.PARTS)
    assert figures[0] == f"{len(indexed(data)):,}"
