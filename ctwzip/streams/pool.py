"""The ordered, bounded pool of block workers."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ctwzip.errors import LimitError
from ctwzip.methods import Progress
from ctwzip.streams.options import Settings
from ctwzip.streams.resources import usable_cores, usable_memory
from ctwzip.streams.sizes import format_need, format_size

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Result = TypeVar("Result")
Label = TypeVar("Label")

_INTERPRETER_MEMORY = 64 << 20  # a block that needs less is not worth asking the system about


class Cost(NamedTuple):
    memory: int  # while it runs
    size: int  # of the block's original bytes
    steps: int  # that its function reports as progress
    weight: int  # the input bytes that it stands for


class _Abandoned(Exception):
    """Stops a kernel whose result nobody wants."""


class _Job(Generic[Result]):
    def __init__(
        self, function: Callable[..., Result], arguments: tuple[Any, ...], cost: Cost, report: Progress | None
    ) -> None:
        self.function = function
        self.arguments = arguments
        self.cost = cost
        self.future: Future[Result] | None = None
        self._report = report
        self._abandoned = False
        self._steps = self._reported = 0

    def run(self) -> Result:
        return self.function(*self.arguments, progress=self.advance)

    def advance(self, steps: int) -> None:
        if self._abandoned:
            raise _Abandoned
        if self._report is not None:
            self._steps += steps
            done = self.cost.weight * min(self._steps, self.cost.steps) // max(self.cost.steps, 1)
            self._report(done - self._reported)
            self._reported = done

    def abandon(self) -> None:
        self._abandoned = True
        if self.future is not None:
            self.future.cancel()


class Pool(Generic[Label, Result]):
    """Runs jobs at once, and hands their results back in the order of submission.

    A job that nobody started runs in the thread that asks for its result, so one block costs no thread.
    """

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self._jobs: deque[tuple[Label, _Job[Result]]] = deque()
        self._threads: Executor | None = None
        self._settings = settings
        self._progress = progress
        self._process = os.getpid()
        self._memory = 0  # that the jobs take in this process

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def oldest(self) -> Label:
        return self._jobs[0][0]

    @property
    def is_ready(self) -> bool:
        """Whether `pop` would return at once."""
        future = self._jobs[0][1].future if self._jobs else None
        return future is not None and future.done()

    @property
    def is_full(self) -> bool:
        return bool(self._jobs) and len(self._jobs) >= self._window()

    def has_room(self, cost: Cost) -> bool:
        if not self._jobs:
            return True
        budget = usable_memory() * 3 // 4 - _INTERPRETER_MEMORY
        budget = min(budget, self._settings.memlimit or budget)
        return not self.is_full and self._memory + self._memory_here(cost) <= budget

    def submit(
        self, label: Label, cost: Cost, function: Callable[..., Result], *arguments: Any, alone: bool = False
    ) -> None:
        """Queue `function(*arguments)`. `alone` says that other jobs are unlikely to follow."""
        memory = self._memory_here(cost)
        if memory > _INTERPRETER_MEMORY and memory > usable_memory():
            raise LimitError(
                f"out of memory: a block needs {format_need(memory)}, "
                f"and this process may use {format_size(usable_memory())}"
            )
        self._notice_fork()
        job = _Job(function, arguments, cost, self._progress)
        if self._settings.executor is not None:
            job.future = self._settings.executor.submit(function, *arguments)
        elif (self._jobs or not alone) and self._window() > 1:
            if self._jobs and self._jobs[0][1].future is None:
                self._start(self._jobs[0][1])
            self._start(job)
        self._jobs.append((label, job))
        self._memory += memory

    def pop(self) -> Result:
        """Wait for the oldest job's result. A job that fails stays, so nothing after it passes for next."""
        self._notice_fork()
        job = self._jobs[0][1]
        result = job.run() if job.future is None else job.future.result()
        job.advance(job.cost.steps)
        self._remove_oldest()
        return result

    def discard(self) -> None:
        """Give up the oldest job."""
        self._notice_fork()
        self._remove_oldest().abandon()

    def close(self) -> None:
        """Give up all jobs, and let the threads go. The pool stays usable."""
        while self._jobs:
            self.discard()
        if self._threads is not None and self._process == os.getpid():
            self._threads.shutdown(wait=False)
        self._threads = None

    def _remove_oldest(self) -> _Job[Result]:
        job = self._jobs.popleft()[1]
        self._memory -= self._memory_here(job.cost)
        return job

    def _memory_here(self, cost: Cost) -> int:
        return cost.memory if self._settings.executor is None else 2 * cost.size

    def _window(self) -> int:
        """The most jobs in flight: more than can run, so that a slow block does not idle the others."""
        threads, executor = self._settings.threads, self._settings.executor
        if executor is None:
            threads = threads or usable_cores()
            return threads + threads // 2
        workers = getattr(executor, "workers", None) or getattr(executor, "_max_workers", None)
        return threads or 2 * (workers if isinstance(workers, int) else usable_cores())

    def _start(self, job: _Job[Result]) -> None:
        try:
            if self._threads is None:
                from concurrent.futures import ThreadPoolExecutor

                self._threads = ThreadPoolExecutor(self._settings.threads or usable_cores(), "ctwzip")
            job.future = self._threads.submit(job.run)
        except RuntimeError:  # no thread to be had, as under a limit or at exit: `pop` does the work
            if self._threads is not None:
                self._threads.shutdown(wait=False)
            self._threads = None

    def _notice_fork(self) -> None:
        """A child inherits futures, but not the threads that would complete them."""
        if self._process != os.getpid():
            self._process, self._threads = os.getpid(), None
            self._settings = self._settings._replace(executor=None)
            self._memory = sum(job.cost.memory for _, job in self._jobs)
            for _, job in self._jobs:
                job.future = None
