"""Turn files into the bytes of a POSIX tar."""

import errno
import os
import stat
from collections.abc import Generator, Iterator, Sequence

from ctwzip.archive.arguments import Observer
from ctwzip.archive.audience import Audience
from ctwzip.archive.composing import compose, padding
from ctwzip.archive.member import FILE_TYPES, SECTOR, Kind, sectors
from ctwzip.archive.tree import FoundFile, recordable_attributes
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.holes import data_extents, read_extents
from ctwzip.files.inputs import fingerprint
from ctwzip.files.nofollow import open_below

_CHUNK_SIZE = 1 << 20
_END = bytes(2 * SECTOR)
_RECORD_SIZE = 20 * SECTOR  # a tar is a whole number of these
_KINDS = {file_type: kind for kind, file_type in FILE_TYPES.items()}
_CHANGED = "it changed while it was being read"


class TarWriter:
    """A file that fails is reported, and the tar stays valid. `user` and `group` replace the files' own."""

    def __init__(self, observer: Observer, audience: Audience, user: int | None, group: int | None) -> None:
        self._observer = observer
        self._audience = audience
        self._user, self._group = user, group
        self._first_names: dict[tuple[int, int], str] = {}  # of files with hard links, by device and inode

    def chunks(self, files: Sequence[FoundFile]) -> Iterator[bytes]:
        """Yield the tar, in pieces large enough for the encoder to take cheaply."""
        pending, size = bytearray(), 0
        for file in files:
            for piece in self._member(file):
                pending += piece
                size += len(piece)
                if len(pending) >= _CHUNK_SIZE:
                    yield bytes(pending)
                    pending.clear()
        yield bytes(pending) + _END + bytes(-(size + len(_END)) % _RECORD_SIZE)

    def _member(self, file: FoundFile) -> Iterator[bytes]:
        status, errors = file.status, list[Exception]()
        try:
            if first_name := self._first_names.get((status.st_dev, status.st_ino)):
                yield self._headers(file._replace(target=first_name, attributes={}), "hardlink")
            elif stat.S_ISREG(status.st_mode):
                status = yield from self._regular(file, errors)
            else:
                yield self._headers(file, "symlink" if file.target else _KINDS[stat.S_IFMT(status.st_mode)])
        except (OSError, Refusal) as error:
            errors.append(error)
        else:
            if status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode):
                self._first_names.setdefault((status.st_dev, status.st_ino), file.name)
            self._observer.on_member(file.name)
        for each in errors:
            self._observer.on_error(each)

    def _regular(self, file: FoundFile, errors: list[Exception]) -> Generator[bytes, None, os.stat_result]:
        """Return the status of what was read, which may be newer than the file that was found."""
        with open_below(file.path, file.depth) as descriptor:
            source = Channel(descriptor, file.path)
            if not source.is_regular:
                raise Refusal("skipped: it is no longer a regular file", file.path)
            attributes = recordable_attributes(descriptor, file.path, errors.append)
            self._audience.narrow_to_readers(source.status, attributes)
            extents = data_extents(source)
            yield self._headers(file._replace(status=source.status, attributes=attributes), "file", extents)
            yield from _data(source, extents)
        return source.status

    def _headers(self, file: FoundFile, kind: Kind, extents: list[range] | None = None) -> bytes:
        user = file.status.st_uid if self._user is None else self._user
        return compose(
            file, kind, (user, file.status.st_gid if self._group is None else self._group), extents
        )


def _data(source: Channel, extents: list[range]) -> Iterator[bytes]:
    """Yield as many bytes as the header has promised, whatever happens, and only then raise."""
    size = left = sum(map(len, extents))
    failure = None
    try:
        for _, data in read_extents(source, extents):
            left -= len(data)
            yield data
        with errors_naming(source.name):
            source.seek(source.status.st_size)
            if (
                left
                or source.read(1)
                or fingerprint(os.fstat(source.descriptor)) != fingerprint(source.status)
            ):
                failure = _CHANGED
    except OSError as error:
        failure = error.strerror
    for start in range(0, left, _CHUNK_SIZE):
        yield bytes(min(left - start, _CHUNK_SIZE))
    yield padding(size)
    if left:
        cause = f"{failure}; the packed copy ends in {left} zeros that stand for unread bytes"
        raise OSError(errno.EIO, cause, source.name)
    if failure is not None:
        raise Refusal(f"{failure}; the packed copy may be inconsistent", source.name)


def estimated_size(files: Sequence[FoundFile]) -> int:
    """That of the tar, but for long names and attributes."""
    headers = sum(3 if file.status.st_mtime_ns % 10**9 else 1 for file in files)
    regular = (file.status for file in files if stat.S_ISREG(file.status.st_mode))
    data = {(each.st_dev, each.st_ino): _estimated_sectors(each) for each in regular}
    return SECTOR * (headers + sum(data.values())) + len(_END)


def _estimated_sectors(status: os.stat_result) -> int:
    """A file system that compresses also takes less room than the size, but seldom so much less."""
    whole = sectors(status.st_size)
    on_disk: int = getattr(status, "st_blocks", whole)
    return on_disk if 8 * on_disk < whole else whole
