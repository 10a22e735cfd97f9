"""Find the members of a damaged tar that has no index, by their headers."""

import bisect
from collections.abc import Iterator

from ctwzip.archive import scanning
from ctwzip.archive.headers import TarEntry
from ctwzip.archive.member import SECTOR
from ctwzip.archive.remains import LostError, Remains
from ctwzip.errors import CTWError

DOUBTFUL_FOLDER = "lost+found"
_LONGEST_END = 22 * SECTOR  # the zeros with which tar ends by default


def search(remains: Remains, tar: range, stream_starts: list[int]) -> Iterator[TarEntry]:
    """Each header leads to the next. Where one is lost, the next that is found may be that of a tar *within*
    a member. Such a tar gives itself away by ending early. What was found before then gets other names.
    """
    offset, is_sure, is_led = tar.start, True, True
    unsure: list[tuple[int, bool]] = []  # offsets, and whether a header before may have held the true name
    while offset < tar.stop:
        try:
            entry, is_lost = _entry_at(remains, offset), False
        except CTWError as error:
            entry, is_lost, is_sure = None, isinstance(error, LostError), False
        if entry is not None:
            if is_sure:
                yield entry
            else:
                unsure.append((offset, not is_led and _may_be_misnamed(entry)))
            offset, is_led = entry.next_offset, True
            continue
        passed = max(offset + SECTOR, remains.tell())  # so that no long header is read over and over
        if is_led and not is_lost and unsure:
            yield from _named(remains, unsure, not _is_the_end(remains, offset, stream_starts))
            unsure = []
        offset, is_led = remains.run_from(passed).start, False
        offset += (tar.start - offset) % SECTOR
    yield from _named(remains, unsure, False)


def _entry_at(remains: Remains, offset: int) -> TarEntry | None:
    remains.seek(offset)
    return scanning.next_entry(remains, offset)


def _named(remains: Remains, found: list[tuple[int, bool]], are_doubted: bool) -> Iterator[TarEntry]:
    for offset, is_doubted in found:
        entry = _entry_at(remains, offset)
        assert entry is not None
        member = entry.member
        if is_doubted or are_doubted:
            target = f"{DOUBTFUL_FOLDER}/" * (member.kind == "hardlink") + member.target
            member = member._replace(name=f"{DOUBTFUL_FOLDER}/{member.name}", target=target)
        yield entry._replace(member=member)


def _may_be_misnamed(entry: TarEntry) -> bool:
    """Whether it looks like the stand-in for a long name, a name in another code, or a file with holes."""
    name, target = entry.fields.name, entry.fields.target
    return not entry.records and bool(name[-2] or target[-2] or b"?" in name or b"GNUSparseFile" in name)


def _is_the_end(remains: Remains, offset: int, stream_starts: list[int]) -> bool:
    """Whether only zeros follow in its stream."""
    number = bisect.bisect_right(stream_starts, offset)
    stop = stream_starts[number] if number < len(stream_starts) else remains.placer.size
    for at in range(offset, stop, SECTOR):
        try:
            remains.seek(at)
            if any(remains.read(min(stop - at, SECTOR))):
                return False
        except LostError:
            if stop - offset > _LONGEST_END:
                return False
    return True
