"""The ordered, bounded pool of block workers."""

from __future__ import annotations

import _thread
import functools
import os
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ctwzip.errors import LimitError
from ctwzip.native.chunked import Progress
from ctwzip.runtime.resources import spare_address_space, spare_memory, usable_cores, usable_memory
from ctwzip.runtime.settings import Settings
from ctwzip.runtime.workers import Latch, Workers
from ctwzip.sizes import format_need, format_size

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")
Label = TypeVar("Label")

_INTERPRETER_MEMORY = 64 << 20  # a block that needs less is not worth asking the system about
# Addresses that are reserved and hardly used, which only `ulimit -v` and `-d` count.
_THREAD_ADDRESSES = 136 << 20  # a stack, and glibc's arena while it is being aligned


class Cost(NamedTuple):
    memory: int  # while it runs
    size: int  # of the block's original bytes
    steps: int  # that its function reports as progress
    weight: int  # the input bytes that it stands for


class _Stopped(Exception):
    """Ends a worker's attempt at a job."""


class _Job(Generic[Result]):
    """A worker's attempt may come to nothing. The thread that wants the result then does the job itself."""

    def __init__(
        self, function: Callable[..., Result], arguments: tuple[Any, ...], cost: Cost, report: Progress | None
    ) -> None:
        self.function = function
        self.arguments = arguments
        self.cost = cost
        self.future: Future[Result] | None = None  # with the user's executor
        self.attempt_over: Latch | None = None  # with our workers
        self.lacked_memory = False
        self._outcome: tuple[Result] | BaseException | None = None
        self._stopped = False
        self._worker: int | None = None  # the thread that makes the attempt
        self._report = report
        self._steps = self._reported = 0

    @property
    def is_started(self) -> bool:
        return self.future is not None or self.attempt_over is not None

    @property
    def is_over(self) -> bool:
        if self.future is not None:
            return self.future.done()
        return self.attempt_over is not None and self.attempt_over.is_open

    def attempt(self, stops_at_exit: bool) -> None:
        def advance(steps: int) -> None:
            if self._stopped or (stops_at_exit and Workers.exiting):
                raise _Stopped
            self._advance(steps)

        self._worker = _thread.get_ident()
        try:
            advance(0)
            self._outcome = (self.function(*self.arguments, progress=advance),)
        except _Stopped:
            pass
        except MemoryError:
            self.lacked_memory = True
        except BaseException as error:
            self._outcome = error

    def wait(self) -> None:
        """The garbage collector may close a file from within that file's own job, which must not wait."""
        if self.attempt_over is not None and self._worker != _thread.get_ident():
            self.attempt_over.wait()

    def result(self) -> Result:
        """Call `wait` first."""
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        if self._outcome is not None:
            result = self._outcome[0]
        elif self.future is not None:
            result = self.future.result()
        else:
            self._steps = 0
            result = self.function(*self.arguments, progress=self._advance)
        self._advance(self.cost.steps)
        return result

    def stop(self) -> None:
        self._stopped = True
        if self.future is not None:
            self.future.cancel()

    def _advance(self, steps: int) -> None:
        if self._report is not None:
            self._steps += steps
            done = self.cost.weight * min(self._steps, self.cost.steps) // max(self.cost.steps, 1)
            if done >= self._reported:  # a second run reports only what the first did not reach
                self._report(done - self._reported)
                self._reported = done


class Pool(Generic[Label, Result]):
    """Runs jobs at once, and hands their results back in the order of submission.

    A job that nobody started runs in the thread that asks for its result, so one block costs no thread.
    `reads_ahead` says that nobody may ever ask: Python's exit then stops the workers, and does not wait.
    """

    def __init__(
        self, settings: Settings, progress: Progress | None = None, *, reads_ahead: bool = False
    ) -> None:
        self._jobs: deque[tuple[Label, _Job[Result]]] = deque()
        self.reserved = 0  # memory that the pool's owner holds for its jobs
        self._workers: Workers | None = None
        self._settings = settings
        self._progress = progress
        self._reads_ahead = reads_ahead
        self._process = os.getpid()
        self._memory = 0  # that the jobs take in this process
        self._spare: tuple[int, int | None] | None = None  # memory and addresses, measured before any thread

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def memory(self) -> int:
        return self._memory + self.reserved

    @property
    def oldest(self) -> Label:
        return self._jobs[0][0]

    @property
    def is_ready(self) -> bool:
        """Whether `pop` would wait for no other thread."""
        self._notice_fork()
        return bool(self._jobs) and self._jobs[0][1].is_over

    @property
    def is_full(self) -> bool:
        return bool(self._jobs) and len(self._jobs) >= self._window()

    def has_room(self, cost: Cost) -> bool:
        if not self._jobs:
            return True
        return not self.is_full and self._fits(len(self._jobs) + 1, self._memory + self._memory_here(cost))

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
        self._jobs.append((label, job))
        self._memory += memory
        if self._settings.executor is not None:
            job.future = self._settings.executor.submit(function, *arguments)
        elif len(self._jobs) > 1:
            self._start(self._jobs[0][1])
            self._start(job)
        elif not alone:
            self.is_working()

    def is_working(self) -> bool:
        """Whether the oldest job is going on elsewhere. It is started, if a thread can be afforded."""
        self._notice_fork()
        if not self._jobs:
            return False
        job = self._jobs[0][1]
        if not job.is_started and self._window() > 1 and self._fits(2, 2 * job.cost.memory):
            self._start(job)
        return job.is_started and not job.is_over

    def pop(self) -> Result:
        """Wait for the oldest job's result. A job that fails stays, so nothing after it passes for next."""
        self._notice_fork()
        job = self._jobs[0][1]
        job.wait()
        if job.lacked_memory:
            self._give_up_threads()
        result = job.result()
        self._remove_oldest()
        return result

    def discard(self) -> None:
        """Give up the oldest job."""
        self._notice_fork()
        self._remove_oldest().stop()

    def close(self) -> None:
        """Give up all jobs. The pool is then as new, even if an exception had cut a call short."""
        self._notice_fork()
        for _, job in self._jobs:
            job.stop()
        self._jobs.clear()
        self._workers, self._memory = None, 0

    def _remove_oldest(self) -> _Job[Result]:
        job = self._jobs.popleft()[1]
        self._memory -= self._memory_here(job.cost)
        return job

    def _memory_here(self, cost: Cost) -> int:
        return cost.memory if self._settings.executor is None else 2 * cost.size

    def _fits(self, jobs: int, memory: int) -> bool:
        """Whether so many jobs, which take `memory` together, may be in flight."""
        if self._spare is None:
            self._spare = min(usable_memory() * 3 // 4, spare_memory()), spare_address_space()
        spare, addresses = self._spare
        memory += self.reserved
        if addresses is not None and memory + jobs * _THREAD_ADDRESSES > addresses:
            return False
        return memory + _INTERPRETER_MEMORY <= spare and memory <= (self._settings.memlimit or memory)

    def _window(self) -> int:
        """The most jobs in flight: more than can run, so that a slow block does not idle the others."""
        threads, executor = self._settings.threads, self._settings.executor
        if executor is None:
            threads = threads or usable_cores()
            return threads + threads // 2
        workers = getattr(executor, "workers", None) or getattr(executor, "_max_workers", None)
        return threads or 2 * (workers if isinstance(workers, int) else usable_cores())

    def _start(self, job: _Job[Result]) -> None:
        if not job.is_started:
            self._workers = self._workers or Workers(self._settings.threads or usable_cores())
            job.attempt_over = self._workers.start(functools.partial(job.attempt, self._reads_ahead))

    def _give_up_threads(self) -> None:
        """Go on with one job at a time: there is less memory than the system's figures promised."""
        self._settings = self._settings._replace(threads=1)
        for _, job in self._jobs:
            job.stop()
        for _, job in self._jobs:
            job.wait()

    def _notice_fork(self) -> None:
        """A child inherits jobs, but not the threads that would complete them."""
        if self._process != os.getpid():
            self._process, self._workers = os.getpid(), None
            self._settings = self._settings._replace(executor=None)
            self._memory = sum(job.cost.memory for _, job in self._jobs)
            for _, job in self._jobs:
                job.future = job.attempt_over = None
