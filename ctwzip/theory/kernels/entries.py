"""The kernels that Python calls, with the types of their arguments."""

import numba
from numba import types

from ctwzip.coding.binary import Coder, finish_encoder, start_decoder, start_encoder
from ctwzip.native.jit import BYTES, INTS, LONGS, NUMBER, Array, Entry, group, kernel
from ctwzip.theory.kernels import weighting
from ctwzip.theory.kernels.copying import follow_copies
from ctwzip.theory.kernels.layout import COUNTER, DECODE, FINISH, HEADER, NODE, START_DECODER, START_ENCODER
from ctwzip.theory.kernels.replay import replay_stretch
from ctwzip.theory.kernels.symbol_coder import code_symbol
from ctwzip.theory.kernels.trie import TrieArrays, add_strings, move_slots

DOUBLES = types.float64[::1]
HEADERS = numba.from_dtype(HEADER)[::1]
TRIE = group(TrieArrays(HEADERS, numba.from_dtype(NODE)[::1], LONGS, LONGS, LONGS))


def learn() -> Entry:
    return Entry(weighting.learn, (TRIE, LONGS, DOUBLES))


def predict() -> Entry:
    return Entry(weighting.predict, (TRIE, DOUBLES))


def forecast() -> Entry:
    return Entry(weighting.forecast, (TRIE, LONGS, DOUBLES, NUMBER))


def spread() -> Entry:
    return Entry(weighting.spread, (TRIE, LONGS, DOUBLES, DOUBLES, DOUBLES, DOUBLES))


def copy() -> Entry:
    return Entry(follow_copies, (LONGS, LONGS, NUMBER, LONGS, DOUBLES, DOUBLES))


def rebuild() -> Entry:
    return Entry(add_strings, (TRIE, LONGS, LONGS))


def replay() -> Entry:
    counters = numba.from_dtype(COUNTER)[::1]
    return Entry(replay_stretch, (HEADERS, INTS, INTS, counters, NUMBER, LONGS, DOUBLES))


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
