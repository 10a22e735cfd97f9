"""Code a dynamic block's head as corrections to the one that zlib would write for the block's tokens."""

import numpy as np

from ctwzip.layers.deflate.kernels import alphabet as abc
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels import state as questions
from ctwzip.layers.deflate.kernels.huffman import guess_lengths
from ctwzip.layers.deflate.kernels.state import ask, code_field, code_raw
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item


@kernel
def count_symbols(tokens: Array, frequencies: Array) -> None:
    for symbol in range(abc.SYMBOLS):
        frequencies[symbol] = symbol == abc.END_OF_BLOCK
    for token in tokens:
        if abc.length_of(token):
            frequencies[np.uint64(abc.length_symbol(token)[0])] += 1
            frequencies[np.uint64(abc.LITERAL_SYMBOLS + abc.slot_of(abc.distance_of(token) - 1, 1)[0])] += 1
        else:
            frequencies[np.uint64(token)] += 1


@kernel
def code_lengths(state: Struct, code: Array, lengths: Array, guesses: Array, longest: int) -> None:
    """A length that was not guessed is sought on both sides of the guess, or of the length before it."""
    previous, missed = longest, False
    for symbol in range(len(lengths)):
        length, guess = lengths[symbol], guesses[symbol]
        context = 4 * guess + 2 * missed + (longest == abc.LONGEST_CODE)
        missed = not ask(state, code, questions.CODE_LENGTH_RIGHT, context, length == guess)
        other, centre = guess, guess if guess else previous
        for step in range(2 * longest + 1 if missed else 0):
            other = centre + (step + 1) // 2 if step & 1 else centre - step // 2
            possible, context = other != guess and 0 <= other <= longest, 16 * min(step, 15) + guess
            if possible and ask(state, code, questions.THIS_CODE_LENGTH, context, length == other):
                break
        lengths[symbol] = other = max(other, 0)
        previous = other if other else previous


@kernel
def longest_run(lengths: Array, at: int, end: int, symbol: int) -> int:
    """Return the greatest count that `symbol` could have at `at`, or 0 if it cannot stand there."""
    least, extra = abc.run_range(symbol)
    if symbol == abc.REPEAT and at == 0:
        return 0
    length = symbol if symbol < abc.REPEAT else lengths[at - 1] if symbol == abc.REPEAT else 0
    count = 0
    while count < least + (1 << extra) - 1 and at + count < end and lengths[at + count] == length:
        count += 1
    return count if count >= least else 0


@kernel
def code_run(state: Struct, code: Array, lengths: Array, at: int, literals: int, run: int) -> int:
    """Code the run that spells the lengths from `at` on. zlib's runs stay within one of the two codes."""
    length = lengths[at]
    end = literals if at < literals else len(lengths)
    for choice in range(4):
        symbol = abc.MANY_ZEROS - choice if choice < 3 else length
        count = 0 if symbol == abc.REPEAT and at == literals else longest_run(lengths, at, end, symbol)
        if count:
            break
    if ask(state, code, questions.RUN_RIGHT, choice, run == abc.run_word(symbol, count, length)):
        return abc.run_word(symbol, count, length)
    true_symbol, true_count, _ = abc.run_fields(run)
    for other in range(3):
        symbol = abc.MANY_ZEROS - other
        count = longest_run(lengths, at, len(lengths), symbol)
        if count and ask(state, code, questions.THIS_RUN, 4 * choice + other, symbol == true_symbol):
            least, extra = abc.run_range(symbol)
            if not ask(state, code, questions.THIS_RUN, 16 + other, count == true_count):
                count = min(least + code_raw(state, code, true_count - least, extra), count)
            return abc.run_word(symbol, count, length)
    return abc.run_word(length, 1, length)


@kernel
def code_runs(state: Struct, code: Array, lengths: Array, literals: int) -> None:
    """Code the runs that spell `lengths`, and count their symbols."""
    head, at, runs = state.head, 0, 0
    for symbol in range(abc.RUN_SYMBOLS):
        state.frequencies[symbol] = 0
    while at < len(lengths):
        head[layout.RUNS + runs] = code_run(
            state, code, lengths, at, literals, item(head, layout.RUNS + runs)
        )
        symbol, count, _ = abc.run_fields(head[layout.RUNS + runs])
        state.frequencies[symbol] += 1
        at, runs = at + count, runs + 1
    head[layout.RUN_COUNT] = runs


@kernel
def code_count(state: Struct, code: Array, field: int, least: int, guess: int) -> int:
    """Code how many lengths of a code the head gives."""
    bits = 4 if field == layout.RUN_CODES else 5
    state.head[field] = least + code_field(
        state, code, field, state.head[field] - least, max(guess - least, 0), bits
    )
    return int(state.head[field])


@kernel
def code_run_code(state: Struct, code: Array) -> None:
    """Code the lengths of the code that the runs are written in. The head gives them in RUN_ORDER."""
    run_lengths = state.head[layout.RUN_CODE_LENGTHS : layout.RUNS]
    by_symbol, guesses, lengths = state.codes[:], state.guesses[:], state.frequencies[:]
    longest, used = abc.LONGEST_RUN_CODE, 0
    guess_lengths(state, state.frequencies[: abc.RUN_SYMBOLS], longest, by_symbol)
    for index in range(abc.RUN_SYMBOLS):
        guesses[index], lengths[index] = by_symbol[abc.RUN_ORDER[index]], run_lengths[abc.RUN_ORDER[index]]
        used = index + 1 if guesses[index] else used
    given = code_count(state, code, layout.RUN_CODES, 4, used)
    code_lengths(state, code, lengths[:given], guesses, longest)
    for index in range(abc.RUN_SYMBOLS):
        run_lengths[abc.RUN_ORDER[index]] = lengths[index] if index < given else 0


@kernel
def code_dynamic_head(state: Struct, code: Array, tokens: Array) -> None:
    """Code `state.head`. Its code lengths are left in `state.lengths`, the distances' after the literals'."""
    head, lengths, at = state.head, state.lengths[:], 0
    for index in range(0 if state.decoding else head[layout.RUN_COUNT]):
        _, count, length = abc.run_fields(head[layout.RUNS + index])
        for _ in range(count):
            lengths[at], at = length, at + 1
    count_symbols(tokens, state.frequencies)
    at, longest = 0, abc.LONGEST_CODE
    for field, first, last, least in (
        (layout.LITERAL_CODES, 0, abc.LITERAL_SYMBOLS, abc.FIRST_LENGTH),
        (layout.DISTANCE_CODES, abc.LITERAL_SYMBOLS, abc.SYMBOLS, 1),
    ):
        used = guess_lengths(state, state.frequencies[first:last], longest, state.guesses[:])
        given = code_count(state, code, field, least, used)
        code_lengths(state, code, lengths[at : at + given], state.guesses[:], longest)
        at += given
    code_runs(state, code, lengths[:at], item(head, layout.LITERAL_CODES))
    code_run_code(state, code)
