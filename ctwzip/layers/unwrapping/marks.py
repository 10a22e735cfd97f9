"""The marks that enclose a part's content within the plain bytes, and the record that follows it."""

from ctwzip.coding.varint import pack_varint

MARK = b"\xf5\x1c\xd9\x8e"  # no end of it is also its start, so it cannot arise where two texts are joined
LITERAL, OPEN = range(2)  # the byte after a mark. Any other is the id of an unwrapper, and closes a part
OPENING = MARK + bytes([OPEN])
MAX_DEPTH = 8  # of parts within one another. A PNG takes three


def escaped(text: bytes) -> bytes:
    return text.replace(MARK, MARK + bytes([LITERAL]))


def closing(unwrapper: int, record: bytes) -> bytes:
    return MARK + bytes([unwrapper]) + pack_varint(len(record)) + record
