"""The one table formatter."""

from ctwzip.tables import table


def test_columns_are_aligned_and_cells_stay_text():
    rows = [("size", "name"), ("12345", "a\x1b[2J\udcff"), ("7", "spaced "), ("8", "")]
    assert table(rows, left={1}) == [" size  name", "12345  a\\x1b[2J\\xff", "    7  spaced ", "    8"]
