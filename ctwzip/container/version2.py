"""Read a block of version 2 as one of version 3. Version 1 needs nothing: it is a block without layers."""

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.container.steps import ARRAYS, COPIES, ROOM_UNIT, UNWRAPPING, Step
from ctwzip.errors import CorruptError

HAS_SEGMENTS, HAS_EXCERPT, HAS_ARRAYS, HAS_SHARING = 1, 2, 4, 8  # the header's `parts`
_LARGEST_ROOM = 13 << 20  # of the segments that ctwzip wrote. The payload tells the true one


def steps_of(parts: int, size: int, plain_size: int, new_size: int, copies: int) -> tuple[Step, ...]:
    """What the header does not tell, the room and what the arrays leave, is bounded from above."""
    if new_size + copies > plain_size or (not copies and new_size != plain_size):
        raise CorruptError("a block's copies do not add up to its size")
    if not parts & HAS_SEGMENTS and size != plain_size:
        raise CorruptError("a block's segments do not add up to its size")
    room = -(-min(size + plain_size, _LARGEST_ROOM) // ROOM_UNIT)
    steps = [
        (parts & HAS_SEGMENTS, Step(UNWRAPPING, size, plain_size, room)),
        (parts & HAS_EXCERPT or copies, Step(COPIES, plain_size, new_size, copies)),
        (parts & HAS_ARRAYS, Step(ARRAYS, new_size, new_size, 0)),
    ]
    return tuple(step for is_present, step in steps if is_present)


def sides_of(parts: int, steps: tuple[Step, ...], fields: FieldReader) -> list[bytes]:
    """Read the sections of a payload up to its code, and return each layer's side."""

    def numbers(count: int) -> bytes:
        start = fields.position
        for _ in range(count):
            fields.varint(9)
        return fields.payload[start : fields.position]

    sides = []
    for step in steps:
        if step.layer == UNWRAPPING:
            sides.append(numbers(3 * fields.varint()))
        elif step.layer == COPIES:
            excerpt = numbers(2 if parts & HAS_EXCERPT else 0)
            links = fields.varint() if step.extent else 0
            head = pack_varint(links << 2 | bool(excerpt)) + excerpt + numbers(3 * links)
            sides.append(head + fields.take(fields.varint() if step.extent else 0))
        else:
            sides.append(bytes(fields.take(fields.varint())))
    return sides
