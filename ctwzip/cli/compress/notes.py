"""The report of `--salvage`. One lost block can leave a thousand holes in those that copy from it."""

from collections.abc import Callable

_SHOWN = 4  # of the causes, and of the lost ranges


class Notes:
    """Unless `is_full`, only the first few lines of each kind are said, and then a summary."""

    def __init__(self, say: Callable[[str], None], is_full: bool) -> None:
        self.count = 0
        self._say = say
        self._is_full = is_full

    def add(self, line: str) -> None:
        self.count += 1
        if self._is_full or self.count <= _SHOWN:
            self._say(line)

    def finish(self, lost: list[range]) -> None:
        if not self._is_full and self.count > _SHOWN:
            self._say(f"and {self.count - _SHOWN} more such findings; -v shows all")
        if self._is_full or len(lost) <= _SHOWN:
            for gap in lost:
                self._say(f"lost bytes {gap.start}:{gap.stop} ({len(gap)} bytes), filled with zeros")
        else:
            ranges = f"{len(lost)} ranges within {lost[0].start}:{lost[-1].stop}"
            self._say(f"lost {sum(map(len, lost))} bytes in {ranges}, filled with zeros; -v lists them")
