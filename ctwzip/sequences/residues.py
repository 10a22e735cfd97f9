"""Bases and amino acids: FASTA, FASTQ, and bare runs of them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ctwzip.sequences.sequence import CHOICE, SequenceError, listing
from ctwzip.sequences.sources import check_decoded, line_of

BASES, UNCERTAIN_BASES = "ACGTU", "NRYSWKMBDHV-"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


class Record(NamedTuple):
    name: str
    start: int  # the lines that hold its residues
    end: int


def read_records(
    text: str, form: str, ambiguous: str, record: str | None, pool: bool
) -> list[tuple[str, str]]:
    """Return the name and residues of the only record, of the one asked for, or of all."""
    lines = [line.strip() for line in text.split("\n")]
    records = _fastq_records(lines) if form == "fastq" else _fasta_records(lines)
    if record is not None or (len(records) > 1 and not pool):
        records = [records[_choose([each.name for each in records], record)]]
    kept = [""] * len(lines)  # so that the lines keep their numbers
    for _, start, end in records:
        kept[start:end] = ["" if line.startswith((";", "#")) else line for line in lines[start:end]]
    body = "\n".join(kept)
    check_decoded(body)
    kept = residues(body, ambiguous).split("\n")
    return [(name, "".join(kept[start:end])) for name, start, end in records]


def _name(line: str) -> str:
    return "".join(line[1:].split()[:1])


def _fasta_records(lines: list[str]) -> list[Record]:
    starts = [index for index, line in enumerate(lines) if line.startswith(">")]
    if not starts:
        return [Record("", 0, len(lines))]
    for index, line in enumerate(lines[: starts[0]]):
        if line and line[0] not in ";#":
            raise SequenceError(f"line {index + 1} comes before the first '>' line, so it is in no record")
    ends = [*starts[1:], len(lines)]
    return [Record(_name(lines[start]), start + 1, end) for start, end in zip(starts, ends, strict=True)]


def _fastq_records(lines: list[str]) -> list[Record]:
    """A line of qualities may start with any sign, so only their number tells where they end."""
    records, numbered = [], enumerate(lines)
    for start, title in numbered:
        if not title or title[0] in ";#":
            continue
        if title[0] != "@":
            raise SequenceError(f"line {start + 1} should begin a FASTQ record, with '@'")
        end = next((index for index, line in numbered if line.startswith("+")), None)
        if end is None:
            raise SequenceError(
                f"the FASTQ record at line {start + 1} has no '+' line: is the file cut short?"
            )
        missing = sum(map(len, lines[start + 1 : end]))
        while missing > 0 and (qualities := next(numbered, None)):
            missing -= len(qualities[1])
        if missing:
            raise SequenceError(f"the FASTQ record at line {start + 1} has not one quality for each base")
        records.append(Record(_name(title), start + 1, end))
    return records


def _choose(names: list[str], record: str | None) -> int:
    if record is not None and names.count(record) == 1:
        return names.index(record)
    if record is not None and record.isdecimal() and 1 <= int(record) <= len(names):
        return int(record) - 1
    problem = "" if record is None else f"{names.count(record)} records are named {record!r}: "
    raise SequenceError(
        f"{problem}it has {len(names)} records ({listing(list(map(repr, names[:6])), 5)}); "
        "choose one with --record NAME or NUMBER, or read all with --pool"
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
