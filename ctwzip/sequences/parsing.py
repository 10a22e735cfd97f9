"""One file's bytes as a sequence: the choice among the forms, and the way through each."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ctwzip.sequences import residues, strays, text
from ctwzip.sequences.options import ReadingOptions
from ctwzip.sequences.sequence import BYTE_LABELS, CHOICE, Sequence, SequenceError
from ctwzip.sequences.sources import Lines, check_decoded, decode, line_with
from ctwzip.sequences.table import NO_SEPARATOR, Table, find_table
from ctwzip.sequences.values import DROPPED, MISSING, Cells, in_order, stray_label
from ctwzip.theory.checks import Integers

NO_CONTROLS, MAX_CONTROL_SHARE = dict.fromkeys([*range(9), *range(14, 32)]), 0.03  # more is no text
Parts = list[tuple[str, int]]  # their names, and their lengths before anything is dropped


def parse(data: bytes, name: str, is_csv: bool, options: ReadingOptions) -> list[Sequence]:
    """Return a sequence for each column asked for; of anything but a table, one."""
    form, table = options.symbols, None
    lines = [] if form in ("bits", "bytes") else decode(data, options.encoding, options.skip_lines)
    whole = "\n".join(filter(None, lines))
    if form == "auto" and (not whole.strip() or (is_csv and re.fullmatch(r"[^\W\d]{1,20}", whole))):
        hint = ", only a heading; or say --symbols chars" if whole.strip() else ""
        raise SequenceError(f"it holds no symbols{hint}")
    if form == "auto" and not options.wanted and options.count == 1:
        form = residues.record_form(lines, is_certain=options.record is not None) or form
    if form in ("fasta", "fastq"):
        lines, parts = residues.read_records(lines, form, options.record, options.pool)
        return [_characters(form, lines, parts if len(parts) > 1 else [(name, parts[0][1])], options)]
    if form == "auto" and len(whole.translate(NO_CONTROLS)) < (1 - MAX_CONTROL_SHARE) * len(whole):
        if options.needs_table or options.bins or is_csv:
            raise SequenceError("it is not text: save it as CSV, name its --encoding, or use --symbols bytes")
        form = "bytes"
    if form in ("auto", "tokens") and re.fullmatch(r"\s*+\[[^][]*+\]\s*+", whole):  # as Python prints a list
        lines, form = [line and re.sub(r"[][]", "", line) for line in lines], "tokens"
    if form in ("auto", "lines") or options.needs_table:
        lines = text.without_comments(lines, options.wanted)
        table = None if form == "lines" else find_table(lines, options, is_csv)
        form = "lines" if table or options.needs_table or form == "lines" else text.guess_form(lines)
    if form in ("bits", "bytes") and not options.bins:
        return [_binary(form, data, name, options)]
    check_decoded(lines)
    if form == "lines":
        return _columns(table or Table(lines, NO_SEPARATOR, options), name, is_csv, options)
    return [(_list if form == "tokens" or options.bins else _string)(lines, name, options)]


def _binary(form: str, data: bytes, name: str, options: ReadingOptions) -> Sequence:
    if options.skip_lines or options.missing:
        raise SequenceError(f"as {form}, all of it is read: --skip-lines and --missing need other --symbols")
    values = np.frombuffer(data, np.uint8)
    if form == "bits":
        alphabet, symbols = ["0", "1"], np.unpackbits(values, bitorder="little").astype(np.int64)
    else:
        present, symbols = _number(values)
        alphabet = [BYTE_LABELS[value] for value in present]
    is_digits = form == "bits" and re.fullmatch(rb"(\xef\xbb\xbf)?[01\s]+", data)
    notes = ["each 0 or 1 in this text counts as 8 bits; --symbols chars reads it as one"] * bool(is_digits)
    positions = np.arange(len(symbols), dtype=np.int32)
    return Sequence(form, alphabet, symbols, [len(symbols)], [name], positions, notes=notes)


def _string(lines: Lines, name: str, options: ReadingOptions) -> Sequence:
    """Spaces that only pad the lines are no symbols, nor are quotes around the whole."""
    lines, is_guessed = [line if line and line.strip() else "" for line in lines], options.symbols == "auto"
    if is_guessed or all(len(str(line).split(maxsplit=1)) <= 1 for line in lines):
        lines = [str(line).strip() for line in lines]
    if is_guessed and re.fullmatch(r"""(["'])[^"']*\1""", "".join(filter(None, lines))):
        lines = [str(line).strip("\"'") for line in lines]
    if is_bases := residues.is_nucleotides(" ".join(filter(None, lines))):
        lines = list(map(residues.folded, lines))
    elif is_guessed:
        text.check_wrapped(lines)
    parts = [(name, sum(map(len, filter(None, lines))))]
    return replace(_characters("fasta" if is_bases else "chars", lines, parts, options), form="chars")


def _characters(form: str, lines: Lines, parts: Parts, options: ReadingOptions) -> Sequence:
    check_decoded(lines)
    values, codes = _number(np.frombuffer("".join(filter(None, lines)).encode("utf-32-le"), "<u4"))
    labels = list(map(chr, values))
    counts = Counter(dict(zip(labels, np.bincount(codes).tolist(), strict=True)))
    expected = "".join(labels) if form == "chars" else residues.expected(counts)
    is_odd = np.array([label not in expected or label in options.missing for label in labels], bool)[codes]
    if is_odd.any() and options.ambiguous == "stop":
        first = labels[codes[is_odd.argmax()]]
        kind = "marked as missing" if first in expected else f"not one of {expected}"
        found = f"{first!r}, which is {kind} (in all, {counts[first]:,} x {first!r})"
        raise SequenceError(f"line {line_with(first, lines)} has {found}; {CHOICE}")
    is_checked = form == "chars" and options.symbols == "auto" and not options.as_is
    if is_checked and len(labels) < text.MANY_CHARACTERS:
        for code, reason in strays.among_labels(labels, codes[~is_odd], None):
            raise stray_label(line_with(labels[code], lines), labels[code], reason)
    is_odd &= options.ambiguous != "keep"
    layout = "" if is_odd.any() else "\n".join(line or "" for line in lines).strip("\n")
    return replace(_sequence(form, labels, np.where(is_odd, DROPPED, codes), parts, options), layout=layout)


def _list(lines: Lines, name: str, options: ReadingOptions) -> Sequence:
    """Spaces may be part of the labels, if other signs stand between those."""
    cells, rows = Cells(), [text.tokens(line or "", text.LABEL) for line in lines]
    is_separated = options.symbols == "auto" and 2 * sum(map(bool, rows)) < sum(map(len, rows))
    if not (is_separated and text.is_vocabulary([label for row in rows for label in row])):
        rows = [text.tokens(line or "", text.WORD) for line in lines]
    for number, row in enumerate(rows, 1):
        for label in row:
            cells.add(label, number)
    return _sequence("tokens", *cells.labelled(options), [(name, len(cells.codes))], options)


def _columns(table: Table, name: str, is_csv: bool, options: ReadingOptions) -> list[Sequence]:
    table.find_header(is_csv)
    places = _places(table, options)
    cells = table.cells(places)
    rows, parts = np.arange(len(cells[0].codes)), [(name, len(cells[0].codes))]
    if len(rows) == len(places) == 1 and len(*cells[0].texts) > text.MAX_TOKEN_LENGTH:
        return [_string(list(cells[0].texts), name, options)]  # R's write.csv of one string
    if options.group is not None:
        groups = cells[options.count]
        odd = [at for each, at in groups.texts.items() if MISSING.fullmatch(each) or each in options.missing]
        codes = groups.without(odd, "for a missing group", options.ambiguous)
        rows = np.argsort(codes, kind="stable")[np.count_nonzero(codes == DROPPED) :]
        parts = list(zip(groups.texts, np.bincount(codes[rows]).tolist(), strict=False))
    columns = [each.labelled(options, table.separator) for each in cells[: options.count]]
    is_kept = np.all([codes[rows] != DROPPED for _, codes in columns], axis=0)
    sequences: list[Sequence] = []
    texts = np.array(list(cells[-1].texts), object)
    row_labels = None if options.label is None else texts[cells[-1].codes][rows[is_kept]]
    notes = [f"line {line} is skipped, as a title or as units" for line in table.skipped]
    for place, (labels, codes) in zip(places, columns, strict=False):
        form = options.symbols if options.symbols != "auto" else "tokens"
        if options.symbols == "auto" and table.width == 1 and not options.bins:
            form = "lines" if " " in "".join(labels) else "chars" if set(map(len, texts)) == {1} else form
        sequence = _sequence(form, labels, np.where(is_kept, codes[rows], DROPPED), parts, options)
        title = table.name(place) or (str(place + 1) if table.width > 1 else None)
        sequences.append(replace(sequence, column=title, row_labels=row_labels, notes=notes))
        notes = []
    return sequences


def _places(table: Table, options: ReadingOptions) -> list[int]:
    """Return those of the columns to read, and then of any groups and labels."""
    places, data = list(map(table.find, options.wanted)), table.data_columns()
    chosen = places[: len(options.columns)] or [place for place in data if place not in places]
    if unfit := set(chosen).difference(data):
        raise SequenceError(f"column {min(unfit) + 1} holds only row labels or nothing; {table.describe()}")
    if len(chosen) != options.count and options.count > 1:
        raise SequenceError(f"{table.describe()}; name two with --column NAME --column NAME")
    if len(chosen) != options.count:
        raise SequenceError(
            f"{table.describe()}; choose one with --column NAME or NUMBER. If it is no table, use --symbols "
            "lines for a label or a number with a decimal comma on each line, or --symbols tokens or bytes"
        )
    return chosen + places[len(options.columns) :]


def _sequence(
    form: str, labels: list[str], codes: Integers, parts: Parts, options: ReadingOptions
) -> Sequence:
    names, sizes = [name for name, _ in parts], np.array([size for _, size in parts], int)
    is_kept = codes != DROPPED
    positions = (np.arange(len(codes)) - np.repeat(sizes.cumsum() - sizes, sizes))[is_kept].astype(np.int32)
    used, symbols = _number(codes[is_kept])
    numbers = {label: number for number, label in enumerate(in_order(labels[code] for code in used))}
    symbols = np.array([numbers[labels[code]] for code in used], np.int64)[symbols]
    before_gap = np.append(~is_kept, False)[1:][is_kept] if options.ambiguous == "restart" else None
    lengths = (sizes - np.diff(np.flatnonzero(~is_kept).searchsorted(sizes.cumsum()), prepend=0)).tolist()
    return Sequence(form, list(numbers), symbols, lengths, names, positions, before_gap=before_gap)


def _number(values: NDArray[np.integer]) -> tuple[list[int], Integers]:
    """Return the distinct values in order, and each value's place among them."""
    present = np.bincount(values) > 0
    return np.flatnonzero(present).tolist(), (present.cumsum() - 1)[values]
