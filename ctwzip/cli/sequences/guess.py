"""Which kind of symbols a file holds, when the user has not said."""

import re

from ctwzip.cli.sequences.text import CONTROL, NUMBER, UNDECODED, is_nucleotides, split

SAMPLE_LINES = 1000
MOST_TOKENS = 1000  # a larger vocabulary is prose
LEAST_REPEATS = 3  # of the average token
LONGEST_TOKEN = 40
NARROWEST_WRAP = 10


def guess_form(text: str) -> str:
    """Prose and binary data are read as bytes, which leaves nothing out."""
    lines = _lines(text)
    if _is_fasta(lines):
        return "fasta"
    if UNDECODED.search(text) or CONTROL.search(text):
        return "bytes"
    if is_nucleotides(text):
        return "chars"
    if _are_measurements(lines):
        return "tokens"
    separated = any(re.search(r"[\s,;]", line) for line in lines)
    if not separated and _is_wrapped(lines) and not _are_names(lines):
        return "chars"
    if _is_vocabulary(split(text)) or _are_counts(lines):
        return "tokens"
    return "bytes" if separated else "chars"


def may_be_wrapped_digits(text: str) -> bool:
    """Whether a guess of tokens is in doubt. The text must not be blank."""
    lines = _lines(text)
    return len(lines[0]) > 1 and all(line.isdigit() and len(line) == len(lines[0]) for line in lines)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _is_fasta(lines: list[str]) -> bool:
    """A quoted message starts with '>' too, but its other lines are not runs of residues."""
    lines = [line for line in lines[:SAMPLE_LINES] if line[0] not in ";#"]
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
    return even and (last < width or (last == width and (width == 1 or width >= NARROWEST_WRAP)))


def _are_measurements(lines: list[str]) -> bool:
    """A wrapped string of digits has one point at most."""
    return sum(bool(NUMBER.fullmatch(line)) and not line.isdigit() for line in lines) > max(len(lines) / 2, 1)


def _are_counts(lines: list[str]) -> bool:
    """Some lines of a wrapped string of digits would begin with a zero."""
    return all(re.fullmatch(r"-?(0|[1-9]\d{0,8})", line) for line in lines)


def _are_names(lines: list[str]) -> bool:
    """A periodic string repeats its lines too, but has few kinds of character for its kinds of line."""
    return _is_vocabulary(lines) and 1 < len(set(lines)) < len(set("".join(lines))) / 2


def _is_vocabulary(tokens: list[str]) -> bool:
    vocabulary = set(tokens)
    longest = max(map(len, vocabulary), default=0)
    repeated = len(vocabulary) * LEAST_REPEATS <= len(tokens)
    return len(vocabulary) <= MOST_TOKENS and (longest <= 2 or (repeated and longest <= LONGEST_TOKEN))
