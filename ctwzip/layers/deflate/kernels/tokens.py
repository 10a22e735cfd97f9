"""Code a block's tokens as corrections to those that the matcher predicts."""

import numpy as np

from ctwzip.layers.deflate.kernels import layout, matcher
from ctwzip.layers.deflate.kernels import state as questions
from ctwzip.layers.deflate.kernels.alphabet import LONG_SPELLING, distance_of, length_of, match_token
from ctwzip.layers.deflate.kernels.layout import MAX_MATCH, MIN_MATCH
from ctwzip.layers.deflate.kernels.state import ask, code_number
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item

END = -1  # in place of a token, at the end of a block


@kernel
def length_class(length: int) -> int:
    """3, 4, 5, 6, 7 to 10, 11 to 18, 19 to 257, and 258."""
    if length < 7:
        return length - MIN_MATCH
    return 7 if length == MAX_MATCH else min(bit_length(length - MIN_MATCH) + 1, 6)


@kernel
def match_class(match: int) -> int:
    """One of 64: by length, and by distance in doublings from 256 on."""
    return 8 * length_class(length_of(match)) + bit_length((distance_of(match) - 1) >> 8)


@kernel
def code_unlisted(state: Struct, code: Array, plain: Array, at: int, token: int) -> int:
    distance = 1 + code_number(state, code, questions.DISTANCE_SIZE, distance_of(token) - 1)
    if distance > at:
        return END
    longest = matcher.match_length(plain, at, distance, min(MAX_MATCH, state.size - at))
    length = longest - code_number(state, code, questions.SHORTFALL_SIZE, longest - length_of(token))
    return match_token(length, distance) if length >= MIN_MATCH else END


@kernel
def code_length(state: Struct, code: Array, longest: int, refused: int, true_length: int) -> tuple[int, int]:
    """Code a listed match's length, from the longest down. Return it, and how many candidates reach it."""
    rivals, steps = 0, 0
    for length in range(longest, MIN_MATCH, -1):
        steps = 0 if state.tally[length] else min(steps + 1, 3)
        rivals += state.tally[length]
        relation = (
            0 if refused == 0 else 1 if length > refused else 2 if length < refused else 3 + (rivals > 1)
        )
        context = ((relation * 8 + length_class(length)) * 4 + steps) * 2 + (length == longest)
        if ask(state, code, questions.THIS_LENGTH, context, length == true_length):
            return length, rivals
    return MIN_MATCH, rivals + state.tally[MIN_MATCH]


@kernel
def code_match(state: Struct, code: Array, plain: Array, at: int, refused: int, token: int) -> int:
    """Code a match that is not the token `refused`. Return END if the code describes none."""
    count, longest, listed = matcher.list_candidates(state, plain, at, token)
    if count == 0 or not ask(state, code, questions.LISTED, int(longest > length_of(refused)), listed):
        return code_unlisted(state, code, plain, at, token)
    length, rivals = code_length(state, code, longest, length_of(refused), length_of(token))
    rank = 0
    for index in range(count):
        candidate = item(state.candidates, index)
        match = match_token(length, distance_of(candidate))
        if length_of(candidate) >= length and match != refused:
            context = 2 * min(rank, 3) + (rank + 1 >= rivals - (length == length_of(refused)))
            context = 4 * context + 2 * (length_of(candidate) == length) + (length == length_of(refused))
            context = 2 * context + (distance_of(candidate) == distance_of(refused))
            if ask(state, code, questions.THIS_CANDIDATE, context, match == token):
                return match
            rank += 1
    return END


@kernel
def code_token(state: Struct, code: Array, plain: Array, at: int, token: int) -> int:
    """Code the token at `at`, or the block's end."""
    match, better = matcher.predict(state, plain, at)
    literal, recent = item(plain, at), state.recent
    if match == 0:
        question, context, expected = questions.NO_MATCH_RIGHT, recent & 63, literal
    elif better:
        gain = min(length_of(better) - length_of(match) - 1, 3)
        question, context, expected = questions.DEFERRAL_RIGHT, 4 * match_class(match) + gain, literal
    else:
        question, context, expected = questions.MATCH_RIGHT, 4 * match_class(match) + (recent & 3), match
    missed = not ask(state, code, question, context, token == expected)
    if not missed:
        token = expected
    elif not ask(state, code, questions.BLOCK_GOES_ON, int(state.token_count & 4095 == 0), token != END):
        return END
    elif (
        expected == match and match and not ask(state, code, questions.OTHER_MATCH, context, token != literal)
    ):
        token = literal
    else:
        token = code_match(state, code, plain, at, 0 if better else match, token)
        state.invalid |= token == END
    state.deferred = 0 if missed else better
    state.misses += missed
    state.recent = (recent << 2 | 2 * missed | (length_of(token) > 0)) & 255
    return token


@kernel
def code_tokens(state: Struct, code: Array, plain: Array, tokens: Array, until: int) -> bool:
    """Code the block's tokens up to the position `until`. Return whether the block has ended."""
    while state.position < state.size:
        at, count = state.position, state.token_count
        if at >= until or state.misses >= state.max_misses:
            return False
        token = END if state.decoding or count == state.head[layout.SIZE] else item(tokens, count)
        if count == state.block_tokens and ask(state, code, questions.BLOCK_FULL, 0, token == END):
            break
        spelling = 0 if token == END else token & LONG_SPELLING
        token = code_token(state, code, plain, at, token - spelling)
        if token == END:
            break
        if length_of(token) == MAX_MATCH and not ask(state, code, questions.SHORT_SPELLING, 0, spelling == 0):
            token |= LONG_SPELLING
        if state.decoding:
            tokens[np.uint64(count)] = token
        state.position, state.token_count = matcher.pass_over(state, at, token), count + 1
    return True
