"""Which of a table's first rows is its header, judged by the columns below."""

import itertools
import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ctwzip.sequences.options import ReadingOptions
from ctwzip.sequences.sequence import SequenceError
from ctwzip.sequences.strays import PLACEHOLDER
from ctwzip.sequences.values import MISSING

MAX_TOP_ROWS = 40
MOST = 0.8  # the share of a column, or of the rows, that sets their kind
MAX_RARE_LABELS = 4  # in a column where a label that occurs once is still remarkable
DATA, WORD, RARE = "like the data", "a word above figures", "a label that never recurs"
FIGURE = re.compile(r"[-+\N{MINUS SIGN}(<>]?[.,]?\d")  # how a number, a bound, a date or a time begins
YEAR = re.compile(r"(19|20)\d\d")
ID = re.compile(r".*\d")  # such as P17


class TableRow(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end
    size: int  # with them


class ColumnSample:
    def __init__(self, cells: list[str], missing: Collection[str | float]) -> None:
        self._missing = missing
        cells = [cell for cell in cells if not MISSING.fullmatch(cell)]
        self.counts = Counter(cells)
        once = sum(count == 1 for count in self.counts.values())
        self.has_labels = once <= MAX_RARE_LABELS and once < len(cells) / 2
        may_be_id = not self.has_labels and not any(map(FIGURE.match, cells[-1:]))
        self._figure = ID if may_be_id else FIGURE
        figures = sum(bool(self._figure.match(cell)) for cell in cells)
        self.has_figures = figures >= max(MOST * (len(cells) - 2), 1)
        fractions = sum(bool(re.fullmatch(r"-?\d*[.,]\d+", cell)) for cell in cells)
        self.is_index = self.has_figures and once >= MOST * len(cells) > 2 * fractions

    def judge(self, cell: str, copies: int) -> str | None:
        """`copies` is how often the cell's whole row occurs, as a header does in files that were joined."""
        if MISSING.fullmatch(cell) or PLACEHOLDER.fullmatch(cell) or cell in self._missing:
            return None
        if self.counts[cell] > copies or (self.has_figures and self._figure.match(cell)):
            return DATA
        return WORD if self.has_figures else RARE if self.has_labels else None


class TableSample:
    """The first rows that are not empty. Most have `size` cells, and those at the `top` are no data."""

    def __init__(self, rows: list[TableRow], options: ReadingOptions) -> None:
        self.rows, self.sizes, self._header = rows, Counter(row.size for row in rows[::-1]), options.header
        self.size = max(self.sizes, key=self.sizes.__getitem__, default=1)
        self.body = list(itertools.dropwhile(lambda row: row.size != self.size, rows))
        self.is_double_spaced = all(b.line > a.line + 1 for a, b in itertools.pairwise(rows))
        padded = [row.cells + [""] * (self.size - len(row.cells)) for row in self.body]
        self.columns = [
            ColumnSample([cells[at] for cells in padded], options.missing) for at in range(self.size)
        ]
        self._copies = Counter(tuple(row.cells) for row in rows)
        self._fewest = min(sum(bool(each.counts) for each in self.columns), 2)  # cells that a title lacks
        self.top = list(itertools.takewhile(self._is_no_data, rows[: min(MAX_TOP_ROWS, len(rows) - 1)]))
        # A number is a heading if there are not so many columns.
        names = [name for name in options.wanted if not (name.isdecimal() and float(name) <= self.size)]
        first_rows = rows[: len(self.top) + 1]
        named = (row for row in first_rows if all(find_name(row.cells, name) for name in names))
        named = (row for row in named if row is rows[0] or self._header or self.kinds(row) != {DATA})
        named = (row for row in named if len(row.cells) >= self._fewest)
        self.named = next(named, None) if names and self._header is not False else None

    def kinds(self, row: TableRow) -> set[str]:
        if row is self.rows[0] and not row.cells[0] and self.columns[0].is_index:
            return {WORD}  # pandas and R leave row labels unnamed
        copies = self._copies[tuple(row.cells)]
        copies = copies if self.size > 1 and copies < len(self.rows) / 8 else 1
        return set(filter(None, map(ColumnSample.judge, self.columns, row.cells, itertools.repeat(copies))))

    def _is_no_data(self, row: TableRow) -> bool:
        is_narrow = row.size < self.size or sum(map(bool, row.cells)) < self._fewest
        return is_narrow or WORD in self.kinds(row) or self.kinds(row) == {RARE}

    def header(self, is_csv: bool) -> TableRow | None:
        """Unless it was named, it is the first of the widest rows below any title that stands apart."""
        if self.named or self._header is False or not self.rows:
            return self.named
        apart = [b.line for a, b in itertools.pairwise(self.top) if b.line > a.line + 1] or [0]
        rows = [row for row in self.top if row.line >= apart[-1] or self.is_double_spaced]
        rows = [row for row in rows if len(row.cells) >= self._fewest or row.size == self.size - 1]
        row = max(rows, key=lambda row: len(row.cells), default=self.body[0])
        kinds, is_table = self.kinds(row), is_csv or self.size > 1
        if self._header or (DATA not in kinds and (WORD in kinds or (RARE in kinds and is_table))):
            return row
        is_unknown = is_table and not kinds and not MISSING.fullmatch(row.cells[0])
        is_numbering = (is_table or self._copies[tuple(row.cells)] == 1) and self._counts_up(row)
        if WORD in kinds or kinds == {RARE} or is_unknown or is_numbering:
            start = ", ".join(row.cells)[:40]
            raise SequenceError(f"line {row.line} ({start!r}) may be a header: say --header or --no-header")
        return None

    def _counts_up(self, row: TableRow) -> bool:
        """Whether the row may number the columns, as years do, and as pandas does those with no name."""
        first = int(row.cells[0] == "1" and self.size > 1)
        if row.cells == list(map(str, range(first, first + self.size))):
            index = self.columns[0]
            goes_on = index.is_index and index.counts[str(first)] == index.counts[str(first + 1)] == 1
            is_lone = self._copies[tuple(row.cells)] == 1 < len(self.rows) / 20
            return not goes_on and (is_lone or (not first and self.size != 2))
        if self.size == 1 and 2 * sum(bool(YEAR.fullmatch(each.cells[0])) for each in self.rows) > len(
            self.rows
        ):
            return False
        return all(map(YEAR.fullmatch, row.cells)) and sorted(set(row.cells)) in (row.cells, row.cells[::-1])


def find_name(names: list[str], wanted: str) -> list[int]:
    """Return the places of a heading. Case and spacing count only where they tell headings apart."""
    folded = [re.sub(r"[\s_]+", " ", name.casefold()).strip() for name in (wanted, *names)]
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(folded[1:]) if name == folded[0]]
