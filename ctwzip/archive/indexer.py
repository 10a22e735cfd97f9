"""Build the index of a tar that arrives in pieces of any size."""

from ctwzip.archive.headers import HeaderParser, Parser, PaxRecords, TarEntry
from ctwzip.archive.index import MemberIndexWriter
from ctwzip.archive.member import Member
from ctwzip.errors import CTWError


class TarIndexer:
    """Raises a CTWError once it is clear that the input can have no index."""

    def __init__(self) -> None:
        self._writer = MemberIndexWriter()
        self._last: Member | None = None  # it is written when the next one shows where it ends
        self._defaults: PaxRecords = {}
        self._size = 0  # of the input so far
        self._begin_member(0)

    def feed(self, data: memoryview) -> None:
        at, self._size = self._size, self._size + len(data)
        while self._wanted.start < self._size:
            self._gathered += data[max(self._wanted.start - at, 0) : self._wanted.stop - at]
            if self._wanted.stop > self._size:
                return
            self._parse_gathered()

    def finish(self) -> bytes:
        if self._last is None or self._size != self._member_offset:
            raise CTWError("the tar is empty, or ends inside a member")
        self._writer.add(self._last, self._size)
        return self._writer.payload()

    def _begin_member(self, offset: int) -> None:
        self._member_offset = offset
        self._parser: Parser[TarEntry | None] = HeaderParser(offset, self._defaults).parse()
        self._want(offset, next(self._parser))

    def _want(self, offset: int, size: int) -> None:
        self._wanted = range(offset, offset + size)
        self._gathered = bytearray()

    def _parse_gathered(self) -> None:
        try:
            self._want(self._wanted.stop, self._parser.send(bytes(self._gathered)))
        except StopIteration as done:
            entry: TarEntry | None = done.value
            if entry is not None:
                self._note(entry.member)
            self._begin_member(self._wanted.stop if entry is None else entry.next_offset)

    def _note(self, member: Member) -> None:
        if self._defaults:
            raise CTWError("a global header changes later members, so none can be read on its own")
        if self._last is not None:
            self._writer.add(self._last, member.offset)
        elif member.offset:
            raise CTWError("the tar begins with its end")
        self._last = member
