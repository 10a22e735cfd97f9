"""From cells to labels: missing values, the spellings of a number, and bins."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ctwzip.sequences.sequence import CHOICE, Sequence, SequenceError
from ctwzip.theory.checks import Integers

NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d{1,3})?")
COMMA_NUMBER = re.compile(r"[-+]?\d*+,\d++([eE][-+]?\d{1,3})?")
FRACTION = re.compile(r"[-+]?[\d.,]*[.,]\d++")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
MISSING = re.compile(r"|NA|NaN|nan|#?N/A|n/a|<NA>|NULL|null")  # "na" and "none" may well be labels
MISSING_NUMBER = re.compile(r"(?i)|na|nan|#?n/a|<na>|null|none")
EMPTY = "(empty)"
DROPPED = -1
MAX_STRAY_SHARE = 0.1  # of words, in what still counts as a column of numbers
MAX_LEVELS = 32  # more fractions than this are measurements,
FEW_LEVELS = 8  # and so are more than this that hardly repeat


class Cells:
    """The cells of a column or list, each as its place among the distinct texts."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._first_lines: list[int] = []
        self._codes = array("q")

    @classmethod
    def of(cls, lines: Iterable[list[str]]) -> "Cells":
        cells = cls()
        for number, line in enumerate(lines, 1):
            for text in line:
                cells.add(text, number)
        return cells

    def add(self, text: str, line: int) -> None:
        code = self._numbers.get(text)
        if code is None:
            code = self._numbers[text] = len(self._first_lines)
            self._first_lines.append(line)
        self._codes.append(code)

    def labelled(self, ambiguous: str, *, plain: bool = True) -> "Labelled":
        """`plain` gives all spellings of a number one label."""
        codes = np.frombuffer(self._codes, np.int64)
        texts = list(self._numbers)
        numbers = _with_points([text.replace("\N{MINUS SIGN}", "-") for text in texts])
        words = [code for code, text in enumerate(numbers) if not NUMBER.fullmatch(text)]
        strays = [code for code in words if not MISSING_NUMBER.fullmatch(texts[code])]
        share = np.bincount(codes)[strays].sum() / max(len(codes), 1)
        is_numeric = len(words) < len(texts) and share <= MAX_STRAY_SHARE
        odd = words if is_numeric else [code for code in words if MISSING.fullmatch(texts[code])]
        if odd and ambiguous == "stop":
            text, kind = texts[odd[0]], "among numbers" if is_numeric else "for a missing value"
            found = f"{text!r} {kind}" if text else "an empty field"
            raise SequenceError(f"line {self._first_lines[odd[0]]} has {found}; {CHOICE}")
        labels = texts.copy()
        if is_numeric:
            labels = [_plain_number(text) if plain and NUMBER.fullmatch(text) else text for text in numbers]
        for code in odd:
            labels[code] = texts[code] or EMPTY
        places = np.arange(len(texts))
        places[odd if ambiguous == "drop" else []] = DROPPED
        example = None if is_numeric or not strays else (self._first_lines[strays[0]], texts[strays[0]])
        return Labelled(labels, places[codes], example)


class Labelled(NamedTuple):
    labels: list[str]  # may repeat
    codes: Integers  # places in `labels`, or DROPPED
    first_word: tuple[int, str] | None  # and its line, unless these are numbers


def _with_points(texts: list[str]) -> list[str]:
    """Turn decimal commas into points, unless they may as well stand between thousands."""
    commas = {text for text in texts if "," in text and COMMA_NUMBER.fullmatch(text)}
    if all(map(THOUSANDS.fullmatch, commas)) or any("." in text and NUMBER.fullmatch(text) for text in texts):
        return texts
    return [text.replace(",", ".") if text in commas else text for text in texts]


def _plain_number(token: str) -> str:
    """1, +1, 1.0 and 1E+00 are one symbol. 01 is a code, and stays apart."""
    if token.isascii() and token.isdigit():
        return token
    plain = f"{Decimal(token):zf}"
    return plain.rstrip("0").removesuffix(".") if "." in plain else plain


def in_order(labels: Iterable[str]) -> list[str]:
    alphabet = sorted(labels)
    return sorted(alphabet, key=float) if all(map(NUMBER.fullmatch, alphabet)) else alphabet


def check_discrete(sequence: Sequence) -> None:
    kinds, length = len(sequence.alphabet), len(sequence.symbols)
    fractions = sum(bool(FRACTION.fullmatch(label)) for label in sequence.alphabet)
    if 2 * fractions >= kinds and (kinds > MAX_LEVELS or (kinds > FEW_LEVELS and 2 * kinds > length)):
        raise SequenceError(
            f"its {length:,} values are measurements, {kinds:,} of them distinct; --bins N puts them in "
            "N bins of equal counts, and --symbols tokens counts each as a symbol"
        )


def binned(sequence: Sequence, bins: int | list[float]) -> Sequence:
    """A value's bin is the number of edges below it. Missing values that were kept stay as they are."""
    values = np.array([float(label) if NUMBER.fullmatch(label) else np.nan for label in sequence.alphabet])
    if isinstance(bins, int):
        ordered = np.sort(values[sequence.symbols])
        ordered = ordered[~np.isnan(ordered)]
        if len(ordered) < bins:
            raise SequenceError(f"its {len(ordered):,} numbers are too few for {bins:,} bins")
        edges = ordered[-(-np.arange(1, bins) * len(ordered) // bins) - 1].tolist()
    else:
        edges = bins
    keys, missing = np.searchsorted(edges, values), np.flatnonzero(np.isnan(values))
    keys[missing] = len(edges) + 1 + np.arange(len(missing))
    names = [*map(str, range(len(edges) + 1)), *(sequence.alphabet[place] for place in missing)]
    used, numbers = np.unique(keys, return_inverse=True)
    notes = sequence.notes
    if isinstance(bins, int) and len(used) - len(missing) < bins:
        notes = [
            *notes,
            f"equal values share a bin, so only {len(used) - len(missing)} of {bins} bins are in use",
        ]
    alphabet = [names[key] for key in used]
    return replace(sequence, alphabet=alphabet, symbols=numbers[sequence.symbols], edges=edges, notes=notes)
