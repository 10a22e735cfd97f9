"""Which members are to be unpacked, and under what names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ctwzip.archive.member import Member, plain_name
from ctwzip.archive.patterns import Exclusion, translate, unquoted
from ctwzip.files.errors import OnError, Refusal

_SPECIAL = re.compile(r"[*?\[\\]")


class Choice:
    """The members that `names` stand for, or all for None. A folder stands for all below it."""

    def __init__(self, names: Sequence[str] | None, exclusion: Exclusion, strip_components: int) -> None:
        if strip_components < 0:
            raise ValueError("strip_components must not be negative")
        if not all(names or ()):  # it would stand for the top folder, and so for everything
            raise ValueError("a member's name is empty")
        self.is_everything = names is None
        self._exclusion = exclusion
        self._strip_components = strip_components
        self._exact = {name: plain_name(name) for name in names or ()}  # by what was given
        self._patterns: dict[str, Callable[[str], object]] = {}
        self._wanted = _Prefixes(self._exact.values())
        self._unmatched = dict.fromkeys(self._exact)
        self._met: set[str] = set()
        self._ambiguous = [name for name in self._exact if _SPECIAL.search(name)]

    @property
    def is_ambiguous(self) -> bool:
        """Whether it takes the names of all members to tell what some name means."""
        return bool(self._ambiguous)

    def settle(self, members: Callable[[], Iterator[Member]]) -> None:
        """What a member is called exactly is no pattern."""
        readings = {name: (plain_name(name), plain_name(unquoted(name))) for name in self._ambiguous}
        candidates = _Prefixes(each for pair in readings.values() for each in pair)
        present = {prefix for member in members() for prefix in candidates.of(plain_name(member.name))}
        for name, pair in readings.items():
            del self._exact[name]
            if exact := next(filter(present.__contains__, pair), None):
                self._exact[name] = exact
            else:
                self._patterns[name] = _matcher(name, members())
        self._wanted = _Prefixes(self._exact.values())

    def includes(self, name: str) -> bool:
        if not self.is_everything:
            prefixes = self._wanted.of(plain_name(name))
            patterns = [given for given, matches in self._patterns.items() if matches(name)]
            if not (prefixes or patterns):
                return False
            self._met.update(prefixes)
            for given in patterns:
                self._unmatched.pop(given, None)
        return self.place_of(name) is not None and not self._exclusion.excludes(name)

    def place_of(self, name: str) -> str | None:
        """Where it goes in the folder that is unpacked into, unless all of its name is stripped."""
        if not self._strip_components:
            return plain_name(name)
        parts = [part for part in name.split("/") if part][self._strip_components :]  # to tar, `.` counts
        return plain_name("/".join(parts)) if parts else None

    def stripped_folders(self, name: str) -> set[str]:
        """The plain names of those above it that have no place."""
        if not self._strip_components:
            return set()
        parts = [part for part in name.split("/") if part][: self._strip_components]
        return {plain_name("/".join(parts[:count])) for count in range(len(parts) + 1)}

    def link_targets(self, links: Iterable[Member]) -> set[str]:
        """The names whose data the chosen ones among these hard links stand for, also by way of others."""
        pending, unchosen = [], dict[str, list[str]]()
        for link in links:
            target = plain_name(link.target)
            if self.includes(link.name):
                pending.append(target)
            else:
                unchosen.setdefault(plain_name(link.name), []).append(target)
        for target in pending:
            pending += unchosen.pop(target, ())
        return set(pending)

    def report_unmatched(self, on_error: OnError, where: str = "the archive") -> None:
        for name in self._unmatched:
            if self._exact.get(name) not in self._met:
                on_error(Refusal(f"not found in {where}", name))


class _Prefixes:
    """Names, to be found at the start of others in a time that does not grow with their number."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._sizes = set(map(len, self._names))

    def of(self, name: str) -> set[str]:
        """Those that are this name, or a folder above it."""
        sizes = (size for size in self._sizes if size in (0, len(name)) or name.startswith("/", size))
        return self._names.intersection(name[:size] for size in sizes)


def _matcher(pattern: str, members: Iterator[Member]) -> Callable[[str], object]:
    """Match as `tar --wildcards` does. Where that finds nothing, let `./` and the like not matter."""
    as_tar = re.compile(translate(unquoted(pattern).rstrip("/"))).match
    if any(as_tar(member.name) for member in members):
        return as_tar
    plain = re.compile(translate(plain_name(pattern))).match
    return lambda name: plain(plain_name(name))
