"""A block's table of segments: the stretches whose wrappings have been undone."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_rows
from ctwzip.container.steps import ROOM_UNIT, Step
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.layers.base import Split
from ctwzip.layers.unwrapping import restoring
from ctwzip.native.chunked import Meter, Progress, silenced


class Row(NamedTuple):
    gap: int  # ordinary bytes since the last segment
    size: int
    plain_size: int


class Span(NamedTuple):
    """A segment, or the ordinary bytes between two."""

    original: range
    plain: range
    is_opened: bool

    def restore(self, plain: bytes, progress: Progress | None = None) -> bytes:
        part = plain[self.plain.start : self.plain.stop]
        if not self.is_opened:
            return part
        return restoring.restore(part, len(self.original), Meter(silenced(progress), 0, 0).advance)


def extent_of(rows: Sequence[Row]) -> int:
    return -(-max(row.size + row.plain_size for row in rows) // ROOM_UNIT)


class Unwrapping:
    @staticmethod
    def split(data: bytes, choice: tuple[Sequence[Row], bytes], progress: Progress | None) -> Split:
        """Segments are opened on their way into a block: `choice` is their table, and the plain bytes."""
        rows, plain = choice
        return Split(pack_rows(rows), plain, extent_of(rows))

    @staticmethod
    def memory(step: Step) -> int:
        return restoring.memory_needed(step.extent * ROOM_UNIT) + step.size + step.rest_size

    def __init__(self, step: Step, side: bytes, dictionary: Dictionary | None) -> None:
        rows = [Row(*row) for row in FieldReader(side).rows(3)]
        sizes = [each for gap, size, plain in rows for each in ((gap, gap, False), (size, plain, True))]
        tail = step.size - sum(size for size, _, _ in sizes)
        self.spans, start, plain_start = [], 0, 0
        for size, plain_size, is_opened in [*sizes, (tail, tail, False)]:
            self.spans.append(
                Span(range(start, start + size), range(plain_start, plain_start + plain_size), is_opened)
            )
            start, plain_start = start + size, plain_start + plain_size
        if (
            tail < 0
            or plain_start != step.rest_size
            or not (rows and all(row.size and row.plain_size for row in rows))
        ):
            raise CorruptError("a block's segments do not add up to its size")
        self.step = step._replace(extent=extent_of(rows))

    def join(self, rest: bytes, sources: Mapping[int, bytes], progress: Progress | None) -> bytes:
        return b"".join(span.restore(rest, progress) for span in self.spans)
