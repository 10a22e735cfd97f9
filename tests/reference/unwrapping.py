"""docs/layers/unwrapping.md, and the records of the unwrappers' own pages."""

import zlib

from tests.reference.deflate_blocks import Stream
from tests.reference.deflate_matcher import Matcher
from tests.reference.fields import Fields, require

MARK = bytes.fromhex("F51CD98E")


def varint(fields):
    return fields.varint(5, shortest_form=False)


def join(step, side, plain):
    side, plain, data, rooms = Fields(side), Fields(plain), b"", []
    while side.left:
        gap, size, plain_size = side.number(), side.number(), side.number()
        require(size and plain_size and len(data) + gap + size <= step.size, "a segment is misplaced")
        data += plain.take(gap) + restore(plain.take(plain_size), size)
        rooms.append(size + plain_size)
    require(0 < len(rooms) <= 2**15 and len(data) + plain.left == step.size, "the segments do not add up")
    require(step.extent in (None, -(-max(rooms) // 2**16)), "the extent is not the largest room")
    return data + plain.rest()


def restore(plain, size):
    fields, stack, room = Fields(plain), [b""], size + len(plain)
    appended = [0] * 9

    def append(data, dropped=0):
        appended[len(stack) - 1] += len(data)
        require(appended[len(stack) - 1] <= room, "a depth is given too many bytes")
        stack[-1] += data[dropped:]

    while MARK in plain[fields.position :]:
        append(fields.take(plain.index(MARK, fields.position) - fields.position))
        fifth = fields.take(5)[4]
        if fifth == 0:
            append(MARK)
        elif fifth == 1:
            stack.append(b"")
            require(len(stack) <= 9, "too many parts are open")
        else:
            require(fifth <= 4 and len(stack) > 1, "a mark is out of place")
            record, content = Fields(fields.take(varint(fields))), stack.pop()
            carry = varint(record)
            if fifth == 2:
                append(stream(content, record, carry, room), -(-carry // 8))
            else:
                append(chunks(content, record) if fifth == 3 else rows(content, record), carry)
    append(fields.rest())
    require(len(stack) == 1 and len(stack[0]) == size, "the segment has the wrong size")
    return stack[0]


def rows(content, record):
    width, step, filters = varint(record), varint(record), record.rest()
    require(0 < step <= width and 0 < width * len(filters) <= len(content), "the rows do not fit")
    require(max(filters) <= 4, "a filter is unknown")
    pixels, above, result = content[-width * len(filters) :], bytes(step + width), bytearray()
    for number, kind in enumerate(filters):
        row = bytes(step) + pixels[number * width :][:width]
        result.append(kind)
        for at in range(width):
            a, b, c = row[at], above[at + step], above[at]
            paeth = min((a, b, c), key=lambda value, estimate=a + b - c: abs(estimate - value))
            result.append((row[at + step] - (0, a, b, (a + b) // 2, paeth)[kind]) % 256)
        above = row
    return bytes(result)


def chunks(content, record):
    difference, content, result, ran_out = varint(record), Fields(content), bytearray(), False
    while record.left:
        length, count = varint(record), varint(record)
        for _ in range(count):
            require(not ran_out and length < 2**32 and difference < 2**32, "a chunk does not fit")
            ran_out = length > content.left
            chunk = b"IDAT" + content.take(min(length, content.left))
            result += length.to_bytes(4, "big") + chunk
            result += b"" if ran_out else (zlib.crc32(chunk) ^ difference).to_bytes(4, "big")
            difference = 0
    return bytes(result)


def stream(content, record, carry, room):
    history, ending = varint(record), varint(record)
    require(history <= min(len(content), 32768) and ending <= 3, "a stream's record is out of range")
    matcher = Matcher(content, *divmod(record.integer(1), 32), *divmod(record.integer(1), 16))
    result = Stream(matcher, record.rest(), history, -carry % 8).blocks(cut=ending == 3, room=room)
    if ending == 1:
        return result + zlib.crc32(content).to_bytes(4, "little") + len(content).to_bytes(4, "little")
    return result + (zlib.adler32(content).to_bytes(4, "big") if ending == 2 else b"")
