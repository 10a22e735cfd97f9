"""Whether a symbolic link stays inside the folder that it is unpacked into."""

import functools
import os
import posixpath
import re
from collections.abc import Mapping

from ctwzip.archive.member import LONGEST_PATH
from ctwzip.files.nofollow import is_real_folder

_MOST_LINKS = 64  # that any system follows in one path
# To Windows these are separators, drives, or other spellings of `..`.
_MISREAD = re.compile(r"[\\:]|(?<![^/])(?!\.\.?(?![^/]))[. ]+(?![^/])" if os.name == "nt" else "(?!)")


def is_misread(name: str) -> bool:
    """Whether this system would take a name for something else than parts between slashes."""
    return bool(_MISREAD.search(name))


def plainly_leads_out(place: str, target: str) -> bool:
    """This holds whatever else is unpacked."""
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(place), target))
    return is_misread(target) or reached.startswith("/") or reached.partition("/")[0] == ".."


class LinkJudge:
    """Follows a link through the folder as it will be, so that the order of the members cannot matter.

    A `..` may leave only a real folder. Anything else could become a link to another depth when the next
    archive is unpacked, and a folder cannot.
    """

    def __init__(self, root: str, coming: Mapping[str, str]) -> None:
        """`coming` has the targets of the links that are yet to be made, by their places."""
        self._root = root
        self._coming = coming
        self._on_disk = functools.lru_cache(1 << 16)(self._look)

    def stays_inside(self, place: str) -> bool:
        *folders, name = place.split("/")
        ahead, links, steps = [name], 0, 0
        while ahead and links <= _MOST_LINKS:
            step, steps = ahead.pop(), steps + 1
            if steps > LONGEST_PATH:
                return False
            if step == "..":
                if not folders:
                    return False
                folders.pop()
            elif step not in ("", "."):
                here = "/".join([*folders, step])
                is_folder, target = (
                    (False, self._coming[here]) if here in self._coming else self._on_disk(here)
                )
                if is_folder:
                    folders.append(step)
                elif ".." in ahead or target.startswith("/") or is_misread(target):
                    return False
                elif not target:  # a file or nothing, where every path ends
                    return True
                else:
                    links += 1
                    ahead += reversed(target.split("/"))
        return True

    def _look(self, place: str) -> tuple[bool, str]:
        """Return whether it is a real folder, and its target if it is a link."""
        path = os.path.join(self._root, place)
        try:
            return (True, "") if is_real_folder(os.lstat(path)) else (False, os.readlink(path))
        except OSError:
            return False, ""
