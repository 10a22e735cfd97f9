"""docs/format.md: records, streams and hidden payloads."""

import zlib
from typing import NamedTuple

from tests.reference.fields import Fields, require
from tests.reference.recovery import Protection

MAGIC = bytes.fromhex("C3D4D7DA")
WHOLE, START, BLOCK, SKIPPABLE, END = 0x20, 0x24, 0x28, 0x2C, 0x30
RECOVERY, MARK = 0x74, 0x78
DICTIONARY, HIDDEN = 2, 1
FLAGS_ALLOWED = {WHOLE: DICTIONARY | HIDDEN, START: 0, BLOCK: DICTIONARY | HIDDEN, SKIPPABLE: HIDDEN, END: 0}
FLAGS_ALLOWED |= {RECOVERY: 3, MARK: 0}
VERSION = 0x20  # what each later version adds to the tag of WHOLE and of BLOCK
INDEX = 1


class Record(NamedTuple):
    position: int
    kind: int
    flags: int
    body: Fields
    checksum: int
    version: int


class Sharing(NamedTuple):
    window: int
    reach: int
    offset: int
    size: int
    check: int


class Step(NamedTuple):
    layer: int
    size: int
    rest_size: int
    extent: int


class Block(NamedTuple):
    method: int
    parameter: int
    size: int
    check: int
    dictionary_id: bytes | None
    payload: bytes
    steps: list[Step] | None  # None in version 1
    sharing: Sharing | None
    parts: int | None  # in version 2
    offset: int = 0  # within its stream


def varint(fields):
    return fields.varint(longest=9, shortest_form=True)


def blocks(data):
    """Yield the blocks of all the streams, with their payloads revealed."""
    archive, protection = Fields(data), Protection(data)
    while True:
        record = read_record(archive)
        if record.kind == MARK:
            protection.mark(record)
        elif record.kind == RECOVERY:
            read_set(record, archive, protection)
        elif record.kind == WHOLE:
            yield read_block(record)
        else:
            yield from long_form(record, archive, protection)
        if protection.start is not None:
            continue
        while archive.left and data[archive.position] == 0:
            archive.take(1)
        if not archive.left:
            return


def read_record(archive):
    position = archive.position
    require(archive.take(4) == MAGIC, "a record lacks the magic")
    tag = archive.integer(1)
    length = varint(archive)
    require(length <= 2**27 + 64, "a record is too long")
    body = Fields(archive.take(length))
    checksum = zlib.crc32(archive.data[position : archive.position])
    require(archive.integer(4) == checksum, "a record fails its checksum")
    kind, flags = tag & ~3, tag & 3
    version = next((n + 1 for n in (1, 2) if kind - n * VERSION in (WHOLE, BLOCK)), 1)
    kind -= (version - 1) * VERSION
    require(kind in FLAGS_ALLOWED and not flags & ~FLAGS_ALLOWED[kind], f"tag {tag:#x} is unsupported")
    return Record(position, kind, flags, body, checksum, version)


def read_set(record, archive, protection):
    is_last = protection.set(record, lambda: read_record(archive), MAGIC)
    protection.start = None if is_last else archive.position
    return is_last


def long_form(start, archive, protection):
    require(start.kind == START and start.body.left == 4, "a stream begins with neither WHOLE nor START")
    name = start.body.integer(4)
    chain, size, index_position = start.checksum, 0, 0
    while True:
        record = read_record(archive)
        body, position = record.body, record.position - start.position
        if record.kind == RECOVERY:
            require(not read_set(record, archive, protection), "the last set lies within a stream")
            continue
        if record.kind == SKIPPABLE:
            if body.integer(1) == INDEX:
                index_position = position
            continue
        require(record.kind in (BLOCK, END), "a stream lacks its END")
        require(body.integer(4) == name, "a record is of another stream")
        require(body.integer(4) == chain, "the chain is broken")
        require(varint(body) == size, "an offset or a size is wrong")
        if record.kind == END:
            require(varint(body) == position, "END has the wrong position")
            require(varint(body) == index_position, "END has the wrong index position")
            require(not body.left, "END has more than its fields")
            return
        payload = archive.take(varint(body))
        require(body.integer(4) == zlib.crc32(payload), "a payload fails its checksum")
        block = read_block(record, payload)
        yield block._replace(offset=size)
        chain, size = record.checksum, size + block.size


def read_block(record, payload=None):
    """Read the coding. Unless the payload is given, it is the rest of the body."""
    body = record.body
    method, parameter, saving, check = body.integer(1), body.integer(1), varint(body), body.integer(4)
    dictionary_id = body.take(4) if record.flags & DICTIONARY else None
    layers = None, None, None
    if record.version > 1:
        layers = (read_layers if record.version == 3 else read_layers_of_version_2)(body, saving)
    if payload is None:
        payload = body.rest()
    require(not body.left, "BLOCK has more than its fields")
    if record.flags & HIDDEN:
        payload = reveal(payload)
    size = saving if record.version > 1 else len(payload) + saving
    require(size <= 2**27, "a block is too large")
    return Block(method, parameter, size, check, dictionary_id, payload, *layers)


def read_layers(body, size):
    count, steps = body.integer(1), []
    for _ in range(count & 127):
        steps.append(Step(body.integer(1), size, varint(body), varint(body)))
        size = steps[-1].rest_size
        require(size <= 2**27, "a layer passes on too much")
    return steps, read_sharing(body) if count & 128 else None, None


def read_layers_of_version_2(body, size):
    """What the header does not tell is None."""
    parts, plain_size, new_size, copies = body.integer(1), varint(body), varint(body), varint(body)
    require(parts < 16, "a layer is unsupported")
    require(new_size + copies <= plain_size <= 2**27, "the sizes of the layers are impossible")
    require((parts & 1 or size == plain_size) and (copies or new_size == plain_size), "a size has no layer")
    steps = [Step(1, size, plain_size, None)] if parts & 1 else []
    steps += [Step(2, plain_size, new_size, copies)] if parts & 2 or copies else []
    steps += [Step(4, new_size, None, 0)] if parts & 4 else []
    return steps, read_sharing(body) if parts & 8 else None, parts


def read_sharing(body):
    sharing = Sharing(*(varint(body) for _ in range(4)), body.integer(4))
    require(sharing.reach <= sharing.window <= 2**36, "the reach or the window is too large")
    return sharing


def reveal(hidden):
    payload, place = bytearray(hidden), 0
    while True:
        link = payload[place : place + 4]
        require(len(link) == 4 and max(link) < 0x80, "a link is malformed")
        payload[place : place + 4] = MAGIC
        following = sum(byte << 7 * i for i, byte in enumerate(link))
        if place and not following:
            return bytes(payload[4:])
        require(following >= place + 4, "a link does not lead forwards")
        place = following
