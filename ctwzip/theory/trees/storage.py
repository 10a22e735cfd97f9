"""A fitted `CTW` as a file: numpy's .npz with no pickle in it. docs/sequences.md has the layout.

Only counts are kept. The weights follow from them, and nothing in a file is trusted to index an array.
"""

import itertools
import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from typing import IO, Any, TypeAlias

import numpy as np

from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.theory import checks
from ctwzip.theory.checks import Integers
from ctwzip.theory.kernels.layout import START
from ctwzip.theory.trees.ctw import CTW
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.prior import KT_ALPHA, checked_alpha
from ctwzip.theory.trees.trie import MAX_NODES

File: TypeAlias = str | os.PathLike[str] | IO[bytes]

FORMAT, VERSION = "ctwzip model", 2
COLUMNS = ("prefix", "newest", "count")  # of the trie's nodes
MAX_MEMBER_SIZE = 8 * MAX_NODES + 4096
MAX_COUNT = 1 << 53  # sums of counts pass through floats
# What zipfile, numpy, json and our own checks raise for a file that is not what it should be.
MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError)


def save(model: CTW, file: File) -> None:
    """Write a model to a path or a binary file. Its labels, if it has any, must be strings or numbers."""
    write(model, file, {})


def load(file: File) -> CTW:
    """Read what `save` wrote. The model goes on from where it was. No code in the file can run."""
    return read(file)[0]


def write(model: CTW, file: File, details: Mapping[str, Any]) -> None:
    if not isinstance(model, CTW):
        raise TypeError(f"only a CTW can be saved, not a {type(model).__name__}")
    labels = model._alphabet.labels
    if not all(isinstance(label, str | int | float) for label in labels or ()):
        raise TypeError("only labels that are strings or numbers can be saved")
    settings = {"format": FORMAT, "version": VERSION, "alphabet": labels or model.k, "depth": model.depth}
    settings |= {"stop": model.stop, "alpha": model.alpha, "padded": model.padded}
    settings |= {"context": model._trie.context(), "details": details}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("settings.json", "w") as member:
            member.write(json.dumps(settings).encode())
        for name in COLUMNS:
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, model._trie.nodes()[name][1:], allow_pickle=False)


def read(file: File) -> tuple[CTW, dict[str, Any]]:
    """Return the model, and the details that were written with it."""
    try:
        with zipfile.ZipFile(file) as archive:
            if any(member.file_size > MAX_MEMBER_SIZE for member in archive.infolist()):
                raise ValueError("it is larger than any model")
            settings = json.loads(archive.read("settings.json"))
            if settings["format"] != FORMAT:
                raise ValueError("it has another format")
            if settings["version"] == 1:
                settings |= {"alpha": KT_ALPHA, "padded": True}
            elif settings["version"] != VERSION:
                raise UnsupportedError("this model was saved by a newer ctwzip")
            columns = [_column(archive, name) for name in COLUMNS]
        model = CTW(
            settings["alphabet"], settings["depth"], settings["stop"], padded=bool(settings["padded"])
        )
        _fill(model, columns, checked_alpha(settings["alpha"]), settings["context"])
        return model, dict(settings["details"])
    except MALFORMED as error:
        raise CorruptError(f"not a saved model, or a damaged one: {error}") from None


def widened(model: CTW, labels: Sequence[Any]) -> CTW:
    """Return the model that the same data would have given, had its alphabet gone on with these labels."""
    columns = [model._trie.nodes()[name][1:].astype(np.int64) for name in COLUMNS]
    wider = CTW([*model.alphabet, *labels], model.depth, model.stop, padded=model.padded)
    _fill(wider, columns, model.alpha, model._trie.context())
    return wider


def _fill(model: CTW, columns: list[Integers], alpha: float, context: list[int]) -> None:
    prefixes, newest, counts = columns
    if counts.min(initial=0) < 0 or counts.sum(dtype=float) > MAX_COUNT:
        raise ValueError("a count is out of range")
    model._trie.rebuild(prefixes, newest, counts)
    posterior = TreePosterior(model._trie).under(alpha)
    model._trie.reweigh(alpha, posterior.repeated, posterior.log_odds)
    known = checks.symbols(itertools.dropwhile(lambda number: number == START, context), model.k)
    model.restart(model._alphabet.spell(known.tolist()))


def _column(archive: zipfile.ZipFile, name: str) -> Integers:
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        column = np.frombuffer(member.read(), dtype)  # the header's shape must not decide an allocation
    if column.shape != shape or dtype.kind != "i":
        raise ValueError(f"{name} is no list of integers")
    return column.astype(np.int64)
