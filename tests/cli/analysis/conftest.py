"""Running an analysis command as a user would."""

import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0, prelude="", **options):
        command = [sys.executable, "-c", f"{prelude}\nfrom ctwzip.cli import main; main()", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, **options)
        assert result.returncode == status, result.stderr
        assert len(result.stderr.splitlines()) == bool(status), result.stderr
        return (result.stderr if status else result.stdout).decode()

    return run
