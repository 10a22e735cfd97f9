"""run.py, on a tiny project whose install needs no network."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

RUN = Path(__file__).parent.parent / "run.py"
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    shutil.copy("tiny-1-py3-none-any.whl", wheel_directory)
    return "tiny-1-py3-none-any.whl"
"""


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "a checkout"
    (project / "benchmarks").mkdir(parents=True)
    shutil.copy(RUN, project)
    (project / "pyproject.toml").write_text(PYPROJECT)
    (project / "backend.py").write_text(BACKEND)
    (project / "benchmarks/__init__.py").touch()  # or the real package on PYTHONPATH would win
    (project / "benchmarks/compare.py").write_text("import sys; print('compare', sys.argv[1:], sys.prefix)")
    (project / "benchmarks/failing.py").write_text("raise SystemExit(7)")
    with zipfile.ZipFile(project / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return project


def run(project, *arguments):
    return subprocess.run(
        [sys.executable, project / "run.py", *arguments],
        cwd=project.parent,
        env={**os.environ, "PIP_NO_INDEX": "1"},
        capture_output=True,
        text=True,
    )


def test_it_installs_once_passes_arguments_and_status_on_and_notices_a_changed_project(project):
    first = run(project, "bench", "large", "--help")
    assert "Installing" in first.stderr
    assert first.stdout == f"compare ['large', '--help'] {project / '.venv-run'}\n"

    second = run(project, "bench", "failing")
    assert (second.returncode, second.stderr) == (7, "")

    (project / "pyproject.toml").write_text("not [ toml")
    broken = run(project, "bench")
    assert "Installing" in broken.stderr
    assert (broken.returncode != 0, broken.stdout) == (True, "")
    assert not (project / ".venv-run/installed.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"), [(["demo", "nowhere"], "is not a file"), (["tests"], "invalid choice")]
)
def test_wrong_usage_is_refused_before_any_install(project, arguments, message):
    result = run(project, *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert not (project / ".venv-run").exists()
