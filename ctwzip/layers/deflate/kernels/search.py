"""Find the next deflate stream, and inflate it."""

from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.inflate import INFLATERS, inflate
from ctwzip.layers.deflate.kernels.layout import CHANCE_BYTES, CHANCE_OUTPUT
from ctwzip.layers.deflate.kernels.wrappers import LONGEST_WRAPPER, next_suspect, read_wrapper
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel

SHORTEST_STREAM = 27  # bytes; a shorter one cannot pay for its marks


@kernel
def read(data: Array, at: int, history: int, plain: Array, script: Array, states: Array) -> int:
    """Resume a stream at bit `at`. If `history` is negative, search for one from byte `at` on instead.

    A PNG's signature is only reported.
    """
    state, end = states[0], len(data) - layout.SIGNATURE_BYTES + 1
    state.wrapper, state.signature, state.start = layout.BARE, 0, 0
    if history >= 0:
        return inflate(state, data, at, history, plain, script)
    at = next_suspect(data, at, end)
    while at < end:
        wrapper, start = read_wrapper(data, at)
        state.wrapper, state.signature, state.start = wrapper, at, start
        if wrapper == layout.PNG:
            return layout.COMPLETE
        if wrapper != layout.BARE and start - at <= LONGEST_WRAPPER:
            status = inflate(state, data, 8 * start, 0, plain, script)
            size = (state.stop_bit >> 3) - start
            if size >= (CHANCE_BYTES if status == layout.BROKEN else SHORTEST_STREAM):
                return status
            if status == layout.STARVED or status == layout.FULL or state.plain_size > CHANCE_OUTPUT:
                return status
        at = next_suspect(data, at + 1, end)
    state.signature = at
    return layout.NOTHING


def reader() -> Entry:
    return Entry(read, (BYTES, NUMBER, NUMBER, BYTES, INTS, INFLATERS))
