"""The compiler refuses a kernel whose result may differ between machines, so every build is such a test."""

import pytest

from ctwzip import CTWError
from ctwzip.native import Buffer, KernelSet, loader


@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        ("calls_libm", "from outside: erf"),
        ("takes_a_power", "may differ between machines: .*llvm.(pow|exp2)"),
        ("uses_fast_math", "may differ between machines: f(mul|add) fast"),
        ("allocates", "from outside"),
    ],
)
def test_it_is_refused(factory, cause, tmp_path):
    with pytest.raises(CTWError, match=cause):
        loader.compile_side_by_side(str(tmp_path), [f"tests.native.samples-{factory}"], "best")


def test_a_loop_does_not_become_a_call_of_memset(tmp_path, monkeypatch):
    monkeypatch.setenv("CTWZIP_CACHE_DIR", str(tmp_path))
    buffer = Buffer(1000)
    KernelSet("a test").add("tests.native.samples", "fills")(buffer)
    assert buffer.view == b"\7" * 1000
