"""Make single files on the disk, each whole or not at all."""

import contextlib
import errno
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from ctwzip.archive.headers import TarEntry
from ctwzip.archive.member import FILE_TYPES, Member
from ctwzip.archive.restoring import Metadata, MetadataRestorer
from ctwzip.archive.scanning import Pieces
from ctwzip.files.attributes import read_attributes
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.holes import data_extents, read_extents
from ctwzip.files.nofollow import open_below
from ctwzip.files.outputs import staged_file, temporary_name
from ctwzip.files.system import sync
from ctwzip.files.temporary import (
    TEMPORARY_PREFIX,
    discard_temporary_file,
    temporary_files,
    temporary_files_lock,
)
from ctwzip.pipeline.decoder import too_much_output

_PRIVATE = 0o600


class SpecialFile(NamedTuple):
    """A symbolic link, a FIFO or a device."""

    member: Member
    metadata: Metadata
    device: tuple[int, int]  # its major and minor number


class FileMaker:
    """`max_output` bounds the files written, holes included. Every error names the path that was given."""

    def __init__(self, restorer: MetadataRestorer, trust: bool, max_output: int | None) -> None:
        self._restorer, self._trust, self._max_output = restorer, trust, max_output
        self._output_size = 0
        self._store: str | None = None
        self._numbers = itertools.count()
        self._specials: dict[int, str] = {}  # the paths of those that were made, by the member's offset

    def write(self, path: str, replaces: bool, entry: TarEntry, pieces: Pieces) -> None:
        self._write(path, replaces, entry.member.size, pieces, self._restorer.metadata_of(entry))

    def link(self, source: str, path: str, replaces: bool) -> None:
        """Where the file system makes no such link, it makes a copy."""
        if _try_link(source, path, replaces):
            return
        with errors_naming(path), open_below(source, 0) as descriptor:
            file = Channel(descriptor, path)
            status, attributes = file.status, read_attributes(descriptor)
            owner = (status.st_uid, status.st_gid) if self._trust else None
            metadata = Metadata(path, "file", status.st_mode & 0o7777, status.st_mtime_ns, owner, attributes)
            self._write(path, replaces, status.st_size, read_extents(file, data_extents(file)), metadata)

    def describe(self, entry: TarEntry, path: str) -> SpecialFile:
        device = (0, 0)
        if entry.member.kind.endswith("dev"):
            try:
                device = entry.number("major"), entry.number("minor")
            except ValueError:
                raise Refusal("not unpacked: the number of the device is malformed", path) from None
        return SpecialFile(entry.member, self._restorer.metadata_of(entry), device)

    def make_special(self, special: SpecialFile, path: str, replaces: bool) -> None:
        def make(name: str) -> None:
            _make_special(special, name)
            self._restorer.restore(name, special.metadata)

        first = self._specials.get(special.member.offset)
        if first is None or not _try_link(first, path, replaces):
            _place(make, path, replaces)
            self._specials[special.member.offset] = path

    def stored_path(self, root: str) -> str:
        """Return a new path in a private folder, which lasts until `discard_store` or a signal."""
        if self._store is None:
            with temporary_files_lock, errors_naming(root):
                self._store = tempfile.mkdtemp(
                    prefix=TEMPORARY_PREFIX, dir=root if os.access(root, os.W_OK) else None
                )
                temporary_files.add(self._store)
        return os.path.join(self._store, str(next(self._numbers)))

    def discard_store(self) -> None:
        if self._store is not None:
            discard_temporary_file(self._store)

    def _write(self, path: str, replaces: bool, size: int, pieces: Pieces, metadata: Metadata) -> None:
        self._output_size += size
        if self._max_output is not None and self._output_size > self._max_output:
            raise too_much_output(self._max_output)
        with staged_file(path, replaces) as (temporary, file):
            for start, data in pieces:
                with errors_naming(path):
                    file.seek(start)
                file.write(data)
            with errors_naming(path):
                if file.transferred < size:
                    os.ftruncate(file.descriptor, size)
                self._restorer.restore(file.descriptor if os.utime in os.supports_fd else temporary, metadata)
                if replaces:  # the old file must not give way to one that a crash can lose
                    sync(file.descriptor)


def _make_special(special: SpecialFile, path: str) -> None:
    kind = special.member.kind
    if kind == "symlink":
        os.symlink(special.member.target, path)
    elif sys.platform == "win32" or max(special.device) >> 31 or min(special.device) < 0:
        raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))
    elif kind == "fifo":
        os.mkfifo(path, _PRIVATE)
    else:
        os.mknod(path, FILE_TYPES[kind] | _PRIVATE, os.makedev(*special.device))


def _try_link(source: str, path: str, replaces: bool) -> bool:
    """Systems refuse a link with many different errors. One that has another cause will come again."""
    follow = os.link not in os.supports_follow_symlinks
    try:
        _place(lambda name: os.link(source, name, follow_symlinks=follow), path, replaces)
    except OSError:
        return False
    return True


def _place(make: Callable[[str], None], path: str, replaces: bool) -> None:
    with temporary_files_lock, errors_naming(path):  # a signal waits until no temporary name is left
        if not replaces:
            return make(path)
        make(temporary := temporary_name(path))
        try:
            os.replace(temporary, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(temporary)
