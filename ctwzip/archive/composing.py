"""Compose the headers of one member of a POSIX tar.

`tarfile` rounds times, writes no holes, and changes the bytes of a long name to suit the locale.
"""

import functools
import os
import posixpath
import stat

from ctwzip.archive.accounts import account_name
from ctwzip.archive.headers import (
    CHECKSUM,
    NANOSECONDS,
    PAX,
    POSIX_MAGIC,
    USTAR,
    PaxRecords,
    UstarFields,
    checksum_of,
)
from ctwzip.archive.member import SECTOR, TYPE_FLAGS, Kind
from ctwzip.archive.pax_attributes import attribute_records
from ctwzip.archive.tree import FoundFile

_NAME_SIZE, _PREFIX_SIZE, _ACCOUNT_SIZE = 100, 155, 31
_SHORT, _LONG = 8, 12  # the sizes of the fields for numbers


def compose(
    file: FoundFile, kind: Kind, owners: tuple[int, int], extents: list[range] | None = None
) -> bytes:
    """Return all that precedes a member's data. `extents` are those of a regular file."""
    status, records = file.status, PaxRecords()
    name = os.fsencode(file.name) + b"/" * (kind == "folder")
    size, sparse_map = sum(map(len, extents or ())), b""
    if extents is not None and size < status.st_size:
        records |= {b"GNU.sparse.major": b"1", b"GNU.sparse.minor": b"0", b"GNU.sparse.name": name}
        records[b"GNU.sparse.realsize"] = b"%d" % status.st_size
        # A tar that knows no holes must not take the map and the data for the file.
        name = posixpath.join(posixpath.dirname(name), b"GNUSparseFile.0", posixpath.basename(name))
        sparse_map = _sparse_map(extents, status.st_size)
    prefix, name = _split(name, records)
    device = (os.major(status.st_rdev), os.minor(status.st_rdev)) if kind.endswith("dev") else (0, 0)
    fields = _BLANK._replace(
        name=name,
        prefix=prefix,
        flag=TYPE_FLAGS[kind],
        mode=_number(stat.S_IMODE(status.st_mode), _SHORT),
        size=_fit_number(size + len(sparse_map), _LONG, b"size", records),
        mtime=_fit_time(status.st_mtime_ns, records),
        target=_fit_text(os.fsencode(file.target), _NAME_SIZE, b"linkpath", records),
        uid=_fit_number(owners[0], _SHORT, b"uid", records),
        gid=_fit_number(owners[1], _SHORT, b"gid", records),
        uname=_fit_text(account_name("user", owners[0]), _ACCOUNT_SIZE, b"uname", records),
        gname=_fit_text(account_name("group", owners[1]), _ACCOUNT_SIZE, b"gname", records),
        major=_number(device[0], _SHORT),
        minor=_number(device[1], _SHORT),
    )
    return _extended(attribute_records(file.attributes) | records) + _sector(fields) + sparse_map


def padding(size: int) -> bytes:
    return bytes(-size % SECTOR)


def _split(name: bytes, records: PaxRecords) -> tuple[bytes, bytes]:
    """A name that can be cut at a slash to fit two fields needs no record."""
    if len(name) <= _NAME_SIZE:
        return b"", name
    cut = name.find(b"/", len(name) - _NAME_SIZE - 1, len(name) - 1)
    if 0 < cut <= _PREFIX_SIZE:
        return name[:cut], name[cut + 1 :]
    return b"", _fit_text(name, _NAME_SIZE, b"path", records)


def _fit_text(text: bytes, size: int, keyword: bytes, records: PaxRecords) -> bytes:
    if len(text) > size:
        records[keyword] = text
    return text[:size].rstrip(b"/") if keyword in records else text  # a slash would make it a folder


def _fit_number(number: int, size: int, keyword: bytes, records: PaxRecords) -> bytes:
    if 0 <= number < 8 ** (size - 1):
        return _number(number, size)
    records[keyword] = b"%d" % number
    return _number(0, size)


def _fit_time(nanoseconds: int, records: PaxRecords) -> bytes:
    field = _fit_number(nanoseconds // NANOSECONDS, _LONG, b"mtime", records)
    if nanoseconds % NANOSECONDS:
        # With all nine digits the record keeps its length, so its header is the same for member after member.
        records[b"mtime"] = b"-" * (nanoseconds < 0) + b"%d.%09d" % divmod(abs(nanoseconds), NANOSECONDS)
    return field


def _number(number: int, size: int) -> bytes:
    if number < 8 ** (size - 1):
        return b"%0*o" % (size - 1, number)
    return b"\x80" + number.to_bytes(size - 1)  # GNU's form. Only a device's number has no record instead


def _sector(fields: UstarFields) -> bytes:
    header = USTAR.pack(*fields)
    return b"%b%06o\0 %b" % (header[: CHECKSUM.start], checksum_of(header), header[CHECKSUM.stop :])


def _extended(records: PaxRecords) -> bytes:
    if not records:
        return b""
    data = b"".join(map(_record, records, records.values()))
    return _extended_header(len(data)) + data + padding(len(data))


@functools.lru_cache
def _extended_header(size: int) -> bytes:
    return _sector(_BLANK._replace(name=b"././@PaxHeader", flag=PAX, size=_number(size, _LONG)))


def _record(keyword: bytes, value: bytes) -> bytes:
    """It begins with its own length, whose digits count too."""
    rest = b" %b=%b\n" % (keyword, value)
    return b"%d%b" % (len(rest) + len(str(len(rest) + len(str(len(rest))))), rest)


def _sparse_map(extents: list[range], size: int) -> bytes:
    """GNU tar takes a file's size from the end of the last extent, so an empty one follows them all."""
    pairs = [b"%d\n%d\n" % (extent.start, len(extent)) for extent in [*extents, range(size, size)]]
    lines = b"%d\n" % len(pairs) + b"".join(pairs)
    return lines + padding(len(lines))


_BLANK = UstarFields._make(b"" for _ in UstarFields._fields)._replace(
    magic=POSIX_MAGIC,
    version=b"00",
    mode=_number(0o600, _SHORT),
    uid=_number(0, _SHORT),
    gid=_number(0, _SHORT),
    mtime=_number(0, _LONG),
)
