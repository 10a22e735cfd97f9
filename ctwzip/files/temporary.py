"""The unfinished outputs of this process, so that a signal can remove them."""

import contextlib
import os
import threading

from ctwzip.files.system import allow_removal

TEMPORARY_PREFIX = ".ctwzip-"

# Hold the lock while creating or renaming such a file, so that the set is true whenever a signal reads it.
temporary_files: set[str] = set()
temporary_files_lock = threading.RLock()


def remove_temporary_files() -> None:
    with temporary_files_lock:
        for path in temporary_files:
            with contextlib.suppress(OSError):
                allow_removal(path)
                os.unlink(path)
