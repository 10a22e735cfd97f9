"""`read` and `read_columns`, which pool files and put numbers in bins."""

import itertools
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ctwzip.sequences.options import ReadingOptions
from ctwzip.sequences.parsing import parse
from ctwzip.sequences.sequence import BINARY_FORMS, BYTE_VALUES, WORD_FORMS, Sequence, SequenceError
from ctwzip.sequences.sources import MAX_LENGTH, Source, load
from ctwzip.sequences.values import NUMBER, binned, check_discrete, in_order


def read(source: Source | Iterable[Source], *, column: str | int | None = None, **options: Any) -> Sequence:
    """Read a path or a binary file, or with `pool` a list of them. What is in doubt raises `SequenceError`.

    The keywords are the commands' options, as docs/sequences.md lists them, with _ for -.
    """
    return _read(source, ReadingOptions([] if column is None else [str(column)], 1, **options))[0]


def read_columns(
    source: Source | Iterable[Source], columns: Iterable[str | int] = (), **options: Any
) -> list[Sequence]:
    """Read columns that stay in step: a row is dropped from all or from none. By default, a table's only two.

    The options are those of `read`. `bins` spares columns of labels, and those with no more values than bins.
    """
    wanted = list(map(str, columns))
    return _read(source, ReadingOptions(wanted, len(wanted) or 2, **options))


def _read(source: Source | Iterable[Source], options: ReadingOptions) -> list[Sequence]:
    is_single = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    sources: list[Any] = [source] if is_single else list(source)  # type: ignore[arg-type]
    if len(sources) != 1 and not (sources and options.pool):
        raise SequenceError(f"{len(sources)} files were given; --pool reads several into one model")
    names = [
        str(each if isinstance(each, str | os.PathLike) else getattr(each, "name", "")) for each in sources
    ]
    files: list[list[Sequence]] = []
    room = MAX_LENGTH // (8 if options.symbols == "bits" else 1)
    try:
        for each, name in zip(sources, names, strict=True):
            data, inner_name = load(each, name, room, options.symbols in BINARY_FORMS)
            columns = parse(data, name, inner_name.endswith((".csv", ".tsv")), options)
            if not len(columns[0].symbols):
                raise SequenceError("it holds no symbols")
            files, room = [*files, columns], room - len(data)
        name = name if len(names) == 1 else ""
        return [_finished(_pooled(list(column), names), options) for column in zip(*files, strict=True)]
    except SequenceError as error:
        error.filename = name or None
        raise


def _pooled(sequences: list[Sequence], files: list[str]) -> Sequence:
    first, pairs = sequences[0], list(zip(files, sequences, strict=True))
    if len(sequences) == 1:
        return first
    for file, form in (
        (file, each.form) for file, each in pairs if not each.is_like(first.form, first.alphabet)
    ):
        raise SequenceError(
            f"{files[0]} is read as {first.form}, but {file} as {form}; choose with --symbols"
        )
    labels = {label for each in sequences for label in each.alphabet}
    alphabet = sorted(labels, key=BYTE_VALUES.__getitem__) if first.form == "bytes" else in_order(labels)
    numbers = {label: number for number, label in enumerate(alphabet)}
    arrays = [
        each.arrays() | {"symbols": np.array([numbers[label] for label in each.alphabet])[each.symbols]}
        for each in sequences
    ]
    joined: dict[str, Any] = {name: np.concatenate([each[name] for each in arrays]) for name in arrays[0]}
    return replace(
        first,
        alphabet=alphabet,
        lengths=[length for each in sequences for length in each.lengths],
        names=[name if name == file else f"{file}: {name}" for file, each in pairs for name in each.names],
        notes=[f"{file}: {note}" for file, each in pairs for note in each.notes],
        layout="",
        **joined,
    )


def _finished(sequence: Sequence, options: ReadingOptions) -> Sequence:
    names = list(itertools.compress(sequence.names, sequence.lengths))
    sequence = replace(sequence, names=names, lengths=list(filter(None, sequence.lengths)))
    if bins := options.bins:
        numbers = sum(bool(NUMBER.fullmatch(label)) for label in sequence.alphabet)
        if options.count == 1 or numbers > (len(bins) + 1 if isinstance(bins, list) else bins):
            return binned(sequence, bins)
    if sequence.form in WORD_FORMS and options.symbols != "tokens" and not options.as_is:
        check_discrete(sequence)
    return sequence
