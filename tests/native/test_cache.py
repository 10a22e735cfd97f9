"""A bad cache costs time, never a failure or a wrong byte. A small kernel stands for them all."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ctwzip

PROGRAM = """
import sys
from ctwzip.methods.engine import survey
counts = survey.histogram(b"abracadabra")
print(counts[97:100], sum(counts), "numba" in sys.modules or "numpy" in sys.modules)
"""
COUNTS = "[5, 2, 1] 11"


def start(cache, cwd=None, **variables):
    environment = {**os.environ, "CTWZIP_CACHE_DIR": str(cache), **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", PROGRAM], env=environment, cwd=cwd, text=True, **pipes)


def finish(process):
    """Check the result, and say whether the process had to compile."""
    output, errors = process.communicate()
    assert (output.rsplit(" ", 1)[0], errors) == (COUNTS, "")
    return output.endswith("True\n")


def compiles(cache, **options):
    return finish(start(cache, **options))


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled") / "cache"
    racers = [start(folder), start(folder)]
    assert any([finish(racer) for racer in racers])  # noqa: C419 - both must be waited for
    return folder


@pytest.fixture
def cache(filled, tmp_path):
    return Path(shutil.copytree(filled, tmp_path / "cache"))


def test_two_first_runs_at_once_leave_one_good_file(cache):
    assert len(list(cache.iterdir())) == 1
    assert not compiles(cache)


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-9], lambda code: code[:200] + bytes([code[200] ^ 1]) + code[201:]],
)
def test_damage_is_repaired(cache, damage):
    (path,) = cache.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [compiles(cache), compiles(cache)] == [True, False]


def test_a_file_that_can_be_neither_read_nor_replaced(cache):
    (path,) = cache.iterdir()
    path.unlink()
    path.mkdir()
    assert compiles(cache)
    assert list(cache.iterdir()) == [path]


def test_a_read_only_cache_is_used(cache):
    cache.chmod(0o500)
    assert not compiles(cache)
    cache.chmod(0o700)


def test_a_folder_that_others_can_write_is_not_trusted(cache):
    cache.chmod(0o777)
    assert compiles(cache)


def test_no_home_folder(tmp_path):
    (tmp_path / "file").touch()
    assert compiles("", HOME=str(tmp_path / "file" / "home"), XDG_CACHE_HOME="")


def test_another_cpu_gets_its_own_code(cache):
    assert compiles(cache, NUMBA_CPU_NAME="generic")
    assert len(list(cache.iterdir())) == 2


@pytest.mark.parametrize("edited", ["native/jit.py", "methods/engine/kernels/subfolder/new.py"])
def test_an_edit_to_any_kernel_makes_the_cache_stale(cache, tmp_path, edited):
    copy = Path(shutil.copytree(Path(ctwzip.__file__).parent, tmp_path / "ctwzip"))
    assert not compiles(cache, cwd=tmp_path)
    (copy / edited).parent.mkdir(exist_ok=True)
    with (copy / edited).open("a") as source:
        source.write("# edited\n")
    assert compiles(cache, cwd=tmp_path)


def test_without_the_jit_cached_code_runs_and_missing_code_is_a_clear_error(cache, tmp_path):
    assert not compiles(cache, NUMBA_DISABLE_JIT="1")
    _, errors = start(tmp_path / "empty", NUMBA_DISABLE_JIT="1").communicate()
    assert errors.endswith("CTWError: ctwzip's kernels must be compiled: unset NUMBA_DISABLE_JIT\n")
