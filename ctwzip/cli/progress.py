"""A progress bar that appears only once the work has proved long."""

import os
import sys
import threading
import time
from typing import Any

from ctwzip.cli.messages import on_stderr, say
from ctwzip.tables import printable

_DELAY_SECONDS = 0.5
_LONGEST_NAME = 24


class ProgressBar:
    """Counts input bytes from any thread. `total` is None for a pipe.

    Unless they are `in_bytes`, the counts mean nothing by themselves, and only their share is shown.
    """

    def __init__(self, name: str, total: int | None, *, in_bytes: bool = True) -> None:
        self._format = None if in_bytes else "{l_bar}{bar}| {elapsed}<{remaining}"
        self._name = printable(name)[-_LONGEST_NAME:]
        self._total = total
        self._done = 0
        self._due = time.monotonic() + _DELAY_SECONDS
        self._bar: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def advance(self, count: int) -> None:
        with self._lock, on_stderr():
            self._done += count
            if self._bar is not None:
                self._bar.update(count)
            elif not self._closed and self._done != self._total and time.monotonic() >= self._due:
                self._bar = None if sys.stderr is None else self._open_bar()

    def say(self, line: str, prefix: str = "ctwzip: ") -> None:
        """Print a line without tearing the bar."""
        with self._lock, on_stderr():
            if self._bar is not None:
                self._bar.clear()
            say(line, prefix)

    def close(self) -> None:
        with self._lock, on_stderr():
            bar, self._bar, self._closed = self._bar, None, True
            if bar is not None:
                bar.close()

    def _open_bar(self) -> Any:
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # its own is a semaphore, which death by a signal would leak
        columns, rows = os.get_terminal_size(sys.stderr.fileno())
        return tqdm(
            desc=self._name,
            total=self._total,
            initial=self._done,
            bar_format=self._format,
            unit="B",
            unit_scale=True,
            miniters=1,
            leave=False,
            ncols=(columns or 80) - 1,  # some terminals report no size
            nrows=rows or 24,
        )
