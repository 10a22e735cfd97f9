"""Which parts of a segment are opened."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.layers import Unwrappers
from ctwzip.layers.base import Hint
from ctwzip.layers.unwrapping import marks
from ctwzip.layers.unwrapping.base import DEFLATE, JPEG, PNG_CHUNKS, Part
from ctwzip.layers.unwrapping.restoring import restore
from ctwzip.layers.unwrapping.scanner import MAX_EXPANSION, Segment
from ctwzip.native.chunked import Meter, Progress

PART_COST, SEGMENT_COST = 4, 32  # bytes for the marks, once a model knows them and while it does not
COPIES_COST = 256  # more for a segment that is mostly copies of a stream, whose plain bytes are longer
PLAIN_ROOMS = 3  # the most plain bytes of a segment
# Where wrappings are a small share of the input, a few flat pictures could take longer than all the rest.
SMALL_SHARE, EXPANSION_OF_RARE_PICTURES = 4, 4  # a quarter; four times
# A part stays closed if the dictionary has so much of it as it is. Only streams are opened there too.
KNOWN_PERCENT, KNOWN_STREAM_PERCENT = 50, 90


class Opened(NamedTuple):
    """A stretch of the input, as a block takes it."""

    original: bytes | memoryview
    plain: bytes | None = None  # None if it has no marks
    hints: Sequence[Hint] = ()  # about the plain bytes
    streams: int = 0  # of deflate, that start in it


def without_incidental_pictures(parts: Sequence[Part], size: int, wrapped: int) -> list[Part]:
    """`size` is that of the input so far, of which `wrapped` bytes are in parts."""

    def is_flat_picture(part: Part) -> bool:
        rows = (
            sum(len(stream.opening.content) for stream in part.inner) if part.unwrapper == PNG_CHUNKS else 0
        )
        return rows > EXPANSION_OF_RARE_PICTURES * len(part.opening.content)

    return [part for part in parts if SMALL_SHARE * wrapped >= size or not is_flat_picture(part)]


def unknown(data: bytes, parts: Iterable[Part], percent_known: Callable[[bytes], float]) -> list[Part]:
    """Leave out the parts that are better copied from the dictionary."""
    return [
        part._replace(inner=unknown(part.opening.content, part.inner, percent_known))
        for part in parts
        if part.unwrapper == JPEG
        or percent_known(data[part.opening.start : part.opening.end])
        < (KNOWN_STREAM_PERCENT if part.unwrapper == DEFLATE else KNOWN_PERCENT)
    ]


def open_segment(segment: Segment, room: int, progress: Progress | None = None) -> Opened:
    """Any plain bytes that it returns are known to restore to the segment."""
    original, meter = segment.original, Meter(progress, len(segment.original), 2 * segment.contents)
    opener = _Opener(2 * room + (1 << 16), meter.advance)
    text = opener.text(original, segment.parts)
    fits = len(text.data) <= min(PLAIN_ROOMS * room, MAX_EXPANSION * len(original))
    if text.is_marked and fits and text.gain > opener.cost and _restores(text.data, original, meter.advance):
        return Opened(original, text.data, text.hints, text.streams)
    found = (part.opening for part in segment.parts if part.unwrapper == JPEG)
    return Opened(original, None, [Hint(each.start, each.end, each.hint) for each in found])


def _restores(plain: bytes, original: bytes, advance: Callable[[int], None]) -> bool:
    try:
        return restore(plain, len(original), advance) == original
    except CorruptError:
        return False


class _Text(NamedTuple):
    """Plain bytes, and what was opened in them."""

    data: bytes
    hints: list[Hint]
    gain: float  # an estimate, in bytes
    streams: int
    is_marked: bool


class _Opener:
    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self._unwrappers = Unwrappers(room, advance)
        self._seen: dict[tuple[bytes, bytes], _Text | None] = {}
        self._copies, self._gain_of_copies = 0, 0.0

    @property
    def cost(self) -> float:
        """What the gain must exceed. That of copies does not count: they cost little unopened too."""
        return SEGMENT_COST + self._gain_of_copies + COPIES_COST * (self._copies > len(self._seen))

    def text(self, data: bytes, parts: Iterable[Part]) -> _Text:
        plain, hints, gain, streams, is_marked, done = bytearray(), list[Hint](), 0.0, 0, False, 0
        for part in parts:
            if opened := self._opened_once(part, data[part.opening.start : part.opening.end]):
                plain += marks.escaped(data[done : part.opening.start])
                hints += [hint.moved(len(plain)) for hint in opened.hints]
                plain += opened.data
                gain, streams, is_marked = (
                    gain + opened.gain,
                    streams + opened.streams,
                    is_marked or opened.is_marked,
                )
                done = part.opening.end
        return _Text(bytes(plain + marks.escaped(data[done:])), hints, gain, streams, is_marked)

    def _opened_once(self, part: Part, original: bytes) -> _Text | None:
        """Copies of a stream must get the same record, whatever was guessed in between."""
        if part.unwrapper != DEFLATE or part.opening.lead:
            return self._opened(part, original)
        key = original, part.opening.content
        if key not in self._seen:
            self._seen[key] = self._opened(part, original)
        elif first := self._seen[key]:
            self._copies, self._gain_of_copies = self._copies + 1, self._gain_of_copies + first.gain
        return self._seen[key]

    def _opened(self, part: Part, original: bytes) -> _Text | None:
        """Return the part between its marks, unless it is better left."""
        opening = part.opening
        data, hints, gain, streams, _ = self.text(opening.content, part.inner)
        if not (note := self._unwrappers[part.unwrapper].describe(opening, original, gain, hints)):
            return None
        if note.record is None:
            data = marks.escaped(original)
            return _Text(data, [Hint(0, len(data), opening.hint)], note.gain, 0, False)
        if note.gain and (gain := gain + note.gain - PART_COST) <= 0:
            return None
        if opening.hint or note.is_file:
            hints = [Hint(opening.lead, len(data), opening.hint)]
        hints = [hint.moved(len(marks.OPENING)) for hint in hints]
        streams += part.unwrapper == DEFLATE and not opening.lead
        return _Text(
            marks.OPENING + data + marks.closing(part.unwrapper, note.record), hints, gain, streams, True
        )
