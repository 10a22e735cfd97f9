"""From a file to its bytes, and from those to text."""

import codecs
import contextlib
import importlib
import lzma
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Protocol, TypeAlias

from ctwzip.errors import CTWError
from ctwzip.sequences.sequence import SequenceError

MAX_LENGTH = 1 << 25  # in bytes and in symbols; the analysis keeps several numbers for each
TOO_LONG = f"too long: the limit is {MAX_LENGTH:,} bytes or bits; try a part, with head -c"
OPENERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".ctw": "ctwzip"}
MARKS = {  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
UNDECODED = re.compile("[\udc80-\udcff]")
CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


Source: TypeAlias = str | os.PathLike[str] | Readable


def name_of(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", ""))


@contextlib.contextmanager
def errors_about(name: str) -> Iterator[None]:
    try:
        yield
    except SequenceError as error:
        error.filename = error.filename or name or None
        raise


def load(source: Source, room: int) -> bytes:
    """Return at most `room` bytes. A path is decompressed if its ending says so."""
    if not isinstance(source, str | os.PathLike):
        return _read(source, room)
    with open(source, "rb") as file:
        ending = os.path.splitext(source)[1].lower()
        if ending not in OPENERS:
            return _read(file, room)
        try:
            with importlib.import_module(OPENERS[ending]).open(file, "rb") as plain:
                return _read(plain, room)
        except SequenceError:
            raise
        except (OSError, EOFError, zlib.error, lzma.LZMAError, CTWError) as error:
            raise SequenceError(
                f"its name ends in {ending}, but it cannot be decompressed: {error}"
            ) from None


def _read(file: Readable, room: int) -> bytes:
    data = bytearray()
    while piece := file.read(min(room + 1 - len(data), 1 << 20)):
        data += piece
        if len(data) > room:
            raise SequenceError(TOO_LONG)
    return bytes(data)


def decode(data: bytes, encoding: str | None) -> str:
    """Return the text with plain line ends and no byte-order mark. Bad bytes of UTF-8 become surrogates."""
    try:
        text = data.decode(
            encoding or next((MARKS[mark] for mark in MARKS if data.startswith(mark)), "utf-8")
        )
    except (UnicodeError, LookupError) as error:
        if encoding:
            raise SequenceError(f"it cannot be read as {encoding}: {error}") from None
        text = data.decode("utf-8", "surrogateescape")
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ended its files with Ctrl-Z
    return unicodedata.normalize("NFC", re.sub("\r\r?\n|[\r\x85\u2028]", "\n", text))


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def check_decoded(text: str) -> None:
    if bad := UNDECODED.search(text):
        raise SequenceError(
            f"line {line_of(text, bad.start())} is not UTF-8 (byte 0x{ord(bad[0]) & 255:02x}); "
            "name its encoding, as in --encoding cp1252, or use --symbols bytes"
        )
