"""From cells to labels: missing values, the spellings of a number, and bins."""

import itertools
import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

import numpy as np

from ctwzip.sequences import strays
from ctwzip.sequences.options import ReadingOptions
from ctwzip.sequences.sequence import CHOICE, Sequence, SequenceError, stray_line
from ctwzip.theory.checks import Flags, Floats, Integers

NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d{1,3})?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,' \u00a0\u2019\u202f])\d{3}(\1\d{3})*(\.\d*)?")
# "na" and "none" may well be labels. The last four are a spreadsheet's errors, in any language.
MISSING = re.compile(r"|NA|NaN|nan|NaT|N/A|n/a|<NA>|NULL|null|\\N|#N/?[ABDV]|#[^\sa-z]+[!?]|Err:\d+|###+")
DROPPED = -1
MAX_STRAY_SHARE = 0.1  # of words, in what still counts as a column of numbers
MAX_LEVELS, FEW_LEVELS = 32, 8  # more fractions are measurements; the latter if they hardly repeat
MAX_NAMES_SIZE = 200  # characters, in all of an alphabet whose labels hardly repeat


class Cells:
    """The cells of a column or list, each as its place among the distinct `texts`."""

    def __init__(self, heading: str = "", *, is_indexed: bool = False) -> None:
        self._is_indexed = is_indexed
        self._heading, self.codes, self._first_lines = heading, array("q"), array("q")
        self.texts: dict[str, int] = {}

    def add(self, text: str, line: int) -> None:
        self.codes.append(self.texts.setdefault(text, len(self.texts)))
        if len(self.texts) > len(self._first_lines):
            self._first_lines.append(line)

    def without(self, odd: list[int], kind: str, ambiguous: str) -> Integers:
        """Return the codes, with DROPPED for those that are `odd`."""
        if odd and ambiguous == "stop":
            found = f"{text!r} {kind}" if (text := list(self.texts)[odd[0]]) else "an empty field"
            raise stray_line(self._first_lines[odd[0]], f"has {found}: {CHOICE}")
        return np.where(np.isin(self.codes, odd) & (ambiguous != "keep"), DROPPED, self.codes)

    def labelled(self, options: ReadingOptions, separator: str = "") -> tuple[list[str], Integers]:
        """Return labels, and each cell's place among them or DROPPED."""
        texts = [text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text for text in self.texts]
        numbers = self._numbers(texts, options.decimal, separator)
        is_odd, is_numeric = self._find_odd(texts, numbers, options)
        kind = "among numbers" if is_numeric else "for a missing value"
        codes = self.without(np.flatnonzero(is_odd).tolist(), kind, options.ambiguous)
        pairs = zip(texts, numbers, strict=True)
        labels = [_plain(number) if is_numeric and number else text or "(empty)" for text, number in pairs]
        firsts: dict[str, int] = {}
        merged = np.array([*(firsts.setdefault(label, at) for at, label in enumerate(labels)), DROPPED])
        sound = np.asarray(self.codes)[~is_odd[self.codes]]
        counts = np.bincount(merged[sound], minlength=len(labels))
        for code, twin in () if is_numeric else strays.twins(labels, counts):
            is_doubtful = len(labels[code]) > 1 or counts[code] <= strays.INFREQUENT * len(codes)
            if options.merge_spellings:
                merged[merged == code] = twin
            elif is_doubtful and not options.as_is and (options.symbols != "tokens" or options.needs_table):
                problem = f"has {labels[code]!r} beside {labels[twin]!r}: --merge-spellings joins them"
                raise stray_line(self._first_lines[code], problem, as_is=True)
        is_binned = bool(options.bins) and is_numeric
        doubts = strays.among_numbers(values_of(labels), merged[sound], is_binned) if is_numeric else ()
        others = (
            () if is_binned else strays.among_labels(labels, merged[sound], self._heading, self._is_indexed)
        )
        for code, reason in () if options.as_is else itertools.chain(doubts, others):
            raise stray_label(self._first_lines[code], labels[code], reason)
        return labels, merged[codes]

    def _find_odd(self, texts: list[str], numbers: list[str], options: ReadingOptions) -> tuple[Flags, bool]:
        """Return which texts count as missing, and whether the others are numbers."""
        is_marked = np.isin(values_of(numbers), values_of(map(str, options.missing)))
        is_marked |= np.array([text in options.missing or MISSING.fullmatch(text) for text in texts], bool)
        is_word = np.array([not number for number in numbers], bool) & ~is_marked
        is_label = is_word & ~np.array(list(map(strays.PLACEHOLDER.fullmatch, texts)), bool)
        is_numeric = any(numbers) and bool(is_label[self.codes].mean() <= MAX_STRAY_SHARE)
        must_be_numeric = options.bins and (options.count == 1 or _are_fractions(numbers))
        if must_be_numeric and is_word.any() and not is_numeric:
            line, word = self._first_lines[is_word.argmax()], texts[is_word.argmax()]
            raise stray_line(line, f"has {word!r}, but --bins needs plain numbers")
        return is_marked | (is_word & is_numeric), is_numeric

    def _numbers(self, texts: list[str], decimal: str | None, separator: str) -> list[str]:
        """Return each text as a number with a point, or "". The decimal sign is that which explains more."""
        texts, swap = [text.replace("\N{MINUS SIGN}", "-") for text in texts], str.maketrans(".,", ",.")
        point, comma = list(map(_number, texts)), [_number(text.translate(swap)) for text in texts]
        if (lead := comma.count("") - point.count("")) or decimal:
            return point if (decimal == "point" if decimal else lead > 0) else comma
        at = next((at for at, number in enumerate(point) if number and comma[at] not in ("", number)), None)
        if at is not None and (separator == ";" or "," in texts[at] or any(map(str.isdecimal, texts))):
            raise SequenceError(
                f"line {self._first_lines[at]} has {texts[at]!r}, which may be a fraction or in the "
                "thousands: name the decimal sign with --decimal point or --decimal comma"
            )
        return point


def stray_label(line: int, label: str, reason: str) -> SequenceError:
    return stray_line(line, f"has {label[:60]!r}, {reason}: --missing marks such a value", as_is=True)


def _number(text: str) -> str:
    grouped = THOUSANDS.fullmatch(text)
    return text.replace(grouped[1], "") if grouped else text if NUMBER.fullmatch(text) else ""


def _plain(number: str) -> str:
    """1, +1, 1.0 and 1E+00 are one symbol. 01 is a code, and 1.10 may be one: they stay as they are."""
    plain = number if number.isascii() and number.isdigit() else f"{Decimal(number):zf}"
    return re.sub(r"\.0*$|(\.\d*[1-9])0+$" if "e" in number.lower() else r"(?:\.0*)()$", r"\1", plain)


def _are_fractions(labels: list[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"-?\d*\.\d+", label)) for label in labels) >= len(labels)


def values_of(labels: Iterable[str]) -> Floats:
    return np.array([float(label) if NUMBER.fullmatch(label) else np.nan for label in labels])


def in_order(labels: Iterable[str]) -> list[str]:
    alphabet = sorted(labels)
    return sorted(alphabet, key=float) if all(map(NUMBER.fullmatch, alphabet)) else alphabet


def check_discrete(sequence: Sequence) -> None:
    alphabet, length = sequence.alphabet, len(sequence.symbols)
    hardly_repeat = 2 * len(alphabet) > length
    are_measurements = _are_fractions(alphabet) and len(alphabet) > (
        FEW_LEVELS if hardly_repeat else MAX_LEVELS
    )
    if are_measurements or (hardly_repeat and sum(map(len, alphabet)) > MAX_NAMES_SIZE):
        raise SequenceError(
            f"its {length:,} values are measurements or names, {len(alphabet):,} of them distinct; --bins N "
            "puts numbers in N bins of equal counts, and --symbols tokens counts each as a symbol"
        )


def binned(sequence: Sequence, bins: int | list[float], training: int | None = None) -> Sequence:
    """Cut at edges, which the first `training` values decide. Missing ones that were kept stay apart."""
    values, edges, notes = values_of(sequence.alphabet), bins, sequence.notes
    if not isinstance(edges, list):
        ordered = np.sort(values[sequence.symbols[:training]])
        ordered = ordered[~np.isnan(ordered)]
        if len(ordered) < edges:
            raise SequenceError(f"its {len(ordered):,} numbers are too few for {bins:,} bins")
        edges = ordered[-(-np.arange(1, edges) * len(ordered) // edges) - 1].tolist()
        if (filled := len({*edges, ordered[-1]})) <= len(edges):
            notes = [*notes, f"equal values share a bin, so only {filled} of {bins} bins are in use"]
    keys = np.where(np.isnan(values), len(edges) + 1 + np.arange(len(values)), np.searchsorted(edges, values))
    used, numbers = np.unique(keys, return_inverse=True)
    alphabet = [str(key) if key <= len(edges) else sequence.alphabet[key - len(edges) - 1] for key in used]
    symbols = numbers[sequence.symbols]
    return replace(sequence, alphabet=alphabet, symbols=symbols, edges=edges, notes=notes, unbinned=sequence)
