"""Parse the headers of one member of a tar: ustar, pax or GNU.

`tarfile` cannot be fed a piece at a time, as compression needs, and it takes a damaged header for the end.
"""

import re
import struct
import zlib
from collections.abc import Generator
from typing import NamedTuple, TypeAlias, TypeVar

from ctwzip.archive.member import KINDS, NAME_CODEC, SECTOR, Kind, Member, sectors
from ctwzip.errors import CorruptError, LimitError

MAX_HEADERS_SIZE = 16 << 20  # of one member: long names, pax records and the map of a sparse file
MAX_NAME_SIZE = 1 << 16
MAX_NUMBER = (1 << 63) - 1
NANOSECONDS = 10**9
USTAR = struct.Struct("100s 8s 8s 8s 12s 12s 8s c 100s 6s 2s 32s 32s 8s 8s 155s 12x")
CHECKSUM = slice(148, 156)  # its place in a header
POSIX_MAGIC = b"ustar\0"

_Result = TypeVar("_Result")
# A parser yields how many bytes it needs next, and is sent them. So it can be pushed or pulled.
Parser: TypeAlias = Generator[int, bytes, _Result]
PaxRecords: TypeAlias = dict[bytes, bytes]  # pax keywords and their values

_EMPTY_SECTOR = bytes(SECTOR)
PAX, _SOLARIS_PAX, _PAX_GLOBAL = b"x", b"X", b"g"
_LONG_NAME, _LONG_LINK, _LABEL, _SPARSE, _DUMPED_FOLDER, _CONTINUED = b"L", b"K", b"V", b"S", b"D", b"M"
_EXTENSIONS = (PAX, _SOLARIS_PAX, _PAX_GLOBAL, _LONG_NAME, _LONG_LINK, _LABEL)
_GLOBAL_KEYWORDS = (b"path", b"linkpath", b"size", b"mtime")
_PAX_RECORD = re.compile(rb"(\d{1,9}) ([^=]+)=")
_PAX_TIME = re.compile(rb"(-?)(\d{1,18})(?:\.(\d*))?")


class UstarFields(NamedTuple):
    """Those of a header, in the order of USTAR."""

    name: bytes
    mode: bytes
    uid: bytes
    gid: bytes
    size: bytes
    mtime: bytes
    checksum: bytes
    flag: bytes
    target: bytes
    magic: bytes
    version: bytes
    uname: bytes
    gname: bytes
    major: bytes
    minor: bytes
    prefix: bytes  # of the name


class TarError(CorruptError):
    """The archive is intact, but what was compressed is no sound tar."""


class DamagedTarError(TarError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(offset, cause)

    def __str__(self) -> str:
        return "the tar inside is damaged at offset {}: {}".format(*self.args)


class TarEntry(NamedTuple):
    """A member, and what it takes to restore it."""

    member: Member
    mtime_ns: int
    data_offset: int
    data_size: int  # as stored, without the padding
    extents: list[range]  # the parts of the file that the data fills, in order. The rest is holes
    fields: UstarFields
    records: PaxRecords

    @property
    def next_offset(self) -> int:
        return self.data_offset + SECTOR * sectors(self.data_size)

    # Only restoring asks for these, so a tar that has nonsense in them can still be listed and read.
    def text(self, field: str) -> bytes:
        return self.records.get(field.encode()) or getattr(self.fields, field).partition(b"\0")[0]

    def number(self, field: str) -> int:
        given = self.records.get(field.encode())
        return _decimal(given) if given else _number(getattr(self.fields, field))


class HeaderParser:
    """Parses the member at `offset`. `defaults` holds what the tar's global headers have set so far."""

    def __init__(self, offset: int, defaults: PaxRecords) -> None:
        self._start = self._offset = offset
        self._defaults = defaults
        self._records: PaxRecords = {}
        self._sparse_map: list[int] = []  # starts and lengths, by turns

    def parse(self) -> Parser[TarEntry | None]:
        """Return None for an empty sector, of which two or more end a tar."""
        try:
            while (header := (yield from self._take(SECTOR))) != _EMPTY_SECTOR:
                fields = UstarFields._make(USTAR.unpack(header))
                _verify(header, fields.checksum)
                if fields.flag not in _EXTENSIONS:
                    return (yield from self._entry(header, fields))
                self._extend(fields.flag, (yield from self._take(_size(_number(fields.size)))))
            if self._records:
                raise ValueError("an extended header belongs to no member")
        except ValueError as error:
            raise DamagedTarError(self._start, str(error)) from None
        return None

    def _take(self, size: int) -> Parser[bytes]:
        padded = SECTOR * sectors(size)
        self._offset += padded
        if self._offset - self._start > MAX_HEADERS_SIZE:
            raise LimitError(
                f"a member's headers at offset {self._start} exceed {MAX_HEADERS_SIZE >> 20} MiB"
            )
        return (yield padded)[:size] if size else b""

    def _extend(self, flag: bytes, data: bytes) -> None:
        if flag == _LONG_NAME:
            self._records[b"path"] = data
        elif flag == _LONG_LINK:
            self._records[b"linkpath"] = data
        elif flag == _PAX_GLOBAL:
            self._defaults.update(record for record in _pax_records(data) if record[0] in _GLOBAL_KEYWORDS)
        elif flag != _LABEL:
            for keyword, value in _pax_records(data):
                self._records[keyword] = value
                if keyword in (b"GNU.sparse.offset", b"GNU.sparse.numbytes", b"GNU.sparse.map"):
                    self._sparse_map += map(_decimal, value.split(b","))

    def _entry(self, header: bytes, fields: UstarFields) -> Parser[TarEntry]:
        get = (self._defaults | self._records).get  # an empty value stands for none
        name = _string(get(b"GNU.sparse.name") or get(b"path") or _whole_name(fields))
        kind = _kind(fields.flag, name)
        data_size = _decimal(given) if (given := get(b"size")) else _size(_number(fields.size))
        size, extents = 0, list[range]()
        if kind == "file":
            size, data_size, extents = yield from self._layout(header, fields.flag, data_size)
        elif KINDS.get(fields.flag, "file") != "file":
            data_size = 0
        mtime_ns = _pax_time(given) if (given := get(b"mtime")) else _number(fields.mtime) * NANOSECONDS
        if abs(mtime_ns // NANOSECONDS) > MAX_NUMBER:
            raise ValueError("a time is impossible")
        target = _string(get(b"linkpath") or fields.target) if kind in ("symlink", "hardlink") else b""
        member = Member(
            (name.rstrip(b"/") or name[:1]).decode(*NAME_CODEC),
            kind,
            size,
            _number(fields.mode) & 0o7777,
            mtime_ns // NANOSECONDS,
            target.decode(*NAME_CODEC),
            self._start,
        )
        return TarEntry(member, mtime_ns, self._offset, data_size, extents, fields, self._records)

    def _layout(self, header: bytes, flag: bytes, data_size: int) -> Parser[tuple[int, int, list[range]]]:
        """Return a file's size, that of its data, and its extents. GNU tar has four ways to store holes."""
        records, numbers = self._records, self._sparse_map
        if flag == _SPARSE:
            size = _size(_number(header[483:495]))
            numbers = _old_sparse_map(header[386:482])
            more = header[482]
            while more:
                sector = yield from self._take(SECTOR)
                numbers += _old_sparse_map(sector[:504])
                more = sector[504]
        elif given := records.get(b"GNU.sparse.realsize") or records.get(b"GNU.sparse.size"):
            size = _decimal(given)
            if records.get(b"GNU.sparse.major") == b"1":
                start = self._offset
                numbers = yield from self._map_in_data()
                data_size -= self._offset - start
        else:
            return data_size, data_size, [range(data_size)]
        return size, data_size, _extents(numbers, size, data_size)

    def _map_in_data(self) -> Parser[list[int]]:
        """Read lines of numbers: how many extents there are, and the start and length of each."""
        lines: list[bytes] = []
        rest = b""
        while not lines or len(lines) <= 2 * _decimal(lines[0]):
            *complete, rest = (rest[-SECTOR:] + (yield from self._take(SECTOR))).split(b"\n")
            lines += complete
        return [_decimal(line) for line in lines[1 : 1 + 2 * _decimal(lines[0])]]


def checksum_of(header: bytes) -> int:
    """The sum of its bytes, with spaces for the checksum's own.

    The low half of an Adler-32 is the sum of up to 256 bytes, and is far quicker than `sum`.
    """
    parts = header[: CHECKSUM.start], header[CHECKSUM.stop : SECTOR // 2], header[SECTOR // 2 :]
    return sum(zlib.adler32(part, 0) & 0xFFFF for part in parts) + 8 * ord(" ")


def _verify(header: bytes, checksum: bytes) -> None:
    unsigned, stated = checksum_of(header), _number(checksum)
    # Some old tars summed the bytes as signed.
    if stated != unsigned and stated != unsigned - 256 * sum(byte > 127 for byte in header):
        raise ValueError("a header fails its checksum")


def _whole_name(fields: UstarFields) -> bytes:
    has_prefix = fields.magic == POSIX_MAGIC and fields.prefix[0]
    return _string(fields.prefix) + b"/" + fields.name if has_prefix else fields.name


def _kind(flag: bytes, name: bytes) -> Kind:
    if flag == _CONTINUED:
        raise ValueError("a member is continued from another volume")
    kind = KINDS.get(flag, "file")  # as POSIX asks for an unknown flag
    return "folder" if flag == _DUMPED_FOLDER or (kind == "file" and name.endswith(b"/")) else kind


def _string(field: bytes) -> bytes:
    text = field.partition(b"\0")[0]
    if len(text) > MAX_NAME_SIZE:
        raise LimitError(f"a name in the tar is longer than {MAX_NAME_SIZE >> 10} KiB")
    return text


def _number(field: bytes) -> int:
    """Octal digits or, after a byte that says so, a binary number."""
    if field[0] in (0x80, 0xFF):
        return int.from_bytes(field if field[0] == 0xFF else field[1:], signed=field[0] == 0xFF)
    digits = field.partition(b"\0")[0].strip()
    if digits.strip(b"01234567"):
        raise ValueError("a header is missing or malformed")
    return int(digits or b"0", 8)


def _decimal(digits: bytes) -> int:
    if not digits.isdigit() or len(digits) > 20:
        raise ValueError("an extended header holds a malformed number")
    return _size(int(digits))


def _size(number: int) -> int:
    if not 0 <= number <= MAX_NUMBER:
        raise ValueError("a size is impossible")
    return number


def _pax_records(data: bytes) -> Generator[tuple[bytes, bytes], None, None]:
    """Each record is its own length, a space, a keyword, `=`, a value and a newline."""
    start = 0
    while start < len(data) and data[start]:
        match = _PAX_RECORD.match(data, start)
        stop = start + int(match[1]) if match else 0
        if match is None or stop <= match.end() or data[stop - 1 : stop] != b"\n":
            raise ValueError("an extended header is malformed")
        yield match[2], data[match.end() : stop - 1]
        start = stop


def _pax_time(text: bytes) -> int:
    match = _PAX_TIME.fullmatch(text)
    if match is None:
        raise ValueError("an extended header holds a malformed time")
    sign, seconds, fraction = match.groups(b"")
    return int(sign + seconds + fraction[:9].ljust(9, b"0"))


def _old_sparse_map(fields: bytes) -> list[int]:
    return [_size(_number(fields[at : at + 12])) for at in range(0, len(fields), 12)]


def _extents(numbers: list[int], size: int, data_size: int) -> list[range]:
    pairs = zip(numbers[::2], numbers[1::2], strict=False)
    extents = [range(start, start + length) for start, length in pairs if length]
    edges = [*(edge for extent in extents for edge in (extent.start, extent.stop)), size]
    if edges != sorted(edges) or sum(map(len, extents)) != data_size:
        raise ValueError("the map of a sparse file is impossible")
    return extents
