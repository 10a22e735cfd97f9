"""From a file to its bytes, out of whatever wraps them, and from those to lines of text."""

import csv
import importlib
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from typing import IO, TypeAlias

import numpy as np

from ctwzip.errors import CTWError
from ctwzip.sequences.sequence import SequenceError

Source: TypeAlias = str | os.PathLike[str] | IO[bytes]
Lines: TypeAlias = list[str | None]  # None stands for one that is left out, so that all keep their numbers

MAX_LENGTH = 1 << 25  # in bytes and in symbols; the analysis keeps several numbers for each
MAX_WRAPPINGS = 4
ENDINGS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".ctw": "ctwzip"}
WRAPPED = {"gzip": b"\x1f\x8b\x08", "bz2": b"BZh.1AY", "lzma": b"\xfd7zXZ|]\0\0..\xff{8}"}
WRAPPED |= {"ctwzip": b"\xc3\xd4\xd7\xda", "zip": b"PK\x03\x04", "npy": b"\x93NUMPY"}
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, MemoryError, zlib.error, lzma.LZMAError, CTWError)
FOREIGN = {
    "a workbook (xlsx, xls or ods)": rb"PK\x03\x04.*(xl/workbook|spreadsheet)|\xd0\xcf\x11\xe0",
    "a zip file with several members": rb"PK\x03\x04",
    "a tar, 7z, RAR, zstd or LZ4 archive": rb".{257}ustar[\0 ]|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd|\x04\x22M\x18",
    "an lzip or Unix compress file": rb"LZIP\x01|\x1f\x9d[\x89-\x90]",
    "a Parquet, Arrow, Feather, ORC or Avro file": rb"PAR1\x15|ARROW1\0|FEA1|ORC.*ORC.\Z|Obj\x01",
    "a dBase or an older Stata file": rb"\x03.[\x01-\x0c][\x01-\x1f].{8}\0\0|[n-s][\x01\x02]\x01\0",
    "an HDF5, netCDF or MATLAB file": rb"\x89HDF|CDF[\x01\x02\x05]|MATLAB \d",
    "R data (rda or rds)": rb"RD[ABX][23]\n|X\n\0\0\0",
    "an SPSS, Stata or SAS file": rb"\$FL[23]@|<stata_dta>|\0{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "a pickle or an SQLite database": rb"\x80[\x02-\x05].*\.\Z|SQLite format 3",
    "a PDF or RTF document": rb"%PDF-|\{\\rtf",
    "a picture or a recording": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....W|fLaC\0|OggS\0|ID3[\2-\4]|MThd\0",
    "a TIFF or MP4 file": rb"II\*\0|MM\0\*|\0\0\0.ftyp",
    "a sequencer's trace or a 2bit genome": rb"ABIF\0|\.scf\0|C'A\x1a",
    "a SAM, BAM or VCF file": rb"@HD\tVN|BAM\x01|##fileformat=VCF",
    "a GenBank or EMBL record": rb"LOCUS  +\S|ID   \S[^\n]*;",
    "an alignment (Clustal, NEXUS or Stockholm)": rb"CLUSTAL |#NEXUS|# STOCKHOLM",
    "JSON, XML or HTML": rb'(?i)(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*(\{\s*"|\[)|<(\?xml|!doctype|html|table))',
}
MARKS = {"utf-32": (b"\xff\xfe\0\0", b"\0\0\xfe\xff"), "utf-16": (b"\xff\xfe", b"\xfe\xff"), "utf-8": (b"",)}


def load(source: Source, name: str, room: int, is_binary: bool) -> tuple[bytes, str]:
    """Return at most `room` bytes, and the name that they go by. Binary data are unwrapped only by ending."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            stem, ending = os.path.splitext(name.lower())
            if ending in ENDINGS:
                return load(io.BytesIO(_unwrapped(file, ENDINGS[ending], room)), stem, room, is_binary)
            return load(file, name, room, is_binary)
    data = _read(source, room)
    for _ in range(0 if is_binary else MAX_WRAPPINGS):
        if kind := next((each for each, signature in WRAPPED.items() if re.match(signature, data)), None):
            data = _unwrapped(io.BytesIO(data), kind, room)
    return data, name.lower()


def _unwrapped(file: io.BufferedIOBase, kind: str, room: int) -> bytes:
    """A numpy array becomes a table. A zip file of several members stays as it is."""
    try:
        if kind == "zip":
            archive = zipfile.ZipFile(file)
            names = [each for each in archive.namelist() if not re.search("/$|^__MACOSX/", each)]
            file.seek(0)
            return _read(archive.open(names[0]) if len(names) == 1 else file, room)
        if kind != "npy":
            return _read(importlib.import_module(kind).open(file, "rb"), room)
        array, text = np.load(file, allow_pickle=False), io.StringIO()
        if not 1 <= array.ndim <= 2 or array.dtype.kind not in "biufU" or not array.nbytes:
            raise ValueError(f"it holds an array of {array.dtype} with the shape {array.shape}")
        csv.writer(text, delimiter="\t").writerows(array.reshape(len(array), -1))
        return text.getvalue().encode()
    except (*DAMAGE, zipfile.BadZipFile) as error:
        raise SequenceError(f"it cannot be decompressed or opened as {kind}: {error}") from None


def _read(file: IO[bytes] | io.BufferedIOBase, room: int) -> bytes:
    data = bytearray()
    while piece := file.read(min(room + 1 - len(data), 1 << 20)):
        data += piece
        if len(data) > room:
            raise SequenceError(f"too long: the limit is {MAX_LENGTH:,} bytes or bits; try a part of it")
    return bytes(data)


def decode(data: bytes, encoding: str | None, skipped: Iterable[int | range]) -> Lines:
    """Return the lines, with no byte-order mark. Bad bytes of UTF-8 become surrogates."""
    for kind in (each for each, signature in FOREIGN.items() if re.match(signature, data, re.DOTALL)):
        raise SequenceError(f"it is {kind}: save it as CSV, FASTA or plain text, or use --symbols bytes")
    if not encoding and re.match(rb"\0?([\t-~]\0){8}", data):
        raise SequenceError(f"it seems to be UTF-16: use --encoding utf-16-{'le' if data[0] else 'be'}")
    try:
        text = data.decode(encoding or next(name for name, marks in MARKS.items() if data.startswith(marks)))
    except (UnicodeError, LookupError) as error:
        if encoding:
            raise SequenceError(f"it cannot be read as {encoding}: {error}") from None
        text = data.decode("utf-8", "surrogateescape")
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ended its files with Ctrl-Z
    text = text.replace("\N{VARIATION SELECTOR-16}", "")  # which only colours the emoji before it
    lines: Lines = list(re.split("\r\r?\n|[\n\r\x85\u2028]", unicodedata.normalize("NFC", text)))
    for span in (each if isinstance(each, range) else range(each, each + 1) for each in skipped):
        for number in range(max(span.start, 1), min(span.stop, len(lines) + 1), span.step):
            lines[number - 1] = None
    return lines


def line_with(piece: str, lines: Lines) -> int:
    return next(number for number, line in enumerate(lines, 1) if line and piece in line)


def check_decoded(lines: Lines) -> None:
    if bad := re.search("[\udc80-\udcff]", "".join(filter(None, lines))):
        raise SequenceError(
            f"line {line_with(bad[0], lines)} is not UTF-8 (byte 0x{ord(bad[0]) & 255:02x}); "
            "name its encoding, as in --encoding cp1252, or use --symbols bytes"
        )
