"""Read a deflate stream (RFC 1951) into its plain bytes and a script of everything else that it holds."""

import numpy as np

from ctwzip.layers.deflate.kernels import alphabet as abc
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import BROKEN, COMPLETE, FULL, STARVED, Report
from ctwzip.native.bits import low_bits
from ctwzip.native.jit import Array, Struct, kernel, structs
from ctwzip.native.memory import item, load_word, store_word

QUICK_BITS = 10  # codes up to this length are found by one look-up
LONG_CODES = 1 << QUICK_BITS  # where a table's list of the longer ones starts
TABLE = np.dtype((np.int32, LONG_CODES + abc.LITERAL_SYMBOLS + 1))
NO_SYMBOL = 511

INFLATERS = structs(
    layout.TABLE_BYTES,
    **dict.fromkeys(Report._fields, np.int64),
    needed=(np.uint8, layout.WINDOW),  # 255 for each byte of the history that a match refers to
    history=np.int64,
    holds_fixed_codes=np.int64,
    literal_table=TABLE,
    distance_table=TABLE,
    lengths=(np.int32, abc.SYMBOLS),
    codes=(np.int32, abc.SYMBOLS),
    firsts=(np.int32, abc.LONGEST_CODE + 1),
)


@kernel
def peek(data: Array, bit: int) -> int:
    """Return the 56 bits from `bit` on. Past the data's end they are zeros."""
    at, word = bit >> 3, 0
    if at + 8 <= len(data):
        word = load_word(data, at)
    else:
        for index in range(at, len(data)):
            word |= item(data, index) << 8 * (index - at)
    return low_bits(word >> (bit & 7), 56)


@kernel
def fill_table(codes: Array, table: Array) -> None:
    """An entry is symbol << 4 | length. The long codes follow, shortest first, as code << 13 | entry."""
    for index in range(LONG_CODES):
        table[index] = 0
    longest, at = 0, LONG_CODES
    for symbol in range(len(codes)):
        length = codes[symbol] & 15
        longest = max(longest, length)
        index = codes[symbol] >> 4 if 0 < length <= QUICK_BITS else LONG_CODES
        while index < LONG_CODES:
            table[index] = symbol << 4 | length
            index += 1 << length
    for length in range(QUICK_BITS + 1, longest + 1):
        for symbol in range(len(codes)):
            if codes[symbol] & 15 == length:
                table[at] = codes[symbol] >> 4 << 13 | symbol << 4 | length
                at += 1
    table[at] = NO_SYMBOL << 4  # a code of no bits matches whatever is left


@kernel
def look_up(table: Array, bits: int) -> tuple[int, int]:
    """Return the symbol that `bits` start with, and its code's length."""
    entry = item(table, low_bits(bits, QUICK_BITS))
    if entry == 0:
        at = LONG_CODES
        while low_bits(bits, item(table, at) & 15) != item(table, at) >> 13:
            at += 1
        entry = item(table, at) & 8191
    return entry >> 4, entry & 15


@kernel
def load_code(state: Struct, lengths: Array, table: Array, whole: bool) -> bool:
    """Make a table of the code with these lengths, if there is such a code."""
    codes = state.codes[: len(lengths)]
    free = abc.assign_codes(lengths, codes, state.firsts[:])
    if free < 0 or (whole and free > 0):
        return False
    state.holds_fixed_codes = 0
    fill_table(codes, table)
    return True


@kernel
def load_codes(state: Struct, literals: int, distances: int) -> bool:
    lengths = state.lengths[: literals + distances]
    return load_code(state, lengths[:literals], state.literal_table[:], False) and load_code(
        state, lengths[literals:], state.distance_table[:], False
    )


@kernel
def read_dynamic_head(state: Struct, data: Array, bit: int, head: Array) -> tuple[bool, int]:
    """Return whether the head is valid, and how far it was read."""
    bits, lengths = peek(data, bit), state.lengths
    literals, distances, run_codes = 257 + (bits & 31), 1 + (bits >> 5 & 31), 4 + (bits >> 10 & 15)
    head[layout.LITERAL_CODES], head[layout.DISTANCE_CODES] = literals, distances
    head[layout.RUN_CODES] = run_codes
    run_lengths = head[layout.RUN_CODE_LENGTHS : layout.RUNS]
    for index in range(abc.RUN_SYMBOLS):
        run_lengths[abc.RUN_ORDER[index]] = peek(data, bit + 14 + 3 * index) & 7 if index < run_codes else 0
    bit += 14 + 3 * run_codes
    if not load_code(state, run_lengths, state.literal_table[:], True):
        return False, bit
    done, runs = 0, 0
    while done < literals + distances:
        bits = peek(data, bit)
        symbol, used = look_up(state.literal_table, bits)
        least, extra = abc.run_range(symbol)
        count = least + low_bits(bits >> used, extra)
        bit += used + extra
        if done + count > literals + distances or (symbol == abc.REPEAT and done == 0):
            return False, bit
        length = symbol if symbol < abc.REPEAT else item(lengths, done - 1) if symbol == abc.REPEAT else 0
        for index in range(done, done + count):
            lengths[index] = length
        head[layout.RUNS + runs] = abc.run_word(symbol, count, length)
        done, runs = done + count, runs + 1
    head[layout.RUN_COUNT] = runs
    return lengths[abc.END_OF_BLOCK] > 0 and load_codes(state, literals, distances), bit


@kernel
def read_head(state: Struct, data: Array, bit: int, head: Array) -> tuple[bool, int]:
    """Read a block's head and load its codes. Return whether it is valid, and how far it was read."""
    bits = peek(data, bit)
    kind = bits >> 1 & 3
    head[layout.FINAL], head[layout.KIND], head[layout.SIZE], head[layout.PADDING] = bits & 1, kind, 0, 0
    if kind == layout.DYNAMIC:
        return read_dynamic_head(state, data, bit + 3, head)
    if kind == layout.STORED:
        padding = -(bit + 3) & 7
        sizes = bits >> (3 + padding)
        head[layout.SIZE], head[layout.PADDING] = sizes & 0xFFFF, low_bits(bits >> 3, padding)
        return (sizes ^ sizes >> 16) & 0xFFFF == 0xFFFF, bit + 3 + padding + 32
    if kind == layout.FIXED and not state.holds_fixed_codes:
        abc.fill_fixed_lengths(state.lengths[:])
        state.holds_fixed_codes = load_codes(state, abc.LITERAL_SYMBOLS, abc.DISTANCE_SYMBOLS)
    return kind == layout.FIXED, bit + 3


@kernel
def fault_at(data: Array, bit: int) -> int:
    """Close to the data's end, a fault may be due to the zeros that stand in for what follows."""
    return STARVED if bit + 64 > 8 * len(data) else BROKEN


@kernel
def copy_match(plain: Array, at: int, length: int, distance: int) -> None:
    done = 0
    if distance < 8:  # after 8 single bytes, a multiple of the distance serves that is a word or more
        for index in range(at, at + 8):
            plain[np.uint64(index)] = item(plain, index - distance)
        done, distance = 8, distance * (7 // distance + 1)
    for index in range(at + done, at + length, 8):
        store_word(plain, index, load_word(plain, index - distance))


@kernel
def read_tokens(state: Struct, data: Array, plain: Array, tokens: Array) -> tuple[int, int]:
    """Read a Huffman block's body. Return how that ended, and the number of tokens."""
    bit, at, count, match_bits = state.stop_bit, state.plain_size, 0, 0
    room, status, ending = len(plain) - layout.MAX_MATCH - layout.SLACK, FULL, 0
    while at <= room and count < len(tokens):
        bits = peek(data, bit)
        token, used = look_up(state.literal_table, bits)
        if token <= abc.END_OF_BLOCK:
            if bit + used > 8 * len(data):
                status = STARVED
                break
            if token == abc.END_OF_BLOCK:
                status, ending = COMPLETE, used
                break
            plain[np.uint64(at)] = token
            at += 1
        else:
            symbol = token
            least, extra = (255, 0) if symbol >= abc.LAST_LENGTH else abc.slot_range(symbol - 257, 2)
            length = layout.MIN_MATCH + least + low_bits(bits >> used, extra)
            used += extra
            slot, slot_bits = look_up(state.distance_table, bits >> used)
            least, extra = abc.slot_range(slot & 31, 1)
            distance = 1 + least + low_bits(bits >> (used + slot_bits), extra)
            used += slot_bits + extra
            if (
                symbol > abc.LAST_LENGTH
                or slot > abc.LAST_DISTANCE
                or distance > at
                or bit + used > 8 * len(data)
            ):
                status = fault_at(data, bit)
                break
            copy_match(plain, at, length, distance)
            state.farthest = max(state.farthest, distance)
            for index in range(at - distance, min(at - distance + length, state.history)):
                state.needed[np.uint64(index)] = 255
            token = abc.match_token(length, distance)
            if length == layout.MAX_MATCH and symbol != abc.LAST_LENGTH:
                token |= abc.LONG_SPELLING
            at, match_bits = at + length, match_bits + used
        tokens[np.uint64(count)] = token
        bit, count = bit + used, count + 1
    state.tail_bit, state.stop_bit, state.plain_size = bit, bit + ending, at
    state.match_bits += match_bits
    return status, count


@kernel
def read_stored(state: Struct, data: Array, plain: Array, size: int) -> int:
    source, at = state.stop_bit >> 3, state.plain_size
    room = len(plain) - layout.SLACK - at
    count = max(min(size, len(data) - source, room), 0)
    for index in range(count):
        plain[np.uint64(at + index)] = item(data, source + index)
    state.plain_size, state.stored_left = at + count, size - count
    state.tail_bit = state.stop_bit = 8 * (source + count)
    return COMPLETE if count == size else FULL if count >= room else STARVED


@kernel
def inflate(state: Struct, data: Array, bit: int, history: int, plain: Array, script: Array) -> int:
    """Read from `bit` on, behind `history` bytes that are in `plain` already. The script ends in padding."""
    state.stop_bit = state.tail_bit = bit
    state.plain_size, state.history, state.match_bits, state.farthest = history, history, 0, 0
    state.needed[:history] = 0
    status, words, final = COMPLETE, 0, False
    while status == COMPLETE and not final:
        state.head_bit = state.body_bit = state.stop_bit
        state.stored_left = 0
        if words + layout.LONGEST_HEAD + 1 >= len(script):
            status = FULL
            break
        head = script[words:]
        valid, bit = read_head(state, data, state.stop_bit, head)
        if not valid or bit > 8 * len(data):
            status = fault_at(data, bit)
            break
        state.body_bit = state.stop_bit = bit
        final = head[layout.FINAL] == 1
        words += (
            layout.RUNS + head[layout.RUN_COUNT] if head[layout.KIND] == layout.DYNAMIC else layout.SHORT_HEAD
        )
        if head[layout.KIND] == layout.STORED:
            status = read_stored(state, data, plain, head[layout.SIZE])
        else:
            status, count = read_tokens(state, data, plain, script[words : len(script) - 1])
            head[layout.SIZE] = count
            words += count
    script[words] = low_bits(peek(data, state.stop_bit), -state.stop_bit & 7)
    state.script_size = words + 1
    return status
