"""Open what lies in a tree without passing through a link, even if the tree changes meanwhile."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from ctwzip.files.errors import Refusal, errors_naming

_OPENS_FOLDERS = os.open in os.supports_dir_fd  # as Windows does not
_FOLDER = getattr(os, "O_DIRECTORY", 0)

# It must not wait for a FIFO that has taken a file's place.
_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_JUNCTION = 0xA0000003  # the reparse tag of Windows' links to folders, which lstat calls folders


def is_real_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION


@contextlib.contextmanager
def open_below(path: str, depth: int, flags: int = 0) -> Iterator[int]:
    """Open for reading what lies `depth` levels below a tree's top, which must be no link either."""
    with errors_naming(path):
        try:
            descriptor = _descend(path, depth, flags)
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.ENOTDIR):
                raise _replaced(path) from None
            raise
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def open_folder(path: str, depth: int) -> Iterator[int | None]:
    """Yield None where a folder cannot be opened, and paths must serve."""
    if _OPENS_FOLDERS:
        with open_below(path, depth, _FOLDER) as descriptor:
            yield descriptor
    else:
        _check_paths(path, depth)
        yield None


def _descend(path: str, depth: int, flags: int) -> int:
    if not _OPENS_FOLDERS:
        _check_paths(path, depth)
        return os.open(path, _FLAGS)
    names = path.rsplit(os.sep, depth)
    descriptor = os.open(names[0] or os.sep, _FLAGS | (_FOLDER if depth else flags))
    for level, name in enumerate(names[1:], 1):
        parent = descriptor
        try:
            descriptor = os.open(name, _FLAGS | (_FOLDER if level < depth else flags), dir_fd=parent)
        finally:
            os.close(parent)
    return descriptor


def _check_paths(path: str, depth: int) -> None:
    for level in range(depth + 1):
        status = os.lstat(path.rsplit(os.sep, level)[0] or os.sep)
        if not (is_real_folder(status) or stat.S_ISREG(status.st_mode)):
            raise _replaced(path)


def _replaced(path: str) -> Refusal:
    return Refusal("skipped: it, or a folder above it, has been replaced by a link or a file", path)
