"""Turn a segment's plain bytes back into its original ones."""

from collections.abc import Callable

from ctwzip.coding.varint import FieldReader
from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.layers import UNWRAPPERS, Unwrappers
from ctwzip.layers.unwrapping import marks

# In rooms. Each depth holds one, the corrector of deflate six, and a part in the making three.
_ROOMS = marks.MAX_DEPTH + 10
_STATE_BYTES = 1 << 20


def memory_needed(room: int) -> int:
    """Bound what `restore` takes, whatever the plain bytes are.

    The *room* is their size and the original's.
    """
    return _ROOMS * room + _STATE_BYTES


def restore(plain: bytes, size: int, advance: Callable[[int], None] = lambda _: None) -> bytes:
    """Return `size` bytes, or raise CorruptError or UnsupportedError.

    `advance` hears of the contents of streams as they are deflated.
    """
    stack, reader = _Stack(size + len(plain), advance), FieldReader(plain)
    while (mark := plain.find(marks.MARK, reader.position)) >= 0:
        stack.add(reader.take(mark - reader.position))
        kind = reader.take(len(marks.MARK) + 1)[-1]
        if kind == marks.LITERAL:
            stack.add(marks.MARK)
        elif kind == marks.OPEN:
            stack.open()
        else:
            stack.close(kind, FieldReader(bytes(reader.take(reader.varint()))))
        advance(0)
    stack.add(reader.rest())
    if len(stack.contents) > 1 or len(stack.contents[0]) != size:
        raise CorruptError("opened parts do not restore to their size")
    return bytes(stack.contents[0])


class _Stack:
    """The contents of the parts that are open. No depth is given more than `room` bytes in all."""

    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self.contents = [bytearray()]
        self._room_left = [room] * (marks.MAX_DEPTH + 1)
        self._unwrappers, self._advance = Unwrappers(room, advance), advance

    def add(self, piece: bytes | memoryview) -> None:
        depth = len(self.contents) - 1
        self._room_left[depth] -= len(piece)
        if self._room_left[depth] < 0:
            raise CorruptError("opened parts restore to more than their size allows")
        self.contents[depth] += piece

    def open(self) -> None:
        if len(self.contents) > marks.MAX_DEPTH:
            raise CorruptError("opened parts are nested too deeply")
        self.contents.append(bytearray())

    def close(self, unwrapper: int, record: FieldReader) -> None:
        if len(self.contents) == 1:
            raise CorruptError("opened parts hold a mark that is out of place")
        if unwrapper not in UNWRAPPERS:
            raise UnsupportedError(f"unwrapper {unwrapper} needs a newer ctwzip")
        pieces, carry = self._unwrappers[unwrapper].restore(bytes(self.contents.pop()), record)
        start = len(self.contents[-1])
        for piece in pieces:
            self.add(piece)
            self._advance(0)
        del self.contents[-1][start : start + min(carry, len(self.contents[-1]))]
