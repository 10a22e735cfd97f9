"""Text that is no table: a run of characters, or a list of tokens, however it was wrapped."""

import csv
import re
from collections.abc import Iterable

from ctwzip.sequences.residues import is_nucleotides, residues

WORD = re.compile(r"""(?<![^\s,;])(["'])(.{1,200}?)\1(?![^\s,;])|([^\s,;]+)""")


def characters(text: str, ambiguous: str) -> str:
    """Return the characters that are symbols, with line feeds between them as layout."""
    if is_nucleotides(text):
        return residues(text, ambiguous)
    lines = [line if line.strip() else "" for line in text.split("\n")]
    if all(len(line.split(maxsplit=1)) <= 1 for line in lines):  # spaces only pad the lines
        lines = [line.strip() for line in lines]
    return "\n".join(lines)


def fields(text: str) -> list[list[str]] | None:
    """Split each line of a list at its commas, semicolons or tabs. None means that it is no such list."""
    separator = max(",;\t", key=text.count)
    lines = [line.rstrip(",; \t").lstrip() for line in _lines(text)]
    quote = "'" if next(filter(None, lines), "").startswith("'") else '"'
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    try:
        rows = [[field.strip() for field in row] for row in reader] if separator in text else None
    except csv.Error:
        return None
    return rows if rows and len(rows) == len(lines) else None


def tokens(text: str) -> Iterable[list[str]]:
    """Split each line at white space, commas and semicolons. Quotes protect those."""
    rows = fields(text)
    if rows and not any(
        re.search(r"""[\s,;"']""", field) for field in {each for row in rows for each in row}
    ):
        return rows  # only here is an empty field seen
    return ([quoted or bare for _, quoted, bare in WORD.findall(line)] for line in _lines(text))


def _lines(text: str) -> list[str]:
    if re.fullmatch(r"\s*+\[[^][]*+\]\s*+", text):  # a list as Python prints it
        text = text.replace("[", "").replace("]", "")
    return text.split("\n")
