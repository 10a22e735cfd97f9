"""Write a block as deflate's bits. Bits past the output's end are counted and dropped."""

import numpy as np

from ctwzip.layers.deflate.kernels import alphabet as abc
from ctwzip.layers.deflate.kernels import layout
from ctwzip.native.bits import low_bits
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item, store_word


@kernel
def put(state: Struct, output: Array, value: int, bits: int) -> None:
    """Append the low `bits` of `value`, at most 56."""
    at, used = state.output_bit >> 3, state.output_bit & 7
    if at + 8 <= len(output):
        store_word(output, at, low_bits(item(output, at), used) | low_bits(value, bits) << used)
    state.output_bit += bits


@kernel
def put_symbol(state: Struct, output: Array, code: int, value: int, extra: int) -> None:
    """Append a symbol's code, then the low `extra` bits of `value`."""
    put(state, output, code >> 4 | value << (code & 15), (code & 15) + extra)


@kernel
def pad(state: Struct, output: Array, padding: int) -> None:
    put(state, output, padding, -state.output_bit & 7)


@kernel
def write_dynamic_head(state: Struct, output: Array) -> None:
    head = state.head
    sizes = head[layout.LITERAL_CODES] - 257 | (head[layout.DISTANCE_CODES] - 1) << 5
    put(state, output, sizes | (head[layout.RUN_CODES] - 4) << 10, 14)
    for index in range(head[layout.RUN_CODES]):
        put(state, output, item(head, layout.RUN_CODE_LENGTHS + abc.RUN_ORDER[index]), 3)
    abc.assign_codes(head[layout.RUN_CODE_LENGTHS : layout.RUNS], state.codes[:], state.per_length[:])
    for index in range(head[layout.RUN_COUNT]):
        symbol, count, _ = abc.run_fields(item(head, layout.RUNS + index))
        least, extra = abc.run_range(symbol)
        put_symbol(state, output, item(state.codes, symbol), count - least, extra)


@kernel
def write_stored(state: Struct, output: Array, body: Array) -> None:
    size = item(state.head, layout.SIZE)
    put(state, output, item(state.head, layout.FINAL), 3)
    pad(state, output, item(state.head, layout.PADDING))
    put(state, output, size | ~size << 16, 32)
    at = state.output_bit >> 3
    for index in range(min(len(body), len(output) - at)):
        output[np.uint64(at + index)] = item(body, index)
    state.output_bit += 8 * len(body)


@kernel
def write_huffman(state: Struct, output: Array, tokens: Array, ended: bool) -> None:
    """A dynamic block's code lengths must be in `state.lengths`."""
    head, lengths, codes = state.head, state.lengths[:], state.codes[:]
    put(state, output, item(head, layout.FINAL) | head[layout.KIND] << 1, 3)
    literals, distances = abc.LITERAL_SYMBOLS, abc.DISTANCE_SYMBOLS
    if head[layout.KIND] == layout.DYNAMIC:
        write_dynamic_head(state, output)
        literals, distances = item(head, layout.LITERAL_CODES), item(head, layout.DISTANCE_CODES)
    else:
        abc.fill_fixed_lengths(lengths)
    for symbol in range(abc.SYMBOLS):
        codes[symbol] = 0
    abc.assign_codes(lengths[:literals], codes, state.per_length[:])
    abc.assign_codes(
        lengths[literals : literals + distances], codes[abc.LITERAL_SYMBOLS :], state.per_length[:]
    )
    for token in tokens:
        if abc.length_of(token) == 0:
            put_symbol(state, output, item(codes, token), 0, 0)
            continue
        symbol, extra = abc.length_symbol(token)
        put_symbol(state, output, item(codes, symbol), abc.length_of(token) - layout.MIN_MATCH, extra)
        slot, extra = abc.slot_of(abc.distance_of(token) - 1, 1)
        put_symbol(state, output, item(codes, abc.LITERAL_SYMBOLS + slot), abc.distance_of(token) - 1, extra)
    if ended:
        put_symbol(state, output, item(codes, abc.END_OF_BLOCK), 0, 0)
