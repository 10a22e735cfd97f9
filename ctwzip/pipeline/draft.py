"""A block that has been cut, and not yet coded."""

import io
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from ctwzip.container.steps import Sharing
from ctwzip.layers.base import Hint, Scans
from ctwzip.layers.copies.layer import Copying
from ctwzip.layers.unwrapping.layer import Row
from ctwzip.policy.cuts import Tally
from ctwzip.policy.unwrapping import Opened


class Draft(NamedTuple):
    original: bytes
    checksum: int
    plain: bytes
    memory: int  # the most that it may need
    segments: Sequence[Row] = ()
    hints: Sequence[Hint] = ()  # about the plain bytes
    streams: int = 0  # of deflate, that were opened
    copying: Copying | None = None
    sharing: Sharing | None = None
    sources: Sequence[bytes] = ()  # the own bytes that its links name, to verify it
    closed: "Draft | None" = None  # the same with nothing opened, if it should be coded both ways

    @classmethod
    def of(cls, data: bytes, memory: int) -> "Draft":
        return cls(data, zlib.crc32(data), data, memory)


class Drafter:
    """Gathers a block from ordinary bytes and opened segments."""

    def __init__(self) -> None:
        self.tally = Tally()
        self._plain = self._original = io.BytesIO()  # the same, until a segment is opened
        self._segments: list[Row] = []
        self._hints: list[Hint] = []
        self._streams = self._gap = 0

    @property
    def plain(self) -> bytes:
        """The bytes so far. They are not copied, if they are let go before more are added."""
        return self._plain.getvalue()

    def tally_with(self, piece: Opened) -> Tally:
        size, plain_size, segments, photographs, _ = self.tally
        scans = [hint for hint in piece.hints if isinstance(hint.content, Scans)]
        return Tally(
            size + len(piece.original),
            plain_size + len(piece.plain or piece.original),
            segments + (piece.plain is not None),
            photographs + sum(hint.stop - hint.start for hint in scans),
            # The few bytes between two segments do not end it.
            any(hint.content and hint.content[1] for hint in scans[-1:])
            if piece.hints
            else self.tally.is_in_photograph and len(piece.original) < 1 << 12,
        )

    def add(self, piece: Opened) -> None:
        self._hints += [hint.moved(self.tally.plain_size) for hint in piece.hints]
        self.tally, self._streams = self.tally_with(piece), self._streams + piece.streams
        if piece.plain is None:
            self._gap += len(piece.original)
        else:
            self._segments.append(Row(self._gap, len(piece.original), len(piece.plain)))
            self._gap = 0
            if self._plain is self._original:
                self._plain = io.BytesIO()
                self._plain.write(self._original.getbuffer())
        self._original.write(piece.original)
        if self._plain is not self._original:
            self._plain.write(piece.plain or piece.original)

    def draft(self, memory: int) -> Draft:
        draft = Draft.of(self._original.getvalue(), memory)
        plain = self.plain if self._segments else draft.original
        return draft._replace(plain=plain, segments=self._segments, hints=self._hints, streams=self._streams)
