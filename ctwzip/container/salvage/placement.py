"""Decide where the blocks found in a damaged archive belong in the original."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ctwzip.container.reader import Reader
from ctwzip.container.records import Block, Coding, End, Record, Skippable, Start, Whole, pack_start
from ctwzip.container.salvage.scan import Damage, Found

_START_RECORD = len(pack_start(0))  # a stream of one block is longer


class Placed(NamedTuple):
    offset: int
    coding: Coding
    payload: bytes
    record: Record
    is_doubted: bool  # it does not follow from the block before, so either may be of another stream


def too_many_to_fill(gap: int, offset: int) -> str:
    return f"{gap} bytes are missing after byte {offset} of the output: too many to fill; see --max-output"


class Placer:
    """`size` is that of the original so far, gaps included. `note` hears of everything that is amiss.

    `room` tells how long a gap may be. A record that claims a longer one is put right after the last.
    """

    def __init__(self, note: Callable[[str], None], room: Callable[[], int]) -> None:
        self.size = 0
        self.records = 0
        self.starts: list[int] = []  # the offsets of the streams
        self.seams: set[int] = set()  # offsets at which an unknown number of bytes is missing
        self.annexes: dict[tuple[int, int], bytes] = {}  # by their stream's offset, and purpose
        self._note = note
        self._room = room
        self._stream: int | None = None  # the long stream that is open
        self._base = 0  # the offset of its first byte
        self._chain: int | None = None
        self._damage = range(0)  # since the last intact record
        self._stray: Found | None = None

    def resume(self, reader: Reader) -> None:
        """Take over from a reader that has failed."""
        self.size = self._base = reader.offset
        if stream := reader.stream:
            self._stream, self._base, self._chain = stream.name, stream.offset, stream.chain
            self.starts.append(stream.offset)

    def place(self, findings: Iterable[Found | Damage]) -> Iterator[Placed]:
        for finding in findings:
            if isinstance(finding, Damage):
                self._take_damage(finding)
                continue
            self.records += 1
            content = finding.record.content
            ours = isinstance(content, Block | End) and content.stream == self._stream
            # One block of another stream is a stray if ours goes on after it, and otherwise begins a stream.
            stray, self._stray = self._stray, None
            if stray is not None and ours:
                self._note(f"the block at offset {stray.record.position} is of another stream: left out")
            elif stray is not None:
                yield from self._take(stray)
            if isinstance(content, Block) and self._stream not in (None, content.stream):
                self._stray = finding
            else:
                yield from self._take(finding)
        if self._stray is not None:
            yield from self._take(self._stray)
        if self.records or self.size:
            self._report_damage()
            self._open(None)

    def _take_damage(self, damage: Damage) -> None:
        start = self._damage.start if self._damage else damage.positions.start
        self._damage = range(start, damage.positions.stop)
        if damage.size is not None and self._stream is None:  # inside a long stream, a hurt tag looks so too
            self._report_damage(claimed=damage.size)
            self.size += damage.size

    def _take(self, found: Found) -> Iterator[Placed]:
        record, content = found.record, found.record.content
        damaged = self._report_damage()
        if isinstance(content, Start):
            self._open(content.stream)
            self._chain = record.checksum
        elif isinstance(content, End):
            self._reach(record, content, content.size, damaged)
            self._stream, self._base = None, self.size
        elif isinstance(content, Skippable) and found.payload is not None:
            self.annexes[self._base, content.purpose] = found.payload
        elif isinstance(content, Whole | Block):
            size, is_doubted = self.size, False
            if isinstance(content, Whole):
                self._open(None)
                offset = self.size
            else:
                chain = None if damaged or content.stream != self._stream else self._chain
                offset = self._reach(record, content, content.offset, damaged)
                is_doubted = offset == size and chain not in (None, content.chain)
            self.size = max(self.size, offset + content.coding.size)
            if found.payload is None:
                self._note(f"the payload of the block at offset {record.position} is damaged or cut short")
            else:
                yield Placed(offset, content.coding, found.payload, record, is_doubted)

    def _reach(self, record: Record, content: Block | End, offset: int, damaged: int) -> int:
        """Turn an offset within a record's stream into one within the output."""
        # Streams that begin alike share a name: a step back after damage means that the next one has begun.
        if content.stream != self._stream or (damaged and self._base + offset < self.size):
            self._open(content.stream)
            if not damaged:
                self._note(f"the start of a stream is missing before offset {record.position}")
        gap = self._base + offset - self.size
        if gap > self._room():
            self._note(too_many_to_fill(gap, self.size))
            self.seams.add(self.size)
            self._base -= gap
        elif gap < 0:
            self._note(f"the record at offset {record.position} is repeated or out of order")
        elif gap == 0 and self._chain not in (None, content.chain):
            self._note(f"the record at offset {record.position} or the block before is of another stream")
        self._chain = record.checksum if gap >= 0 else None
        self.size = max(self.size, self._base + offset)
        return self._base + offset

    def _open(self, stream: int | None) -> None:
        self.starts.append(self.size)
        if self._stream is not None:
            self.seams.add(self.size)
            self._note(
                f"the end of a stream is missing: more may be lost after byte {self.size} of the output"
            )
        self._stream, self._base, self._chain = stream, self.size, None

    def _report_damage(self, claimed: int | None = None) -> int:
        damage, self._damage = self._damage, range(0)
        if damage:
            self._note(f"the archive is damaged from offset {damage.start} to {damage.stop}")
        if self._stream is None and len(damage) > _START_RECORD:
            # Only a long stream's own records vouch for its size.
            self.seams.add(self.size)
            loss = "whole streams may be" if claimed is None else f"a stream that claims {claimed} bytes is"
            self._note(f"{loss} lost after byte {self.size} of the output: what follows may be shifted")
        return len(damage)
