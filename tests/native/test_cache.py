"""In a checkout, kernels compile on demand. A bad cache costs time, never a failure or a wrong byte."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ctwzip
from ctwzip.native import cache as caches

ROOT = Path(ctwzip.__file__).parents[1]
# A small kernel stands for them all.
PROGRAM = """
import sys
from ctwzip.native import Buffer, KernelSet, loader
loader.announce = print
counts = Buffer(1024)
KernelSet("a test").add("ctwzip.transforms.kernels.histogram", "counter")(b"abracadabra", 1, counts)
print(counts.view.cast("i").tolist()[97:100], {"numba", "numpy", "llvmlite"} & set(sys.modules))
"""


def start(cache, cwd=ROOT, **variables):
    environment = {**os.environ, "CTWZIP_CACHE_DIR": str(cache), **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", PROGRAM], env=environment, cwd=cwd, text=True, **pipes)


def finish(process):
    """Check the result, and say whether the process had to wait for the compiler."""
    output, errors = process.communicate()
    assert (output.splitlines()[-1:], errors) == (["[5, 2, 1] set()"], "")
    return output.startswith("compiling the kernels for a test")


def compiles(cache, **options):
    return finish(start(cache, **options))


def image_in(cache):
    (path,) = (path for path in cache.glob("*histogram*") if path.suffix != ".lock")
    return path


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """numba's own settings must not reach our compiler."""
    folder = tmp_path_factory.mktemp("filled") / "cache"
    assert compiles(folder, NUMBA_OPT="0", NUMBA_BOUNDSCHECK="1", NUMBA_DISABLE_JIT="1")
    return folder


@pytest.fixture
def cache(filled, tmp_path):
    return Path(shutil.copytree(filled, tmp_path / "cache"))


def test_a_process_waits_for_another_that_compiles_the_same_kernel(cache):
    import filelock

    image = image_in(cache)
    code = image.read_bytes()
    image.unlink()
    with filelock.FileLock(
        cache / f"{caches.name_of('ctwzip.methods.engine.kernels.survey-histogram', 'any')}.lock"
    ):
        waiting = start(cache, PYTHONUNBUFFERED="1")
        assert waiting.stdout.readline().startswith("compiling")
        image.write_bytes(code)
        os.utime(image, (1, 1))
    finish(waiting)
    assert image.stat().st_mtime == 1


@pytest.mark.parametrize(
    "damage", [lambda code: b"", lambda code: code[:49] + bytes([code[49] ^ 1]) + code[50:]]
)
def test_damage_is_repaired(cache, damage):
    image_in(cache).write_bytes(damage(image_in(cache).read_bytes()))
    assert [compiles(cache), compiles(cache)] == [True, False]


def test_a_file_that_can_be_neither_read_nor_replaced(cache):
    path = image_in(cache)
    path.unlink()
    path.mkdir()
    assert compiles(cache)


def test_a_cache_is_only_read(cache):
    def state():
        return {path: path.stat().st_ctime_ns for path in (cache, *cache.iterdir())}

    before = state()
    assert not compiles(cache)
    assert state() == before


def test_a_folder_that_others_can_write_is_not_trusted(cache):
    cache.chmod(0o777)
    assert compiles(cache)


def test_no_home_folder(tmp_path):
    (tmp_path / "file").touch()
    assert compiles("", HOME=str(tmp_path / "file" / "home"), XDG_CACHE_HOME="")


def test_an_edit_makes_the_cache_stale(cache, tmp_path):
    copy = Path(shutil.copytree(ROOT / "ctwzip", tmp_path / "ctwzip"))
    assert not compiles(cache, cwd=tmp_path)
    (copy / "transforms/kernels/subfolder").mkdir()
    (copy / "transforms/kernels/subfolder/new.py").write_text("# edited\n")
    assert compiles(cache, cwd=tmp_path)


def test_the_oldest_files_go_and_no_one_elses(tmp_path):
    ours = [tmp_path / f"kernel-{number:016x}" for number in range(caches.MAX_FILES + 3)]
    for age, path in enumerate([tmp_path / "notes.txt", *ours]):
        path.touch()
        os.utime(path, (age, age))
    caches.prune(str(tmp_path))
    assert sorted(tmp_path.iterdir()) == [*ours[3:], tmp_path / "notes.txt"]
