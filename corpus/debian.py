"""Reads files out of Debian packages, which apt fetches. Nothing is installed, so this needs no root."""

import bz2
import gzip
import lzma
import subprocess
from collections.abc import Callable
from pathlib import Path

from corpus.errors import CorpusError

_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".bz2": bz2.decompress,
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
}


def _run(*command: str | Path, cwd: Path | None = None) -> bytes:
    try:
        return subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise CorpusError(f"{command[0]} is missing: these files come from Debian 12 packages") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()
        raise CorpusError(f"{' '.join(map(str, command))} failed: {said}") from None


def fetch(package: str, version: str, cache: Path) -> Path:
    """Return the package's .deb in `cache`, downloading it if it is not there."""
    cache.mkdir(parents=True, exist_ok=True)
    if not any(cache.glob(f"{package}_*.deb")):
        try:
            _run("apt-get", "download", f"{package}={version}", cwd=cache)
        except CorpusError:
            # Debian withdraws a version once it is superseded; the next often holds the same file.
            _run("apt-get", "download", package, cwd=cache)
    return max(cache.glob(f"{package}_*.deb"))


def read_tar(deb: Path) -> bytes:
    """Return all the package's files, as the tar archive inside it."""
    return _run("dpkg-deb", "--fsys-tarfile", deb)


def read_files(deb: Path, pattern: str) -> list[bytes]:
    """Return the package's files that match a glob pattern, decompressed and in order of name."""
    root = deb.with_suffix("")
    if not root.is_dir():
        partial = deb.with_suffix(".partial")
        _run("dpkg-deb", "--extract", deb, partial)
        partial.rename(root)
    paths = sorted(path for path in root.glob(pattern) if path.is_file() and not path.is_symlink())
    if not paths:
        raise CorpusError(f"{deb.name} holds nothing that matches {pattern}")
    return [_UNPACKERS.get(path.suffix, bytes)(path.read_bytes()) for path in paths]
