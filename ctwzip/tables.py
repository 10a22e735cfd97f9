"""Text for a terminal: names made safe to show, and cells aligned in columns."""

from collections.abc import Container, Iterable, Sequence


def printable(text: str) -> str:
    """Escape what a terminal would obey, and the bytes of a name that are not valid text."""
    return "".join(character if character.isprintable() else _escape(character) for character in text)


def _escape(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return character.encode("unicode_escape").decode()


def align(rows: Iterable[Sequence[str]], left: Container[int]) -> list[list[str]]:
    """Make each cell printable, and pad it to its column's width. Columns not in `left` are flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        [(cell.ljust if column in left else cell.rjust)(widths[column]) for column, cell in enumerate(row)]
        for row in cells
    ]


def table(rows: Sequence[Sequence[str]], left: Container[int]) -> list[str]:
    """Return the lines of a table. None ends in padding, but a name keeps the spaces that it ends in."""
    return [
        "  ".join(padded).rstrip(" ") + row[-1][len(row[-1].rstrip(" ")) :]
        for row, padded in zip(rows, align(rows, left), strict=True)
    ]
