"""The real command, run in a folder of the test's own."""

import os
import select
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ctwzip
from tests.archives import text

PATIENCE = 120  # seconds; only a failing test waits so long


class Command:
    argv = (sys.executable, "-m", "ctwzip")

    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment
        self.started = []

    def start(self, *arguments, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [*self.argv, *arguments], cwd=self.folder, env=self.environment | (env or {}), **pipes | options
        )
        self.started.append(process)
        return process

    def __call__(self, *arguments, input=None, status=0, **options):
        """Run to the end, check the exit status, and return the output and the lines of stderr."""
        process = self.start(*arguments, **options)
        output, errors = process.communicate(input, timeout=PATIENCE)
        lines = (errors or b"").decode().splitlines()
        assert process.returncode == status, lines
        return output, lines

    def out(self, *arguments, **options):
        """The output of a run that succeeds in silence."""
        output, lines = self(*arguments, **options)
        assert not lines
        return output

    def error(self, *arguments, status=1, **options):
        """The one line of a run that fails, and leaves the folder as it was."""
        before = self.contents()
        _, lines = self(*arguments, status=status, **options)
        assert len(lines) == 1, lines
        assert lines[0].startswith("ctwzip: ")
        assert self.contents() == before
        return lines[0].removeprefix("ctwzip: ")

    def shell(self, script):
        if os.name != "posix":
            pytest.skip("no bash here")
        run = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.environment, capture_output=True
        )
        assert (run.returncode, run.stderr) == (0, b"")
        return run.stdout

    def contents(self):
        return {
            path.relative_to(self.folder).as_posix(): path.read_bytes() if path.is_file() else None
            for path in self.folder.rglob("*")
        }

    def temporary_file(self):
        """Wait until a running command has begun its output."""
        deadline = time.monotonic() + PATIENCE
        while not (found := list(self.folder.glob(".ctwzip-*"))):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return found[0]


class Terminal:
    """A pseudo-terminal. Give `device` to the command."""

    def __init__(self):
        self._screen, self.device = os.openpty()

    def read(self, wait=0):
        shown = b""
        while select.select([self._screen], [], [], 0.05 if shown else wait)[0]:
            shown += os.read(self._screen, 1 << 16)
        return shown

    def close(self):
        os.close(self._screen)
        os.close(self.device)


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """This checkout's `ctwzip` on the PATH, with its bytecode kept between runs."""
    folder = tmp_path_factory.mktemp("command")
    checkout = Path(ctwzip.__file__).parents[1]
    script = folder / "ctwzip"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m ctwzip "$@"\n')
    script.chmod(0o755)
    return os.environ | {
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(filter(None, (str(checkout), os.environ.get("PYTHONPATH")))),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }


@pytest.fixture
def run(tmp_path, environment):
    command = Command(tmp_path, environment)
    yield command
    for process in command.started:
        process.kill()
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            pipe.close()


@pytest.fixture
def terminal():
    if os.name != "posix":
        pytest.skip("no pseudo-terminals here")
    terminal = Terminal()
    yield terminal
    terminal.close()


@pytest.fixture(scope="session")
def data():
    return text(3000)


@pytest.fixture(scope="session")
def archive(data):
    """`data` in three blocks."""
    return ctwzip.compress(data, block_size=1000)


@pytest.fixture
def book(tmp_path, data):
    (tmp_path / "book").write_bytes(data)
    return tmp_path / "book"


@pytest.fixture
def packed(tmp_path, archive):
    (tmp_path / "packed.ctw").write_bytes(archive)
    return tmp_path / "packed.ctw"
