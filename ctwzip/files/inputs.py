"""Find, open and remove input files."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator

from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal
from ctwzip.files.system import allow_removal, open_descriptor
from ctwzip.files.temporary import TEMPORARY_PREFIX

STANDARD = "-"
STDIN_NAME = "(stdin)"


def walk(
    folder: str, wanted: Callable[[str], bool], on_error: Callable[[Exception, str], None]
) -> Iterator[str]:
    """Yield the wanted files below a folder. Each folder is listed first, so new outputs are never met."""
    folders = [folder]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                # An unfinished output is another run's, or what a killed one left.
                finished = (entry for entry in listing if not entry.name.startswith(TEMPORARY_PREFIX))
                entries = sorted(finished, key=lambda entry: entry.name)
        except OSError as error:
            on_error(error, folder)
            continue
        folders += [entry.path for entry in reversed(entries) if entry.is_dir(follow_symlinks=False)]
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) or not wanted(entry.name):
                continue
            if os.path.isfile(entry.path):
                yield entry.path
            else:  # a FIFO would block for ever, and a link may lead in circles
                on_error(Refusal("skipped: not a regular file"), entry.path)


@contextlib.contextmanager
def open_input(path: str, follow_links: bool) -> Iterator[Channel]:
    if path == STANDARD:
        yield Channel(0, STDIN_NAME)
        return
    mode = os.stat(path).st_mode
    if not (follow_links or stat.S_ISFIFO(mode)) and os.path.islink(path):  # `<(command)` links to a pipe
        raise Refusal("skipped: a symbolic link; -f or -c follows it")
    if stat.S_ISDIR(mode):
        raise Refusal("is a directory: use -r for the files in it, or 'ctwzip pack' for one tar archive")
    descriptor = open_descriptor(path, os.O_RDONLY)
    try:
        yield Channel(descriptor, path)
    finally:
        os.close(descriptor)


def remove_input(source: Channel) -> bool:
    """Remove a file that has been read to its end. False means that it is no ordinary file, and stays."""
    if not source.is_regular:
        return False
    # On Windows, a name and a descriptor of one file give different ctimes: only like is compared with like.
    changed = fingerprint(os.fstat(source.descriptor)) != fingerprint(source.status)
    if changed or not os.path.samestat(os.stat(source.name), source.status):
        raise Refusal("not removed: it changed while it was being read")
    if source.tell() != source.status.st_size:  # as under /proc
        return False
    allow_removal(source.name)
    os.unlink(source.name)
    return True


def fingerprint(status: os.stat_result) -> tuple[int, ...]:
    """What differs once a file has been changed or replaced."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
