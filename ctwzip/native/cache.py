"""Where images are kept: in the package, if it was built, and otherwise in the user's cache folder.

An image's name covers all its sources, so one that does not match the installed ones is never found.
"""

import contextlib
import functools
import hashlib
import os
import stat

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BUILT = os.path.join(PACKAGE, "native", "built")
# A kernel may import from these and from its own package, and from nowhere else.
SHARED_PACKAGES = ("ctwzip.coding", "ctwzip.modelling", "ctwzip.native")
MAX_FILES = 1000  # in the cache, at about 20 kB each
_DIGEST_SIZE = 32


def sources(package: str) -> list[str]:
    top = os.path.join(os.path.dirname(PACKAGE), *package.split("."))
    paths = []
    for folder, below, names in os.walk(top):
        below[:] = sorted(set(below) - {"__pycache__", "built"})
        paths += [os.path.join(folder, name) for name in sorted(names) if name.endswith((".py", ".pyc"))]
    return paths


@functools.cache
def _hash_of_sources(package: str) -> bytes:
    digest = hashlib.sha256()
    for path in sources(package):
        with open(path, "rb") as file:
            digest.update(hashlib.sha256(file.read()).digest())
    return digest.digest()


def name_of(source: str, variant: str) -> str:
    """`source` is `module-factory-option...`."""
    package = source.partition("-")[0].rpartition(".")[0]
    fingerprint = hashlib.sha256(b"".join(map(_hash_of_sources, (*SHARED_PACKAGES, package)))).hexdigest()
    return f"{source.removeprefix('ctwzip.').replace('.kernels', '')}-{variant}-{fingerprint[:16]}"


def folder() -> str | None:
    """Return the cache folder, or None if there is none that only this user can write to."""
    home = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    )
    chosen = os.environ.get("CTWZIP_CACHE_DIR")
    if not chosen and not os.path.isabs(home):
        return None
    path = os.path.abspath(chosen or os.path.join(home, "ctwzip"))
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


def _digest(name: str, image: bytes) -> bytes:
    # With the name in it, a sound file under another file's name is refused too.
    return hashlib.sha256(name.encode() + image).digest()


def read(directory: str | None, name: str) -> bytes | None:
    if directory is None:
        return None
    path = os.path.join(directory, name)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or not (directory == BUILT or _is_private(status)):
            return None
        with open(path, "rb") as file:
            digest, image = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    return image if digest == _digest(name, image) else None


def write(directory: str, name: str, image: bytes) -> None:
    """Store an image. One that is read half written fails its digest, and its reader waits for the writer."""
    path = os.path.join(directory, name)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)  # its owner or its mode may be why it was refused
    with open(path, "xb", opener=lambda path, flags: os.open(path, flags, 0o644)) as file:
        file.write(_digest(name, image) + image)


def prune(directory: str) -> None:
    """Remove the oldest of our files, which other versions have left. The folder may hold others too."""
    import re

    with contextlib.suppress(OSError):
        ours = [entry for entry in os.scandir(directory) if re.search(r"-[0-9a-f]{16}(\.lock)?$", entry.name)]
        for entry in sorted(ours, key=lambda entry: entry.stat().st_mtime)[:-MAX_FILES]:
            os.unlink(entry)
