import os
import signal
import subprocess
import sys

import pytest

from ctwzip.native import Buffer


@pytest.mark.parametrize("size", [0, 1, 4096, 4097, 3 << 20])
def test_a_buffer_is_zeros(size):
    assert Buffer(size).view == bytes(size)


def test_a_part_shares_the_memory():
    whole = Buffer.holding(b"ab", b"cd", room=1)
    part = whole.part(1, 2)
    part.view[:] = b"XY"
    assert (whole.view, part.address) == (b"aXYd\0", whole.address + 1)


@pytest.mark.skipif(os.name != "posix", reason="the fences need mprotect")
@pytest.mark.parametrize(("size", "offset", "faults"), [(100, 99, False), (100, 100, True), (4096, -1, True)])
def test_a_step_outside_faults(size, offset, faults, tmp_path):
    """The fuzzers rely on this."""
    program = (
        f"import ctypes, ctwzip.native as n; b = n.Buffer({size}); ctypes.string_at(b.address + {offset}, 1)"
    )
    status = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True).returncode
    assert status in ((-signal.SIGSEGV, -signal.SIGBUS) if faults else (0,))
