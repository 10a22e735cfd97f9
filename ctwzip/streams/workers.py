"""Threads that take tasks from a queue.

They are built on bare locks and `_thread`. Ctrl-C in the middle of `Thread.start`, `Event.wait` or
`Future.result` can leave a lock held that the worker needs, and the process then hangs as it exits.
"""

import _thread
import atexit
import os
from collections import deque
from collections.abc import Callable

_WAKING_SECONDS = 0.2  # on Windows, Ctrl-C does not end a wait


class Latch:
    """One thread opens it, once, and one other may wait for that."""

    def __init__(self) -> None:
        self.is_open = False
        self._lock = _thread.allocate_lock()
        self._lock.acquire()

    def open(self) -> None:
        self.is_open = True
        self._lock.release()

    def wait(self) -> None:
        while not self.is_open:
            self._lock.acquire(timeout=_WAKING_SECONDS)


class Workers:
    """At most `most` threads. Each ends when the queue is empty, so there is nothing to shut down."""

    exiting = False  # whether Python is; a task whose result may never be wanted should then give up

    def __init__(self, most: int) -> None:
        self._most = most
        self._running = 0
        self._tasks: deque[Callable[[], None]] = deque()
        self._lock = _thread.allocate_lock()

    def start(self, task: Callable[[], None]) -> bool:
        """Queue a task that raises nothing. False means that there is no thread to run it."""
        with self._lock:
            if self._running < self._most and _start_thread(self._work):
                self._running += 1
            if self._running:
                self._tasks.append(task)
            return self._running > 0

    def _work(self) -> None:
        _at_work.add(ended := Latch())
        try:
            while task := self._next_task():
                task()
        finally:
            _at_work.discard(ended)
            ended.open()

    def _next_task(self) -> Callable[[], None] | None:
        with self._lock:
            if self._tasks:
                return self._tasks.popleft()
            self._running -= 1
            return None


def _start_thread(function: Callable[[], None]) -> bool:
    if Workers.exiting:
        return False
    try:
        _thread.start_new_thread(function, ())
    except RuntimeError:  # as under a limit
        return False
    return True


_at_work: set[Latch] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_at_work.clear)


@atexit.register
def _wait_for_workers() -> None:
    """No thread may be inside LLVM while the exit takes that apart."""
    Workers.exiting = True
    for ended in list(_at_work):
        ended.wait()
