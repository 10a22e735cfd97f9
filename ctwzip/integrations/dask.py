"""Sends block work to a Dask distributed cluster."""

import logging
import pkgutil
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

from ctwzip.errors import CTWError
from ctwzip.integrations.extras import needs_extra
from ctwzip.version import __version__

with needs_extra("dask"):
    import dask.config
    import distributed

__all__ = ["ClusterError", "ClusterExecutor", "connect"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_POLL_SECONDS = 0.1


class ClusterError(CTWError):
    """The cluster cannot be reached, or cannot do the work."""


class ClusterExecutor(Executor):
    """What `connect` yields. `workers` is the number of threads that the cluster had then."""

    def __init__(self, client: distributed.Client, address: str, workers: int) -> None:
        self._client = client
        self._lost = f"lost the connection to the Dask scheduler at {address!r}"
        self.workers = workers

    def submit(
        self, fn: Callable[_Arguments, _Result], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Future[_Result]:
        # The block travels inside its task, and is not scattered: the scheduler can then run it again if
        # its worker dies. The partial keeps Dask from searching the arguments for keys and nested tasks.
        try:
            task = self._client.submit(partial(fn, *args, **kwargs), key=f"ctwzip-{uuid.uuid4().hex}")
        except Exception:
            if self._client.status == "running":
                raise
            raise ClusterError(self._lost) from None
        future: Future[_Result] = Future()
        future.add_done_callback(lambda _: task.release())
        task.add_done_callback(partial(self._settle, future))
        return future

    def _settle(self, future: Future[Any], task: Any) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(task.result())
        except distributed.KilledWorker:
            future.set_exception(ClusterError("every Dask worker that tried a block died; is memory short?"))
        except BaseException as error:
            is_lost = isinstance(error, CancelledError) or task.status != "error"
            future.set_exception(ClusterError(self._lost) if is_lost else error)


def _count_threads(client: distributed.Client, address: str, timeout: float) -> int:
    """Wait a moment for a first worker: without one, the work would wait for ever."""
    deadline = time.monotonic() + timeout
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise ClusterError(f"the Dask scheduler at {address!r} has no workers")
        time.sleep(_POLL_SECONDS)
    return int(threads)


def _check_versions(client: distributed.Client) -> None:
    """Another release could write other bytes. The scheduler counts too, as it unpickles every task."""
    # A function of the standard library, so that a machine without ctwzip can unpickle the question.
    question = (pkgutil.resolve_name, "ctwzip.version:__version__")
    try:
        answers = {"scheduler": client.run_on_scheduler(*question)}
    except ImportError as error:
        answers = {"scheduler": error}
    answers |= {f"worker {name}": said for name, said in client.run(*question, on_error="return").items()}
    for machine, answer in answers.items():
        if isinstance(answer, ImportError):
            raise ClusterError(f"ctwzip is not installed on the Dask {machine}")
        # Any other error is from a worker that is going away, which Dask copes with.
        if isinstance(answer, str) and answer != __version__:
            raise ClusterError(f"the Dask {machine} has ctwzip {answer}, but this is {__version__}")


@contextmanager
def _without_noise(client: distributed.Client) -> Iterator[None]:
    """Spare the user Dask's warning of large tasks, which blocks are, and its log of a lost scheduler."""

    def is_news(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO and client.status == "running"

    with ExitStack() as undo:
        undo.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}))
        for logger in map(logging.getLogger, ("distributed.batched", "distributed.client")):
            logger.addFilter(is_news)
            undo.callback(logger.removeFilter, is_news)
        yield


@contextmanager
def connect(address: str, *, timeout: float = 5.0) -> Iterator[ClusterExecutor]:
    """Yield an executor for `executor=` that runs on the cluster whose scheduler is at `address`.

    Raises ClusterError if the scheduler does not answer, or has no worker, within `timeout` seconds, or if
    any of its machines lacks this release of ctwzip. Leaving the context abandons unfinished work.
    """
    if not address:  # Dask would start a cluster of its own
        raise ClusterError("the address of the Dask scheduler is empty")
    try:
        client = distributed.Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        reason = error.__cause__ or error
        raise ClusterError(f"cannot reach the Dask scheduler at {address!r}: {reason}") from error
    with _without_noise(client), closing(client):
        workers = _count_threads(client, address, timeout)
        _check_versions(client)
        yield ClusterExecutor(client, address, workers)
