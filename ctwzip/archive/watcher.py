"""Notice a tar as it passes into the encoder, and give the stream an index of its members."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ctwzip.errors import CTWError

if TYPE_CHECKING:
    from ctwzip.archive.indexer import TarIndexer

PURPOSE = 2  # of the skippable record that holds the index
_MAGIC, _MAGIC_OFFSET = b"ustar", 257  # in the first header
_HEAD_SIZE = _MAGIC_OFFSET + len(_MAGIC)


def begins_like_a_tar(head: bytes | bytearray) -> bool:
    return head.startswith(_MAGIC, _MAGIC_OFFSET)


class TarWatcher:
    """An annex for the encoder. Other data costs it a look at the first bytes, and no further import."""

    purpose = PURPOSE

    def __init__(self) -> None:
        self._head = b""
        self._indexer: TarIndexer | None = None

    def watch(self, data: memoryview) -> None:
        if missing := _HEAD_SIZE - len(self._head):
            self._head += data[:missing]
            data = data[missing:]
            if begins_like_a_tar(self._head):
                from ctwzip.archive.indexer import TarIndexer

                self._indexer = TarIndexer()
                self._indexer.feed(memoryview(self._head))
        if self._indexer is not None:
            try:
                self._indexer.feed(data)
            except CTWError:  # it is compressed all the same
                self._indexer = None

    def payload(self) -> bytes | None:
        try:
            return None if self._indexer is None else self._indexer.finish()
        except CTWError:
            return None
