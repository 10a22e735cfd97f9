"""Run a resumable kernel in short chunks, so that progress shows and Ctrl-C is heard."""

from collections.abc import Callable
from typing import TypeAlias

# Called on the coding thread, many times a second, with the original bytes done since the last call.
# An exception that it raises abandons the block.
Progress: TypeAlias = Callable[[int], None]


def run_in_chunks(step: Callable[[int, int], int], size: int, chunk: int, progress: Progress | None) -> int:
    """Call `step(start, end)` over `size` bytes, and return its last result."""
    result = 0
    for start in range(0, size, chunk):
        end = min(start + chunk, size)
        result = step(start, end)
        if progress:
            progress(end - start)
    return result


def silenced(progress: Progress | None) -> Progress | None:
    """Wrap `progress` for work that is no part of the block, but that it must be able to abandon."""
    return progress and (lambda _: progress(0))


class Meter:
    """Reports `work` on transformed bytes as progress through `size` original ones."""

    def __init__(self, progress: Progress | None, size: int, work: int) -> None:
        self._progress, self._size, self._work = progress, size, max(work, 1)
        self._done = self._reported = 0

    def advance(self, work: int) -> None:
        """Call `progress` even if there is nothing to report, so that it can abandon the job."""
        self._done = min(self._done + work, self._work)
        reached = self._size * self._done // self._work
        if self._progress:
            self._progress(reached - self._reported)
        self._reported = reached

    def finish(self) -> None:
        self.advance(self._work)
