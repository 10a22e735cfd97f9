"""`read` and `read_columns`: their options, the pooling of files, and the checks on what was found."""

import itertools
import math
import operator
import os
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np

from ctwzip.sequences.parsing import Options, parse
from ctwzip.sequences.sequence import (
    BINARY_FORMS,
    BYTE_VALUES,
    LETTER_FORMS,
    WORD_FORMS,
    Sequence,
    SequenceError,
)
from ctwzip.sequences.sources import MAX_LENGTH, Source, errors_about, load, name_of
from ctwzip.sequences.values import NUMBER, binned, check_discrete, in_order

FORMS = ("auto", *BINARY_FORMS, *LETTER_FORMS, *WORD_FORMS)
MANY_KINDS = 50  # of symbol; if that many hardly repeat, they are more likely names or counts


class ReadingOptions(TypedDict, total=False):
    symbols: str
    group: str | int | None
    header: bool | None
    bins: int | Iterable[float] | None
    record: str | int | None
    pool: bool
    ambiguous: str
    encoding: str | None


def read(
    source: Source | Iterable[Source], *, column: str | int | None = None, **options: Unpack[ReadingOptions]
) -> Sequence:
    """Read a path or a binary file, or with `pool` a list of them. What is in doubt raises `SequenceError`.

    symbols: "bytes", "bits", "chars", "tokens", "lines", "fasta" or "fastq". By default it is guessed.
    column, group: a heading, or a number from 1. Each value of `group` gets a part of its own.
    header: whether a table has one. By default it is guessed.
    bins: how many bins of equal counts, or the edges between them.
    record, pool: which FASTA or FASTQ record to read; or all, and all files, as parts of one sequence.
    ambiguous: "stop", "drop" or "keep", for missing values, an N among bases, and the like.
    encoding: as for `bytes.decode`. By default UTF-8, unless there is a byte-order mark.
    """
    return _read(source, _checked([] if column is None else [column], 1, options))[0]


def read_columns(
    source: Source | Iterable[Source], columns: Iterable[str | int] = (), **options: Unpack[ReadingOptions]
) -> list[Sequence]:
    """Read columns that stay in step: a row is dropped from all or from none. By default, a table's only two.

    The options are those of `read`. `bins` spares columns of labels, and those with no more values than bins.
    """
    wanted = list(columns)
    return _read(source, _checked(wanted, len(wanted) or 2, options))


def _checked(columns: list[str | int], count: int, given: ReadingOptions) -> Options:
    if unknown := given.keys() - ReadingOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    group, record = (
        None if value is None else str(value) for value in (given.get("group"), given.get("record"))
    )
    options = Options(
        form=given.get("symbols", "auto"),
        columns=list(map(str, columns)),
        count=count,
        group=group,
        header=given.get("header"),
        bins=_checked_bins(given.get("bins")),
        record=record,
        pool=given.get("pool", False),
        ambiguous=given.get("ambiguous", "stop"),
        encoding=given.get("encoding"),
    )
    if options.form not in FORMS:
        raise ValueError(f"symbols must be one of {', '.join(FORMS)}, not {options.form!r}")
    if options.ambiguous not in ("stop", "drop", "keep"):
        raise ValueError(f"ambiguous must be stop, drop or keep, not {options.ambiguous!r}")
    is_table = options.wanted or count > 1 or options.header is not None or options.bins is not None
    if is_table and (record is not None or options.form not in ("auto", *WORD_FORMS)):
        other = "--record" if record is not None else f"--symbols {options.form}"
        raise SequenceError(
            f"--column, --group, --header and --bins are for tables and lists, not for {other}"
        )
    if record is not None and options.form not in ("auto", "fasta", "fastq"):
        raise SequenceError(f"--record is for FASTA and FASTQ, not for --symbols {options.form}")
    return options


def _checked_bins(bins: int | Iterable[float] | None) -> int | list[float] | None:
    if isinstance(bins, Iterable):
        edges = list(map(float, bins))
        if not edges or not all(map(math.isfinite, edges)) or edges != sorted(edges):
            raise ValueError(f"the edges of bins must be finite numbers in rising order, not {edges}")
        return edges
    if bins is not None and operator.index(bins) < 2:
        raise ValueError(f"there must be at least 2 bins, not {bins}")
    return None if bins is None else int(bins)


def _read(source: Source | Iterable[Source], options: Options) -> list[Sequence]:
    is_single = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    sources: list[Source] = [source] if is_single else list(source)  # type: ignore[list-item, arg-type]
    if len(sources) != 1 and not (sources and options.pool):
        raise SequenceError(f"{len(sources)} files were given; --pool reads several into one model")
    files, room = [], MAX_LENGTH // (8 if options.form == "bits" else 1)
    for each in sources:
        with errors_about(name_of(each)):
            data = load(each, room)
            room -= len(data)
            files.append(parse(data, name_of(each), options))
            if len(files[-1]) < options.count:
                raise SequenceError("it is no table, so it has no columns")
            if not len(files[-1][0].symbols):
                raise SequenceError("it holds no symbols")
    names = list(map(name_of, sources))
    with errors_about(names[0] if len(names) == 1 else ""):
        return [_finished(_pooled(list(column), names), options) for column in zip(*files, strict=True)]


def _pooled(sequences: list[Sequence], files: list[str]) -> Sequence:
    first = sequences[0]
    if len(sequences) == 1:
        return first
    for file, other in zip(files, sequences, strict=True):
        if not other.is_like(first.form, first.alphabet):
            raise SequenceError(
                f"{files[0]} is read as {first.form}, but {file} as {other.form}; choose with --symbols"
            )
    labels = {label for each in sequences for label in each.alphabet}
    alphabet = sorted(labels, key=BYTE_VALUES.__getitem__) if first.form == "bytes" else in_order(labels)
    numbers = {label: number for number, label in enumerate(alphabet)}
    pairs = list(zip(files, sequences, strict=True))
    return replace(
        first,
        alphabet=alphabet,
        symbols=np.concatenate(
            [np.array([numbers[label] for label in each.alphabet])[each.symbols] for each in sequences]
        ),
        lengths=[length for each in sequences for length in each.lengths],
        names=[name if name == file else f"{file}: {name}" for file, each in pairs for name in each.names],
        notes=[f"{file}: {note}" for file, each in pairs for note in each.notes],
        layout="",
    )


def _finished(sequence: Sequence, options: Options) -> Sequence:
    names = list(itertools.compress(sequence.names, sequence.lengths))
    sequence = replace(sequence, names=names, lengths=list(filter(None, sequence.lengths)))
    if (bins := options.bins) is not None:
        numbers = sum(bool(NUMBER.fullmatch(label)) for label in sequence.alphabet)
        if options.count == 1 or numbers > (bins if isinstance(bins, int) else len(bins) + 1):
            return binned(sequence, bins)
    if sequence.form in WORD_FORMS:
        if options.form != "tokens":
            check_discrete(sequence)
        sequence.notes.extend(_doubts(sequence))
    return sequence


def _doubts(sequence: Sequence) -> list[str]:
    alphabet, symbols, notes = sequence.alphabet, sequence.symbols, []
    if len(symbols) > 1 and np.flatnonzero(np.bincount(symbols) == 1).tolist() == [symbols[0]]:
        notes.append(
            f"the first token, {alphabet[symbols[0]]!r}, never recurs: if it is a heading, use --header"
        )
    if len(alphabet) > max(MANY_KINDS, len(symbols) / 2) and all(map(NUMBER.fullmatch, alphabet)):
        notes.append("most of the numbers never recur, so there is little to learn; --bins N groups them")
    spellings: dict[str, str] = {}
    for label in alphabet if sequence.column is not None or sequence.form == "lines" else []:
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
        if len(plain) > 1 and (twin := spellings.setdefault(plain, label)) != label:
            return [*notes, f"{twin!r} and {label!r} count as different symbols"]
    return notes
