"""`bytes.translate` in place, and without the GIL."""

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, Array, Entry, kernel


@kernel
def translate(data: Array, table: Array) -> int:
    for at in range(len(data)):
        pointer(data)[at] = pointer(table)[pointer(data)[at]]
    return 0


def translator() -> Entry:
    return Entry(translate, (BYTES, BYTES))
