"""The corrector's state, and the adaptive coding of its yes-or-no decisions.

Every decision is put so that "as predicted" is a one. Ones keep the code's value at zero, so a stream
without surprises has an empty code.
"""

import numpy as np

from ctwzip.coding.binary import HALF, PRECISION, Coder, code_bit
from ctwzip.layers.deflate.kernels import alphabet as abc
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Settings, Standing
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import Array, Struct, kernel, structs
from ctwzip.native.memory import item

# Each question has counts of its own, and more for each of its contexts.
(
    NO_MATCH_RIGHT, DEFERRAL_RIGHT, MATCH_RIGHT, BLOCK_FULL, BLOCK_GOES_ON, OTHER_MATCH,
    LISTED, THIS_LENGTH, THIS_CANDIDATE, DISTANCE_SIZE, SHORTFALL_SIZE, SHORT_SPELLING,
    HUFFMAN, KIND_RIGHT, LAST_BLOCK, FIELD_RIGHT,
    CODE_LENGTH_RIGHT, THIS_CODE_LENGTH, RUN_RIGHT, THIS_RUN, QUESTIONS,
) = range(21)  # fmt: skip
CONTEXTS = 512
PRIOR_WEIGHT = 4  # a context starts from its question's estimate, as if it had seen this many answers
MAX_COUNT = 1024

CHAIN_SIZE = 2 * layout.WINDOW
MAX_HASH_BITS = 16
MAX_CANDIDATES = 512
NODES = 2 * abc.LITERAL_SYMBOLS

STATES = structs(
    layout.STATE_BYTES,
    **dict.fromkeys(Standing._fields + Settings._fields, np.int64),
    invalid=np.int64,  # the decoder has met what no encoder writes
    low=np.int64,
    width=np.int64,
    spare=np.int64,
    hashed=np.int64,  # positions before this are in the chains, or never will be
    deferred=np.int64,  # the match at `position` for whose sake a literal was predicted
    recent=np.int64,  # two bits for each of the latest tokens: missed, and a match
    in_block=np.int64,
    script_at=np.int64,  # where the block's tokens start
    token_count=np.int64,
    answers=(np.uint16, 2 * QUESTIONS * (CONTEXTS + 1)),  # pairs of counts: no, yes
    newest=(np.int32, 1 << MAX_HASH_BITS),  # by hash: a position, plus CHAIN_SIZE so that 0 is out of reach
    links=(np.uint16, CHAIN_SIZE),  # by position: the distance to the one before it with the same hash
    candidates=(np.int32, MAX_CANDIDATES),
    tally=(np.int32, layout.MAX_MATCH + 1),  # candidates by length
    head=(np.int32, layout.LONGEST_HEAD),
    frequencies=(np.int32, abc.SYMBOLS),
    guesses=(np.int32, abc.SYMBOLS),
    lengths=(np.int32, abc.SYMBOLS),
    codes=(np.int32, abc.SYMBOLS),
    per_length=(np.int32, abc.LONGEST_CODE + 1),
    heap=(np.int64, NODES),
    merged=(np.int32, NODES),
    parents=(np.int32, NODES),
    depths=(np.int32, NODES),
)


@kernel
def code_with(state: Struct, code: Array, probability: int, bit: bool) -> bool:
    coder = Coder(state.low, state.width, state.spare, state.code_size)
    coder, answer = code_bit(state.decoding != 0, coder, code, probability, int(bit))
    state.low, state.width, state.spare, state.code_size = coder
    return bool(answer)


@kernel
def count(answers: Array, at: int, answer: bool) -> None:
    no, yes = item(answers, at) + (not answer), item(answers, at + 1) + answer
    halving = no + yes == MAX_COUNT
    answers[np.uint64(at)], answers[np.uint64(at + 1)] = no >> halving, yes >> halving


@kernel
def quotient(dividend: int, divisor: int) -> int:
    return int(np.int64(np.uint64(dividend) // np.uint64(divisor)))


@kernel
def ask(state: Struct, code: Array, question: int, context: int, answer: bool) -> bool:
    """Encode `answer`, or ignore it and decode one."""
    answers, general, special = state.answers, 2 * question, 2 * (QUESTIONS + question * CONTEXTS + context)
    no, yes = item(answers, general), item(answers, general + 1)
    prior = quotient((4 * yes + 1) << PRECISION, 4 * (yes + no) + 2)
    no, yes = item(answers, special), item(answers, special + 1)
    probability = quotient((yes << PRECISION) + PRIOR_WEIGHT * prior, yes + no + PRIOR_WEIGHT)
    answer = code_with(state, code, probability, answer)
    count(answers, general, answer)
    count(answers, special, answer)
    return answer


@kernel
def code_raw(state: Struct, code: Array, value: int, bits: int) -> int:
    """Code the low `bits` of `value` with even odds, the highest first."""
    result = 0
    for shift in range(bits - 1, -1, -1):
        result = 2 * result + (not code_with(state, code, HALF, value >> shift & 1 == 0))
    return result


@kernel
def code_number(state: Struct, code: Array, question: int, value: int) -> int:
    """Code a number below 2^15: its bit length by questions, then its other bits."""
    size = 0
    while size < 15 and not ask(state, code, question, size, bit_length(value) == size):
        size += 1
    return size if size < 2 else 1 << (size - 1) | code_raw(state, code, value, size - 1)


@kernel
def code_field(state: Struct, code: Array, field: int, value: int, guess: int, bits: int) -> int:
    """Code a field of a block's head, which is most often `guess`."""
    return (
        guess if ask(state, code, FIELD_RIGHT, field, value == guess) else code_raw(state, code, value, bits)
    )
