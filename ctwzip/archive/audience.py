"""Who may read an archive: nobody who could not read every member."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from ctwzip.files.attributes import ACCESS_ACL, Attributes, read_attributes

_READ, _SEARCH = 0o444, 0o111


class Audience:
    """It begins as everyone, and each file narrows it."""

    def __init__(self) -> None:
        self._private = False
        self._groups: set[int] = set()  # a reader must be in them all

    def narrow_to_readers(self, status: os.stat_result, attributes: Attributes) -> None:
        if not stat.S_ISLNK(status.st_mode):
            self._narrow(status, attributes, _READ | _SEARCH if stat.S_ISDIR(status.st_mode) else _READ)

    def narrow_to_reach(self, paths: Iterable[str], archive: str) -> None:
        """The folders above a path guard it too. Those above the archive as well need not count."""
        guards = _folders_above(archive)
        for path in {os.path.dirname(path): path for path in paths}.values():
            for folder in _folders_above(path) - guards:
                try:
                    self._narrow(folder.stat(), read_attributes(str(folder)), _SEARCH)
                except OSError:
                    self._private = True

    def rights(self, group: int) -> int:
        """The most that an archive which belongs to this group may allow."""
        if self._private or self._groups - {group}:
            return 0o700
        return 0o770 if self._groups else 0o777

    def _narrow(self, status: os.stat_result, attributes: Attributes, needed: int) -> None:
        lacking = needed & ~status.st_mode
        # Under an ACL the mode does not tell who has the right.
        if lacking & ~stat.S_IRWXO or ACCESS_ACL in attributes:
            self._private = True
        elif lacking:
            self._groups.add(status.st_gid)


def _folders_above(path: str) -> set[Path]:
    parent = Path(os.path.realpath(os.path.dirname(path)))
    return {parent, *parent.parents}
