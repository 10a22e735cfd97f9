"""The members of an archive: from its index if it has one, and otherwise by decoding."""

import contextlib
import functools
import io
import itertools
from collections.abc import Callable, Iterator

from ctwzip.archive import scanning
from ctwzip.archive.headers import DamagedTarError, TarEntry
from ctwzip.archive.index import disagreement, read_index
from ctwzip.archive.member import SECTOR, Member, plain_name
from ctwzip.archive.scanning import Pieces, SeekableTarBytes
from ctwzip.archive.watcher import PURPOSE
from ctwzip.container.annex import find_annexes
from ctwzip.container.reader import Reader
from ctwzip.container.source import Readable, Source
from ctwzip.errors import LimitError
from ctwzip.files.errors import Refusal
from ctwzip.pipeline.cursor import Cursor
from ctwzip.pipeline.decoder import Decoder
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT, Settings

_SCANNED_PIECE_SIZE = 1 << 20
_FETCHED_PIECE_SIZE = 1 << 25  # a cursor decodes side by side the blocks that one read spans
_MEMBER_MEMORY = 600  # bytes that one takes in a dict, beside its names


class MemberReader:
    """`make_decoder` lets the command hear of progress. A file that cannot seek serves one pass."""

    def __init__(
        self, file: Readable, settings: Settings, make_decoder: Callable[[Source], Decoder] | None = None
    ) -> None:
        self._file = file
        self._settings = settings
        self._make_decoder = make_decoder or (lambda source: Decoder(Reader(source), settings))
        self.seekable = Source(file).seekable
        self._origin = file.tell() if self.seekable else 0
        self._passed = False
        self._annexes = find_annexes(self._source(), PURPOSE) if self.seekable else None
        self._cursor: Cursor | None = None
        if self.seekable:
            source = self._source()
            self._cursor = Cursor(source, settings, self._make_decoder(source))

    @property
    def has_index(self) -> bool:
        return self._annexes is not None

    def close(self) -> None:
        if self._cursor is not None:
            self._cursor.close()

    def members(self) -> Iterator[Member]:
        if self._annexes is None:
            return (entry.member for entry, _ in self.scan())
        return itertools.chain.from_iterable(itertools.starmap(read_index, self._annexes))

    def scan(self, max_output: int | None = None) -> Iterator[tuple[TarEntry, Pieces]]:
        """Decode all, to the archive's end, and hold each member against the index."""
        listed = self.members() if self.has_index else None
        with contextlib.closing(self._make_decoder(self._source())) as decoder:
            content = scanning.StreamedTar(decoder.read(max_output=max_output))
            for entry in scanning.entries(content):
                if listed is not None and entry.member != next(listed, None):
                    raise disagreement(f"the tar has {entry.member.name} at offset {entry.member.offset}")
                yield entry, scanning.pieces(content, entry, _SCANNED_PIECE_SIZE)
        if listed is not None and (surplus := next(listed, None)):
            raise _not_in_the_tar(surplus)

    def fetch(self, member: Member, prefetch: bool = True) -> tuple[TarEntry, Pieces]:
        """Go straight to a member, and hold its own headers against the index."""
        size = min(SECTOR + member.size, _FETCHED_PIECE_SIZE) if prefetch else 0
        content = scanning.PrefetchedTar(self.content, member.offset, size)
        try:
            entry = scanning.next_entry(content, member.offset)
        except DamagedTarError:
            entry = None
        if entry is None or (self.has_index and entry.member != member):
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
        if member.kind != "hardlink":
            return member
        if not self.seekable:
            raise Refusal(f"a hard link to {member.target}, which has gone by in the pipe", member.name)
        if member.offset not in self._lookup[1]:
            raise Refusal(f"a hard link to {member.target}, which the archive lacks", member.name)
        return self._lookup[1][member.offset]

    def choose(
        self, wanted: Callable[[str], bool] | None, max_output: int | None
    ) -> Iterator[tuple[TarEntry, Pieces]]:
        """Yield the members whose names are wanted, or all, decoding as little as the archive allows."""
        if wanted is None:
            return self.scan(max_output)
        if self.has_index:
            return self._fetch_all(wanted)
        return (each for each in self.scan(max_output) if wanted(each[0].member.name))

    def _fetch_all(self, wanted: Callable[[str], bool]) -> Iterator[tuple[TarEntry, Pieces]]:
        taken = 0  # a member that began before this offset would lie inside another
        for member in self.members():
            if member.offset < taken:
                raise _not_in_the_tar(member)
            if wanted(member.name):
                entry, pieces = self.fetch(member)
                taken = entry.next_offset
                yield entry, pieces

    @functools.cached_property
    def _lookup(self) -> tuple[dict[str, Member], dict[int, Member]]:
        """The members by name, and the originals of hard links by the link's offset."""
        by_name: dict[str, Member] = {}
        originals: dict[int, Member] = {}
        room = self._settings.memlimit or DEFAULT_MEMLIMIT
        for member in self.members():
            room -= _MEMBER_MEMORY + 2 * len(member.name) + len(member.target)
            if room < 0:
                raise LimitError("looking members up by name needs more memory than memlimit allows")
            if member.kind == "hardlink" and (target := by_name.get(plain_name(member.target))):
                original = originals.get(target.offset, target)
                if original.kind not in ("hardlink", "folder"):
                    originals[member.offset] = original
            by_name[plain_name(member.name)] = member
        return by_name, originals

    def _source(self) -> Source:
        if self.seekable:
            return Source(_View(self._file, self._origin))
        if self._passed:
            raise io.UnsupportedOperation("the archive's file cannot seek, and has been read")
        self._passed = True
        return Source(self._file)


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


def _not_in_the_tar(member: Member) -> Exception:
    return disagreement(f"the index has {member.name} at offset {member.offset}")
