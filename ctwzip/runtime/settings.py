"""What a user has allowed, in either direction."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ctwzip.dictionary import Dictionary
from ctwzip.errors import LimitError
from ctwzip.runtime.resources import usable_memory
from ctwzip.sizes import format_need, format_size

if TYPE_CHECKING:
    from concurrent.futures import Executor

DEFAULT_MEMLIMIT, DEFAULT_WINDOW = 2 << 30, 256 << 20
_SHARE_FOR_WINDOW = 2  # of the machine's memory: Python, the tables of anchors and other blocks need the rest


class Settings(NamedTuple):
    dictionary: Dictionary | None
    threads: int | None
    executor: Executor | None
    memlimit: int | None

    def room_for_window(self, need: int) -> int:
        """The memory that is left for earlier blocks beside one that needs so much. It may be negative."""
        room = (usable_memory() - need) // _SHARE_FOR_WINDOW
        return room if self.memlimit is None else min(room, self.memlimit - need)


def admit(need: int, memlimit: int | None) -> None:
    if need > (limit := memlimit or DEFAULT_MEMLIMIT):
        raise LimitError(
            f"a block needs {format_need(need)} of memory, and memlimit allows {format_size(limit)}"
        )
