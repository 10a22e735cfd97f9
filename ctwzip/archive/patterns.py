"""Patterns as GNU tar reads them: the shell's, but `*` matches `/`, and a folder stands for all below it."""

import functools
import re
import sys
from collections.abc import Iterable

from ctwzip.archive.member import NAME_CODEC

_CLASS = r"\[:[a-z]*:\]"
_CHARACTER = r"\[=.=\]|\[\..\.\]|\\.|[^\\]"
_ELEMENT = rf"(?>{_CLASS}|{_CHARACTER})"
_TOKEN = re.compile(rf"(?s)\[(?P<negated>[!^]?+)(?P<set>{_ELEMENT}(?:(?!\]){_ELEMENT})*+)\]|\\.|.")
_SET_ITEM = re.compile(rf"(?s)({_CLASS})|({_CHARACTER})(?:-({_CHARACTER}))?")
_WILDCARD = re.compile(r"(?s)(?:\\.|[^\\*?\[])*+[*?\[]")
_NOTHING = "(?!)"
_CLASSES = {
    "alnum": r"[^\W_]",
    "alpha": r"[^\W_0-9]",
    "blank": r"[ \t]",
    "cntrl": r"[\x00-\x1f\x7f-\x9f]",
    "digit": "[0-9]",
    "graph": r"[^\s\x00-\x1f\x7f-\x9f]",
    "print": r"[^\x00-\x1f\x7f-\x9f]",
    "punct": r"[^\w\s\x00-\x1f\x7f-\x9f]|_",
    "space": r"[^\S\x1c-\x1f]",
    "xdigit": "[0-9A-Fa-f]",
}
_CASES = {"lower": str.islower, "upper": str.isupper}
_ESCAPES = dict(zip(b"\\abfnrtv", b"\\\a\b\f\n\r\t\v", strict=True))


class Exclusion:
    """`--exclude`: each pattern is tried on the whole name, and on each end of it that follows a slash."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._literal: set[str] = set()  # there may be thousands, too many to try one by one
        expressions = []
        for pattern in patterns:
            if not pattern:
                raise ValueError("a pattern to exclude is empty")
            if pattern.endswith("/"):
                raise ValueError(f"the pattern '{pattern}' excludes nothing, as no name ends in a slash")
            if _WILDCARD.match(pattern):
                expressions.append(translate(pattern))
            else:
                self._literal.add(re.sub(r"(?s)\\(.)", r"\1", pattern))
        self._wild = re.compile(f"(?s:.*/(?!/))?(?:{'|'.join(expressions)})") if expressions else None
        self._depths = {pattern.count("/") + 1 for pattern in self._literal}

    def excludes(self, name: str) -> bool:
        parts = name.split("/")
        runs = ("/".join(parts[at : at + depth]) for depth in self._depths for at in range(len(parts)))
        return not self._literal.isdisjoint(runs) or bool(self._wild and self._wild.match(name))


def translate(pattern: str) -> str:
    """Return a regular expression for the start of a name, up to its end or to a slash."""
    stretches = [""]  # what lies between the stars
    for token in _TOKEN.finditer(pattern):
        if token[0] == "*":
            stretches.append("")
        elif token["set"]:
            stretches[-1] += f"(?{'!' if token['negated'] else '='}{_set(token['set'])})."
        else:
            stretches[-1] += {"?": ".", "\\": _NOTHING}.get(token[0]) or re.escape(token[0][-1])
    first, *rest = stretches
    # The earliest place is the best for all but the last, and keeping to it spares exponential time.
    middle = "".join(f"(?>.*?{stretch})" for stretch in rest[:-1])
    return rf"(?s:{first}{middle}{'.*' + rest[-1] if rest else ''}(?:/|\Z))"


def unquoted(name: str) -> str:
    """tar writes odd bytes of a name as C does in a string, and reads them so in the names it is given."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([_ESCAPES.get(escape[1][0]) or int(escape[1], 8) & 0xFF])

    return re.sub(rb"\\([\\abfnrtv]|[0-7]{1,3})", byte, name.encode(*NAME_CODEC)).decode(*NAME_CODEC)


def _set(items: str) -> str:
    """What stands between brackets, as alternatives."""
    choices = [_NOTHING]
    for name, first, last in _SET_ITEM.findall(items):
        if name:
            choices.append(_class(name[2:-2]))
        elif (low := _character(first)) <= (high := _character(last or first)):
            choices.append(f"[{re.escape(low)}-{re.escape(high)}]")
    return "|".join(choices)


def _character(spelling: str) -> str:
    return spelling[len(spelling) // 2]  # of `a`, `\a`, `[=a=]` or `[.a.]`


@functools.cache
def _class(name: str) -> str:
    if name in _CASES:
        return f"[{''.join(filter(_CASES[name], map(chr, range(sys.maxunicode))))}]"
    return _CLASSES.get(name, _NOTHING)
