"""Which of a table's first rows are its title and its headings, judged by the columns below them."""

import enum
import re
from collections import Counter
from typing import NamedTuple

from ctwzip.sequences.guess import MAX_TOKEN_LENGTH, is_vocabulary
from ctwzip.sequences.values import COMMA_NUMBER, MISSING, MISSING_NUMBER, NUMBER

MAX_TITLE_ROWS = 40
MOST = 0.8  # the share of a column, or of the rows, that sets their kind
MAX_RARE_LABELS = 4  # in a column where a label that occurs once is still remarkable


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end
    size: int  # with them


class Verdict(enum.Enum):
    DATA = enum.auto()
    UNKNOWN = enum.auto()
    RARE = enum.auto()  # labels that never recur
    MIXED = enum.auto()  # a word above numbers, beside something that could be data
    HEADING = enum.auto()  # a word above numbers


class Profile:
    """What a sample of one column holds."""

    def __init__(self, cells: list[str]) -> None:
        cells = [cell for cell in cells if not MISSING.fullmatch(cell)]
        self.counts, self._shapes = Counter(cells), Counter(map(_shape, cells))
        figures = sum(
            count for shape, count in self._shapes.items() if "0" in shape and len(shape) <= MAX_TOKEN_LENGTH
        )
        self.has_figures = bool(cells) and figures >= MOST * (len(cells) - 1) and figures > 0
        self.has_labels = bool(cells) and is_vocabulary(cells)
        self.is_index = len(self.counts) == len(cells) and not any("." in cell for cell in cells)
        self.has_fractions = sum("." in cell for cell in cells) >= max(len(cells) - 1, 2)
        self._rare = sum(count == 1 for count in self.counts.values())

    def judge(self, cell: str, copies: int) -> Verdict:
        """`copies` is how often the cell's whole row occurs, as a header does in files that were joined."""
        if (MISSING_NUMBER if self.has_figures else MISSING).fullmatch(cell):
            return Verdict.UNKNOWN
        if self.counts[cell] > copies:
            return Verdict.DATA
        if self.has_figures:
            is_usual = (
                _shape(cell) == "0" == self._shapes.most_common(1)[0][0]
                or self._shapes[_shape(cell)] > copies
            )
            is_label = self._shapes.most_common(1)[0][0] != "0" and self.has_labels
            return Verdict.DATA if is_usual else Verdict.RARE if is_label else Verdict.HEADING
        is_rare = self.has_labels and self._rare <= MAX_RARE_LABELS and copies == 1
        return Verdict.RARE if is_rare else Verdict.UNKNOWN


def _shape(cell: str) -> str:
    """All numbers have one shape, and so have dates of one style."""
    is_number = NUMBER.fullmatch(cell.replace("\N{MINUS SIGN}", "-")) or COMMA_NUMBER.fullmatch(cell)
    return "0" if is_number else re.sub(r"\d+", "0", cell)


class Top(NamedTuple):
    names: list[str] | None
    skipped: int  # rows before the data


def find_top(
    rows: list[Row], width: int, profiles: list[Profile], wanted: list[str], header: bool | None
) -> Top:
    """`width` is the usual number of cells, and `wanted` are the headings that the user expects."""
    copies = Counter(tuple(row.cells) for row in rows)
    names, is_settled, skipped = None, False, 0
    for index, (line, cells, _) in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) - 1)]):
        repeats = copies[tuple(cells)]
        verdict = _judge(cells, profiles, repeats if width > 1 and repeats < len(rows) / 8 else 1)
        is_short = len(cells) < width
        if (
            not is_settled
            and len(cells) >= min(width, 2)
            and wanted
            and all(find_name(cells, name) for name in wanted)
        ):
            names, is_settled = cells, True
        elif is_short and names is None:
            if verdict is Verdict.DATA:
                break
        elif header is False:
            break
        elif names is None:
            if verdict in (Verdict.DATA, Verdict.UNKNOWN) and not header:
                break
            names = cells
        else:  # what seemed the header may be a title, or this row may give the units
            follows_gap = (
                not is_settled and line > rows[index - 1].line + 1 and rows[index + 1].line == line + 1
            )
            if not (verdict is Verdict.HEADING or (follows_gap and verdict in (Verdict.RARE, Verdict.MIXED))):
                break
            if not is_settled and not is_short and (follows_gap or len(cells) != len(names) or width == 1):
                names = cells
        skipped = index + 1
    above = rows[skipped - 1] if skipped else None
    if above and len(above.cells) == width - 1 and names in (None, above.cells):  # row labels have no heading
        if above.size < width and _are_row_labels(rows[skipped:], 0):  # as R's write.table leaves them
            names = ["", *above.cells]
        elif above.size == width and _are_row_labels(rows[skipped:], -1):
            names = above.cells
    return Top(names, skipped)


def _judge(cells: list[str], profiles: list[Profile], copies: int) -> Verdict:
    if len(cells) > 1 and not cells[0] and profiles[0].is_index and profiles[0].counts:
        return Verdict.MIXED if all(cells[1:]) else Verdict.UNKNOWN  # pandas and R leave row labels unnamed
    if cells == list(map(str, range(len(profiles)))) and all(each.has_fractions for each in profiles):
        return Verdict.HEADING  # pandas numbers the columns that have no name
    verdicts = {profile.judge(cell, copies) for cell, profile in zip(cells, profiles, strict=False)}
    if Verdict.HEADING in verdicts:
        return Verdict.MIXED if Verdict.DATA in verdicts else Verdict.HEADING
    return next((each for each in (Verdict.DATA, Verdict.RARE) if each in verdicts), Verdict.UNKNOWN)


def _are_row_labels(rows: list[Row], place: int) -> bool:
    names = [row.cells[place] for row in rows]
    return len(set(names)) == len(names) and all(name.isdecimal() for name in names)


def find_name(names: list[str], wanted: str) -> list[int]:
    """Return the places of a heading. Case and spacing count only where they tell headings apart."""
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if _fold(name) == _fold(wanted)]


def _fold(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.casefold()).strip()
