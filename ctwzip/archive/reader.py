"""The members of an archive: from its index if it has one, and otherwise by decoding."""

import contextlib
import functools
import io
import itertools
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator

from ctwzip.archive import scanning
from ctwzip.archive.choice import Choice
from ctwzip.archive.headers import NANOSECONDS, DamagedTarError, TarEntry, TarError
from ctwzip.archive.index import MemberIndexWriter, disagreement, read_index
from ctwzip.archive.member import SECTOR, Kind, Member, plain_name
from ctwzip.archive.rescue import Rescuer
from ctwzip.archive.scanning import Load, Pieces, SeekableTarBytes
from ctwzip.archive.watcher import PURPOSE
from ctwzip.container.annex import find_annexes
from ctwzip.container.reader import Reader
from ctwzip.container.source import Readable, Source
from ctwzip.errors import CorruptError, LimitError
from ctwzip.files.errors import Refusal
from ctwzip.pipeline.cursor import Cursor
from ctwzip.pipeline.decoder import NO_END, Decoder, too_much_output
from ctwzip.recovery.source import Mender, MendingSource
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT, Settings

_SCANNED_PIECE_SIZE = 1 << 20
_FETCHED_PIECE_SIZE = 1 << 25  # a cursor decodes side by side the blocks that one read spans
_MEMBER_MEMORY = 600  # bytes that one takes in a dict, beside its names
_NAME_MEMORY = 150  # and that a name alone takes


class MemberReader:
    """`make_decoder` lets the command hear of progress. A file that cannot seek serves one pass."""

    def __init__(
        self,
        file: Readable,
        settings: Settings,
        mender: Mender,
        make_decoder: Callable[[Source], Decoder] | None = None,
        skip_lost_headers: bool = False,
    ) -> None:
        self._settings = settings
        self._mender = mender
        self._make_decoder = make_decoder or (lambda source: Decoder(Reader(source), settings))
        self._skip_lost_headers = skip_lost_headers
        self._resources = contextlib.ExitStack()
        self._passed = False
        self._damage: CorruptError | None = None  # that was passed on the way, and is raised at the end
        self._open(file)

    def _open(self, file: Readable) -> None:
        self._file = file
        self.seekable = Source(file).seekable
        self._origin = file.tell() if self.seekable else 0
        self._index = find_annexes(self._source(), PURPOSE) if self.seekable else None
        self.has_index = self._index is not None  # of its own, and not one made here
        self._cursor: Cursor | None = None
        if self.seekable:
            source = self._source()
            self._cursor = Cursor(source, self._settings, self._make_decoder(source))
            self._resources.callback(self._cursor.close)

    def close(self) -> None:
        self._resources.close()

    def members(self) -> Iterator[Member]:
        return self._listed() if self.has_index else (member for member, _ in self.scan_past_damage())

    def scan(self, max_output: int | None = None) -> Iterator[tuple[TarEntry, Pieces]]:
        """Decode all, to the archive's end, and hold each member against the index."""
        with contextlib.closing(self._make_decoder(self._source())) as decoder:
            yield from self._scan(decoder.read(max_output=max_output))

    def scan_past_damage(self, max_output: int | None = None) -> Generator[tuple[Member, Load], None, None]:
        """As `scan`, but a member that is lost fails alone, with a LostError. The damage is raised last."""
        rescuer, offset = Rescuer(self._make_decoder(self._source()), self._settings, max_output), 0
        with contextlib.closing(rescuer):
            try:
                for loaded in self._scan(rescuer.blocks()):
                    offset = loaded[0].next_offset
                    yield loaded[0].member, functools.partial(_given, loaded)
            except CorruptError:
                if rescuer.damage is None:
                    raise
                yield from rescuer.members(offset)

    def _scan(self, blocks: Iterator[bytes]) -> Iterator[tuple[TarEntry, Pieces]]:
        listed, content = self._listed() if self.has_index else None, scanning.StreamedTar(blocks)
        for entry in scanning.entries(content, self._skip_lost_headers):
            if listed is not None and entry.member != next(listed, None):
                raise disagreement(f"the tar has {entry.member.name} at offset {entry.member.offset}")
            yield entry, scanning.pieces(content, entry, _SCANNED_PIECE_SIZE)
        if listed is not None and (surplus := next(listed, None)):
            raise _not_in_the_tar(surplus)

    def visit(self, choice: Choice, max_output: int | None) -> Iterator[tuple[Member, Load]]:
        """Yield every member in order. Unless all are chosen or come through a pipe, only a load decodes."""
        if choice.is_ambiguous and not self.seekable:
            self._open(self._copy_of_pipe(max_output))
        if choice.is_everything or not self.seekable:
            return self.scan_past_damage(max_output)
        self._make_index(max_output)
        if choice.is_ambiguous:
            choice.settle(self._listed)
        return self._visit_listed(max_output)

    def known_folders(self) -> Iterator[Member]:
        """Those that can be named without decoding."""
        return self._within_memlimit(self._listed("folder"), _NAME_MEMORY)

    def hard_links(self, max_output: int | None) -> Iterator[Member]:
        """Those of a pipe cannot be known ahead."""
        if self.seekable:
            self._make_index(max_output)
        return self._within_memlimit(self._listed("hardlink"), _NAME_MEMORY)

    def why_no_target(self, link: Member) -> str:
        cause = "the archive lacks, or which failed" if self.seekable else "has gone by in the pipe"
        return f"a hard link to {link.target}, which {cause}"

    def fetch(self, member: Member, prefetch: int) -> tuple[TarEntry, Pieces]:
        """Go straight to a member, read so many bytes at once, and hold its headers against the index."""
        content = scanning.PrefetchedTar(self.content, member.offset, min(prefetch, _FETCHED_PIECE_SIZE))
        try:
            entry = scanning.next_entry(content, member.offset)
        except DamagedTarError:
            entry = None
        if entry is not None and not self.has_index and entry.member.size == member.size:
            entry = _under_global_header(entry, member)
        if entry is None or entry.member != member:
            raise _not_in_the_tar(member)
        return entry, scanning.pieces(content, entry, _FETCHED_PIECE_SIZE)

    @property
    def content(self) -> SeekableTarBytes:
        if self._cursor is None:
            raise io.UnsupportedOperation("the archive's file cannot seek")
        return self._cursor

    def member(self, name: str) -> Member:
        """The last one of that name, as unpacking would leave it."""
        try:
            return self._lookup[0][plain_name(name)]
        except KeyError:
            raise KeyError(f"the archive has no member {name!r}") from None

    def original(self, member: Member) -> Member:
        """The member that holds a hard link's data. Any other holds its own."""
        while member.kind == "hardlink":
            self.fetch(member, 0)  # the index alone must not decide whose data it gets
            if member.offset not in self._lookup[1]:
                raise Refusal(self.why_no_target(member), member.name)
            member = self._lookup[1][member.offset]
        return member

    def _listed(self, kind: Kind | None = None) -> Iterator[Member]:
        members = itertools.chain.from_iterable(itertools.starmap(read_index, self._index or ()))
        return members if kind is None else (member for member in members if member.kind == kind)

    def _visit_listed(self, max_output: int | None) -> Iterator[tuple[Member, Load]]:
        taken = 0  # a member that began before this offset would lie inside another
        scan = self.scan_past_damage(max_output)  # damage may hide the direct way to what is intact

        def by_scanning(member: Member, error: CorruptError) -> tuple[TarEntry, Pieces]:
            if isinstance(error, TarError) and self._damage is None:
                raise error
            self._damage = self._damage or error
            for found, load in scan:
                if found.offset == member.offset and found.name == member.name:
                    return load()
            raise error

        def resumed(member: Member, pieces: Pieces) -> Pieces:
            done = 0
            try:
                for start, data in pieces:
                    yield start, data
                    done = start + len(data)
            except CorruptError as error:
                yield from (piece for piece in by_scanning(member, error)[1] if piece[0] >= done)

        def load(member: Member, following: Member | None) -> tuple[TarEntry, Pieces]:
            nonlocal taken
            span = SECTOR + member.size if following is None else following.offset - member.offset
            try:
                entry, pieces = self.fetch(member, min(span, SECTOR + member.size))  # holes take no room
            except CorruptError as error:
                return by_scanning(member, error)
            taken = entry.next_offset
            return entry, resumed(member, pieces)

        with contextlib.closing(scan):
            for member, following in itertools.pairwise(itertools.chain(self._listed(), [None])):
                assert member is not None
                if member.offset < taken:
                    raise _not_in_the_tar(member)
                yield member, functools.partial(load, member, following)
        if self._damage is not None:
            raise self._damage

    def _make_index(self, max_output: int | None) -> None:
        """Decode an archive that has none. The members that damage has left are worth having."""
        if self._index is not None:
            return
        writer, start, last = MemberIndexWriter(), 0, None
        try:
            for member, _ in self.scan_past_damage(max_output):
                if last is None:
                    start = member.offset
                else:
                    writer.add(last, member.offset)
                last = member
        except CorruptError as error:
            self._damage = error
        if last is not None:
            writer.add(last, last.offset + SECTOR)
        self._index = [(writer.payload(), range(start, NO_END))]

    def _copy_of_pipe(self, max_output: int | None) -> Readable:
        copy = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        source = self._source()
        while source.fill(_SCANNED_PIECE_SIZE) or source.buffer:
            source.drop(copy.write(source.buffer))
            if max_output is not None and copy.tell() > 2 * max_output + _SCANNED_PIECE_SIZE:
                raise too_much_output(max_output)
        copy.seek(0)
        return copy

    @functools.cached_property
    def _lookup(self) -> tuple[dict[str, Member], dict[int, Member]]:
        """The members by name, and the targets of hard links by the link's offset."""
        by_name: dict[str, Member] = {}
        targets: dict[int, Member] = {}
        for member in self._within_memlimit(self.members(), _MEMBER_MEMORY):
            if member.kind == "hardlink" and (target := by_name.get(plain_name(member.target))):
                targets[member.offset] = target
            by_name[plain_name(member.name)] = member
        return by_name, targets

    def _within_memlimit(self, members: Iterable[Member], overhead: int) -> Iterator[Member]:
        room = self._settings.memlimit or DEFAULT_MEMLIMIT
        for member in members:
            room -= overhead + 2 * len(member.name) + len(member.target)
            if room < 0:
                raise LimitError("looking members up by name needs more memory than memlimit allows")
            yield member

    def _source(self) -> Source:
        if self.seekable:
            return MendingSource(_View(self._file, self._origin), self._mender)
        if self._passed:
            raise io.UnsupportedOperation("the archive's file cannot seek, and has been read")
        self._passed = True
        return MendingSource(self._file, self._mender)


class _View:
    """A file with a position of its own, so that several readers can take turns."""

    def __init__(self, file: Readable, position: int) -> None:
        self._file = file
        self._position = position

    def read(self, size: int, /) -> bytes | None:
        self._file.seek(self._position)
        data = self._file.read(size)
        self._position += len(data or b"")
        return data

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._file.seek(offset, whence)  # a Source never seeks from the current position
        self._position = self._file.tell()
        return self._position

    def tell(self) -> int:
        return self._position


def _given(loaded: tuple[TarEntry, Pieces]) -> tuple[TarEntry, Pieces]:
    return loaded


def _under_global_header(entry: TarEntry, member: Member) -> TarEntry:
    """Read on their own, a member's headers lack what an earlier global header has set for it."""
    mtime_ns = entry.mtime_ns if entry.member.mtime == member.mtime else member.mtime * NANOSECONDS
    return entry._replace(member=member, mtime_ns=mtime_ns)


def _not_in_the_tar(member: Member) -> Exception:
    return disagreement(f"the index has {member.name} at offset {member.offset}")
