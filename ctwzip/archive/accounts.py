"""Users and groups, from number to name and back. Windows has neither."""

import functools
import os
import sys
from typing import Literal, TypeAlias

AccountKind: TypeAlias = Literal["user", "group"]

if sys.platform != "win32":
    import grp
    import pwd


@functools.cache
def account_name(kind: AccountKind, number: int) -> bytes:
    """It is empty if there is none."""
    try:
        if sys.platform != "win32":
            return os.fsencode((pwd.getpwuid if kind == "user" else grp.getgrgid)(number)[0])
    except KeyError:
        pass
    return b""


@functools.lru_cache(1 << 12)
def account_number(kind: AccountKind, name: bytes) -> int | None:
    try:
        if sys.platform != "win32" and name:
            return (pwd.getpwnam if kind == "user" else grp.getgrnam)(os.fsdecode(name))[2]
    except (KeyError, ValueError):
        pass
    return None
