"""Labels that are more likely a slip, a heading, a total or a code for "missing" than a symbol."""

import difflib
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from ctwzip.theory.checks import Floats, Integers

TOTAL = re.compile(r"(?i)\b((sub|grand )?totals?|summe?|gesamt|average|avg|mean|median)\b:?")
PLACEHOLDER = re.compile(
    r"(?i)[-?.*_\N{EN DASH}\N{EM DASH}]+|n\.?/?a\.?|nan|null|none|missing|unknown|\(blank\)|-999+"
)
SURE_PLACEHOLDER = re.compile(r"(?i)\?+|n\.a\.|\(blank\)|-999+")  # however common it is
MIN_LENGTH, MAX_KINDS = 20, 1000  # with fewer cells, or more kinds, nothing is rare
RARE, INFREQUENT = 0.01, 0.1  # shares of all the cells
OUT_OF_SCALE = 10  # times the range of the other numbers; squared, for a value that does not recur
ALIKE = 0.75  # difflib's ratio for two letters swapped in four


def twins(labels: list[str], counts: Integers) -> Iterator[tuple[int, int]]:
    """Yield each label that differs from a commoner one only in case, spacing or signs, with that one."""
    commonest: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        plain = unicodedata.normalize("NFKC", labels[code]).casefold().replace(",", ".").replace("_", " ")
        if (twin := commonest.setdefault(" ".join(plain.rstrip(".").split()) or plain, code)) != code:
            yield code, twin


def among_labels(
    labels: list[str], codes: Integers, heading: str | None, is_indexed: bool = False
) -> Iterator[tuple[int, str]]:
    """Yield doubtful labels, with the reasons. `heading` is None for characters, which have no rows.

    Beside an index, the first and last rows are data like any other, unless the file was cut short.
    """
    counts, size, rare = np.bincount(codes, minlength=len(labels)), len(codes), max(RARE * len(codes), 1)
    keep_coming = (counts[codes[size // 10 : size - size // 10]] == 1).sum() > rare + 1
    common = [label for label, count in zip(labels, counts, strict=True) if count > rare]
    signs = {sign for label in common for sign in _signs(label)}
    most = np.where(list(map(bool, map(SURE_PLACEHOLDER.fullmatch, labels))), size, INFREQUENT * size)
    for code in np.flatnonzero((counts > 0) & (counts <= most) & (size >= MIN_LENGTH)).tolist():
        label, count = labels[code], counts[code]
        if heading is not None and signs & {"a", "0"} and PLACEHOLDER.fullmatch(label):
            yield code, "which may stand for a missing value"
        elif count > rare or keep_coming or len(labels) > MAX_KINDS or not common:
            continue
        elif label == heading or TOTAL.fullmatch(label) or not _signs(label) <= signs:
            yield code, "which is rare, and unlike the other symbols"
        elif heading is not None and "a" in _signs(label):
            is_first, is_last = code == codes[0] and count <= 3, code == codes[-1] and count == 1
            if is_last and any(each.startswith(label) for each in common):
                yield code, "which may be cut short"
            elif (is_first or is_last) and not is_indexed:
                yield code, "which hardly recurs, and may be a heading or a footer"
            elif count <= 2 and label.isalpha() and difflib.get_close_matches(label, common, 1, ALIKE):
                yield code, "which hardly recurs, and may be misspelt"
            elif count == 1 and not set(label.split()).isdisjoint(common):
                yield code, "which is another symbol with more beside it"


def _signs(label: str) -> set[str]:
    """The kinds of character. In a word, a space or a dash is none; capitals and a lone letter are one."""
    is_marked = label.isalpha() and (len(label) == 1 or label.isupper())
    case = {f"lone: {len(label) == 1}, upper: {label.isupper()}"} if is_marked else set()
    return case | set(re.sub(r"\d", "0", re.sub(r"[^\W\d](?:[ -]|[^\W\d])*", "a", label)))


def among_numbers(values: Floats, codes: Integers, is_binned: bool) -> Iterator[tuple[int, str]]:
    """Yield doubtful numbers, with the reasons. Among measurements, a mere outlier is data."""
    counts = np.bincount(codes, minlength=len(values))
    order = np.argsort(np.where(counts > 0, values, np.nan))[: np.count_nonzero(counts)]
    for code, near, far in (
        [order[[0, 1, -1]], order[[-1, -2, 0]]] if len(order) > 2 and len(codes) >= MIN_LENGTH else ()
    ):
        gap = abs(values[code] - values[near]) / (abs(values[near] - values[far]) + 1)
        is_far, is_nines = gap > 1, re.fullmatch(r"-?99+\.[09]+", str(values[code]))
        is_code = gap > OUT_OF_SCALE ** (1 + (counts[code] == 1)) and counts[code] <= INFREQUENT * len(codes)
        if (is_nines and (is_far or values[code] < 0 <= values[near])) or is_code:
            yield code, "which may stand for a missing value"
        elif counts[code] == 1 and code == codes[-1] and np.isclose(values[codes[:-1]].sum(), values[code]):
            yield code, "which is the sum of the numbers above it"
        elif counts[code] == 1 and is_far and (not is_binned or code in (codes[0], codes[-1])):
            yield code, "which lies far from all the others, as a heading, a total or a slip might"
