"""Pass an archive's bytes on, with a mark in front and a set of recovery records after each group."""

import zlib
from collections.abc import Callable, Iterable

from ctwzip.container.groups import Group, capacity, largest_single_lane
from ctwzip.container.records import pack_mark, pack_recovery
from ctwzip.recovery.code import Coder


def pack_set(group: Group, coder: Coder) -> bytes:
    """Return the records of a group whose bytes the coder has had."""
    payloads = coder.payloads(group.shape.rows)
    return b"".join(pack_recovery(group, number, payload) for number, payload in enumerate(payloads))


def coder_of(group: Group, pieces: Iterable[bytes]) -> Coder:
    coder = Coder(group.shape)
    for piece in pieces:
        coder.add(piece)
    return coder


class Protector:
    """With a share of 0 it adds nothing.

    A group is held only while it is so small that its shape is still open. From then on, only its sums are.
    """

    def __init__(self, share: int, emit: Callable[[bytes], object]) -> None:
        self.added = 0  # bytes
        self._emit = emit
        self._group = Group(share, 0)
        self._held: list[bytes] = []
        self._coder: Coder | None = None

    def make_room(self, size: int) -> int:
        """Call it before each record, with a bound on its size. Return how many bytes were put before it."""
        group = self._group
        if not group.share or group.size <= largest_single_lane(group.share):
            return 0
        limit = capacity(group.share, group.size)
        if self._coder is None:
            self._coder, self._held = coder_of(group._replace(size=limit, is_last=False), self._held), []
        return self._end_group(is_last=False) if group.size + size > limit else 0

    def write(self, data: bytes) -> None:
        group = self._group
        if group.share and group.is_first and not group.size:
            self._take(mark := pack_mark(group.share))
            self.added += len(mark)
        (self._take if group.share else self._emit)(data)

    def _take(self, data: bytes) -> None:
        group = self._group
        checksum = zlib.crc32(data, group.checksum)
        self._group = group._replace(size=group.size + len(data), checksum=checksum)
        (self._held.append if self._coder is None else self._coder.add)(data)
        self._emit(data)

    def finish(self) -> None:
        """What is written after this gets a mark of its own."""
        if self._group.size:
            self._end_group(is_last=True)

    def _end_group(self, is_last: bool) -> int:
        group = self._group._replace(is_last=is_last)
        records = pack_set(group, self._coder or coder_of(group, self._held))
        self._group, self._held, self._coder = Group(group.share, 0, is_first=is_last), [], None
        self._emit(records)
        self.added += len(records)
        return len(records)
