"""Find and inflate deflate streams, and have them deflated again to the same bits."""

import functools
import struct
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import INFLATE, SCREEN_STREAMS
from ctwzip.layers.base import Hint
from ctwzip.layers.deflate import gains
from ctwzip.layers.deflate.corrections import CUT, Corrector, Stream
from ctwzip.layers.deflate.guessing import Guesser
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Report
from ctwzip.layers.deflate.profiles import LOOKAHEAD, WINDOW_BITS, Profile
from ctwzip.layers.unwrapping.base import DEFLATE, Note, Opening, Resumption, Unwrapper
from ctwzip.native import Buffer

REPORT = struct.Struct(f"{len(Report._fields)}q")
FLUSH = b"\0\0\xff\xff"  # how an empty stored block ends
# Text has a zlib header by chance now and then, as in "(S". zlib dismisses these, so that a checkout
# need not compile the inflater for them.
FREE_DISMISSALS = 64


class _Midway(NamedTuple):
    first_bit: int  # of the carry
    history: bytes
    window_bits: int


class Deflate(Unwrapper):
    _dismissed = 0

    @functools.cached_property
    def _buffers(self) -> tuple[Buffer, Buffer, Buffer]:
        plain = Buffer(max(self.room, layout.CHANCE_OUTPUT) + layout.WINDOW + layout.MAX_MATCH + layout.SLACK)
        return plain, Buffer(4 * (len(plain) + 2 * layout.LONGEST_HEAD)), Buffer(layout.TABLE_BYTES)

    @functools.cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.room, self.advance)

    @functools.cached_property
    def _corrector(self) -> Corrector:
        return Corrector(self.room)

    def find(self, data: bytes, at: int) -> int:
        while (at := self._next(data, at)) < len(data) and _is_chance(data, at):
            at += 1
        return at

    def _next(self, data: bytes, at: int) -> int:
        while self._dismissed < FREE_DISMISSALS:
            at = SCREEN_STREAMS(data, at)
            if len(data) - at < layout.SIGNATURE_BYTES:
                return len(data)
            if not _is_chance(data, at):
                break
            at, self._dismissed = at + 1, self._dismissed + 1
        status, report = self._inflate(data, at, -1, layout.CHANCE_OUTPUT)
        return len(data) if status == layout.NOTHING else report.signature

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        first_bit, history, window_bits = resumption.state or _Midway(0, b"", WINDOW_BITS[-1])
        if resumption.state:
            self._buffers[0].view[: len(history)] = history
            status, report = self._inflate(data, 8 * at + first_bit, len(history), len(history) + limit)
        else:
            status, report = self._inflate(data, at, -2, limit)
            if report.wrapper == layout.ZLIB:
                window_bits = max(8 + (data[at] >> 4), WINDOW_BITS[0])
        start, is_whole = at if resumption.state else report.start, status == layout.COMPLETE
        plain = bytes(self._buffers[0].view[: report.plain_size])
        if status in (layout.NOTHING, layout.BROKEN) or start > len(data):
            return Opening(at, content=plain, is_cut=status == layout.STARVED and goes_on)
        stop = len(data) if status == layout.STARVED else -(-report.stop_bit // 8)
        trailer = trailer_of(report.wrapper, plain) if is_whole else b""
        trailer = trailer if data.startswith(trailer, stop) else b""
        end = (
            stop + len(trailer) if is_whole else report.tail_bit // 8 if len(plain) > len(history) else start
        )
        stream = Stream(
            script=bytes(self._buffers[1].view[: 4 * report.script_size]),
            history=len(history),
            carry_bits=8 * len(resumption.carry) - first_bit,
            ending=report.wrapper if trailer else layout.BARE if is_whole else CUT,
            match_bits=report.match_bits,
            window_bits=min(window_bits, _likely_window_bits(report)),
            has_flushes=data.find(FLUSH, start, end) >= 0,
        )
        following = None
        if is_cut := status == layout.FULL or (goes_on and not is_whole):
            carry, first_bit = _carry_after(data, stop, report)
            following = Resumption(DEFLATE, _Midway(first_bit, plain[-layout.WINDOW :], window_bits), carry)
        if history and (resumption.inner or gains.is_noise(history)):
            plain = self._only_needed(history) + plain[len(history) :]
        return Opening(max(stop, end), start, end, plain, stream, len(history), None, None, is_cut, following)

    def _inflate(self, data: bytes, at: int, history: int, size: int) -> tuple[int, Report]:
        plain, script, state = self._buffers
        status = INFLATE(data, at, history, plain.part(0, size + layout.SLACK), script, state)
        return status, Report(*REPORT.unpack_from(state.view))

    def _only_needed(self, history: bytes) -> bytes:
        """Zero what no match refers to.

        A history that has been opened in its turn is nowhere to copy from.
        """
        needed = self._buffers[2].view[REPORT.size : REPORT.size + len(history)]
        return (int.from_bytes(history) & int.from_bytes(needed)).to_bytes(len(history))

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        stream: Stream = opening.facts
        own, is_file = gains.likely_gain(opening.content, stream, original, hints)
        if gain + own <= 0:
            return None
        profile, code = self._guesser.corrections(stream, opening.content)
        if code is None:
            return None
        record = b"".join(map(pack_varint, (stream.carry_bits, stream.history, stream.ending)))
        return Note(record + profile.packed() + code, own - len(code), is_file)

    def restore(self, content: bytes, record: FieldReader) -> tuple[Iterable[bytes], int]:
        carry_bits, history, ending = record.varint(), record.varint(), record.varint()
        if history > min(len(content), layout.WINDOW) or ending > CUT:
            raise CorruptError("a deflate stream's record is out of range")
        profile, code = Profile.unpack(record.take(2)), bytes(record.rest())
        self._corrector.load(content)
        bits = self._corrector.decode(code, profile, history, -carry_bits % 8, ending == CUT, self.advance)
        return (bits, trailer_of(ending, content)), -(-carry_bits // 8)


def trailer_of(wrapper: int, plain: bytes) -> bytes:
    """Return what a wrapper puts after its stream, where that follows from the plain bytes."""
    if wrapper == layout.GZIP:
        return struct.pack("<II", zlib.crc32(plain), len(plain))
    return struct.pack(">I", zlib.adler32(plain)) if wrapper == layout.ZLIB else b""


def _is_chance(data: bytes, at: int) -> bool:
    """Is this a zlib header with no stream behind it?"""
    try:
        if data[at] & 15 == zlib.DEFLATED:
            zlib.decompressobj(-zlib.MAX_WBITS).decompress(
                data[at + 2 : at + layout.CHANCE_BYTES // 2], layout.CHANCE_OUTPUT // 2
            )
    except zlib.error:
        return True
    return False


def _likely_window_bits(report: Report) -> int:
    """Only zlib's own wrapper tells the size of the window.

    A long stream without far matches had a small one.
    """
    bits = max((report.farthest + LOOKAHEAD - 1).bit_length(), WINDOW_BITS[0])
    return bits if report.plain_size > 4 << bits else WINDOW_BITS[-1]


def _carry_after(data: bytes, stop: int, report: Report) -> tuple[bytes, int]:
    """Return the cut block's head with the bits up to `stop` not yet read; and their first bit."""
    head, head_bits = _bits(data, report.head_bit, report.body_bit), report.body_bit - report.head_bit
    if left := report.stored_left:
        head, head_bits = head & 1 | left << 8 | (left ^ 0xFFFF) << 24, 40
    bits = head_bits + 8 * stop - report.stop_bit
    first_bit = -bits % 8
    value = head | _bits(data, report.stop_bit, 8 * stop) << head_bits
    return (value << first_bit).to_bytes((first_bit + bits) // 8, "little"), first_bit


def _bits(data: bytes, start: int, end: int) -> int:
    return int.from_bytes(data[start // 8 : end // 8 + 1], "little") >> start % 8 & (1 << (end - start)) - 1
