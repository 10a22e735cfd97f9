"""Text as a table: its separator, its headings, and the cells of the columns asked for."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from ctwzip.sequences.guess import is_vocabulary
from ctwzip.sequences.headings import MAX_TITLE_ROWS, MOST, Profile, Row, find_name, find_top
from ctwzip.sequences.sequence import SequenceError, listing
from ctwzip.sequences.sources import check_decoded
from ctwzip.sequences.values import Cells

SEPARATORS = "\t;|, "  # the less likely a sign is to stand inside a cell, the earlier it is tried
NO_SEPARATOR = "\0"
SAMPLE_ROWS = 1000
SAMPLE_SIZE = 1 << 18  # characters; the rows of a wide table are long
MIN_ROWS = 3
MIN_WRAPPED_WIDTH = 5  # cells in a line of a list that was wrapped
COMMENT = re.compile(r"#+ +\S")
RULE = re.compile(r"[-=+:| ]*")  # below the headings, if it has three dashes


class Table:
    """`wanted` are the columns that will be asked for, and `header` says whether there is one, if known."""

    def __init__(self, text: str, separator: str, wanted: list[str], header: bool | None) -> None:
        self._text, self.separator = text, separator
        self._sample: list[Row] = []
        size = 0
        with contextlib.suppress(SequenceError):  # `cells` will meet it again, if this is the table
            for row in itertools.islice(self._rows(), SAMPLE_ROWS):
                self._sample.append(row)
                size += sum(map(len, row.cells)) + len(row.cells)
                if size > SAMPLE_SIZE and len(self._sample) > MIN_ROWS:
                    break
        widths = Counter(len(row.cells) for row in reversed(self._sample))
        self._usual_width = max(widths, key=widths.__getitem__, default=1)
        if widths[max(widths, default=1)] >= len(self._sample) / 4:  # the last column may be mostly empty
            self._usual_width = max(widths, default=1)
        named = [name for name in wanted if not name.isdecimal()]
        self.names, skipped = find_top(self._sample, self._usual_width, self._profiles(), named, header)
        self.top, self._sample = self._sample[:skipped], self._sample[skipped:]
        if self.names is None and header is not False:
            self.names = self._commented_names()
        self.width = max(self._usual_width, len(self.names or ()))
        self._columns = self._profiles()

    def _rows(self, text: str | None = None) -> Iterator[Row]:
        """Yield all but blank lines, comments and empty rows. A lone "" is pandas' missing value."""
        lines = self._lines(self._text if text is None else text)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                while len(cells) > 1 and not cells[-1]:
                    cells.pop()
                if any(cells) or len(row) == 1:
                    yield Row(line, cells, len(row))
                line = reader.line_num + 1
        except csv.Error as error:
            raise SequenceError(
                f"line {line} cannot be split into cells; is a quote left open? ({error})"
            ) from None

    def _lines(self, text: str) -> Iterator[str]:
        """Empty the lines of layout. Once rows have begun, a line that could be one is no comment."""
        has_begun, has_columns = False, self.separator != NO_SEPARATOR
        for line in io.StringIO(text):
            bare = line.strip()
            may_be_row = has_begun and (not has_columns or (self.separator != " " and self.separator in line))
            is_rule = has_columns and "---" in bare and RULE.fullmatch(bare)
            if not bare or is_rule or (not may_be_row and COMMENT.match(bare)):
                yield ""
                continue
            has_begun, line = True, line if self.separator == "\t" else bare.replace("\t", " ")
            yield re.sub(r'" +(?=[,;|\t]|$)', '"', line) if '" ' in line else line

    def _profiles(self) -> list[Profile]:
        columns = itertools.zip_longest(*(row.cells for row in self._sample), fillvalue="")
        return [Profile(list(cells)) for cells in itertools.islice(columns, self._usual_width)]

    def _commented_names(self) -> list[str] | None:
        """numpy writes its header as a comment."""
        above = self._text.split("\n", self._sample[0].line - 1)[-2:-1] if self._sample else []
        if above and above[0].startswith("# ") and self._usual_width > 1:
            with contextlib.suppress(SequenceError):
                return next(
                    (row.cells for row in self._rows(above[0][2:]) if len(row.cells) == self._usual_width),
                    None,
                )
        return None

    @property
    def is_rectangular(self) -> bool:
        """Whether the separator cuts most rows alike."""
        lines = self._text.split("\n", self._sample[-1].line) if self._sample else []
        rows = [lines[row.line - 1] for row in self._sample]
        if self.width == 1:
            return bool(rows) and all(row.rstrip().endswith(self.separator) for row in rows)
        fitting = sum(
            len(row.cells) == self._usual_width
            or (self.separator != " " and line.count(self.separator) == self.width - 1)
            for row, line in zip(self._sample, rows, strict=True)
        )
        return fitting >= MOST * len(rows) and len(self.top) < min(MAX_TITLE_ROWS, len(rows) + 1)

    @property
    def is_convincing(self) -> bool:
        """Whether it is a table, rather than prose, a wrapped list or labels with spaces."""
        varying = [column for column in self._columns if len(column.counts) > 1]
        if len(self._sample) + bool(self.names) < MIN_ROWS or not any(
            each.has_figures or each.has_labels for each in varying
        ):
            return False
        if self.names is not None or self.width == 1:
            return True
        last = self._text.rstrip().rpartition("\n")[2]
        if self.width >= MIN_WRAPPED_WIDTH and all(
            column.has_labels or column.has_figures for column in varying
        ):
            with contextlib.suppress(SequenceError):
                if any(len(row.cells) < self.width for row in self._rows(last)):
                    return False
        if self.separator != " ":
            return True
        are_codes = all(len(cell) == 1 for column in varying for cell in column.counts)
        is_data = len(varying) > 1 and (are_codes or any(column.has_figures for column in varying))
        return is_data or not is_vocabulary([" ".join(row.cells) for row in self._sample])

    @property
    def body(self) -> str:
        """The text below the title and the headings."""
        return self._text.split("\n", self._sample[0].line - 1)[-1] if self._sample else ""

    def name(self, place: int) -> str:
        return (self.names or [])[place] if place < len(self.names or ()) else ""

    def data_columns(self) -> list[int]:
        """All but the row labels, and columns with nothing in them."""
        if not self.names:
            return [place for place, column in enumerate(self._columns) if column.counts] or [0]
        unnamed = [place for place, column in enumerate(self._columns) if place and not column.is_index]
        return [place for place in range(self.width) if self.name(place) or place in unnamed] or [0]

    def find(self, wanted: str) -> int:
        """A heading comes before a number."""
        if not self.top and len(self._sample) < 2 and not wanted.isdecimal():
            raise SequenceError("it has no rows of data below a header")
        places = find_name(self.names or [], wanted) if wanted else []
        if len(places) == 1:
            return places[0]
        if not places and wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= self.width:
            if int(wanted) - 1 in self.data_columns():
                return int(wanted) - 1
            raise SequenceError(f"column {wanted} holds only row labels or nothing; {self.describe()}")
        raise SequenceError(f"{len(places) or 'no'} columns are named {wanted!r}; {self.describe()}")

    def describe(self) -> str:
        places = self.data_columns()
        names = [f"{place + 1} {self.name(place)!r}" if self.names else str(place + 1) for place in places]
        size = f"{len(places)} column{'s' * (len(places) > 1)}"
        return f"it has {size}{'' if self.names else ' and no header'} ({listing(names, 30)})"

    def _may_repeat_header(self) -> bool:
        """Files that were joined do. But where each heading is a value too, such a row is data."""
        copies = sum(row.cells == self.names for row in self._sample)
        pairs = zip(self.names or [], self._columns, strict=False)
        return self.width > 1 and any(
            name and not name.isdecimal() and column.counts[name] == copies for name, column in pairs
        )

    def cells(self, places: list[int]) -> list[Cells]:
        check_decoded(self._text)
        repeated = self.names if self._may_repeat_header() else None
        columns = [(place, Cells()) for place in places]
        for line, cells, _ in itertools.islice(self._rows(), len(self.top), None):
            if cells == repeated:
                continue
            if len(cells) > self.width:
                raise SequenceError(
                    f"line {line} has {len(cells)} cells, but the table has {self.width} columns"
                )
            for place, column in columns:
                column.add(cells[place] if place < len(cells) else "", line)
        return [column for _, column in columns]


def find_table(text: str, wanted: list[str], header: bool | None, *, expected: bool) -> Table | None:
    """Return the table that the text's separators make, if any. If it is `expected`, less proof will do."""
    tables = [Table(text, each, wanted, header) for each in SEPARATORS if each in text[:SAMPLE_SIZE]]
    named = [name for name in wanted if not name.isdecimal()]
    for table in tables:
        if named and table.width > 1 and all(find_name(table.names or [], name) for name in named):
            return table
    if len(named) == len(wanted) == 1:
        single = Table(text, NO_SEPARATOR, wanted, header)
        if find_name(single.names or [], named[0]):
            return single
    for table in tables:
        is_doubtful = table.separator == " " and wanted in ([], ["1"])
        if table.is_rectangular and ((expected and not is_doubtful) or table.is_convincing):
            return table
    return next((table for table in tables if expected and table.width > 1 and table.separator != " "), None)
