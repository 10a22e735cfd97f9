"""Find what is to be packed."""

import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctwzip.archive.patterns import exclusion
from ctwzip.files.errors import OnError, Refusal
from ctwzip.files.system import same_file


class Item(NamedTuple):
    name: str  # in the archive
    path: str
    status: os.stat_result


def collect(paths: Iterable[str], root: str | None, exclude: Iterable[str], on_error: OnError) -> list[Item]:
    """Return these files and all below them, each once, sorted by name. No link is followed."""
    excluded = exclusion(exclude)
    items: dict[str, Item] = {}
    pending = [(_member_name(path), os.path.join(root or "", path) if path else path) for path in paths][::-1]
    while pending:
        name, path = pending.pop()
        if excluded.match(name) and name != os.curdir:
            continue
        try:
            item = Item(name, path, os.lstat(path))
            if stat.S_ISSOCK(item.status.st_mode):
                raise Refusal("skipped: a tar cannot hold a socket", path)
            earlier = items.setdefault(name, item)
            is_folder = stat.S_ISDIR(item.status.st_mode)
            if earlier is not item and same_file(earlier.status, item.status):
                continue
            if earlier is not item and not (is_folder and stat.S_ISDIR(earlier.status.st_mode)):
                raise Refusal(f"skipped: {earlier.path} has the same name in the archive", path)
            if is_folder:
                pending += _children(item)
        except (OSError, Refusal) as error:
            on_error(error)
    return sorted(items.values(), key=lambda item: os.fsencode(item.name).replace(b"/", b"\0"))


def _children(folder: Item) -> Iterator[tuple[str, str]]:
    prefix = "" if folder.name == os.curdir else f"{folder.name}/"
    for child in sorted(os.listdir(folder.path), reverse=True):
        yield prefix + child, os.path.join(folder.path, child)


def _member_name(path: str) -> str:
    """As tar does, drop what would lead out of the folder that is unpacked into."""
    parts = os.path.normpath(os.path.splitdrive(path)[1]).split(os.sep)
    return "/".join(part for part in parts if part not in ("", os.pardir)) or os.curdir
