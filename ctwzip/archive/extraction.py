"""Write members into a folder: nothing outside it, nothing replaced unasked, and no file in part."""

import contextlib
import errno
import functools
import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ctwzip.archive.arguments import Observer
from ctwzip.archive.choice import Choice
from ctwzip.archive.destination import ROOT, Destination
from ctwzip.archive.links import LinkJudge, is_misread, plainly_leads_out
from ctwzip.archive.making import FileMaker, SpecialFile
from ctwzip.archive.member import LONGEST_PATH, Member, plain_name
from ctwzip.archive.reader import MemberReader
from ctwzip.archive.remains import LostError
from ctwzip.archive.restoring import MetadataRestorer
from ctwzip.archive.scanning import Load
from ctwzip.archive.searching import DOUBTFUL_FOLDER
from ctwzip.errors import CorruptError
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.outputs import EXISTS, refuse_inputs

_FULL = (errno.ENOSPC, errno.EDQUOT)
_DEVICES = ("fifo", "chardev", "blockdev")

_Linkable: TypeAlias = str | SpecialFile  # the path of a regular file, or what is yet to be made


class _WaitingFile(NamedTuple):
    special: SpecialFile
    name: str
    replaces: bool


class UnsafeMemberError(Refusal):
    """It could reach outside the folder."""

    def __init__(self, cause: str, path: str, member: Member) -> None:
        super().__init__(f"not unpacked: {cause}", path)
        self.member = member


class Extractor:
    """Serves one call of `unpack`. Not even `force` replaces one of `inputs`."""

    def __init__(
        self,
        reader: MemberReader,
        choice: Choice,
        root: str,
        observer: Observer,
        *,
        force: bool,
        trust: bool,
        inputs: Sequence[os.stat_result],
        max_output: int | None,
    ) -> None:
        self._reader, self._choice, self._observer = reader, choice, observer
        self._force, self._trust, self._inputs, self._max_output = force, trust, inputs, max_output
        self._restorer = MetadataRestorer(trust)
        self._destination = Destination(root, self._restorer, force=force, trust=trust)
        self._maker = FileMaker(self._restorer, trust, max_output)
        self._written: dict[str, str] = {}  # names by place. A later member replaces these without asking
        self._sources: dict[str, _Linkable] = {}  # by name
        # Special files wait for the end, so that nothing is written through a link, and all are judged alike.
        self._waiting: dict[str, _WaitingFile] = {}  # by place
        self._lost: set[str] = set()  # names
        self._stripped: dict[str, int] = {}  # the modes of folders whose whole name is stripped
        self._emptied: set[str] = set()  # the names of such folders that hold a chosen member
        self._has_named_trust = False

    def unpack(self) -> None:
        members = self._reader.visit(self._choice, self._max_output)
        for folder in self._reader.known_folders():
            self._expect(folder)
        complete, member, damage = False, None, None
        try:
            for member, load in members:
                self._take(member, load)
            complete = True
        except CorruptError as error:
            if member is None:
                raise
            damage = error
        finally:
            self._finish(complete)
        self._restorer.report(self._observer.on_notice, not self._has_named_trust)
        if self._destination.is_too_open:
            root = self._destination.root
            self._observer.on_notice(
                f"{root}: it keeps its mode, though the archive's top folder was private"
            )
        if damage is not None:
            self._choice.report_unmatched(self._observer.on_lost, "what is left of the archive")
            raise damage
        self._choice.report_unmatched(self._observer.on_error)

    def _take(self, member: Member, load: Load) -> None:
        name, place = plain_name(member.name), self._choice.place_of(member.name)
        linked = self._sources.get(plain_name(member.target)) if member.kind == "hardlink" else None
        self._sources.pop(name, None)  # if this one fails, no link must get an earlier one's data instead
        if member.kind == "folder":
            self._expect(member)
        if self._choice.includes(member.name) and place is not None:
            for folder in self._choice.stripped_folders(member.name) - self._emptied:
                self._emptied.add(folder)
                self._expect_in_root(folder)
            self._destination.enter_root()
            path, replaces = self._destination.path(place), None
            with self._failing_alone(path), self._losing_alone(member, place):
                replaces = self._make_room(member, place, path)
                self._restore(member, load, linked, place, replaces)
            if replaces is not None:  # its data has been used up
                return
        if member.kind != "folder" and name in self._link_targets:
            # Stored as it goes by, so that no block has to be decoded again for a link.
            self._destination.enter_root()
            path = self._maker.stored_path(self._destination.root)
            with self._failing_alone(path), self._losing_alone(member, None):
                self._sources[name] = self._write(member, load, linked, path, False)

    @contextlib.contextmanager
    def _failing_alone(self, path: str) -> Iterator[None]:
        """Report what went wrong with one member, and go on. A fault of the tar or a full disk stops all.

        A member is loaded and written within this, and nothing has its name unless that succeeds.
        """
        try:
            yield
        except (OSError, Refusal) as error:
            if error.filename != path or getattr(error, "errno", None) in _FULL:
                raise
            self._observer.on_error(error)

    @contextlib.contextmanager
    def _losing_alone(self, member: Member, place: str | None) -> Iterator[None]:
        try:
            yield
        except LostError:
            self._lost.add(plain_name(member.name))
            if place is not None:
                self._observer.on_lost(LostError(self._destination.path(place)))
                if place in self._written and place not in self._waiting:
                    self._set_aside(member, place)

    def _set_aside(self, lost: Member, place: str) -> None:
        """An earlier file of the same name must not pass for the member that is lost."""
        source, aside = self._destination.path(place), f"{DOUBTFUL_FOLDER}/{place}"
        with self._failing_alone(path := self._destination.path(aside)):
            self._maker.link(source, path, self._make_room(lost, aside, path))
            os.unlink(source)
            self._written[aside] = name = self._written.pop(place)
            self._sources.pop(name, None)
            self._observer.on_notice(f"{path}: an earlier member of the lost one's name is kept here")

    def _finish(self, complete: bool) -> None:
        try:
            # After a stop, the error to raise is the one that caused it.
            with contextlib.nullcontext() if complete else contextlib.suppress(OSError, Refusal):
                self._make_waiting()
        finally:
            self._maker.discard_store()
            self._destination.finish(complete)

    def _expect(self, folder: Member) -> None:
        name, place = plain_name(folder.name), self._choice.place_of(folder.name)
        if place is None:
            self._stripped[name] = self._stripped.get(name, folder.mode) & folder.mode
            self._expect_in_root(name)
        else:
            self._destination.expect(place, folder.mode, self._choice.includes(folder.name))

    def _expect_in_root(self, folder: str) -> None:
        """The root stands in for a stripped folder, once both that and a chosen member in it are known."""
        if folder in self._stripped and folder in self._emptied:
            self._destination.expect(ROOT, self._stripped[folder], True)

    def _make_room(self, member: Member, place: str, path: str) -> bool:
        """Return whether something is there, to be replaced."""
        with errors_naming(path):
            self._screen(member, place, path)
            folder = place if member.kind == "folder" else place.rpartition("/")[0]
            self._destination.enter(folder, self._waiting, path)
            try:
                status = os.lstat(path)
            except FileNotFoundError:
                return False
        if member.kind != "folder":
            refuse_inputs(status, self._inputs, path)
            if stat.S_ISDIR(status.st_mode):
                raise Refusal("is a directory", path)
            if not (self._force or place in self._written):
                raise Refusal(EXISTS, path)
        return True

    def _screen(self, member: Member, place: str, path: str) -> None:
        if max(len(place), len(member.target)) > LONGEST_PATH:
            raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
        if os.pardir in member.name.split("/"):
            raise UnsafeMemberError("its name holds '..'", path, member)
        if is_misread(place):
            raise UnsafeMemberError("this system allows no such name", path, member)
        if member.kind == "hardlink" and os.pardir in member.target.split("/"):
            raise UnsafeMemberError(f"a hard link that leads out, to {member.target}", path, member)
        self._require_trust(member, place, path)

    def _require_trust(self, member: Member, place: str, path: str) -> None:
        if not self._trust and member.kind in _DEVICES:
            raise self._distrust("a FIFO or a device", path, member)
        if not self._trust and member.kind == "symlink" and plainly_leads_out(place, member.target):
            raise self._distrust(f"a link that leads out, to {member.target}", path, member)

    def _distrust(self, cause: str, path: str, member: Member) -> Refusal:
        if not self._has_named_trust:
            cause += "; --trust restores all, if you trust the archive"
        self._has_named_trust = True
        return UnsafeMemberError(cause, path, member)

    def _restore(
        self, member: Member, load: Load, linked: _Linkable | None, place: str, replaces: bool
    ) -> None:
        if member.kind == "folder":
            self._destination.give(place, self._restorer.metadata_of(load()[0]))
            self._observer.on_member(member.name)
            return
        name, path = plain_name(member.name), self._destination.path(place)
        source = self._write(member, load, linked, path, replaces)
        if isinstance(source, SpecialFile):
            self._require_trust(source.member, place, path)  # a hard link may have moved it
            self._waiting[place] = _WaitingFile(source, member.name, replaces)
        else:
            self._waiting.pop(place, None)
            self._observer.on_member(member.name)
        self._sources.pop(self._written.get(place, name), None)  # once stripped, two names may share a place
        self._written[place], self._sources[name] = name, source

    def _write(
        self, member: Member, load: Load, linked: _Linkable | None, path: str, replaces: bool
    ) -> _Linkable:
        """`linked` is what a hard link's target has become."""
        entry, pieces = load()
        if member.kind == "file":
            self._maker.write(path, replaces, entry, pieces)
        elif member.kind != "hardlink":
            return self._maker.describe(entry, path)
        elif linked is None and plain_name(member.target) in self._lost:
            raise LostError
        elif linked is None:
            raise Refusal(f"not unpacked: {self._reader.why_no_target(member)}", path)
        elif isinstance(linked, SpecialFile):
            return linked
        else:
            self._maker.link(linked, path, replaces)
        return path

    @functools.cached_property
    def _link_targets(self) -> set[str]:
        return self._choice.link_targets(self._reader.hard_links(self._max_output))

    def _make_waiting(self) -> None:
        links = {place: waiting.special.member.target for place, waiting in self._waiting.items()}
        judge = LinkJudge(self._destination.root, links)
        refused = set() if self._trust else {place for place in links if not judge.stays_inside(place)}
        for place, (special, name, replaces) in self._waiting.items():
            with self._failing_alone(path := self._destination.path(place)):
                if place in refused:
                    raise self._distrust(f"a link that may lead out, to {links[place]}", path, special.member)
                self._maker.make_special(special, path, replaces)
                self._observer.on_member(name)
