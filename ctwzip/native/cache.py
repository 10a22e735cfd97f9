"""The folder of cached object code. Whatever goes wrong here costs time, never a failure."""

import contextlib
import hashlib
import os
import stat

DIGEST_SIZE = 32


def folder() -> str | None:
    """Return the cache folder, or None if there is none that only this user can write to."""
    home = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    )
    chosen = os.environ.get("CTWZIP_CACHE_DIR")
    if not chosen and not os.path.isabs(home):
        return None
    path = chosen or os.path.join(home, "ctwzip")
    try:
        os.makedirs(path, mode=0o700, exist_ok=True)
        return path if _is_private(os.stat(path)) else None
    except OSError:
        return None


def _is_private(status: os.stat_result) -> bool:
    """The files are run as code, so nobody else may have been able to write them."""
    if not hasattr(os, "geteuid"):
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _digest(name: str, code: bytes) -> bytes:
    # With the name in it, a sound file under another file's name is refused too.
    return hashlib.sha256(name.encode() + code).digest()


def read(name: str) -> bytes | None:
    directory = folder()
    if directory is None:
        return None
    path = os.path.join(directory, name)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or not _is_private(status):
            return None
        with open(path, "rb") as file:
            digest, code = file.read(DIGEST_SIZE), file.read()
    except OSError:
        return None
    return code if digest == _digest(name, code) else None


def write(name: str, code: bytes) -> None:
    """Store `code` atomically, so that processes may race."""
    import tempfile

    directory = folder()
    if directory is None:
        return
    with contextlib.suppress(OSError):
        descriptor, temporary = tempfile.mkstemp(dir=directory)
        try:
            with open(descriptor, "wb") as file:
                file.write(_digest(name, code) + code)
            os.replace(temporary, os.path.join(directory, name))
        except BaseException:
            os.unlink(temporary)
            raise
