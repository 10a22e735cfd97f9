"""Choose members by names and by the shell's patterns."""

import fnmatch
import re
from collections.abc import Iterable

from ctwzip.archive.member import plain_name

_WILDCARD = re.compile(r"[*?\[]")


class Selection:
    """The members that names or patterns stand for. A folder stands for all below it, and `*` matches `/`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._given = list(patterns)
        self._plain = {plain_name(pattern) for pattern in self._given}
        self._wildcards = {
            pattern: _compile([pattern, f"{pattern}/*"])
            for pattern in self._plain
            if _WILDCARD.search(pattern)
        }
        self._lengths = sorted(set(map(len, self._plain)))
        self._used: set[str] = set()

    def includes(self, name: str) -> bool:
        name = plain_name(name)
        starts = (
            name[:size] for size in self._lengths if size in (0, len(name)) or name.startswith("/", size)
        )
        found = [start for start in starts if start in self._plain]
        found += [pattern for pattern, expression in self._wildcards.items() if expression.match(name)]
        self._used.update(found)
        return bool(found)

    def unused(self) -> list[str]:
        return [pattern for pattern in self._given if plain_name(pattern) not in self._used]


def exclusion(patterns: Iterable[str]) -> re.Pattern[str]:
    """Match a name, or any end of it that follows a slash, as tar's --exclude does."""
    plain = [plain_name(pattern) for pattern in patterns]
    return _compile([*plain, *(f"*/{pattern}" for pattern in plain)])


def _compile(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
