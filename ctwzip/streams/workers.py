"""Threads that take tasks from a queue.

Not a ThreadPoolExecutor: Python's exit waits for that one's tasks before they can learn of the exit, and a
task stays in its queue when no thread can be started for it.
"""

import threading
from collections import deque
from collections.abc import Callable


class Workers:
    """At most `most` threads. Each ends when the queue is empty, so there is nothing to shut down."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._running = 0
        self._tasks: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()

    def start(self, task: Callable[[], None]) -> bool:
        """Queue a task that raises nothing. False means that there is no thread to run it."""
        with self._lock:
            if self._running < self._most:
                try:
                    # No daemon, which might be inside LLVM while the exit takes that apart.
                    threading.Thread(target=self._work, name="ctwzip", daemon=False).start()
                    self._running += 1
                except RuntimeError:  # as under a limit, or at exit
                    if not self._running:
                        return False
            self._tasks.append(task)
            return True

    def _work(self) -> None:
        while task := self._next_task():
            task()

    def _next_task(self) -> Callable[[], None] | None:
        with self._lock:
            if self._tasks:
                return self._tasks.popleft()
            self._running -= 1
            return None
