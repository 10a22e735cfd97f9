"""The unfinished outputs of this process, so that a signal can remove them."""

import contextlib
import os
import stat
import threading

from ctwzip.files.system import allow_removal

TEMPORARY_PREFIX = ".ctwzip-"

# Hold the lock while creating or renaming such a file, so that the set is true whenever a signal reads it.
temporary_files: set[str] = set()
temporary_files_lock = threading.RLock()


def discard_temporary_file(path: str) -> None:
    with temporary_files_lock, contextlib.suppress(FileNotFoundError):
        temporary_files.remove(path)
        _remove(path)


def remove_temporary_files() -> None:
    with temporary_files_lock:
        for path in temporary_files:
            with contextlib.suppress(OSError):
                _remove(path)


def _remove(path: str) -> None:
    """It may be a folder of files."""
    if stat.S_ISDIR(os.lstat(path).st_mode):
        for name in os.listdir(path):
            _remove(os.path.join(path, name))
        os.rmdir(path)
    else:
        allow_removal(path)
        os.unlink(path)
