"""docs/layers/unwrapping.md, and the record of deflate.md."""

import zlib

from tests.reference import png, spelling
from tests.reference.deflate_blocks import Stream
from tests.reference.deflate_matcher import Matcher
from tests.reference.fields import Fields, require

MARK = bytes.fromhex("F51CD98E")
DEFLATE = 2
# Each takes the content, and the record after its carry.
UNWRAPPERS = {3: png.chunks, 4: png.rows, 5: png.frame_chunks, 6: spelling.base64, 7: spelling.ascii85}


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
            require(
                fifth in (DEFLATE, *UNWRAPPERS) and len(stack) > 1, "a mark is unsupported or out of place"
            )
            record, content = Fields(fields.take(fields.short())), stack.pop()
            carry = record.short()
            if fifth == DEFLATE:
                append(stream(content, record, carry, room), -(-carry // 8))
            else:
                append(UNWRAPPERS[fifth](content, record), carry)
    append(fields.rest())
    require(len(stack) == 1 and len(stack[0]) == size, "the segment has the wrong size")
    return stack[0]


def stream(content, record, carry, room):
    history, ending = record.short(), record.short()
    require(history <= min(len(content), 32768) and ending <= 3, "a stream's record is out of range")
    matcher = Matcher(content, *divmod(record.integer(1), 32), *divmod(record.integer(1), 16))
    result = Stream(matcher, record.rest(), history, -carry % 8).blocks(cut=ending == 3, room=room)
    if ending == 1:
        return result + zlib.crc32(content).to_bytes(4, "little") + len(content).to_bytes(4, "little")
    return result + (zlib.adler32(content).to_bytes(4, "big") if ending == 2 else b"")
