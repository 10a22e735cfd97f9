"""The data that the benchmarks run on."""

import os
import random
import string
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.timing import BenchmarkError
from corpus.errors import CorpusError
from corpus.published import CORPORA


def published(name: str, folder: Path | None = None) -> dict[str, Path]:
    """Return the files of a published corpus, by name."""
    try:
        return {path.name: path for path in CORPORA[name].find(folder)}
    except (CorpusError, OSError) as error:
        raise BenchmarkError(str(error)) from None


def files_at(path: Path) -> dict[str, Path]:
    """Return a file, or all under a folder, by name. Empty files have no bits per byte, and are left out."""
    if not path.exists():
        raise BenchmarkError(f"{str(path)!r} is no file, folder or corpus ({', '.join(CORPORA)})")
    base, paths = (path, sorted(path.rglob("*"))) if path.is_dir() else (path.parent, [path])
    files = {str(each.relative_to(base)): each for each in paths if each.is_file() and each.stat().st_size}
    if not files:
        raise BenchmarkError(f"{str(path)!r} holds no data to compress")
    for each in files.values():
        if not os.access(each, os.R_OK):
            raise BenchmarkError(f"{str(each)!r} cannot be read")
    return files


def text(size: int) -> bytes:
    """Return English text: bible.txt and world192.txt, then copies of them with the letters permuted.

    Each copy is as hard as the original, and no match model can take it for a repeat.
    """
    original = b"".join(path.read_bytes() for path in published("large").values())
    letters = string.ascii_lowercase.encode()
    copies = [original]
    while len(copies) * len(original) < size:
        key = bytes(random.Random(len(copies)).sample(letters, len(letters)))
        copies.append(original.translate(bytes.maketrans(letters + letters.upper(), key + key.upper())))
    return b"".join(copies)[:size]


@contextmanager
def on_disk(contents: Mapping[str, bytes]) -> Iterator[dict[str, Path]]:
    """Yield temporary files with these names and contents."""
    with tempfile.TemporaryDirectory(prefix="ctwzip-bench-") as scratch:
        for name, data in contents.items():
            Path(scratch, name).write_bytes(data)
        yield {name: Path(scratch, name) for name in contents}
