"""The numbers at the head of an engine payload."""

from ctwzip.errors import CorruptError

LONGEST_VARINT = 5


def varint(number: int) -> bytes:
    """Seven bits a byte, the lowest first; the top bit says that more follow."""
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])


class Cursor:
    def __init__(self, payload: bytes, position: int = 0) -> None:
        self.payload, self.position = payload, position

    def take(self, size: int) -> memoryview:
        start, self.position = self.position, self.position + size
        if self.position > len(self.payload):
            raise CorruptError("a block's payload ends within its tables")
        return memoryview(self.payload)[start : self.position]

    def varint(self) -> int:
        number = 0
        for place in range(LONGEST_VARINT):
            byte = self.take(1)[0]
            number |= (byte & 127) << 7 * place
            if byte < 128:
                return number
        raise CorruptError("a number in a block's tables is too long")
