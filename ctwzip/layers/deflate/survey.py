"""Find the parts of some data, and the parts within those, inflating no more than is allowed."""

from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.layers.deflate import chunks, rows
from ctwzip.layers.deflate.inflater import Inflater, carry_after, trailer_of
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Report
from ctwzip.layers.deflate.limits import MAX_EXPANSION, MAX_NESTING
from ctwzip.layers.deflate.parts import Chunks, ChunksRest, Part, Rest, RowsRest, Stream, StreamRest
from ctwzip.layers.deflate.profiles import WINDOW_BITS
from ctwzip.native.chunked import Progress

ZLIB_HEADER_BYTES = 2
AT_THE_START = 1024  # plain bytes; a cut before an inner stream leaves up to a match's length before it


class OutOfRoomError(Exception):
    """The data holds more than the survey may inflate."""


class Find(NamedTuple):
    """What came of one signature."""

    end: int  # where the search goes on
    part: Part | None = None
    cut: bool = False  # by the data's end
    rest: Rest | None = None


class Scope(NamedTuple):
    """Where some data stands."""

    goes_on: bool  # more data will follow, so what is cut short is not damaged
    nesting: int = 0  # streams around it


class Survey:
    """`spent` counts what was inflated, at every depth and also in vain, so `room` bounds time and memory."""

    def __init__(self, room: int, progress: Progress | None = None) -> None:
        self.room, self.spent, self._inflater = room, 0, Inflater(room)
        self._progress = progress  # is told of no bytes, but may abandon the survey
        self._outer: tuple[bytes, int, StreamRest] | None = None  # the latest outermost stream, and its start
        self._inner_at = 0  # the latest signature in that stream's content

    def cut_before_inner(self) -> int:
        """Return where to cut the latest outermost stream so that the latest one within it is left out.

        That is 0 if there is none, or if nothing comes before it.
        """
        if self._outer is None:
            return 0
        data, start, rest = self._outer
        if self._inner_at < len(rest.history) + AT_THE_START:
            return 0
        size = self._inflater.bytes_for(data, 8 * start + rest.first_bit, rest.history, self._inner_at)
        return max(size - len(rest.carry), 0)

    def finds(self, data: bytes, rest: Rest | None, scope: Scope, at: int = 0) -> Iterator[Find]:
        """Resume `rest` at `at`, then follow each signature up to the first part that is cut."""
        find = Find(at)
        if isinstance(rest, StreamRest):
            yield (find := self._resume_stream(data, at, rest, scope))
        elif isinstance(rest, ChunksRest):
            yield (find := self._chunks(data, at, rest, scope))
        while not find.cut and scope.nesting < MAX_NESTING:
            if self._progress:
                self._progress(0)
            status, report = self._inflater.search(data, find.end)
            if status == layout.NOTHING:
                return
            if scope.nesting == 1:
                self._inner_at = report.signature
            if report.wrapper == layout.PNG:
                find = self._png(data, report.start, scope)
            else:
                find = self._stream(data, status, report, _fresh(data, report.start, report.wrapper), scope)
            yield (find := find._replace(end=max(find.end, report.signature + 1)))

    def _within(
        self, content: bytes, at: int, rest: Rest | None, scope: Scope
    ) -> tuple[tuple[Part, ...], Rest | None]:
        if isinstance(rest, RowsRest):
            parts, rest = rows.unfilter(content, at, rest)
            return tuple(parts), rest
        finds = list(self.finds(content, rest, scope, at))
        return tuple(find.part for find in finds if find.part), finds[-1].rest if finds else None

    def _resume_stream(self, data: bytes, at: int, rest: StreamRest, scope: Scope) -> Find:
        whole = rest.carry + data[at:]
        status, report = self._inflater.resume(whole, rest.first_bit, rest.history)
        return _placed(self._stream(whole, status, report, rest, scope), at, len(rest.carry))

    def _stream(self, data: bytes, status: int, report: Report, rest: StreamRest, scope: Scope) -> Find:
        """Make a part of what the inflater has just read."""
        if scope.nesting == 0:
            self._outer, self._inner_at = (data, report.start, rest), 0
        self.spent += max(report.plain_size, report.script_size)
        if status == layout.FULL or self.spent > self.room:
            raise OutOfRoomError
        cut = status == layout.STARVED
        if status == layout.BROKEN or (cut and not scope.goes_on):
            return Find(0)
        if report.start > len(data):
            return Find(len(data), cut=True)
        plain, history = self._inflater.plain(report), len(rest.history)
        end = report.tail_bit // 8 if cut else -(-report.stop_bit // 8)
        trailer = b"" if cut else trailer_of(rest.wrapper, plain)
        if end + len(trailer) > len(data):
            trailer = b""
        if not data.startswith(trailer, end):
            return Find(0)
        end += len(trailer)
        if not cut and len(plain) - history > MAX_EXPANSION * (end - report.start):
            return Find(end)
        carry_bits, wrapper = 8 * len(rest.carry) - rest.first_bit, rest.wrapper if trailer else layout.BARE
        stream = Stream(
            self._inflater.script(report),
            history,
            carry_bits,
            cut,
            wrapper,
            report.match_bits,
            rest.window_bits,
        )
        inner, inner_rest = self._within(plain, history, rest.inner, Scope(cut, scope.nesting + 1))
        part = Part(report.start, end, stream, plain, inner) if len(plain) > history else None
        if not cut:
            return Find(end, part)
        carry, first_bit = carry_after(data, report)
        return Find(
            len(data),
            part,
            True,
            StreamRest(inner_rest, layout.BARE, carry, first_bit, plain[-layout.WINDOW :], rest.window_bits),
        )

    def _png(self, data: bytes, at: int, scope: Scope) -> Find:
        start = chunks.find_data(data, at)
        if start is None or start >= len(data):
            return Find(at, cut=start is not None and scope.goes_on)
        stream = _fresh(data, start + chunks.HEAD.size + ZLIB_HEADER_BYTES, layout.ZLIB)
        stream = stream._replace(inner=RowsRest(rows.images_of(data, at)))
        return self._chunks(data, start, ChunksRest(stream, lead=ZLIB_HEADER_BYTES), scope)

    def _chunks(self, data: bytes, at: int, rest: ChunksRest, scope: Scope) -> Find:
        if rest.carry:
            joined = chunks.join(rest.carry + data[at:], 0, len(rest.carry), scope.goes_on)
            end = max(at + joined.end - len(rest.carry), at)
        else:
            joined = chunks.join(data, at, 0, scope.goes_on)
            end = joined.end
        cut, lead = joined.carry is not None, min(rest.lead, len(joined.content))
        inner, inner_rest = self._within(joined.content, lead, rest.inner, Scope(cut, scope.nesting))
        part = Part(at, end, Chunks(joined.record), joined.content, inner) if inner and end > at else None
        if joined.carry is None or inner_rest is None:
            return Find(end, part)
        return Find(len(data), part, True, ChunksRest(inner_rest, joined.carry, rest.lead - lead))


def _fresh(data: bytes, start: int, wrapper: int) -> StreamRest:
    """Describe the stream at `start`. A zlib header tells the size of its window."""
    if wrapper != layout.ZLIB or start > len(data):
        return StreamRest(None, wrapper)
    window_bits = 8 + (data[start - ZLIB_HEADER_BYTES] >> 4 & 7)
    return StreamRest(None, wrapper, window_bits=max(window_bits, WINDOW_BITS.start))


def _placed(find: Find, at: int, carried: int) -> Find:
    """Turn positions in a carry and the data from `at` on into positions in the data."""
    part = find.part
    if part:
        part = part._replace(start=at, end=at + part.end - carried) if part.end > carried else None
    return find._replace(end=at + max(find.end - carried, 0), part=part)
