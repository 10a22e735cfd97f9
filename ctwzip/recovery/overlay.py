"""The right bytes for the damaged parts of a file, which stays as it is."""

import bisect


class Overlay:
    def __init__(self) -> None:
        self._starts: list[int] = []
        self._patches: list[bytes] = []

    def __bool__(self) -> bool:
        return bool(self._patches)

    @property
    def stop(self) -> int:
        """It lies past the file's end if that was cut off."""
        return self._starts[-1] + len(self._patches[-1]) if self else 0

    def begins_by(self, position: int) -> bool:
        return bool(self) and self._starts[0] <= position

    def add(self, start: int, patch: bytes) -> None:
        """Patches must not overlap."""
        number = bisect.bisect(self._starts, start)
        self._starts.insert(number, start)
        self._patches.insert(number, patch)

    def over(self, start: int, data: bytes) -> bytes:
        if not self._touching(start, start + len(data)):
            return data
        self.apply(start, mended := bytearray(data))
        return bytes(mended)

    def apply(self, start: int, data: bytearray) -> None:
        """Put the right bytes in place of these, which were read at `start`."""
        stop = start + len(data)
        for number in self._touching(start, stop):
            at = self._starts[number]
            part = self._patches[number][max(start - at, 0) : stop - at]
            first = max(at - start, 0)
            data[first : first + len(part)] = part

    def _touching(self, start: int, stop: int) -> range:
        first = bisect.bisect(self._starts, start)
        if first and self._starts[first - 1] + len(self._patches[first - 1]) > start:
            first -= 1
        return range(first, bisect.bisect_left(self._starts, stop))
