"""Find what is to be packed."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ctwzip.archive.audience import Audience
from ctwzip.archive.member import LONGEST_PATH, plain_name
from ctwzip.archive.patterns import Exclusion
from ctwzip.files.attributes import Attributes, Handle, read_attributes
from ctwzip.files.errors import OnError, Refusal, errors_naming
from ctwzip.files.nofollow import is_real_folder, open_folder
from ctwzip.files.system import same_file

_MAX_ATTRIBUTES_SIZE = 2 << 20  # well within what a reader allows a member's headers
_NO_ATTRIBUTES: Attributes = {}


class Operand(NamedTuple):
    """A path that the user named, with the options that hold for it."""

    spelling: str
    root: str  # the folder that it starts from, or ""
    exclusion: Exclusion

    @property
    def path(self) -> str:
        """With a slash at its end, the system would follow a link."""
        return self.spelling and _without_end_slash(os.path.join(self.root, self.spelling))

    @property
    def name(self) -> str:
        """As patterns see it: as the user spelt it, and not as the archive does."""
        return _without_end_slash(self.spelling).replace(os.sep, "/")

    @property
    def is_excluded(self) -> bool:
        return self.exclusion.excludes(self.name)


class FoundFile(NamedTuple):
    """Of any kind. All is known of it but a regular file's content and attributes, which are read later."""

    name: str  # in the archive
    path: str
    depth: int  # below its operand
    status: os.stat_result
    target: str = ""  # of a symbolic link
    attributes: Attributes = _NO_ATTRIBUTES


class TreeWalker:
    """Follows no link. What cannot be packed goes to `on_error`."""

    def __init__(self, on_error: OnError, audience: Audience) -> None:
        self._audience = audience
        self._on_error = on_error
        self._found: dict[str, FoundFile] = {}
        self._listed: set[tuple[str, str, Exclusion, int, int]] = set()

    def collect(self, operands: Iterable[Operand]) -> list[FoundFile]:
        """Return these files and all below them, each once, a folder just before what is in it."""
        for operand in operands:
            self._walk(operand)
        for file in [file for file in self._found.values() if not file.depth]:
            self._clear_way_to(file)
        return sorted(self._found.values(), key=lambda file: os.fsencode(file.name).replace(b"/", b"\0"))

    def _clear_way_to(self, file: FoundFile) -> None:
        """Given both `link` and `link/file`, nothing could unpack the two."""
        name = file.name
        while name := name.rpartition("/")[0]:
            if name in self._found and not is_real_folder(self._found[name].status):
                cause = f"skipped: {file.path} makes it a folder in the archive"
                self._on_error(Refusal(cause, self._found.pop(name).path))

    def _walk(self, operand: Operand) -> None:
        top = None if operand.is_excluded else self._add(_member_name(operand.name), operand.path, 0, None)
        pending = [(operand.name, top)] if top else []
        while pending:
            spelling, folder = pending.pop()
            # A list from `find` names every folder again, and need not cost a walk for each.
            visit = (folder.name, spelling, operand.exclusion, folder.status.st_dev, folder.status.st_ino)
            if visit not in self._listed:
                self._listed.add(visit)
                pending += reversed(list(self._subfolders(spelling, folder, operand.exclusion)))

    def _subfolders(
        self, spelling: str, folder: FoundFile, exclusion: Exclusion
    ) -> Iterator[tuple[str, FoundFile]]:
        """Add all that is in a folder, and yield the folders among it."""
        prefix = "" if folder.name == os.curdir else f"{folder.name}/"
        with contextlib.ExitStack() as stack:
            try:
                descriptor = stack.enter_context(open_folder(folder.path, folder.depth))
                with errors_naming(folder.path):
                    children = sorted(os.listdir(folder.path if descriptor is None else descriptor))
            except (OSError, Refusal) as error:
                self._on_error(error)
                return
            for child in children:
                spelt, path = f"{spelling.removesuffix('/')}/{child}", os.path.join(folder.path, child)
                if exclusion.excludes(spelt):
                    continue
                if subfolder := self._add(prefix + child, path, folder.depth + 1, descriptor):
                    yield spelt, subfolder

    def _add(self, name: str, path: str, depth: int, parent: int | None) -> FoundFile | None:
        """Return it if it is a folder. `parent` is the open folder that it lies in."""
        try:
            with errors_naming(path):
                file = _examine(name, path, depth, parent)
            earlier = self._found.get(name)
            if earlier and same_file(earlier.status, file.status):
                return file if is_real_folder(file.status) else None
            if earlier and not (is_real_folder(earlier.status) and is_real_folder(file.status)):
                raise Refusal(f"skipped: {earlier.path} has the same name in the archive", path)
        except (OSError, Refusal) as error:
            self._on_error(error)
            return None
        if not stat.S_ISREG(file.status.st_mode):
            file = file._replace(attributes=recordable_attributes(path, path, self._on_error))
            self._audience.narrow_to_readers(file.status, file.attributes)
        # Two folders of one name become one. The later counts, as for tar, unless it lets in more people.
        if not (earlier and file.status.st_mode & ~earlier.status.st_mode & 0o077):
            self._found[name] = file
        return file if is_real_folder(file.status) else None


def refuse_all_excluded(operands: Sequence[Operand]) -> None:
    """tar would write an empty archive, as for `--exclude '.*' .`, which nobody means."""
    if operands and all(operand.is_excluded for operand in operands):
        raise ValueError("there is nothing to pack: the patterns exclude every path itself")


def recordable_attributes(file: Handle, path: str, on_error: OnError) -> Attributes:
    """A file is worth packing even if its attributes cannot be."""
    try:
        attributes = read_attributes(file)
        if sum(map(len, attributes.values())) > _MAX_ATTRIBUTES_SIZE:
            raise OSError(errno.E2BIG, f"they exceed {_MAX_ATTRIBUTES_SIZE >> 20} MiB")
    except OSError as error:
        on_error(Refusal(f"its extended attributes are not recorded: {error.strerror}", path))
        return _NO_ATTRIBUTES
    return attributes or _NO_ATTRIBUTES


def _examine(name: str, path: str, depth: int, parent: int | None) -> FoundFile:
    if len(os.fsencode(path)) > LONGEST_PATH:  # nothing could unpack it
        raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
    relative = path if parent is None else os.path.basename(path)
    status = os.lstat(relative, dir_fd=parent)
    if stat.S_ISSOCK(status.st_mode):
        raise Refusal("skipped: a tar cannot hold a socket", path)
    is_link = stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode) != is_real_folder(status)
    return FoundFile(name, path, depth, status, os.readlink(relative, dir_fd=parent) if is_link else "")


def _without_end_slash(path: str) -> str:
    drive, rest = os.path.splitdrive(path)
    return drive + (rest.rstrip("/" + os.sep) or rest[:1])


def _member_name(spelling: str) -> str:
    """As tar does, drop all up to the last `..`, which could lead out of the folder unpacked into."""
    return plain_name(f"/{os.path.splitdrive(spelling)[1]}/".rpartition("/../")[2]) or os.curdir
