"""Lines for the user, on stderr."""

import contextlib
import os
import sys
from collections.abc import Iterator

from ctwzip.errors import CTWError
from ctwzip.files.system import is_terminal
from ctwzip.tables import printable

# What a command may meet through no fault of its own. ImportError is how a library fails to fit in memory.
FAILURES = (CTWError, OSError, MemoryError, ImportError)


def say(line: str, prefix: str = "ctwzip: ") -> None:
    with on_stderr():
        if sys.stderr is not None:
            print(prefix + printable(line), file=sys.stderr, flush=True)


@contextlib.contextmanager
def on_stderr() -> Iterator[None]:
    """A full disk, a closed pipe or a lost terminal on stderr ends the messages, and no work."""
    try:
        yield
    except OSError:
        sys.stderr = None  # or Python would try the text again at exit, and change the exit status


def explain(error: BaseException, name: str | None = None) -> str:
    """Name the file and the cause. An error that knows its own file overrules `name`."""
    filename = getattr(error, "filename", None)
    if isinstance(filename, str | bytes):
        name = os.fsdecode(filename)
    if isinstance(error, MemoryError):
        cause = "out of memory"
    else:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
    return cause if name is None else f"{name}: {cause}"


def on_terminal() -> bool:
    return sys.stderr is not None and is_terminal(sys.stderr.fileno())
