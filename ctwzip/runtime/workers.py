"""Threads that take tasks from a queue.

The caller holds no lock that a worker needs. Ctrl-C can leave one held, inside `Thread.start`, `Event.wait`,
`Future.result` or (from Python 3.14) any `with`, and the process would then hang as it exits.
"""

import _thread
import atexit
import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterator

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
        self._permits = deque([None] * most)  # a thread holds one while it takes tasks
        self._tasks: deque[tuple[Callable[[], None], Latch]] = deque()

    def start(self, task: Callable[[], None]) -> Latch:
        """Queue a task that raises nothing. The latch opens once it has run, or if no thread can run it."""
        self._tasks.append((task, over := Latch()))
        if self._take_permit() and not _start_thread(self._work):
            self._permits.append(None)
            if len(self._permits) == self._most:
                for _, latch in self._queued():
                    latch.open()
        return over

    def _work(self) -> None:
        _at_work.add(ended := Latch())
        try:
            while True:
                for task, over in self._queued():
                    try:
                        task()
                    finally:
                        over.open()
                self._permits.append(None)
                if not (self._tasks and self._take_permit()):  # one may have come while no permit was free
                    return
        finally:
            _at_work.discard(ended)
            ended.open()

    def _queued(self) -> Iterator[tuple[Callable[[], None], Latch]]:
        with contextlib.suppress(IndexError):
            while True:
                yield self._tasks.popleft()

    def _take_permit(self) -> bool:
        try:
            self._permits.pop()
        except IndexError:
            return False
        return True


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
    """No thread may be in a kernel while the exit frees its buffers."""
    Workers.exiting = True
    for ended in list(_at_work):
        ended.wait()
