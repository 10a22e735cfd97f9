"""Start-up: nothing is compiled twice, and no state of the cache is a failure."""

import os
import subprocess
import sys

EXAMPLE = """
import sys
from ctwzip import theory
theory.log_loss(theory.KT(2), [0, 1])
assert "llvmlite" not in sys.modules
print(round(theory.probability(theory.CTW(2, 3, past=[0, 1, 0]), [0, 1, 1, 0, 1, 0, 0]) * 32768, 6))
print("numba" in sys.modules)
"""


def compiles(cache):
    environment = os.environ | {"CTWZIP_CACHE_DIR": str(cache)}
    value, used_numba = subprocess.check_output([sys.executable, "-c", EXAMPLE], env=environment).split()
    assert value == b"95.0"
    return used_numba == b"True"


def test_the_cache_is_used_and_repaired(tmp_path):
    cache = tmp_path / "cache"
    assert [compiles(cache), compiles(cache)] == [True, False]
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-100])
    assert [compiles(cache), compiles(cache)] == [True, False]


def test_a_cache_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    assert compiles(tmp_path / "file" / "cache")
