"""The kernels that Python calls, with the types of their arguments."""

import numba
from numba import types

from ctwzip.coding.binary import Coder, finish_encoder, start_decoder, start_encoder
from ctwzip.native.jit import BYTES, LONGS, NUMBER, Array, Entry, kernel
from ctwzip.theory.kernels import weighting
from ctwzip.theory.kernels.layout import DECODE, FINISH, HEADER, NODE, START_DECODER, START_ENCODER
from ctwzip.theory.kernels.symbol_coder import code_symbol
from ctwzip.theory.kernels.trie import Trie, move_slots

DOUBLES = types.float64[::1]
TRIE = (numba.from_dtype(HEADER)[::1], numba.from_dtype(NODE)[::1], LONGS, LONGS, LONGS)


def learn() -> Entry:
    @kernel
    def run(
        header: Array, nodes: Array, slots: Array, path: Array, next_path: Array, symbols: Array, out: Array
    ) -> int:
        return weighting.learn(Trie(header, nodes, slots, path, next_path), symbols, out)

    return Entry(run, (*TRIE, LONGS, DOUBLES))


def predict() -> Entry:
    @kernel
    def run(header: Array, nodes: Array, slots: Array, path: Array, next_path: Array, out: Array) -> int:
        return weighting.predict(Trie(header, nodes, slots, path, next_path), out)

    return Entry(run, (*TRIE, DOUBLES))


def rehash() -> Entry:
    return Entry(move_slots, (LONGS, LONGS))


def code() -> Entry:
    @kernel
    def run(operation: int, state: Array, payload: Array, probabilities: Array, symbol: int) -> int:
        coder = Coder(state[0], state[1], state[2], state[3])
        if operation == FINISH:
            return finish_encoder(coder, payload)
        if operation == START_ENCODER:
            coder = start_encoder()
        elif operation == START_DECODER:
            coder = start_decoder(payload)
        else:
            coder, symbol = code_symbol(operation == DECODE, coder, payload, probabilities, symbol)
        state[0], state[1], state[2], state[3] = coder
        return symbol

    return Entry(run, (NUMBER, LONGS, BYTES, DOUBLES, NUMBER))
