"""Go on reading a tar's members past damage that cannot be mended."""

import contextlib
import functools
import itertools
from collections.abc import Iterator

from ctwzip.archive import scanning
from ctwzip.archive.headers import NANOSECONDS, USTAR, TarEntry, UstarFields
from ctwzip.archive.index import read_index
from ctwzip.archive.member import SECTOR, Member, sectors
from ctwzip.archive.remains import LostError, Remains
from ctwzip.archive.scanning import Load, Pieces
from ctwzip.archive.searching import search
from ctwzip.archive.watcher import PURPOSE, begins_like_a_tar
from ctwzip.container.foreign import foreign_format
from ctwzip.container.frame import MAGIC
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError, CTWError
from ctwzip.pipeline.decoder import NO_END, Decoder
from ctwzip.runtime.settings import Settings

_PIECE_SIZE = 1 << 20
_SIZE_FIELD = 124  # its place in a header


class Rescuer:
    """`blocks` gives the tar up to its first lost byte, and `members` those that come after."""

    def __init__(self, decoder: Decoder, settings: Settings, max_output: int | None) -> None:
        self.damage: CorruptError | None = None
        self._decoder, self._settings, self._max_output = decoder, settings, max_output
        self._given = 0  # bytes, by `blocks`
        self._resources = contextlib.ExitStack()
        self._resources.callback(decoder.close)

    def close(self) -> None:
        self._resources.close()

    def blocks(self) -> Iterator[bytes]:
        try:
            for block in self._decoder.pieces(max_output=self._max_output):
                self._given += len(block)
                yield block
            return
        except CorruptError as error:
            if _is_no_archive(self._decoder.reader.source):
                raise
            self.damage = error
        self._remains = remains = self._resources.enter_context(contextlib.closing(Remains()))
        remains.gather(self._decoder, self._settings, self._max_output)
        if remains.placer.records:  # so it is one after all
            self.damage.args = (str(self.damage).replace("not a ctwzip file", "damaged at its start"),)
        run = remains.run_from(self._given)
        if self._given in run and self._given not in remains.placer.seams:
            for start in run[::_PIECE_SIZE]:
                remains.seek(start)
                self._given = min(start + _PIECE_SIZE, run.stop)
                yield remains.read(self._given - start)
        raise LostError

    def members(self, offset: int) -> Iterator[tuple[Member, Load]]:
        """Yield those from `offset` on, where one begins. Then raise the damage."""
        assert self.damage is not None
        placer, has_nameless = self._remains.placer, False
        indexes = {start: index for (start, purpose), index in placer.annexes.items() if purpose == PURPOSE}
        starts = sorted({0, *placer.starts, *placer.seams, *indexes})
        # Streams without an index may hold one tar between them.
        ends = (stop for start, stop in itertools.pairwise(starts) if start in indexes)
        for start, stop in itertools.pairwise(sorted({0, *placer.seams, *indexes, *ends, NO_END})):
            tar = range(max(start, offset) if start < self._given else start, stop)
            if start in indexes:
                yield from self._listed(indexes[start], start, tar.start)
            elif stop >= self._given:
                for entry in search(self._remains, tar, starts):
                    yield entry.member, functools.partial(self._loaded, entry)
                first, end = max(tar.start, self._given), min(stop, placer.size)
                run = self._remains.run_from(first)
                is_whole = first >= end or (first in run and run.stop >= end)
                has_nameless |= stop in placer.seams or not is_whole
        if has_nameless:
            self.damage.args = (f"{self.damage}; with no index left, members may be lost that are not named",)
        raise self.damage

    def _listed(self, index: bytes, start: int, offset: int) -> Iterator[tuple[Member, Load]]:
        members = itertools.chain(read_index(index, range(start, NO_END)), [None])
        for member, following in itertools.pairwise(members):
            if member is not None and member.offset >= offset:
                yield member, functools.partial(self._load, member, following)

    def _load(self, member: Member, following: Member | None) -> tuple[TarEntry, Pieces]:
        try:
            self._remains.seek(member.offset)
            entry = scanning.next_entry(self._remains, member.offset)
        except LostError:
            entry = self._from_the_index(member, following)
        except CTWError:
            raise LostError from None
        else:
            entry = entry if entry and entry.member == member else None
        if entry is None:
            raise LostError
        return self._loaded(entry)

    def _loaded(self, entry: TarEntry) -> tuple[TarEntry, Pieces]:
        self._remains.seek(entry.data_offset)
        return entry, scanning.pieces(self._remains, entry, _PIECE_SIZE)

    def _from_the_index(self, member: Member, following: Member | None) -> TarEntry | None:
        """Headers are alike, so a part of one is often a copy from a lost block while its data is intact.

        A file's data ends where the next member begins, unless it has holes. The size before it tells.
        """
        start = following.offset - SECTOR * sectors(member.size) if following else member.offset
        if member.size:
            self._remains.seek(start - SECTOR + _SIZE_FIELD)
            if start <= member.offset or self._remains.read(len(size := b"%011o" % member.size)) != size:
                return None
        if member.kind.endswith("dev"):
            return None
        # The owner is unknown. An ACL may have kept the group out, so that gets no more than others do.
        mode, records = member.mode & (0o7707 | (member.mode & 0o7) << 3), {b"uid": b"unknown"}
        fields = UstarFields._make(USTAR.unpack(bytes(SECTOR)))
        member, extents = member._replace(mode=mode), [range(member.size)]
        return TarEntry(member, member.mtime * NANOSECONDS, start, member.size, extents, fields, records)


def _is_no_archive(source: Source) -> bool:
    """One that is stored in a tar or a zip must not be taken for what is left. And a pipe may never end."""
    head = source.buffer
    is_barren = not source.seekable and MAGIC not in head
    return not source.position and (is_barren or begins_like_a_tar(head) or bool(foreign_format(head)))
