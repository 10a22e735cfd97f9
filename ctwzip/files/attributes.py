"""Extended attributes. Python reaches them on Linux alone, which keeps ACLs among them."""

import contextlib
import errno
import os
import sys
from typing import TypeAlias

Attributes: TypeAlias = dict[bytes, bytes]  # values by name
Handle: TypeAlias = int | str  # an open file, or a path whose last part is not followed

ACCESS_ACL, DEFAULT_ACL = b"system.posix_acl_access", b"system.posix_acl_default"
HAS_ATTRIBUTES = sys.platform == "linux"


def read_attributes(file: Handle) -> Attributes:
    """They come sorted by name."""
    if sys.platform != "linux":
        return {}
    follow = isinstance(file, int)
    try:
        names = sorted(map(os.fsencode, os.listxattr(file, follow_symlinks=follow)))
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
    return {name: os.getxattr(file, name, follow_symlinks=follow) for name in names}


def set_attribute(file: Handle, name: bytes, value: bytes) -> None:
    if sys.platform != "linux":
        raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))
    os.setxattr(file, name, value, follow_symlinks=isinstance(file, int))


def has_acl(descriptor: int) -> bool:
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return bool(os.getxattr(descriptor, ACCESS_ACL))
    return False


def remove_acl(file: Handle, name: bytes) -> None:
    """A new file inherits ACLs from its folder, and they may let in more people than its mode shows."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.removexattr(file, name, follow_symlinks=isinstance(file, int))
