"""Which kind of symbols a file holds, when the user has not said."""

import itertools
import re

from ctwzip.sequences import text as texts
from ctwzip.sequences.residues import is_nucleotides
from ctwzip.sequences.sources import CONTROL, UNDECODED
from ctwzip.sequences.values import COMMA_NUMBER, NUMBER

SAMPLE_LINES = 1000
MAX_TOKENS = 1000  # a larger vocabulary is prose
MIN_REPEATS = 3  # of the average token
MAX_TOKEN_LENGTH = 40
MIN_WRAP_WIDTH = 10
MAX_LABEL_WORDS = 6


def record_form(text: str, *, certain: bool) -> str | None:
    """Return "fasta" or "fastq" if the text looks like one of them, or is `certain` to be."""
    lines = [line for line in _lines(text[: SAMPLE_LINES << 10]) if line[0] not in ";#"]
    if lines and lines[0][0] == "@":
        rest = itertools.dropwhile(re.compile(r"[A-Za-z.-]+").fullmatch, lines[1:])
        if certain or (len(lines) > 1 and lines[1][0] != "+" and next(rest, "+")[0] == "+"):
            return "fastq"
    return "fasta" if certain or _is_fasta(lines) else None


def guess_form(text: str) -> str:
    """Prose and binary data are read as bytes, which leaves nothing out."""
    lines = _lines(text)
    if UNDECODED.search(text) or CONTROL.search(text):
        return "bytes"
    if is_nucleotides(text):
        return "chars"
    if _are_measurements(lines):
        return "tokens"
    separated = any(re.search(r"[\s,;]", line) for line in lines)
    if not separated and _is_wrapped(lines) and not _are_names(lines):
        return "chars"
    if is_vocabulary([token for line in texts.tokens(text) for token in line]) or _are_counts(lines):
        return "tokens"
    return "bytes" if separated else "chars"


def has_labelled_lines(text: str) -> bool:
    """Whether each line is one label of a few words, or one number with a decimal comma."""
    lines = _lines(text)
    kinds = set(lines)
    if all(NUMBER.fullmatch(line) or COMMA_NUMBER.fullmatch(line) for line in kinds):
        return len(lines) > 1
    if (
        len(kinds) < 2
        or not is_vocabulary(lines)
        or max(len(line.split()) for line in kinds) > MAX_LABEL_WORDS
    ):
        return False
    unquoted = [line for line in kinds if not re.fullmatch(r'"[^"]*"', line)]
    are_codes = all(len(word) == 1 or NUMBER.fullmatch(word) for line in unquoted for word in line.split())
    return not (unquoted and are_codes) and not any(re.search("[,;\t\"]|^'", line) for line in unquoted)


def may_be_wrapped_digits(text: str) -> bool:
    """Whether a guess of tokens is in doubt. The text must not be blank."""
    lines = _lines(text)
    return len(lines[0]) > 1 and all(line.isdigit() and len(line) == len(lines[0]) for line in lines)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _is_fasta(lines: list[str]) -> bool:
    """A quoted message starts with '>' too, but its other lines are not runs of residues."""
    lines = lines[:SAMPLE_LINES]
    body = [line for line in lines if line[0] != ">"]
    if not body or len(body) == len(lines):
        return False
    runs = sum(bool(re.fullmatch(r"[A-Za-z*?.-]+", line)) or is_nucleotides(line) for line in body)
    return runs >= len(body) * (0.5 if lines[0][0] == ">" else 0.9)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether the lines are one string cut to a width, rather than a token each."""
    if len(lines) <= 1:
        return True
    width, last = len(lines[0]), len(lines[-1])
    even = all(len(line) == width for line in lines[:-1])
    return even and (last < width or (last == width and (width == 1 or width >= MIN_WRAP_WIDTH)))


def _are_measurements(lines: list[str]) -> bool:
    """A wrapped string of digits has one point at most."""
    return sum(bool(NUMBER.fullmatch(line)) and not line.isdigit() for line in lines) > max(len(lines) / 2, 1)


def _are_counts(lines: list[str]) -> bool:
    """Some lines of a wrapped string of digits would begin with a zero."""
    return all(re.fullmatch(r"-?(0|[1-9]\d{0,8})", line) for line in lines)


def _are_names(lines: list[str]) -> bool:
    """A periodic string repeats its lines too, but has few kinds of character for its kinds of line."""
    return is_vocabulary(lines) and 1 < len(set(lines)) < len(set("".join(lines))) / 2


def is_vocabulary(tokens: list[str]) -> bool:
    vocabulary = set(tokens)
    longest = max(map(len, vocabulary), default=0)
    repeated = len(vocabulary) * MIN_REPEATS <= len(tokens)
    return len(vocabulary) <= MAX_TOKENS and (longest <= 2 or (repeated and longest <= MAX_TOKEN_LENGTH))
