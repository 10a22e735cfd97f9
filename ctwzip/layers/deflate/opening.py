"""Turn a segment into plain bytes, opening the parts for which that pays."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ctwzip.coding.varint import pack_varint
from ctwzip.errors import CorruptError
from ctwzip.layers.deflate import marks
from ctwzip.layers.deflate.gains import likely_gain, pixels_pay
from ctwzip.layers.deflate.guessing import Guesser
from ctwzip.layers.deflate.limits import MAX_EXPANSION
from ctwzip.layers.deflate.parts import Chunks, Part, Rows, Stream
from ctwzip.layers.deflate.restoring import restore_counting
from ctwzip.layers.deflate.scanner import Segment
from ctwzip.layers.deflate.survey import OutOfRoomError, Scope, Survey
from ctwzip.native.chunked import Progress
from ctwzip.transforms.meter import Meter

PART_COST, SEGMENT_COST = 4, 32  # bytes for the marks, once a model knows them and while it does not
COPIES_COST = 256  # more for a segment that is mostly copies of a stream, whose plain bytes are longer


class Opened(NamedTuple):
    plain: bytes
    streams: int  # that start in the segment


class _Text(NamedTuple):
    """Plain bytes, and what was opened in them."""

    pieces: list[bytes]
    gain: float  # an estimate, in bytes
    streams: int


def open_segment(segment: Segment, limit: int, progress: Progress | None = None) -> Opened | None:
    """Return at most `limit` plain bytes that are known to restore to the segment, or None to leave it."""
    original = segment.original
    parts = _parts(segment, limit, progress)
    work = _plain_size(parts)
    meter = Meter(progress, len(original), 2 * work)
    opened = None
    if 0 < work <= MAX_EXPANSION * len(original):
        opener = _Opener(limit, meter.advance)
        text = opener.text(original, parts)
        plain = b"".join(text.pieces)
        if text.gain > opener.cost and len(plain) <= limit and _restores(plain, original, meter.advance):
            opened = Opened(plain, text.streams)
    meter.finish()
    return opened


def _parts(segment: Segment, limit: int, progress: Progress | None) -> list[Part]:
    try:
        finds = Survey(limit, progress).finds(segment.original, segment.rest, Scope(segment.cut))
        return [find.part for find in finds if find.part]
    except OutOfRoomError:
        return []


def _plain_size(parts: Iterable[Part]) -> int:
    return sum(
        _plain_size(part.inner)
        + (len(part.content) - part.form.history if isinstance(part.form, Stream) else 0)
        for part in parts
    )


def _restores(plain: bytes, original: bytes, advance: Callable[[int], None]) -> bool:
    try:
        return restore_counting(plain, len(original), advance) == original
    except CorruptError:
        return False


class _Opener:
    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self._guesser = Guesser(room, advance)
        self._seen: dict[tuple[bytes, bytes], _Text | None] = {}
        self._copies, self._gain_of_copies = 0, 0.0

    @property
    def cost(self) -> float:
        """What the gain must exceed. That of copies does not count: they cost little unopened too."""
        return SEGMENT_COST + self._gain_of_copies + COPIES_COST * (self._copies > len(self._seen))

    def text(self, data: bytes, parts: Iterable[Part]) -> _Text:
        pieces, gain, streams, done = [], 0.0, 0, 0
        for part in parts:
            if opened := self._opened_once(part, data[part.start : part.end]):
                pieces += [marks.escaped(data[done : part.start]), marks.OPENING, *opened.pieces]
                gain, streams, done = gain + opened.gain, streams + opened.streams, part.end
        return _Text([*pieces, marks.escaped(data[done:])], gain, streams)

    def _opened_once(self, part: Part, original: bytes) -> _Text | None:
        if not isinstance(part.form, Stream) or part.form.carry_bits:
            return self._opened(part, original)
        key = original, part.content
        if key not in self._seen:
            self._seen[key] = self._opened(part, original)
        elif first := self._seen[key]:
            self._copies, self._gain_of_copies = self._copies + 1, self._gain_of_copies + first.gain
        return self._seen[key]

    def _opened(self, part: Part, original: bytes) -> _Text | None:
        """Return the part's content and closing, unless it is better left."""
        pieces, gain, streams = self.text(part.content, part.inner)
        form = part.form
        if isinstance(form, Rows):
            pieces.append(marks.closing(marks.ROWS, form.record))
            return _Text(pieces, 0, 0) if pixels_pay(part, form, original) else None
        if isinstance(form, Chunks):
            if len(pieces) == 1:  # their stream was left
                return None
            return _Text([*pieces, marks.closing(marks.CHUNKS, form.record)], gain, streams)
        gain += likely_gain(part, form, original) - PART_COST
        if gain <= 0:
            return None
        profile, code = self._guesser.corrections(form, part.content)
        if code is None or len(code) >= gain:
            return None
        ending = marks.CUT if form.cut else form.trailer
        record = b"".join(map(pack_varint, (form.carry_bits, form.history, ending))) + profile.packed() + code
        pieces.append(marks.closing(marks.STREAM, record))
        return _Text(pieces, gain - len(code), streams + (not form.history))
