"""What a user has allowed, in either direction."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ctwzip.dictionary import MAX_PRIMER_SIZE, Dictionary
from ctwzip.errors import LimitError
from ctwzip.runtime.resources import usable_memory
from ctwzip.sizes import format_need, format_size

if TYPE_CHECKING:
    from concurrent.futures import Executor

DEFAULT_MEMLIMIT = 2 << 30
_SHARE_FOR_WINDOW = 2  # of the machine's memory: Python, the tables of anchors and other blocks need the rest


class Settings(NamedTuple):
    dictionary: Dictionary | None
    threads: int | None
    executor: Executor | None
    memlimit: int | None

    @property
    def primer_size(self) -> int:
        """The most of the dictionary that a model reads."""
        return 0 if self.dictionary is None else min(len(self.dictionary.data), MAX_PRIMER_SIZE)

    def admit(self, need: int) -> int:
        """Return the memory that a block needs, or refuse it."""
        limit = self.memlimit or DEFAULT_MEMLIMIT
        if need > limit:
            raise LimitError(
                f"a block needs {format_need(need)} of memory, and memlimit allows {format_size(limit)}"
            )
        return need

    def room_for_window(self, need: int) -> int:
        """The memory that is left for earlier blocks beside one that needs so much. It may be negative."""
        room = (usable_memory() - need) // _SHARE_FOR_WINDOW
        return room if self.memlimit is None else min(room, self.memlimit - need)
