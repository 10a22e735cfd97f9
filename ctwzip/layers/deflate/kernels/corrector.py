"""One loop for both directions: a script into corrections, or corrections into the stream's bits."""

from ctwzip.coding.binary import Coder, finish_encoder, start_decoder, start_encoder
from ctwzip.layers.deflate.kernels import layout, writer
from ctwzip.layers.deflate.kernels import state as questions
from ctwzip.layers.deflate.kernels.heads import code_dynamic_head
from ctwzip.layers.deflate.kernels.layout import DYNAMIC, FINAL, FIXED, KIND, PADDING, SIZE, STORED
from ctwzip.layers.deflate.kernels.state import CHAIN_SIZE, STATES, ask, code_field, code_raw
from ctwzip.layers.deflate.kernels.tokens import code_tokens
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, Struct, kernel
from ctwzip.native.memory import item

FEW_TOKENS = 64  # a block with fewer is expected to use the fixed codes
LONGEST_STORED = 0xFFFF
PADDING_BITS = 7
BLOCKS_PER_CALL = 1024  # empty blocks take time too


@kernel
def start(state: Struct, code: Array) -> None:
    coder = start_decoder(code) if state.decoding else start_encoder()
    state.low, state.width, state.spare, state.code_size = coder
    state.hashed = state.first_hashed
    state.invalid = state.deferred = state.recent = state.in_block = state.script_at = 0
    for index in range(len(state.answers)):
        state.answers[index] = 0
    for key in range(1 << state.hash_bits):
        state.newest[key] = 0


@kernel
def open_block(state: Struct, code: Array, script: Array) -> None:
    head = state.head
    if not state.decoding:
        given = script[state.script_at :]
        words = layout.RUNS + given[layout.RUN_COUNT] if given[KIND] == DYNAMIC else layout.SHORT_HEAD
        for index in range(words):
            head[index] = given[index]
        state.script_at += words
    state.token_count = 0
    state.in_block = ask(
        state, code, questions.HUFFMAN, int(state.position == state.size), head[KIND] != STORED
    )


@kernel
def code_stored(state: Struct, code: Array) -> None:
    """The block has fewer bytes than its head says if the stream is cut there."""
    head, at = state.head, state.position
    guess = min(state.size - at, LONGEST_STORED)
    head[KIND] = STORED
    head[SIZE] = code_field(state, code, SIZE, item(head, SIZE), guess, 16)
    head[PADDING] = code_field(state, code, PADDING, item(head, PADDING), 0, PADDING_BITS)
    state.position = min(at + head[SIZE], state.size)
    if state.position > at:
        state.deferred = 0
    elif state.forgets_at_flush:
        state.first_hashed, state.deferred = at + 1, 0
        state.hashed = max(state.hashed, at + 1)
        state.links[at + 1 & CHAIN_SIZE - 1] = CHAIN_SIZE - 1  # a look ahead may have linked it already


@kernel
def code_kind(state: Struct, code: Array, tokens: Array) -> None:
    guess = FIXED if len(tokens) < FEW_TOKENS else DYNAMIC
    right = ask(state, code, questions.KIND_RIGHT, bit_length(len(tokens)), state.head[KIND] == guess)
    state.head[KIND] = guess if right else FIXED + DYNAMIC - guess
    if state.head[KIND] == DYNAMIC:
        code_dynamic_head(state, code, tokens)


@kernel
def close_block(state: Struct, code: Array, plain: Array, script: Array, output: Array) -> bool:
    """Code the rest of the block's head, and write the block if decoding. Return whether it is the last."""
    head, at = state.head, state.position
    tokens = script[state.script_at : state.script_at + state.token_count]
    if state.in_block:
        code_kind(state, code, tokens)
    else:
        code_stored(state, code)
    state.in_block = False
    state.script_at += 0 if state.decoding else len(tokens)
    last = state.position == state.size
    last = last and ask(state, code, questions.LAST_BLOCK, 0, state.script_at + 1 == len(script))
    cut = last and state.cut != 0
    head[FINAL] = code_raw(state, code, item(head, FINAL), 1) if cut else last
    if state.decoding and head[KIND] == STORED:
        writer.write_stored(state, output, plain[at : state.position])
    elif state.decoding:
        writer.write_huffman(state, output, tokens, not cut)
    if last and not cut:
        padding = code_raw(state, code, item(script, state.script_at), PADDING_BITS)
        writer.pad(state, output, padding)
    return bool(last)


@kernel
def correct(
    first: bool, until: int, plain: Array, script: Array, code: Array, output: Array, states: Array
) -> int:
    """Go on up to about the position `until`. The decoder keeps one block's tokens in `script`."""
    state = states[0]
    if first:
        start(state, code)
    for _ in range(BLOCKS_PER_CALL):
        if not state.in_block:
            open_block(state, code, script)
        if state.in_block and not code_tokens(state, code, plain, script[state.script_at :], until):
            break
        last = close_block(state, code, plain, script, output)
        if state.decoding and (state.invalid or (state.output_bit >> 3) + 8 > len(output)):
            return layout.INVALID
        if last:
            if not state.decoding:
                state.code_size = finish_encoder(
                    Coder(state.low, state.width, state.spare, state.code_size), code
                )
            return layout.DONE
    return layout.GOING


def corrector() -> Entry:
    return Entry(correct, (NUMBER, NUMBER, BYTES, INTS, BYTES, BYTES, STATES))
