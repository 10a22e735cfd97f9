"""The marks that enclose an opened part within the plain bytes, and the record that follows each part."""

from ctwzip.coding.varint import pack_varint

MARK = b"\xf5\x1c\xd9\x8e"  # no end of it is also its start, so it cannot arise where two texts are joined

# The byte after a mark. The last three close a part.
LITERAL, OPEN, STREAM, CHUNKS, ROWS = range(5)

CUT = 3  # how a stream ends, if not as a BARE, GZIP or ZLIB one

OPENING = MARK + bytes([OPEN])


def escaped(text: bytes) -> bytes:
    return text.replace(MARK, MARK + bytes([LITERAL]))


def closing(kind: int, record: bytes) -> bytes:
    return MARK + bytes([kind]) + pack_varint(len(record)) + record
