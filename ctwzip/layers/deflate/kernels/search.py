"""Find the next deflate stream, and inflate it."""

from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.inflate import INFLATERS, inflate
from ctwzip.layers.deflate.kernels.layout import CHANCE_BYTES
from ctwzip.layers.deflate.kernels.wrappers import LONGEST_WRAPPER, next_suspect, read_wrapper
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel

SHORTEST_STREAM = 27  # bytes; a shorter one cannot pay for its marks


@kernel
def read(data: Array, at: int, history: int, plain: Array, script: Array, states: Array) -> int:
    """Resume a stream at bit `at`.

    With a `history` of -1, search from byte `at` on; with -2, look only there.
    """
    state, end = states[0], len(data) - layout.SIGNATURE_BYTES + 1
    end = min(end, at + 1) if history == -2 else end
    state.wrapper, state.signature, state.start, state.plain_size = layout.BARE, 0, 0, 0
    while True:
        if history < 0:
            at = next_suspect(data, at, end)
            if at >= end:
                return layout.NOTHING
            (state.wrapper, state.start), state.signature = read_wrapper(data, at), at
        if history >= 0 or (state.wrapper != layout.BARE and state.start - at <= LONGEST_WRAPPER):
            status = inflate(
                state, data, at if history >= 0 else 8 * state.start, max(history, 0), plain, script
            )
            size = (state.stop_bit >> 3) - state.start
            if history != -1 or status == layout.STARVED or status == layout.FULL:
                return status
            if size >= (CHANCE_BYTES if status == layout.BROKEN else SHORTEST_STREAM):
                return status
        at += 1


def reader() -> Entry:
    return Entry(read, (BYTES, NUMBER, NUMBER, BYTES, INTS, INFLATERS))
