"""Report work on transformed bytes as progress through the original ones."""

from ctwzip.native.chunked import Progress


class Meter:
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
