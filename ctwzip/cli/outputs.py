"""Write an output so that its name never holds a partial file, and nothing is overwritten unasked."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence

from ctwzip.cli.channel import Channel, blaming
from ctwzip.cli.inputs import BINARY, STANDARD
from ctwzip.cli.messages import Refusal
from ctwzip.cli.signals import temporary_files, temporary_files_lock

STDOUT_NAME = "(stdout)"
_EXISTS = "already exists; -f replaces it"


class NewFile(Channel):
    """An output that we create, unlike stdout, a FIFO or a device."""


def open_output(
    path: str,
    inputs: Sequence[os.stat_result],
    *,
    named: bool,
    force: bool,
    durable: bool,
    model: os.stat_result | None,
) -> contextlib.AbstractContextManager[Channel]:
    """Check `path` before any work. `named` says that the user chose it; `model` gives the metadata."""
    if path == STANDARD:
        channel = Channel(1, STDOUT_NAME)
        _refuse_inputs(channel.status, inputs, channel.name)
        return contextlib.nullcontext(channel)
    try:
        is_link = stat.S_ISLNK(os.lstat(path).st_mode)  # a name that is too long fails here
    except FileNotFoundError:
        if not os.path.basename(path):
            raise
        return _new_file(path, force, durable, model)
    if os.path.exists(path):
        status = os.stat(path)
        _refuse_inputs(status, inputs, path)
        if stat.S_ISDIR(status.st_mode):
            raise Refusal("is a directory", path)
        if is_link and (descriptor := _standard_descriptor(status)):  # such as /dev/stdout
            return contextlib.nullcontext(Channel(descriptor, path))
        if not stat.S_ISREG(status.st_mode):
            if not named:
                raise Refusal("already exists and is no regular file; -o writes into it", path)
            return _special_file(path)
    if not force:
        raise Refusal(_EXISTS, path)
    return _new_file(path, force, True, model)  # the old file must not give way to one that a crash can lose


def _refuse_inputs(status: os.stat_result, inputs: Sequence[os.stat_result], name: str) -> None:
    two_way = stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode)
    if not two_way and any(os.path.samestat(status, other) for other in inputs):
        raise Refusal("the output is the same file as an input", name)


def _standard_descriptor(status: os.stat_result) -> int | None:
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def _special_file(path: str) -> Iterator[Channel]:
    descriptor = os.open(path, os.O_WRONLY | BINARY)
    try:
        yield Channel(descriptor, path)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _new_file(path: str, force: bool, durable: bool, model: os.stat_result | None) -> Iterator[Channel]:
    folder = os.path.dirname(path) or os.curdir
    temporary = os.path.join(folder, f".ctwzip-{os.urandom(5).hex()}")
    with temporary_files_lock, blaming(path):
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o600)
        temporary_files.add(temporary)
    try:
        try:
            yield NewFile(descriptor, path)
            with blaming(path):
                _set_metadata(descriptor, temporary, model)
                if durable:
                    os.fsync(descriptor)
        finally:
            with blaming(path):
                os.close(descriptor)  # a network file system may report a full disk only now
        with temporary_files_lock, blaming(path):
            _publish(temporary, path, force)
    finally:
        with temporary_files_lock, contextlib.suppress(FileNotFoundError):
            temporary_files.remove(temporary)
            os.unlink(temporary)
    if durable:
        with blaming(path):
            _sync_folder(folder)


def _publish(temporary: str, path: str, force: bool) -> None:
    if not force:
        # Unlike a rename, a link fails if the name was taken meanwhile. Some file systems have no links.
        with contextlib.suppress(OSError):
            os.link(temporary, path)
            return
        if os.path.lexists(path):
            raise Refusal(_EXISTS, path)
    os.replace(temporary, path)


def _set_metadata(descriptor: int, path: str, model: os.stat_result | None) -> None:
    """Copy what the file system and our rights allow. Failing that, the file stays private."""
    if model is None:
        umask = os.umask(0o077)
        os.umask(umask)
        mode = 0o666 & ~umask
    else:
        mode = _copy_owner(descriptor, model)
        with contextlib.suppress(OSError):
            times = (model.st_atime_ns, model.st_mtime_ns)
            os.utime(descriptor if os.utime in os.supports_fd else path, ns=times)
    with contextlib.suppress(OSError):
        os.chmod(descriptor if os.chmod in os.supports_fd else path, mode)


def _copy_owner(descriptor: int, model: os.stat_result) -> int:
    """Return the model's mode, less any rights that would pass to another user or group."""
    if hasattr(os, "fchown"):
        for user, group in ((-1, model.st_gid), (model.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.fchown(descriptor, user, group)
    status, mode = os.fstat(descriptor), stat.S_IMODE(model.st_mode)
    if status.st_uid != model.st_uid:
        mode &= ~stat.S_ISUID
    if status.st_gid != model.st_gid:
        shared = mode >> 3 & mode & 0o7
        mode = mode & ~(stat.S_ISGID | 0o77) | shared << 3 | shared
    return mode


def _sync_folder(folder: str) -> None:
    """Make a new name survive a crash."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # a folder that we may write but not read, or any folder on Windows
        if hasattr(os, "sync"):
            os.sync()
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # the file system has no such operation
            raise
    finally:
        os.close(descriptor)
