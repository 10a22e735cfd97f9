"""Turn a segment's plain bytes back into its original ones."""

from collections.abc import Callable, Iterable

from ctwzip.coding.varint import FieldReader
from ctwzip.errors import CorruptError
from ctwzip.layers.deflate import chunks, marks, rows
from ctwzip.layers.deflate.corrections import Corrector
from ctwzip.layers.deflate.inflater import trailer_of
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.limits import MAX_LEVELS
from ctwzip.layers.deflate.profiles import Profile
from ctwzip.native.chunked import Progress
from ctwzip.transforms.meter import Meter

# Of size + plain size. The levels hold one each, the corrector six, and a part in the making three.
MEMORY_FACTOR = MAX_LEVELS + 10


def memory_needed(size: int, plain_size: int) -> int:
    """Return the most that `restore` takes, whatever the plain bytes are."""
    return MEMORY_FACTOR * (size + plain_size) + layout.STATE_BYTES


def restore(plain: bytes, size: int, progress: Progress | None = None) -> bytes:
    """Return the `size` bytes that `open_segment` made `plain` of, or raise CorruptError."""
    meter = Meter(progress, size, len(plain))
    original = restore_counting(plain, size, meter.advance)
    meter.finish()
    return original


def restore_counting(plain: bytes, size: int, advance: Callable[[int], None]) -> bytes:
    """Like `restore`, but tell `advance` of the plain bytes of streams as they are deflated."""
    restorer, reader = _Restorer(size + len(plain), advance), FieldReader(plain)
    while (mark := plain.find(marks.MARK, reader.position)) >= 0:
        restorer.add(reader.take(mark - reader.position))
        kind = reader.take(len(marks.MARK) + 1)[-1]
        if kind == marks.LITERAL:
            restorer.add(marks.MARK)
        elif kind == marks.OPEN:
            restorer.open()
        else:
            restorer.close(kind, FieldReader(bytes(reader.take(reader.varint()))))
        advance(0)
    restorer.add(plain[reader.position :])
    if len(restorer.levels) > 1 or len(restorer.levels[0]) != size:
        raise CorruptError("opened deflate streams do not restore to their size")
    return bytes(restorer.levels[0])


class _Restorer:
    """A stack of the contents of the parts that are open. No level is given more than `room` bytes in all."""

    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self.levels = [bytearray()]
        self._room_left = [room] * (MAX_LEVELS + 1)
        self._corrector, self._advance = Corrector(room), advance

    def add(self, piece: bytes | memoryview) -> None:
        level = len(self.levels) - 1
        self._room_left[level] -= len(piece)
        if self._room_left[level] < 0:
            raise CorruptError("opened deflate streams restore to more than their size allows")
        self.levels[level] += piece

    def open(self) -> None:
        if len(self.levels) > MAX_LEVELS:
            raise CorruptError("opened deflate streams are nested too deeply")
        self.levels.append(bytearray())

    def close(self, kind: int, record: FieldReader) -> None:
        if len(self.levels) == 1 or kind > marks.ROWS:
            raise CorruptError("opened deflate streams hold a mark that is out of place")
        content, carry = bytes(self.levels.pop()), record.varint()
        pieces: Iterable[bytes]
        if kind == marks.STREAM:
            pieces, carry = self._stream(content, record, -carry % 8), -(-carry // 8)
        else:
            pieces = (
                chunks.split(content, record) if kind == marks.CHUNKS else [rows.refilter(content, record)]
            )
        start = len(self.levels[-1])
        for piece in pieces:
            self.add(piece)
            self._advance(0)
        del self.levels[-1][start : start + min(carry, len(self.levels[-1]))]

    def _stream(self, content: bytes, record: FieldReader, first_bit: int) -> tuple[bytes, bytes]:
        history, ending = record.varint(), record.varint()
        if history > min(len(content), layout.WINDOW) or ending > marks.CUT:
            raise CorruptError("a deflate stream's record is out of range")
        profile, code = Profile.unpack(record.take(2)), record.payload[record.position :]
        self._corrector.load(content)
        bits = self._corrector.decode(code, profile, history, first_bit, ending == marks.CUT, self._advance)
        return bits, trailer_of(ending, content)
