"""The arrays that the kernel shares with its caller. This module imports no numba."""

from typing import Any, NamedTuple

ROOT_BYTES, FORK_BYTES, LEAF_BYTES, STEP_BYTES = 32, 32, 16, 24


class Trie(NamedTuple):
    """The textbook model's tree."""

    root: Any
    forks: Any
    leaves: Any
    steps: Any  # the path of the current context
