"""Turn a segment into plain bytes, opening the parts for which that pays."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ctwzip.coding.varint import pack_varint
from ctwzip.errors import CorruptError
from ctwzip.native.chunked import Progress
from ctwzip.transforms.deflate import marks
from ctwzip.transforms.deflate.guessing import Guesser
from ctwzip.transforms.deflate.limits import MAX_EXPANSION
from ctwzip.transforms.deflate.meter import Meter
from ctwzip.transforms.deflate.parts import Chunks, Part, Rows, Stream
from ctwzip.transforms.deflate.restoring import restore_counting
from ctwzip.transforms.deflate.scanner import Segment
from ctwzip.transforms.deflate.survey import OutOfRoomError, Scope, Survey

# What a model is sure to save, as a share of the bytes that deflate spent on matches, and on all else.
MATCH_GAIN, LITERAL_GAIN = 0.18, 0.02
LEAST_EXPANSION = 1.05  # below this the content is close to noise, which is stored rather than modelled
NOISE_SAMPLE, NOISE_COLLISIONS = 4096, 1.25  # as a multiple of those among uniform bytes
PART_COST, SEGMENT_COST = 4, 32  # bytes for the marks, once a model knows them and while it does not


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
        text = _Opener(limit, meter.advance).text(original, parts)
        plain = b"".join(text.pieces)
        if text.gain > SEGMENT_COST and len(plain) <= limit and _restores(plain, original, meter.advance):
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

    def text(self, data: bytes, parts: Iterable[Part]) -> _Text:
        pieces, gain, streams, done = [], 0.0, 0, 0
        for part in parts:
            if opened := self._opened(part):
                pieces += [marks.escaped(data[done : part.start]), marks.OPENING, *opened.pieces]
                gain, streams, done = gain + opened.gain, streams + opened.streams, part.end
        return _Text([*pieces, marks.escaped(data[done:])], gain, streams)

    def _opened(self, part: Part) -> _Text | None:
        """Return the part's content and closing, unless it is better left."""
        pieces, gain, streams = self.text(part.content, part.inner)
        form = part.form
        if isinstance(form, Rows):
            return _Text([*pieces, marks.closing(marks.ROWS, form.record)], 0, 0)
        if isinstance(form, Chunks):
            return _Text([*pieces, marks.closing(marks.CHUNKS, form.record)], gain, streams) if gain else None
        gain += _likely_gain(part, form) - PART_COST
        if gain <= 0:
            return None
        profile, code = self._guesser.corrections(form, part.content)
        if code is None or len(code) >= gain:
            return None
        ending = marks.CUT if form.cut else form.trailer
        record = (
            pack_varint(form.carry_bits)
            + pack_varint(form.history)
            + pack_varint(ending)
            + profile.packed()
            + code
        )
        return _Text(
            [*pieces, marks.closing(marks.STREAM, record)], gain - len(code), streams + (not form.history)
        )


def _likely_gain(part: Part, stream: Stream) -> float:
    size, matches = part.end - part.start, stream.match_bits / 8
    is_picture = any(isinstance(inner.form, Rows) and not _is_noise(inner.content) for inner in part.inner)
    if len(part.content) - stream.history < LEAST_EXPANSION * size and not is_picture:
        return 0
    return MATCH_GAIN * matches + LITERAL_GAIN * (size - matches)


def _is_noise(pixels: bytes) -> bool:
    sample = pixels[:: len(pixels) // NOISE_SAMPLE | 1]
    collisions = sum(count * (count - 1) for count in Counter(sample).values())
    return 256 * collisions < NOISE_COLLISIONS * len(sample) ** 2
