"""Write an output so that its name never holds a partial file, and nothing is overwritten unasked."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence

from ctwzip.files.attributes import ACCESS_ACL, remove_acl
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.inputs import STANDARD
from ctwzip.files.metadata import Rights, copy_metadata
from ctwzip.files.system import allow_removal, open_descriptor, rename_unless_taken, same_file, sync
from ctwzip.files.temporary import (
    TEMPORARY_PREFIX,
    discard_temporary_file,
    temporary_files,
    temporary_files_lock,
)

STDOUT_NAME = "(stdout)"
EXISTS = "already exists; -f replaces it"


class NewFile(Channel):
    """An output that we create, unlike stdout, a FIFO or a device."""


def open_output(
    path: str,
    inputs: Sequence[os.stat_result],
    *,
    named: bool,
    force: bool,
    durable: bool,
    metadata: os.stat_result | None,
    rights: Rights | None = None,
) -> contextlib.AbstractContextManager[Channel]:
    """Check `path` before any work. `named` says that the user chose it.

    Once a new file is complete, it gets a copy of `metadata`, and a mode within `rights`.
    """
    if path == STANDARD:
        channel = Channel(1, STDOUT_NAME)
        refuse_inputs(channel.status, inputs, channel.name)
        return contextlib.nullcontext(channel)
    try:
        is_link = stat.S_ISLNK(os.lstat(path).st_mode)  # a name that is too long fails here
    except FileNotFoundError:
        if not os.path.basename(path):
            raise
        return _new_file(path, force, durable, metadata, rights)
    if os.path.exists(path):
        status = os.stat(path)
        refuse_inputs(status, inputs, path)
        if stat.S_ISDIR(status.st_mode):
            raise Refusal("is a directory", path)
        if is_link and (descriptor := _standard_descriptor(status)):  # such as /dev/stdout
            return contextlib.nullcontext(Channel(descriptor, path))
        if not stat.S_ISREG(status.st_mode):
            if not named:
                raise Refusal("already exists and is no regular file; -o writes into it", path)
            return _special_file(path)
    if not force:
        raise Refusal(EXISTS, path)
    # The old file must not give way to one that a crash can lose.
    return _new_file(path, force, True, metadata, rights)


def refuse_inputs(status: os.stat_result, inputs: Sequence[os.stat_result], name: str) -> None:
    two_way = stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode)
    if not two_way and any(same_file(status, other) for other in inputs):
        raise Refusal("the output is the same file as an input", name)


def _standard_descriptor(status: os.stat_result) -> int | None:
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if same_file(status, os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def _special_file(path: str) -> Iterator[Channel]:
    descriptor = open_descriptor(path, os.O_WRONLY)
    try:
        yield Channel(descriptor, path)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _new_file(
    path: str, force: bool, durable: bool, metadata: os.stat_result | None, rights: Rights | None
) -> Iterator[Channel]:
    with staged_file(path, force) as (temporary, file):
        if metadata is not None:  # first, since the caller may give it an ACL of its own
            remove_acl(file.descriptor, ACCESS_ACL)
        yield file
        with errors_naming(path):
            copy_metadata(file.descriptor, temporary, metadata, rights)
            if durable:
                sync(file.descriptor)
    if durable:
        with errors_naming(path):
            _sync_folder(os.path.dirname(path) or os.curdir)


@contextlib.contextmanager
def staged_file(path: str, force: bool) -> Iterator[tuple[str, NewFile]]:
    """Yield a private file beside `path`, and its temporary name. It becomes `path` only on success."""
    temporary = temporary_name(path)
    with temporary_files_lock, errors_naming(path):
        descriptor = open_descriptor(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        temporary_files.add(temporary)
    try:
        try:
            yield temporary, NewFile(descriptor, path)
        finally:
            with errors_naming(path):
                os.close(descriptor)  # a network file system may report a full disk only now
        with temporary_files_lock, errors_naming(path):
            _publish(temporary, path, force)
    finally:
        discard_temporary_file(temporary)


def temporary_name(path: str) -> str:
    return os.path.join(os.path.dirname(path), TEMPORARY_PREFIX + os.urandom(5).hex())


def _publish(temporary: str, path: str, force: bool) -> None:
    if force:
        allow_removal(path)
        os.replace(temporary, path)
        return
    try:
        rename_unless_taken(temporary, path)
    except FileExistsError:
        raise Refusal(EXISTS, path) from None


def _sync_folder(folder: str) -> None:
    """Make a new name survive a crash."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # a folder that we may write but not read, or any folder on Windows
        if hasattr(os, "sync"):
            os.sync()
        return
    try:
        sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # the file system has no such operation
            raise
    finally:
        os.close(descriptor)
