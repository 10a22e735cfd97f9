"""Text as a table: its separator, and the cells of the columns asked for."""

import contextlib
import csv
import itertools
import re
from collections.abc import Iterator

from ctwzip.sequences.header import DATA, MOST, TableRow, TableSample, find_name
from ctwzip.sequences.options import ReadingOptions
from ctwzip.sequences.sequence import SequenceError, listing, stray_line
from ctwzip.sequences.sources import Lines
from ctwzip.sequences.strays import MIN_LENGTH, TOTAL
from ctwzip.sequences.text import mostly_repeat
from ctwzip.sequences.values import MISSING, Cells

SEPARATORS = "\t;|, "  # the less likely a sign is to stand inside a cell, the earlier it is tried
NO_SEPARATOR = "\0"
SAMPLE_ROWS, SAMPLE_SIZE = 1000, 1 << 18  # the latter in characters, since rows may be long
UNIT = re.compile(
    r"(?i)|[(\[].*[)\]]|.?s|sec(onds)?|min(utes)?|h(ours)?|d(ays)?|utc|[-/.: ymdhs]{5,}"
)  # of an index
PLAIN_INDEX = re.compile(r"\d[-+\d:./ TZ]*")
MIN_WRAPPED_WIDTH = 5  # cells in a line of a list that was wrapped


class Table:
    """Making one refuses nothing, since several separators are tried. `find_header` comes next."""

    def __init__(self, lines: Lines, separator: str, options: ReadingOptions) -> None:
        self._lines, self.separator, self._options = lines, separator, options
        rows: list[TableRow] = []
        longest = max(map(len, filter(None, lines[:SAMPLE_ROWS])), default=1)
        with contextlib.suppress(SequenceError):  # `cells` will meet it again, if this is the table
            filled = (row for row in self._rows() if any(row.cells))
            rows.extend(itertools.islice(filled, min(SAMPLE_ROWS, SAMPLE_SIZE // longest + 5)))
        self.sample = TableSample(rows, options)

    def _rows(self) -> Iterator[TableRow]:
        texts = (self._tidy(line or "") for line in self._lines)
        reader, line = csv.reader(texts, delimiter=self.separator, skipinitialspace=True, strict=True), 1
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                while len(cells) > 1 and not cells[-1]:
                    cells.pop()
                if reader.line_num > line and self._joins_rows(line, reader.line_num, len(row)):
                    raise csv.Error(f"one cell runs on to line {reader.line_num}, as --as-is allows")
                if self._lines[line - 1] is not None:
                    yield TableRow(line, cells, len(row))
                line = reader.line_num + 1
        except csv.Error as error:
            raise SequenceError(f"line {line} cannot be split; is a quote left open? ({error})") from None

    def _joins_rows(self, first: int, last: int, size: int) -> bool:
        """Whether a cell of several lines begins and ends in lines that are whole rows by themselves."""
        counts = {str(self._lines[at - 1]).count(self.separator) for at in (first, last)}
        return size > 1 and counts == {size - 1} and not self._options.as_is

    def _tidy(self, line: str) -> str:
        """Take out the padding that the csv module would trip over."""
        line = line if self.separator == "\t" else line.strip().replace("\t", " ")
        return (re.sub(r'" +(?=[,;|\t]|$)', '"', line) if '" ' in line else line) + "\n"

    @property
    def is_convincing(self) -> bool:
        """Whether it is a table, rather than prose, a wrapped list or labels with spaces."""
        sample, last = self.sample, next(filter(str.strip, filter(None, reversed(self._lines))))
        varying = [column for column in sample.columns if len(column.counts) > 1]
        is_cut_short = len(last.split(self.separator.strip(" ") or None)) < sample.size >= MIN_WRAPPED_WIDTH
        if not varying or len(sample.body) < 3 - (sample.size > 10) or (is_cut_short and not sample.top):
            return False
        are_codes = all(len(cell) == 1 for column in varying for cell in column.counts)
        is_data = len(varying) > 1 and (are_codes or any(column.has_figures for column in varying))
        if self.separator == "\t":  # which may only pad the lines
            return any(len(row.cells) > 1 for row in sample.body)
        return self.separator != " " or is_data or not mostly_repeat([str(row.cells) for row in sample.body])

    def find_header(self, is_csv: bool) -> None:
        """Set the columns' `names`, and the numbers of the lines that are `skipped` as titles or units."""
        sample, first = self.sample, self.sample.columns[0]
        line, self.names, size = sample.header(is_csv) or (0, [], sample.size)
        if size < sample.size and len(self.names) < max(len(row.cells) for row in sample.body):
            is_from_r = self.separator in " \t" or str(self._lines[sample.rows[-1].line - 1]).startswith('"')
            if not (is_from_r and first.is_index and size == sample.size - 1):  # write.table's row labels
                raise stray_line(line, f"has {size} of {sample.size} headings: add the rest, or --no-header")
            self.names = ["", *self.names]
        self.width = max(sample.size, len(self.names))
        # Below the header, only an index can show that a row gives units rather than data.
        below = [row for row in sample.top if row.line > line > 0 and DATA not in sample.kinds(row)]
        units = [row.line for row in below if UNIT.fullmatch(row.cells[0])]
        self.skipped = [row.line for row in sample.top if row.line < line]
        self.skipped += units[:1] if self.width > 1 and first.is_index else []
        self._top = max([line, *self.skipped])
        # Files that were joined repeat their header. But one that looks like data may recur as data.
        self._repeated = self.names if self.width > 1 and line in [row.line for row in sample.top] else None

    def name(self, place: int) -> str:
        return self.names[place] if place < len(self.names) else ""

    def data_columns(self) -> list[int]:
        """All but the row labels, and columns with nothing in them."""
        filled = [at for at, column in enumerate(self.sample.columns) if column.counts]
        unnamed = [at for at in filled if not self.names or (at and not self.sample.columns[at].is_index)]
        return [place for place in range(self.width) if self.name(place) or place in unnamed] or [0]

    def find(self, wanted: str) -> int:
        """A heading comes before a number."""
        places = find_name(self.names, wanted)
        if len(places) == 1 or (not places and wanted.isdecimal() and 1 <= float(wanted) <= self.width):
            return places[0] if places else int(wanted) - 1
        raise SequenceError(f"{len(places) or 'no'} columns are named {wanted!r}; {self.describe()}")

    def describe(self) -> str:
        names = [f"{at + 1} {self.name(at)!r}" if self.names else str(at + 1) for at in self.data_columns()]
        size = f"{len(names)} column{'s' * (len(names) > 1)}"
        return f"it has {size}{'' if self.names else ' and no header'} ({listing(names, 30)})"

    def cells(self, places: list[int]) -> list[Cells]:
        """An empty row among the data is missing from each column, unless an index shows it to be layout."""
        sample = self.sample
        keys = [column.has_figures and not column.has_labels for column in sample.columns]
        columns = [Cells(self.name(place), is_indexed=any(keys[:place])) for place in places]
        empty: list[TableRow] = []
        pairs, before, last = list(zip(places, columns, strict=True)), None, None
        is_indexed = self.width > 1 and any(column.is_index for column in sample.columns)
        for row in (row for row in self._rows() if row.line > self._top and row.cells != self._repeated):
            if any(row.cells) or row.size == self.width == 1:  # a lone "" is pandas' missing value
                if row.size != self.width or (self.width > 1 and not PLAIN_INDEX.fullmatch(row.cells[0])):
                    self._check(row, places)
                for line, cells, _ in (*empty, row):
                    for at, column in pairs:
                        column.add(cells[at] if at < len(cells) else "", line)
                before, last = last, row
                empty.clear()
            elif columns[0].codes and not is_indexed:
                empty += [row] * (row.size > 1 or (self.width == 1 and not sample.is_double_spaced))
        if before and last and before.cells[0] != last.cells[0] and len(sample.rows) >= MIN_LENGTH:
            self._check(last, places, is_last=True)
        return columns

    def _check(self, row: TableRow, places: list[int], is_last: bool = False) -> None:
        """Most rows may leave out their empty cells at the end. Otherwise, any cell may be the lost one."""
        sample, cell, first = self.sample, row.cells[0], self.sample.columns[0]
        is_checked = self.width > 1 and not self._options.as_is
        is_short = row.size < (self.width if self.separator == " " else sample.size)
        if len(row.cells) > self.width or (is_checked and is_short):
            problem = f"does not fit the {self.width} columns: its cells number {row.size}"
            raise stray_line(row.line, problem, as_is=is_short)
        for place, (text, column) in enumerate(
            zip(row.cells if is_last else [cell], sample.columns, strict=False)
        ):
            is_total = (TOTAL.fullmatch if place or not first.is_index else TOTAL.search)(text)
            is_rare = column.counts[text] < (
                len(sample.rows) / 5 if column.is_index or "total" in text.lower() else 2
            )
            if is_checked and is_total and is_rare and place not in places[: self._options.count]:
                raise stray_line(row.line, f"has {text!r}, as a row of totals might", as_is=True)
        if is_checked and 0 not in places[: self._options.count] and not cell[:1].isdigit():
            is_rare = first.counts[cell] <= (len(sample.rows) / 5 if first.is_index else 1)
            is_lone = is_rare and not MISSING.fullmatch(cell) if cell else first.is_index
            is_word = not re.search(r"\d", cell) if first.has_figures else is_last and first.has_labels
            if is_lone and is_word:
                raise stray_line(row.line, f"begins with {cell!r}, as a total or a note might", as_is=True)


def find_table(lines: Lines, options: ReadingOptions, is_csv: bool) -> Table | None:
    """Return the table that a separator makes, or the one column that has the heading asked for."""
    start = "".join(filter(None, lines[:SAMPLE_ROWS]))
    tables = [Table(lines, each, options) for each in SEPARATORS if each in start]
    single = [Table(lines, NO_SEPARATOR, options)] if options.wanted else []
    for table in sorted(tables + single, key=lambda each: each.separator == " "):
        if table.sample.named and (table in single or len(table.sample.named.cells) > 1):
            return table
    is_expected = options.count > 1 or options.wanted not in ([], ["1"])
    for table in (each for each in tables if each.sample.size > 1):
        is_even = table.sample.sizes[table.sample.size] >= MOST * len(table.sample.body)
        is_ragged = table.separator != " " and (is_expected or (is_csv and bool(table.sample.top)))
        if is_ragged or (is_even and (is_expected or table.is_convincing)):
            return table
    return None
