"""From a sequence file's bytes to its characters, tokens or bases, however it was saved or wrapped.

`ambiguous` says what to do with whatever may not be a symbol: "stop", "drop" or "keep".
"""

import codecs
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from ctwzip.errors import CTWError

MARKS = {  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
UNDECODED = re.compile("[\udc80-\udcff]")
CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
TOKEN = re.compile(r"""(?<![^\s,;])(["'])(.{1,200}?)\1(?![^\s,;])|([^\s,;]+)""")
EMPTY_FIELD = re.compile(r"(?m)(?:^|(?<=[,;]))(?= *+[,;])|(?<=\t)(?=\t)")
NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d{1,2})?")
MISSING = re.compile(r"(?i)na|nan|#?n/a|null|none|\(empty\)")
BASES, UNCERTAIN_BASES = "ACGTU", "NRYSWKMBDHV-"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
CHOICE = "--ambiguous drop leaves such things out, and --ambiguous keep counts them as symbols"


class SequenceError(CTWError):
    """The file cannot be read as the kind of sequence asked for."""


def decode(data: bytes) -> str:
    """Return the text with plain line ends and no byte-order mark. Bad bytes become surrogates."""
    try:
        text = data.decode(next((name for mark, name in MARKS.items() if data.startswith(mark)), "utf-8"))
    except UnicodeDecodeError:
        text = data.decode("utf-8", "surrogateescape")
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ended its files with Ctrl-Z
    return unicodedata.normalize("NFC", re.sub("\r\r?\n|[\r\x85\u2028]", "\n", text))


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def check_decoded(text: str) -> None:
    if bad := UNDECODED.search(text):
        raise SequenceError(
            f"line {line_of(text, bad.start())} is not UTF-8 (byte 0x{ord(bad[0]) & 255:02x}); "
            "convert the file, or use --symbols bytes"
        )


def characters(text: str, ambiguous: str) -> str:
    """Return the characters that are symbols, with line feeds between them as layout."""
    if is_nucleotides(text):
        return residues(text, ambiguous)
    lines = [line if line.strip() else "" for line in text.split("\n")]
    if all(len(line.split(maxsplit=1)) <= 1 for line in lines):  # spaces only pad the lines
        lines = [line.strip() for line in lines]
    return "\n".join(lines)


def tokens(text: str, ambiguous: str) -> list[str]:
    """Split at white space, commas and semicolons. Quotes protect those, and a list may have brackets."""
    text = "\n".join(line.rstrip(",; \t") for line in text.split("\n"))
    if (empty := EMPTY_FIELD.search(text)) and ambiguous == "stop":
        raise SequenceError(f"line {line_of(text, empty.start())} has an empty field; {CHOICE}")
    found = split(EMPTY_FIELD.sub("(empty)", text) if ambiguous == "keep" else text)
    counts = Counter(found)
    if all(len(token) == 1 for token in counts) and is_nucleotides("".join(found)):
        return list(residues(re.sub("[^\\w\n-]", " ", text), ambiguous).replace("\n", ""))
    words = {token for token in counts if not NUMBER.fullmatch(token)}
    unexplained = sum(counts[word] for word in words if not MISSING.fullmatch(word))
    if len(words) == len(counts) or unexplained * 10 > len(found):
        return found
    if words and ambiguous == "stop":  # a heading, or a missing value
        word = next(token for token in found if token in words)
        raise SequenceError(f"line {line_of(text, text.find(word))} has {word!r} among numbers; {CHOICE}")
    spelling = {token: token if token in words else _plain_number(token) for token in counts}
    return [spelling[token] for token in found if ambiguous == "keep" or token not in words]


def _plain_number(token: str) -> str:
    """1, +1, 1.0 and 1E+00 are one symbol. 01 is a code, and stays apart."""
    if token.isascii() and token.isdigit():
        return token
    plain = f"{Decimal(token):zf}"
    return plain.rstrip("0").removesuffix(".") if "." in plain else plain


def split(text: str) -> list[str]:
    if bracketed := re.fullmatch(r"\[([^][]*)\]", text.strip()):
        text = bracketed[1]
    return [quoted or bare for _, quoted, bare in TOKEN.findall(text)]


def fasta(text: str, ambiguous: str, record: str | None) -> str:
    """Return the residues of the only record, or of the one with this name or number."""
    lines = [line.strip() for line in text.split("\n")]
    lines = ["" if line.startswith((";", "#")) else line for line in lines]
    starts = [index for index, line in enumerate(lines) if line.startswith(">")]
    if starts and (stray := next((index for index in range(starts[0]) if lines[index]), None)) is not None:
        raise SequenceError(f"line {stray + 1} comes before the first '>' line, so it is in no record")
    names = ["".join(lines[start][1:].split()[:1]) for start in starts]
    chosen = _choose_record(names, record)
    start, end = [*(starts or [-1]), len(lines)][chosen : chosen + 2]
    body = "\n" * (start + 1) + "\n".join(lines[start + 1 : end])  # keeps the lines' numbers
    check_decoded(body)
    return residues(body, ambiguous).replace("\n", "")


def _choose_record(names: list[str], record: str | None) -> int:
    if record is None and len(names) <= 1:
        return 0
    if record is not None and names.count(record) == 1:
        return names.index(record)
    if record is not None and record.isdecimal() and 1 <= int(record) <= len(names):
        return int(record) - 1
    listed = ", ".join(map(repr, names[:5])) + (", ..." if len(names) > 5 else "")
    problem = "" if record is None else f"{names.count(record)} records are named {record!r}: "
    raise SequenceError(
        f"{problem}it has {len(names)} records ({listed}); choose one with --record NAME or NUMBER"
    )


def is_nucleotides(text: str) -> bool:
    """Whether a text with no FASTA header is surely DNA or RNA."""
    if not re.fullmatch(f"(?i)[\\s{BASES}{UNCERTAIN_BASES}]*", text):
        return False
    counts = Counter("".join(text.upper().split()))
    return len(counts.keys() & BASES) >= 3 and _share(counts, BASES + "N") >= 0.9


def residues(text: str, ambiguous: str) -> str:
    """Return bases or amino acids in upper case, with line feeds but no other white space."""
    text = re.sub(r"[^\S\n]", "", text).upper()
    counts = Counter(text.replace("\n", ""))
    if _share(counts, BASES + "N-") >= 0.7:
        expected = "ACGU" if counts["U"] > counts["T"] else "ACGT"
    else:
        expected = AMINO_ACIDS
    unexpected = re.compile(f"[^{expected}\n]")
    if ambiguous == "stop" and (first := unexpected.search(text)):
        others = [f"{count:,} x {name!r}" for name, count in counts.most_common() if name not in expected]
        raise SequenceError(
            f"line {line_of(text, first.start())} has {first[0]!r}, which is not one of {expected} "
            f"(in all: {', '.join(others[:5])}); {CHOICE}"
        )
    return unexpected.sub("", text) if ambiguous == "drop" else text


def _share(counts: Counter[str], letters: Iterable[str]) -> float:
    return sum(counts[letter] for letter in letters) / max(counts.total(), 1)
