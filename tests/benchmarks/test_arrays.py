"""The benchmark of arrays runs, on tiny inputs."""

import re

from click.testing import CliRunner

import ctwzip
from benchmarks import arrays
from tests import numeric


def test_the_sizes_are_true_and_pcodec_has_a_row(tmp_path):
    files = {"timestamps.i64": numeric.KINDS["timestamps"](), "music.wav": numeric.KINDS["stereo"]()}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    result = CliRunner().invoke(arrays.main, [*files, "--workloads", str(tmp_path), "--repeats", "1"])
    assert result.exit_code == 0, result.output
    sizes = re.findall(r"\| ctwzip -6 +\| +([\d,]+)", result.output)
    assert sizes == [f"{len(ctwzip.compress(data)):,}" for data in files.values()]
    assert "| pcodec 12" in result.output
