"""The decoder's window: the own bytes of recent blocks, for later ones to copy from."""

from ctwzip.container.steps import Sharing
from ctwzip.layers.copies.layer import Link
from ctwzip.pipeline.block_decoder import Undecoded
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT, Settings

_MAX_BLOCKS = 1 << 15  # no copy reaches further back


def is_within_reach(borrower: Sharing, source: Sharing) -> bool:
    return source.size <= borrower.offset - source.offset <= borrower.reach


class Window:
    """A block that was passed over is kept undecoded, in case it is needed."""

    def __init__(self, settings: Settings) -> None:
        self.size = 0
        self.is_narrowed = False  # whether a limit on memory has cost it a block
        self._settings = settings
        self._blocks: dict[tuple[int, int, int], tuple[Sharing, bytes | Undecoded]] = {}

    def keep(self, offset: int, sharing: Sharing, own: bytes | Undecoded, need: int) -> None:
        """Add the block at `offset`, and drop the oldest to leave `need` bytes for decoding."""
        key = (offset, sharing.size, sharing.checksum)
        if sharing.size:
            self.size += 0 if key in self._blocks else sharing.size
            self._blocks[key] = (sharing, own)
        room = min(self._settings.room_for_window(need), self._settings.memlimit or DEFAULT_MEMLIMIT)
        capacity = min(sharing.window, max(room, sharing.reach))
        while self.size > capacity or len(self._blocks) > _MAX_BLOCKS:
            self.is_narrowed |= capacity < self.size <= sharing.window
            self.size -= self._blocks.pop(next(iter(self._blocks)))[0].size

    def find(self, offset: int, link: Link) -> tuple[Sharing, bytes | Undecoded] | None:
        """Return the block that a link of the block at `offset` names."""
        return self._blocks.get((offset - link.distance, link.size, link.checksum))

    def clear(self) -> None:
        self._blocks, self.size = {}, 0
