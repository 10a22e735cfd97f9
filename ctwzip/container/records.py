"""The records of the format, to bytes and back."""

import struct
import zlib
from typing import NamedTuple, TypeAlias

from ctwzip.coding.varint import pack_varint, unpack_varint
from ctwzip.container import version2
from ctwzip.container.escape import LINK_SIZE, hide, reveal
from ctwzip.container.frame import (
    CHECKSUM_SIZE,
    MAGIC,
    Frame,
    damaged,
    pack_checksum,
    pack_frame,
    peek_frame,
    truncated,
    verify_frame,
)
from ctwzip.container.groups import MAX_GROUP_SIZE, WHOLE_SHARE, Group, Shape
from ctwzip.container.source import Source
from ctwzip.container.steps import Sharing, Step
from ctwzip.errors import CorruptError, LimitError, UnsupportedError

MAX_BLOCK_SIZE = 1 << 27
MAX_WINDOW = 1 << 36
MAX_FIELDS_SIZE = 256  # of any record, beside its payload
_MAX_LAYERED_PAYLOAD = 2 * MAX_BLOCK_SIZE - 1  # as far as a link reaches

# A tag is three bits of version, three of kind, and two flags.
WHOLE, START, BLOCK, SKIPPABLE, END, RECOVERY, MARK = (kind << 2 for kind in range(7))
HIDDEN, HAS_DICTIONARY = 1, 2
_IS_FIRST, _IS_LAST = 1, 2  # the flags of a recovery record
_KIND, _FLAGS = 0x1C, HIDDEN | HAS_DICTIONARY
_ALLOWED_FLAGS = {(version, kind): _FLAGS for version in (1, 2, 3) for kind in (WHOLE, BLOCK)}
_ALLOWED_FLAGS |= {(1, START): 0, (1, SKIPPABLE): HIDDEN, (1, END): 0, (3, RECOVERY): _FLAGS, (3, MARK): 0}
VERSION = 3  # the latest. A record has the earliest that knows it
MARK_TAG, RECOVERY_TAGS = 3 << 5 | MARK, [3 << 5 | RECOVERY | flags for flags in range(4)]
OPENING_TAGS = [  # an archive begins with one of these
    version << 5 | kind | flags
    for (version, kind), allowed in _ALLOWED_FLAGS.items()
    for flags in range(allowed + 1)
    if kind in (WHOLE, START, MARK)
]
_HAS_SHARING = 0x80  # beside the number of layers

_DICTIONARY_ID_SIZE = 4
_MAX_VARINT_SIZE = 9


class Coding(NamedTuple):
    """How to turn a payload into the original bytes, and check them."""

    method: int
    parameter: int
    size: int
    checksum: int
    dictionary: bytes | None
    steps: tuple[Step, ...] = ()
    sharing: Sharing | None = None
    parts: int | None = None  # only in version 2

    @property
    def is_bare(self) -> bool:
        return not self.steps and self.sharing is None and self.parts is None


class Payload(NamedTuple):
    """Where a payload lies, from the start of its record."""

    start: int
    stop: int
    hidden: bool
    checksum: int | None  # None inside a frame, whose own checksum covers it


class Whole(NamedTuple):
    """A stream of one block."""

    coding: Coding
    payload: Payload


class Start(NamedTuple):
    stream: int


class Block(NamedTuple):
    stream: int
    chain: int  # the checksum of the start or block record before this one
    offset: int  # of its original bytes within the stream's
    coding: Coding
    payload: Payload


class Skippable(NamedTuple):
    purpose: int
    payload: Payload


class End(NamedTuple):
    stream: int
    chain: int
    size: int  # of the stream's original bytes
    position: int  # of this record within the stream
    index_position: int  # likewise; 0 without an index


class Mark(NamedTuple):
    """Says that recovery records will follow."""

    share: int


class Recovery(NamedTuple):
    group: Group
    number: int  # within the group's set of records

    def set_start(self, position: int) -> int:
        """Where the group ends and its records begin, if this one lies at `position`."""
        return position - self.number * self.group.shape.record_size


Content: TypeAlias = Whole | Start | Block | Skippable | End | Mark | Recovery


class Record(NamedTuple):
    content: Content
    position: int
    size: int  # a block's payload included
    checksum: int


def pack_whole(coding: Coding, payload: bytes) -> bytes:
    flags, fields, payload = _pack_coding(coding, payload)
    return pack_frame(WHOLE | flags, fields, payload)


def pack_start(stream: int) -> bytes:
    return pack_frame(1 << 5 | START, pack_checksum(stream))


def pack_block(stream: int, chain: int, offset: int, coding: Coding, payload: bytes) -> tuple[bytes, bytes]:
    """Return the record, and the payload as it must follow."""
    flags, fields, payload = _pack_coding(coding, payload)
    place = struct.pack("<II", stream, chain) + pack_varint(offset)
    extent = pack_varint(len(payload)) + pack_checksum(zlib.crc32(payload))
    return pack_frame(BLOCK | flags, place, extent, fields), payload


def pack_skippable(purpose: int, payload: bytes) -> bytes:
    flags, payload = _without_magic(payload)
    return pack_frame(1 << 5 | SKIPPABLE | flags, bytes([purpose]), payload)


def pack_end(end: End) -> bytes:
    sizes = (end.size, end.position, end.index_position)
    return pack_frame(1 << 5 | END, struct.pack("<II", end.stream, end.chain), *map(pack_varint, sizes))


def pack_mark(share: int) -> bytes:
    return pack_frame(MARK_TAG, struct.pack("<H", share))


def pack_recovery(group: Group, number: int, payload: bytes) -> bytes:
    """A link would change the record's size, so a mask hides the magic. No place rules out two masks."""
    mask = 0
    while MAGIC in (masked := _masked(payload, mask)):
        mask += 1
    tag = RECOVERY_TAGS[_IS_FIRST * group.is_first | _IS_LAST * group.is_last]
    return pack_frame(tag, struct.pack("<HIIIB", *group[:3], number, mask), masked)


def recovery_payload(record: bytes, shape: Shape) -> bytes:
    masked = record[-CHECKSUM_SIZE - shape.payload_size - 1 : -CHECKSUM_SIZE]
    return _masked(masked[1:], masked[0])


def _masked(payload: bytes, mask: int) -> bytes:
    return bytes(byte ^ mask for byte in payload) if mask else payload


def _without_magic(payload: bytes) -> tuple[int, bytes]:
    return (HIDDEN, hide(payload)) if MAGIC in payload else (0, payload)


def _pack_coding(coding: Coding, payload: bytes) -> tuple[int, bytes, bytes]:
    """Return the tag's version and flags, the fields, and the payload as it must stand."""
    size = pack_varint(coding.size - len(payload) if coding.is_bare else coding.size)
    fields = bytes([coding.method, coding.parameter]) + size + pack_checksum(coding.checksum)
    fields += coding.dictionary or b""
    if not coding.is_bare:
        fields += bytes([len(coding.steps) | _HAS_SHARING * bool(coding.sharing)])
        for layer, _, rest_size, extent in coding.steps:
            fields += bytes([layer]) + pack_varint(rest_size) + pack_varint(extent)
        if coding.sharing:
            fields += b"".join(map(pack_varint, coding.sharing[:-1])) + pack_checksum(coding.sharing.checksum)
    flags, payload = _without_magic(payload)
    flags |= (1 if coding.is_bare else VERSION) << 5 | HAS_DICTIONARY * (coding.dictionary is not None)
    return flags, fields, payload


def peek_record(source: Source) -> Record:
    """Check and parse the record that the source stands at, without moving."""
    frame = peek_frame(source)
    has_fields_only = frame.tag >> 5 <= VERSION and frame.tag & _KIND in (START, BLOCK, END, MARK)
    if has_fields_only and frame.body.stop - frame.body.start > MAX_FIELDS_SIZE:
        raise damaged(source.position, "a record is too long for its kind")
    checksum = verify_frame(source, frame)
    content = parse_content(source, frame)
    size = content.payload.stop if isinstance(content, Block) else frame.size
    return Record(content, source.position, size, checksum)


def peek_payload(source: Source, payload: Payload) -> bytes:
    """Check and return the payload of the record that the source stands at, without moving."""
    if not source.fill(payload.stop):
        raise truncated(source)
    data = source.copy(payload.start, payload.stop)
    if payload.checksum is not None and zlib.crc32(data) != payload.checksum:
        raise damaged(source.position, "a block's payload fails its checksum")
    revealed = reveal(data) if payload.hidden else data
    if revealed is None:
        raise damaged(source.position, "a payload has an invalid link")
    return revealed


def parse_content(source: Source, frame: Frame) -> Content:
    """Parse the body of a frame in the source's buffer."""
    version, kind, flags = frame.tag >> 5, frame.tag & _KIND, frame.tag & _FLAGS
    if (version, kind) not in _ALLOWED_FLAGS or flags & ~_ALLOWED_FLAGS[version, kind]:
        novelty = f"record type {frame.tag:#04x}" if 0 < version <= VERSION else f"format version {version}"
        raise UnsupportedError(f"{novelty} at offset {source.position} needs a newer ctwzip")
    fields = _Fields(source, frame)
    if kind == SKIPPABLE:
        return Skippable(fields.integer(1), fields.rest())
    if kind == WHOLE:
        return Whole(*fields.coding(None))
    if kind == RECOVERY:
        return fields.recovery()
    content: Content
    if kind == MARK:
        content = Mark(fields.share())
    elif kind == START:
        content = Start(fields.integer(4))
    elif kind == END:
        content = End(fields.integer(4), fields.integer(4), fields.varint(), fields.varint(), fields.varint())
    else:
        stream, chain, offset, length = fields.integer(4), fields.integer(4), fields.varint(), fields.varint()
        payload = Payload(frame.size, frame.size + length, bool(flags & HIDDEN), fields.integer(4))
        content = Block(stream, chain, offset, *fields.coding(payload))
    fields.expect_end()
    return content


class _Fields:
    """Reads a record's fields in order."""

    def __init__(self, source: Source, frame: Frame) -> None:
        self._frame = frame
        self._position = source.position
        self._at: int = frame.body.start
        self._data = source.copy(0, min(frame.body.stop, self._at + MAX_FIELDS_SIZE))

    def raw(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._data):
            raise damaged(self._position, "a record is too short for its kind")
        return self._data[self._at - size : self._at]

    def integer(self, size: int) -> int:
        return int.from_bytes(self.raw(size), "little")

    def varint(self) -> int:
        unpacked = unpack_varint(self._data, self._at, _MAX_VARINT_SIZE)
        if unpacked is None:
            raise damaged(self._position, "a record holds an invalid number")
        value, self._at = unpacked
        return value

    def rest(self) -> Payload:
        return Payload(self._at, self._frame.body.stop, bool(self._frame.tag & HIDDEN), None)

    def share(self) -> int:
        if not 0 < (share := self.integer(2)) <= WHOLE_SHARE:
            raise damaged(self._position, "a share of recovery records is impossible")
        return share

    def recovery(self) -> Recovery:
        is_first, is_last = bool(self._frame.tag & _IS_FIRST), bool(self._frame.tag & _IS_LAST)
        group, number = (
            Group(self.share(), self.integer(4), self.integer(4), is_first, is_last),
            self.integer(4),
        )
        if 0 < group.size <= MAX_GROUP_SIZE:
            shape = group.shape
            if number < shape.records and self._frame.size == shape.record_size:
                return Recovery(group, number)
        raise damaged(self._position, "a recovery record does not fit its group")

    def coding(self, payload: Payload | None) -> tuple[Coding, Payload]:
        """Read the coding of a payload. None stands for the payload that follows these fields."""
        (method, parameter), stated, checksum = self.raw(2), self.varint(), self.integer(4)
        dictionary = self.raw(_DICTIONARY_ID_SIZE) if self._frame.tag & HAS_DICTIONARY else None
        coding, version = Coding(method, parameter, stated, checksum, dictionary), self._frame.tag >> 5
        if version > 1:
            coding = self._layers(coding) if version == VERSION else self._layers_of_version_2(coding)
        payload = payload or self.rest()
        length = payload.stop - payload.start - LINK_SIZE * payload.hidden
        if length < 0:
            raise damaged(self._position, "a payload has an invalid link")
        if version == 1:
            coding = coding._replace(size=length + stated)
        elif length + LINK_SIZE > _MAX_LAYERED_PAYLOAD:
            raise damaged(self._position, "a block's payload is too long")
        if (largest := max([coding.size, *(step.rest_size for step in coding.steps)])) > MAX_BLOCK_SIZE:
            raise LimitError(
                f"the block at offset {self._position} claims {largest} bytes, "
                f"and the largest allowed is {MAX_BLOCK_SIZE >> 20} MiB"
            )
        return coding, payload

    def _layers(self, coding: Coding) -> Coding:
        count, size, steps = self.integer(1), coding.size, []
        for _ in range(count & ~_HAS_SHARING):
            steps.append(Step(self.integer(1), size, size := self.varint(), self.varint()))
        return coding._replace(steps=tuple(steps), sharing=self._sharing() if count & _HAS_SHARING else None)

    def _layers_of_version_2(self, coding: Coding) -> Coding:
        parts = self.integer(1)
        if parts >= 2 * version2.HAS_SHARING:
            raise UnsupportedError(f"the layers of the block at offset {self._position} need a newer ctwzip")
        sizes = self.varint(), self.varint(), self.varint()
        sharing = self._sharing() if parts & version2.HAS_SHARING else None
        try:
            return coding._replace(
                steps=version2.steps_of(parts, coding.size, *sizes), sharing=sharing, parts=parts
            )
        except CorruptError as error:
            raise damaged(self._position, str(error)) from None

    def _sharing(self) -> Sharing:
        sharing = Sharing(self.varint(), self.varint(), self.varint(), self.varint(), self.integer(4))
        if sharing.size > MAX_BLOCK_SIZE or not sharing.reach <= sharing.window <= MAX_WINDOW:
            raise damaged(self._position, "a block reaches outside its window")
        return sharing

    def expect_end(self) -> None:
        if self._at != self._frame.body.stop:
            raise damaged(self._position, "a record is too long for its kind")
