"""Convert the operands of x86 calls, and count what that gains."""

from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel

CALL = 0xE8
OFFSET_MASK = (1 << 25) - 1  # 24 bits and a sign: the fourth byte is 0x00 or 0xFF before and after


@kernel
def next_call(data: Array, position: int) -> int:
    """Return where the next call's operand starts, or the data's length. Operands never overlap."""
    while position + 5 <= len(data):
        if data[position] != CALL:
            position += 1
        elif data[position + 4] == 0 or data[position + 4] == 255:
            return position + 1
        else:
            position += 5
    return len(data)


@kernel
def read_operand(data: Array, at: int, low: int, high: int) -> int:
    return int(data[at + low] | data[at + 1] << 8 | data[at + high] << 16 | data[at + 3] << 24)


@kernel
def convert(data: Array, undo: bool) -> int:
    """Turn offsets into addresses, whose high byte goes first since it is the easiest to predict."""
    low = 2 if undo else 0
    at = next_call(data, 0)
    while at < len(data):
        operand = (read_operand(data, at, low, 2 - low) + (-at if undo else at)) & OFFSET_MASK
        data[at + 2 - low] = operand & 255
        data[at + 1] = operand >> 8 & 255
        data[at + low] = operand >> 16 & 255
        data[at + 3] = 255 * (operand >> 24)
        at = next_call(data, at + 4)
    return 0


@kernel
def count_gain(data: Array, offsets: Array, addresses: Array) -> int:
    """Return how many more operands repeat as addresses than as offsets."""
    gain, at = 0, next_call(data, 0)
    while at < len(data):
        offset = read_operand(data, at, 0, 2) & OFFSET_MASK
        address = (offset + at) & OFFSET_MASK
        address_place, offset_place = address % len(addresses), offset % len(offsets)
        gain += int(addresses[address_place] == address) - int(offsets[offset_place] == offset)
        addresses[address_place], offsets[offset_place] = address, offset
        at = next_call(data, at + 4)
    return gain


def converter() -> Entry:
    return Entry(convert, (BYTES, NUMBER))


def gain() -> Entry:
    return Entry(count_gain, (BYTES, INTS, INTS))
