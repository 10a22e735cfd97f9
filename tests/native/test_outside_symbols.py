"""A kernel that would call into the system's libraries is refused, since its bits could differ."""

import math

import pytest

from ctwzip.native import Buffer, Kernel
from ctwzip.native.jit import BYTES, NUMBER, Entry, kernel


def calls_libm():
    return Entry(kernel(lambda number: int(math.erf(number))), (NUMBER,))


def test_loading_it_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CTWZIP_CACHE_DIR", str(tmp_path))
    impure = Kernel(__name__, "calls_libm")
    with pytest.raises(RuntimeError, match=r"symbols from outside.*erf"):
        impure.load()


def calls_memset():
    def fill(data):
        data[:] = 7
        return 0

    return Entry(kernel(fill), (BYTES,))


def test_filling_memory_is_allowed(tmp_path, monkeypatch):
    monkeypatch.setenv("CTWZIP_CACHE_DIR", str(tmp_path))
    buffer = Buffer(1000)
    Kernel(__name__, "calls_memset")(buffer)
    assert buffer.view == b"\7" * 1000
