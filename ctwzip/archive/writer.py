"""Turn files into the bytes of a POSIX tar."""

import contextlib
import functools
import os
import stat
import tarfile
from collections.abc import Callable, Iterator, Sequence

from ctwzip.archive.member import NAME_CODEC, SECTOR, sectors
from ctwzip.archive.tree import Item
from ctwzip.files.channel import Channel
from ctwzip.files.errors import OnError, Refusal, errors_naming
from ctwzip.files.inputs import fingerprint

_READ_SIZE = 1 << 20
_END = bytes(2 * SECTOR)
_TYPES = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
    stat.S_IFIFO: tarfile.FIFOTYPE,
    stat.S_IFCHR: tarfile.CHRTYPE,
    stat.S_IFBLK: tarfile.BLKTYPE,
}
# In case a link or a FIFO has taken a file's place since it was found.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


class TarWriter:
    """A file that fails goes to `on_error`, and the tar stays valid."""

    def __init__(self, on_error: OnError, on_member: Callable[[str], object] | None = None) -> None:
        self._on_error = on_error
        self._on_member = on_member
        self._first_names: dict[tuple[int, int], str] = {}  # of files with hard links, by device and inode

    def chunks(self, items: Sequence[Item]) -> Iterator[bytes]:
        """Yield the tar, in pieces large enough for the encoder to take cheaply."""
        pending, size = bytearray(), 0
        for item in items:
            for piece in self._member(item):
                pending += piece
                size += len(piece)
                if len(pending) >= _READ_SIZE:
                    yield bytes(pending)
                    pending.clear()
        yield bytes(pending) + _END + bytes(-(size + len(_END)) % tarfile.RECORDSIZE)

    def _member(self, item: Item) -> Iterator[bytes]:
        name, path, status = item
        try:
            if stat.S_ISLNK(status.st_mode):
                yield _header(name, status, tarfile.SYMTYPE, os.readlink(path))
            elif not stat.S_ISREG(status.st_mode):
                yield _header(name, status, _TYPES[stat.S_IFMT(status.st_mode)])
            elif first_name := self._first_names.get((status.st_dev, status.st_ino)):
                yield _header(name, status, tarfile.LNKTYPE, first_name)
            else:
                yield from self._file(item)
        except (OSError, Refusal) as error:
            self._on_error(error)
        else:
            if self._on_member is not None:
                self._on_member(name)

    def _file(self, item: Item) -> Iterator[bytes]:
        with open_regular(item.path) as file:
            status = file.status
            yield _header(item.name, status, tarfile.REGTYPE)
            failure, left = None, status.st_size
            try:
                while left and (data := file.read(min(left, _READ_SIZE))):
                    left -= len(data)
                    yield data
                with errors_naming(item.path):
                    if left or file.read(1) or fingerprint(os.fstat(file.descriptor)) != fingerprint(status):
                        failure = "it changed while it was being read"
            except OSError as error:
                failure = error.strerror
        # The header has promised a size.
        for start in range(0, left, _READ_SIZE):
            yield bytes(min(left - start, _READ_SIZE))
        yield bytes(-status.st_size % SECTOR)
        if failure is not None:
            damage = f"ends in {left} zeros that stand for unread bytes" if left else "may be inconsistent"
            raise Refusal(f"{failure}; the packed copy {damage}", item.path)
        if status.st_nlink > 1:
            self._first_names[status.st_dev, status.st_ino] = item.name


@contextlib.contextmanager
def open_regular(path: str) -> Iterator[Channel]:
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        file = Channel(descriptor, path)
        if not file.is_regular:
            raise Refusal("skipped: it is no longer a regular file", path)
        yield file
    finally:
        os.close(descriptor)


def estimated_size(items: Sequence[Item]) -> int:
    """That of the tar, but for long names."""
    files = {(each.st_dev, each.st_ino): each.st_size for _, _, each in items if stat.S_ISREG(each.st_mode)}
    return SECTOR * (len(items) + sum(map(sectors, files.values()))) + len(_END)


def _header(name: str, status: os.stat_result, flag: bytes, target: str = "") -> bytes:
    header = tarfile.TarInfo(name)
    header.type, header.linkname, header.mode = flag, target, stat.S_IMODE(status.st_mode)
    header.size = status.st_size if flag == tarfile.REGTYPE else 0
    header.mtime = status.st_mtime_ns // 10**9
    header.uid, header.gid = status.st_uid, status.st_gid
    header.uname, header.gname = _owner_names(status.st_uid, status.st_gid)
    if flag in (tarfile.CHRTYPE, tarfile.BLKTYPE):
        header.devmajor, header.devminor = os.major(status.st_rdev), os.minor(status.st_rdev)
    try:
        # Where it suffices, this form keeps any name as it is, and takes a third of the room.
        return header.tobuf(tarfile.USTAR_FORMAT, *NAME_CODEC)
    except ValueError:
        return header.tobuf(tarfile.PAX_FORMAT, *NAME_CODEC)


@functools.cache
def _owner_names(user: int, group: int) -> tuple[str, str]:
    names = ["", ""]
    if os.name == "posix":
        import grp
        import pwd

        with contextlib.suppress(KeyError):
            names[0] = pwd.getpwuid(user).pw_name
        with contextlib.suppress(KeyError):
            names[1] = grp.getgrgid(group).gr_name
    return names[0], names[1]
