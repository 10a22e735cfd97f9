"""Marks for tests that only some operating systems can run."""

import os

import pytest

posix = pytest.mark.skipif(
    os.name != "posix", reason="it needs POSIX's signals, links, FIFOs, modes or limits"
)
windows = pytest.mark.skipif(os.name != "nt", reason="it is about Windows")
