"""Bases and amino acids: FASTA, FASTQ, and bare runs of them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from ctwzip.sequences.sequence import SequenceError, listing, stray_line
from ctwzip.sequences.sources import Lines

BASES, UNCERTAIN_BASES, AMINO_ACIDS = "ACGTU", "NRYSWKMBDHV-", "ACDEFGHIKLMNPQRSTVWY"
SAMPLE_LINES = 1000


def record_form(lines: Lines, *, is_certain: bool) -> str | None:
    """Return "fasta" or "fastq" if the text looks like one. A quoted message starts with '>' too."""
    filled = (text for text in map(str.strip, filter(None, lines)) if text and text[0] not in ";#")
    texts = list(itertools.islice(filled, SAMPLE_LINES))
    if texts and texts[0][0] == "@":
        rest = itertools.dropwhile(re.compile(r"[A-Za-z.-]+").fullmatch, texts[1:])
        if is_certain or (len(texts) > 1 and texts[1][0] != "+" and next(rest, "+")[0] == "+"):
            return "fastq"
    body = [text for text in texts if text[0] != ">"]
    runs = sum(bool(re.fullmatch(r"[A-Za-z*?.-]+", text)) or is_nucleotides(text) for text in body)
    is_fasta = 0 < len(body) < len(texts) and runs >= len(body) * (0.5 if texts[0][0] == ">" else 0.9)
    return "fasta" if is_certain or is_fasta else None


def read_records(lines: Lines, form: str, record: object, pool: bool) -> tuple[Lines, list[tuple[str, int]]]:
    """Return the lines of the only record, of the one asked for, or of all; and their names and lengths."""
    texts = [(line or "").strip() for line in lines]
    spans = list((_fastq_spans if form == "fastq" else _fasta_spans)(texts)) or [range(len(texts))]
    names = ["".join(texts[span.start - 1][1:].split()[:1]) for span in spans]
    is_choice = record is not None or (len(spans) > 1 and not pool)
    kept: Lines = [None] * len(texts)
    parts = []
    for place in (
        [_choose(names, None if record is None else str(record))] if is_choice else range(len(spans))
    ):
        runs = ["" if texts[at].startswith((";", "#")) else folded(texts[at]) for at in spans[place]]
        kept[spans[place].start : spans[place].stop] = runs
        parts.append((names[place], sum(map(len, runs))))
    return kept, parts


def _fasta_spans(texts: list[str]) -> Iterator[range]:
    starts = [index for index, text in enumerate(texts) if text.startswith(">")]
    for number, text in enumerate(texts[: min(starts, default=0)], 1):
        if text and text[0] not in ";#":
            raise stray_line(number, "comes before the first '>' line, so it is in no record")
    return (range(start + 1, end) for start, end in itertools.pairwise([*starts, len(texts)]))


def _fastq_spans(texts: list[str]) -> Iterator[range]:
    """A line of qualities may start with any sign, so only their number tells where they end."""
    numbered = enumerate(texts, 1)
    for line, title in ((number, text) for number, text in numbered if text and text[0] not in ";#"):
        if title[0] != "@":
            raise stray_line(line, "should begin a FASTQ record, with '@'")
        end = next((number - 1 for number, text in numbered if text.startswith("+")), None)
        missing = sum(map(len, texts[line:end]))
        while missing > 0 and (qualities := next(numbered, None)):
            missing -= len(qualities[1])
        if missing or end is None:
            lack = "no '+' line: is the file cut short?" if end is None else "not one quality for each base"
            raise SequenceError(f"the FASTQ record at line {line} has {lack}")
        yield range(line, end)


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


def folded(line: str | None) -> str:
    return "".join((line or "").upper().replace(",", "").split())


def is_nucleotides(text: str) -> bool:
    """Whether a text with no FASTA header is surely DNA or RNA."""
    if not re.fullmatch(f"(?i)[\\s,{BASES}{UNCERTAIN_BASES}]*", text) or re.search(r",\s*,", text):
        return False
    counts = Counter(folded(text))
    return (
        len(counts.keys() & BASES) >= 3 and sum(counts[base] for base in BASES + "N") >= 0.9 * counts.total()
    )


def expected(counts: Counter[str]) -> str:
    bases = "ACGU" if counts["U"] > counts["T"] else "ACGT"
    return bases if sum(counts[base] for base in BASES + "N-") >= 0.7 * counts.total() else AMINO_ACIDS
