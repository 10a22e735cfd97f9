"""The folder that is unpacked into, and the folders in it. A *place* is a plain name below it."""

import contextlib
import os
import stat
from collections.abc import Container

from ctwzip.archive.restoring import Metadata, MetadataRestorer
from ctwzip.files.errors import Refusal
from ctwzip.files.nofollow import is_real_folder, open_folder

ROOT = ""
_OPEN_TO_ALL = 0o055


class Destination:
    """A new folder stays private until the very end, since its own member may be the last of all.

    No link is ever followed, and no folder ever gives way to one.
    """

    def __init__(self, root: str, restorer: MetadataRestorer, *, force: bool, trust: bool) -> None:
        self.root = root
        self.is_too_open = False  # whether the root lets in people whom the archive's top kept out
        self._restorer = restorer
        self._force, self._trust = force, trust
        self._may_change_root = force and trust
        self._entered: set[str] = set()  # known to be real folders
        self._made: set[str] = set()
        self._modes: dict[str, int] = {}  # of the archive's folders
        self._private: set[str] = set()  # those that are chosen, and not open to all
        self._unfinished: dict[str, Metadata | int | None] = {}  # what each is to get: an int is a mode

    def path(self, place: str) -> str:
        return place if place and self.root == os.curdir else os.path.join(self.root, place)

    def expect(self, place: str, mode: int, chosen: bool) -> None:
        """Hear of a folder in the archive. Even one that is not chosen may have to be made."""
        self._modes[place] = self._modes.get(place, mode) & mode
        if chosen and ~mode & _OPEN_TO_ALL and place not in self._private:
            self._private.add(place)
            if place in self._entered:
                self._close_to_others(place)

    def enter_root(self) -> None:
        if ROOT in self._entered:
            return
        if os.path.isdir(self.root):
            self._may_change_root |= _is_vacant(self.root)
            self._prepare_existing(ROOT)
        elif os.path.lexists(self.root):
            raise Refusal("is not a directory", self.root)
        else:
            os.makedirs(self.root, stat.S_IRWXU)
            self._note_made(ROOT)
        self._entered.add(ROOT)

    def enter(self, place: str, taken: Container[str], path: str) -> None:
        """Make a folder, and those above it, for the member at `path`. `taken` has links that are to come."""
        missing = []
        while place not in self._entered:
            missing.append(place)
            place = place.rpartition("/")[0]
        for place in reversed(missing):
            folder = self.path(place)
            status = None
            with contextlib.suppress(FileNotFoundError):
                status = os.lstat(folder)
            if place in taken or (status and not is_real_folder(status)):
                kind = "symbolic link" if place in taken or os.path.islink(folder) else "file"
                raise Refusal(f"not unpacked: {folder} is a {kind}, where a directory belongs", path)
            if status is None:
                os.mkdir(folder, stat.S_IRWXU)
                self._note_made(place)
            else:
                self._prepare_existing(place)
            self._entered.add(place)

    def give(self, place: str, metadata: Metadata) -> None:
        """A folder that was there keeps its own metadata, unless the user has asked otherwise."""
        may_change = self._trust and self._may_change_root if place == ROOT else self._force
        if may_change or place in self._made:
            self._unfinished[place] = metadata

    def finish(self, complete: bool) -> None:
        """The deepest come first: writing into a folder changes its time, and needs the right to."""
        for place in sorted(self._unfinished, reverse=True):
            path, due = self.path(place), self._unfinished[place]
            with self._restorer.attempting("mode", path), open_folder(path, 0) as descriptor:
                folder = path if descriptor is None else descriptor
                if isinstance(due, Metadata):
                    self._restorer.restore(folder, due)
                elif due is not None:
                    os.chmod(folder, due & self._limit(place))
                elif complete or place in self._modes:
                    os.chmod(folder, os.stat(folder).st_mode & stat.S_ISGID | self._implied_mode(place))

    def _implied_mode(self, place: str) -> int:
        """That of a folder made only for what is in it. Its group may not be the one that it had."""
        mode = self._modes.get(place, 0o777)
        return stat.S_IRWXU | (mode & self._restorer.allowed_mode if mode & stat.S_IXOTH else 0)

    def _limit(self, place: str) -> int:
        return 0o7700 | self._modes[place] if place in self._private else 0o7777

    def _note_made(self, place: str) -> None:
        self._made.add(place)
        self._unfinished[place] = None

    def _close_to_others(self, place: str) -> None:
        """Before a private folder's files go into one that was there, that must be as private."""
        if place not in self._private:
            return
        with self._restorer.attempting("mode", path := self.path(place)):
            mode = stat.S_IMODE(os.stat(path).st_mode)
            if not mode & ~self._limit(place):
                return
            if place != ROOT or self._may_change_root:
                os.chmod(path, mode & self._limit(place))
            else:  # it may be /tmp, or /
                self.is_too_open = True

    def _prepare_existing(self, place: str) -> None:
        """To have its files replaced, a read-only folder must be writable for the while."""
        self._close_to_others(place)
        if self._force and not os.access(path := self.path(place), os.R_OK | os.W_OK | os.X_OK):
            with contextlib.suppress(OSError):  # it is somebody else's
                mode = stat.S_IMODE(os.stat(path).st_mode)
                os.chmod(path, mode | stat.S_IRWXU)
                self._unfinished[place] = mode


def _is_vacant(folder: str) -> bool:
    """An empty folder was surely made for this, unless it is one like /tmp."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return next(entries, None) is None and not os.stat(folder).st_mode & stat.S_ISVTX
    return False
