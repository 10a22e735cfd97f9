"""A kernel that would call into the system's libraries is refused, since its bits could differ."""

import math

import pytest

from ctwzip.native import Kernel
from ctwzip.native.jit import NUMBER, Entry, kernel


def calls_libm():
    return Entry(kernel(lambda number: int(math.erf(number))), (NUMBER,))


def test_loading_it_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CTWZIP_CACHE_DIR", str(tmp_path))
    impure = Kernel(__name__, "calls_libm")
    with pytest.raises(RuntimeError, match=r"symbols from outside.*erf"):
        impure.load()
