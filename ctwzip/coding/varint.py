"""Numbers of variable length, in records and at the head of payloads."""

from collections.abc import Iterable

from ctwzip.errors import CorruptError

LONGEST_VARINT = 5
MAX_ROWS = 1 << 15  # of a table


def pack_varint(value: int) -> bytes:
    """Seven bits a byte, the lowest first; the top bit says that more follow."""
    packed = bytearray()
    while value > 0x7F:
        packed.append(value & 0x7F | 0x80)
        value >>= 7
    packed.append(value)
    return bytes(packed)


def pack_rows(rows: Iterable[Iterable[int]]) -> bytes:
    return b"".join(pack_varint(number) for row in rows for number in row)


def unpack_varint(data: bytes | bytearray, start: int, longest: int) -> tuple[int, int] | None:
    """Return the value and where it ends, or None unless it is complete and in its shortest form."""
    value = 0
    for count, byte in enumerate(data[start : start + longest]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return (value, start + count + 1) if byte or not count else None
    return None


class FieldReader:
    """Reads the fields at the head of a payload. Unlike a record's, their numbers may be padded."""

    def __init__(self, payload: bytes, position: int = 0) -> None:
        self.payload, self.position = payload, position

    def take(self, size: int) -> memoryview:
        start, self.position = self.position, self.position + size
        if self.position > len(self.payload):
            raise CorruptError("a block's payload ends within its tables")
        return memoryview(self.payload)[start : self.position]

    def rows(self, width: int, count: int | None = None) -> list[list[int]]:
        """Read a table of numbers: `count` rows, or else all that are left."""
        rows: list[list[int]] = []
        while self.position < len(self.payload) if count is None else len(rows) < count:
            if len(rows) == MAX_ROWS:
                raise CorruptError("a table of a block is too long")
            rows.append([self.varint(9) for _ in range(width)])
        return rows

    def rest(self) -> memoryview:
        return self.take(len(self.payload) - self.position)

    def varint(self, longest: int = LONGEST_VARINT) -> int:
        number = 0
        for place in range(longest):
            byte = self.take(1)[0]
            number |= (byte & 127) << 7 * place
            if byte < 128:
                return number
        raise CorruptError("a number in a block's tables is too long")
