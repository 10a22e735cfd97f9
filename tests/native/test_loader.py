"""LLVM ends the process when it is in trouble, so the loader must keep it out of trouble."""

import subprocess
import sys

import pytest

import ctwzip

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these shape Linux's address space")

WORK = """
data = b"to be or not to be, " * 50
try:
    assert ctwzip.decompress(ctwzip.compress(data)) == data
except MemoryError:
    print("out of memory")
"""


def run(script, *arguments, **options):
    done = subprocess.run(
        [sys.executable, "-c", script + WORK, *map(str, arguments)], capture_output=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


@pytest.fixture(autouse=True, scope="module")
def compiled():
    ctwzip.decompress(ctwzip.compress(b"to be or not to be, " * 50))


@pytest.mark.parametrize("pages", [1, 2, 3, 4, 6, 8])
def test_kernels_load_where_the_first_free_pages_are_far_from_the_next(pages):
    script = """
import mmap, sys
import ctwzip, ctwzip.native.target

def take(size):
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE, prot=0)

hole = [take(int(sys.argv[1]) * mmap.PAGESIZE) for _ in range(500)]  # these also plug the older holes
wall = take(3 << 30)
hole[-2].close()
"""
    assert run(script, pages) == ""


@pytest.mark.parametrize("cached", [True, False])
def test_no_room_for_llvm_is_a_memory_error(tmp_path, monkeypatch, cached):
    if not cached:
        monkeypatch.setenv("CTWZIP_CACHE_DIR", str(tmp_path))
    script = """
import resource, sys
import ctwzip, ctwzip.native.target

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[1]),) * 2)
"""
    assert run(script, 3 << 20 if cached else 170 << 20) == "out of memory"
