"""One file's bytes as a sequence: the choice among the forms, and the way through each."""

import os
import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ctwzip.sequences import text as texts
from ctwzip.sequences.guess import (
    guess_form,
    has_labelled_lines,
    is_vocabulary,
    may_be_wrapped_digits,
    record_form,
)
from ctwzip.sequences.residues import is_nucleotides, read_records, residues
from ctwzip.sequences.sequence import BYTE_LABELS, WORD_FORMS, Sequence, SequenceError
from ctwzip.sequences.sources import CONTROL, OPENERS, UNDECODED, check_decoded, decode
from ctwzip.sequences.table import NO_SEPARATOR, Table, find_table
from ctwzip.sequences.values import DROPPED, FRACTION, NUMBER, Cells, Labelled, in_order
from ctwzip.theory.checks import Integers

TABLE_ENDINGS = (".csv", ".tsv")


@dataclass(frozen=True)
class Options:
    """As `read` takes them."""

    form: str
    columns: list[str]
    count: int  # of the columns to read
    group: str | None
    header: bool | None
    bins: int | list[float] | None
    record: str | None
    pool: bool
    ambiguous: str
    encoding: str | None

    @property
    def wanted(self) -> list[str]:
        return self.columns if self.group is None else [*self.columns, self.group]


def parse(data: bytes, name: str, options: Options) -> list[Sequence]:
    """Return a sequence for each column asked for; of anything but a table, one."""
    sequences = _parse(data, name, options)
    is_unsure = _has_table_ending(name) and options.header is None and options.form == "auto"
    if is_unsure and sequences[0].column is None and re.match(rb"0\r?\n", data):
        sequences[0].notes.append("the first 0 counts as a symbol; if it is pandas' heading, use --header")
    return sequences


def _has_table_ending(name: str) -> bool:
    stem, ending = os.path.splitext(name.lower())
    return (stem if ending in OPENERS else stem + ending).endswith(TABLE_ENDINGS)


def _parse(data: bytes, name: str, options: Options) -> list[Sequence]:
    form = options.form
    if form == "bits":
        return [_bits(data, name)]
    text = "" if form == "bytes" else decode(data, options.encoding)
    if form == "auto" and not options.wanted:
        form = record_form(text, certain=options.record is not None) or form
    if form in ("fasta", "fastq"):
        return [_records(form, text, name, options)]
    if form in ("auto", *WORD_FORMS) and (found := _table(text, name, options)):
        return _columns(*found, name, options)
    if form == "auto":
        form = "tokens" if options.bins is not None else guess_form(text)
    if form == "bytes":
        values, symbols = _number(np.frombuffer(data, np.uint8))
        return [Sequence(form, [BYTE_LABELS[value] for value in values], symbols, [len(data)], [name])]
    check_decoded(text)
    if form == "chars":
        sequence = _characters(form, texts.characters(text, options.ambiguous), name)
    else:
        sequence = _tokens(text, name, options)
    if re.match(r"\s*>", text):
        sequence.notes.append("the '>' line counts as symbols; --symbols fasta skips a header")
    return [sequence]


def _records(form: str, text: str, name: str, options: Options) -> Sequence:
    records = read_records(text, form, options.ambiguous, options.record, options.pool)
    sequence = _characters(form, "".join(run for _, run in records), name)
    if len(records) < 2:
        return sequence
    return replace(sequence, lengths=[len(run) for _, run in records], names=[title for title, _ in records])


def _table(text: str, name: str, options: Options) -> tuple[Table, str] | None:
    """Return the table, of one column or several, and the form to report."""
    wanted, header = options.wanted, options.header
    is_needed = bool(wanted) or header is not None or options.count > 1
    if options.form == "lines":
        return Table(text, NO_SEPARATOR, wanted, header), "lines"
    if CONTROL.search(text) and is_needed:
        raise SequenceError("it is not text: save the table as CSV, or name its encoding with --encoding")
    if CONTROL.search(text) or (options.form == "tokens" and not is_needed):
        return None
    is_named_so = _has_table_ending(name) and text.strip().count("\n") > 1
    if table := find_table(text, wanted, header, expected=bool(wanted) or options.count > 1):
        return table, "tokens"
    # A symbol a line is a table of one column, which may have a title and a heading.
    column = Table(text, NO_SEPARATOR, wanted, header)
    body = column.body
    form = guess_form(UNDECODED.sub("?", body)) if options.bins is None else "tokens"
    if form == "chars" and body and not re.search(r"\S\S", body):
        if column.top and '"' not in body:
            return column, form
    elif form != "chars" and has_labelled_lines(body):
        return column, "lines" if re.search(r"\S[ ,]\S", body) else "tokens"
    elif form == "tokens" and not re.search(r"[^\s,;][ \t,;]+[^\s,;]|[,;[]|(?m:^')", body):
        return column, form
    if is_named_so and form == "bytes" and (table := find_table(text, wanted, header, expected=True)):
        return table, "tokens"
    return (column, "tokens") if is_needed or (is_named_so and form == "bytes") else None


def _columns(table: Table, form: str, name: str, options: Options) -> list[Sequence]:
    grouping = [] if options.group is None else [table.find(options.group)]
    places = [table.find(column) for column in options.columns]
    others = [place for place in table.data_columns() if place not in grouping]
    if not places and len(others) != options.count:
        if options.count > 1:
            raise SequenceError(f"{table.describe()}; name two with --column NAME --column NAME")
        raise SequenceError(
            f"{table.describe()}; choose one with --column NAME or NUMBER. If it is no table, use --symbols "
            "lines for a label or a number with a decimal comma on each line, or --symbols tokens or bytes"
        )
    places = places or others
    columns = [
        each.labelled(options.ambiguous, plain=options.bins is None)
        for each in table.cells(places + grouping)
    ]
    rows = np.flatnonzero(np.all([column.codes != DROPPED for column in columns], axis=0))
    lengths, names = [len(rows)], [name]
    if grouping:
        groups = columns.pop()
        first: dict[str, int] = {}
        places_of_labels = np.array([first.setdefault(label, len(first)) for label in groups.labels], int)
        numbers = places_of_labels[groups.codes[rows]]
        rows = rows[np.argsort(numbers, kind="stable")]
        lengths, names = np.bincount(numbers, minlength=len(first)).tolist(), list(first)
    sequences = []
    for place, column in zip(places, columns, strict=True):
        sequence = _sequence(form, column._replace(codes=column.codes[rows]), name, options)
        title = table.name(place) or (str(place + 1) if table.width > 1 else None)
        sequences.append(replace(sequence, lengths=lengths, names=names, column=title))
    sequences[0].notes.extend(_notes_on(table, form, options))
    return sequences


def _notes_on(table: Table, form: str, options: Options) -> list[str]:
    notes = []
    if titles := [row.line for row in table.top if row.cells not in (table.names, (table.names or [])[1:])]:
        lines = f"line {titles[0]} is" if len(titles) == 1 else f"lines {titles[0]} to {titles[-1]} are"
        notes.append(f"{lines} skipped, as neither data nor the header")
    names, is_guessed = table.names or [], options.header is None and all(map(str.isdecimal, options.wanted))
    if is_guessed and len(names) > 1 and names[0] and any(map(NUMBER.fullmatch, names)):
        notes.append("the first row has numbers, but is taken for a header; --no-header counts it")
    if table.separator == NO_SEPARATOR and options.form == "auto":
        if table.names and not options.columns and options.header is None:
            notes.append(f"{table.names[0]!r} is taken for a heading; --no-header counts it as a symbol")
        if (
            form == "tokens"
            and options.bins is None
            and table.body.strip()
            and may_be_wrapped_digits(table.body)
        ):
            notes.append("each line counts as one symbol; --symbols chars reads each digit")
    return notes


def _tokens(text: str, name: str, options: Options) -> Sequence:
    rows = texts.fields(text) if options.form == "auto" else None
    is_labels = rows is not None and is_vocabulary([field for row in rows for field in row])
    cells = Cells.of(rows if rows and is_labels else texts.tokens(text))
    if all(len(label) == 1 for label in cells.labelled("keep").labels):
        letters = re.sub("[^\\w\n-]", " ", text)
        if is_nucleotides(letters):
            return replace(_characters("tokens", residues(letters, options.ambiguous), name), layout="")
    labelled = cells.labelled(options.ambiguous)
    kept = labelled.codes[labelled.codes != DROPPED]
    return _sequence("tokens", labelled._replace(codes=kept), name, options)


def _sequence(form: str, labelled: Labelled, name: str, options: Options) -> Sequence:
    has_measurements = options.bins is not None and any(map(FRACTION.fullmatch, labelled.labels))
    if options.bins is not None and labelled.first_word and (options.count == 1 or has_measurements):
        line, word = labelled.first_word
        raise SequenceError(
            f"--bins needs plain numbers, with one decimal sign and no other, but line {line} has {word!r}"
        )
    used, symbols = _number(labelled.codes)
    labels = [labelled.labels[code] for code in used]
    alphabet = in_order(set(labels))
    numbers = {label: number for number, label in enumerate(alphabet)}
    symbols = np.array([numbers[label] for label in labels], np.int64)[symbols]
    return Sequence(form, alphabet, symbols, [len(symbols)], [name])


def _bits(data: bytes, name: str) -> Sequence:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(np.int64)
    digits = re.fullmatch(rb"(\xef\xbb\xbf)?[01\s]+", data)
    notes = ["each 0 or 1 in this text counts as 8 bits; --symbols chars reads it as one"] if digits else []
    return Sequence("bits", ["0", "1"], bits, [len(bits)], [name], notes=notes)


def _characters(form: str, text: str, name: str) -> Sequence:
    values, symbols = _number(np.frombuffer(text.replace("\n", "").encode("utf-32-le"), "<u4"))
    return Sequence(form, list(map(chr, values)), symbols, [len(symbols)], [name], layout=text.strip("\n"))


def _number(values: NDArray[np.integer]) -> tuple[list[int], Integers]:
    """Return the distinct values in order, and each value's place among them."""
    present = np.bincount(values) > 0
    return np.flatnonzero(present).tolist(), (present.cumsum() - 1)[values]
