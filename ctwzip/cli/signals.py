"""Die by a signal as a Unix filter does, at once, and leave no temporary file."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from ctwzip.files.temporary import remove_temporary_files, temporary_files_lock

_SIGPIPE: int | None = getattr(signal, "SIGPIPE", None)
_FATAL = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
_CONTROL_C_EXIT = 0xC000013A - (1 << 32)  # the status by which Windows reports an interrupted process
_POLL_SECONDS = 0.2  # a signal need not interrupt a wait on every system


def restore_defaults() -> None:
    """Undo Python's turning of Ctrl-C and of a closed pipe into exceptions."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if _SIGPIPE is not None:
        signal.signal(_SIGPIPE, signal.SIG_DFL)


def run_guarded(work: Callable[[], int]) -> int:
    """Run `work` on a thread of its own: only an idle main thread is sure to hear a signal at once."""
    for number in _FATAL:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: _die_by(number))
    if _SIGPIPE is not None:
        signal.signal(_SIGPIPE, signal.SIG_IGN)
    outcome: list[int | BaseException] = []

    def attempt() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt)
    try:
        thread.start()
    except RuntimeError:  # a limit on threads or on memory
        attempt()
    while thread.is_alive():
        thread.join(_POLL_SECONDS)
    if isinstance(outcome[0], BrokenPipeError) and _SIGPIPE is not None:
        _die_by(_SIGPIPE)
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _die_by(number: int) -> NoReturn:
    with temporary_files_lock:
        remove_temporary_files()
        if sys.platform == "win32":  # where no process dies by a signal
            os._exit(_CONTROL_C_EXIT)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # the first process of a container survives its own signal
