"""Give an output the mode, times and owner of its input."""

import contextlib
import os
import stat
from collections.abc import Callable
from typing import TypeAlias

from ctwzip.files.attributes import ACCESS_ACL, has_acl, remove_acl
from ctwzip.files.channel import Channel

# Given the number of an output's group, it returns the permission bits that the output may have at most.
Rights: TypeAlias = Callable[[int], int]


def current_umask() -> int:
    umask = os.umask(0o077)  # the only way to read it
    os.umask(umask)
    return umask


def rights_of_a_copy(original: Channel) -> Rights | None:
    """It gets no ACL, without which the same mode would let in other people."""
    return (lambda group: 0o700) if has_acl(original.descriptor) else None


def copy_metadata(
    descriptor: int, path: str, original: os.stat_result | None, rights: Rights | None = None
) -> None:
    """Copy what the file system and our rights allow. Failing that, the file stays private."""
    if original is None:
        mode = 0o666 & ~current_umask()
    else:
        mode = _copy_owner(descriptor, original)
        with contextlib.suppress(OSError):
            times = (original.st_atime_ns, original.st_mtime_ns)
            os.utime(descriptor if os.utime in os.supports_fd else path, ns=times)
    if rights is not None and (allowed := rights(os.fstat(descriptor).st_gid)) != 0o777:
        remove_acl(descriptor, ACCESS_ACL)
        mode &= allowed
    with contextlib.suppress(OSError):
        os.chmod(descriptor if os.chmod in os.supports_fd else path, mode)


def _copy_owner(descriptor: int, original: os.stat_result) -> int:
    """Return the original's mode, less any rights that would pass to another user or group."""
    if hasattr(os, "fchown"):
        for user, group in ((-1, original.st_gid), (original.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.fchown(descriptor, user, group)
    status, mode = os.fstat(descriptor), stat.S_IMODE(original.st_mode)
    if status.st_uid != original.st_uid:
        mode &= ~stat.S_ISUID
    if status.st_gid != original.st_gid:
        shared = mode >> 3 & mode & 0o7
        mode = mode & ~(stat.S_ISGID | 0o77) | shared << 3 | shared
    return mode
