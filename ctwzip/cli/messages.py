"""Lines for the user, on stderr."""

import os
import sys

from ctwzip.errors import CTWError
from ctwzip.tables import printable

# What a command may meet through no fault of its own. ImportError is how a library fails to fit in memory.
FAILURES = (CTWError, OSError, MemoryError, ImportError)


def say(line: str, prefix: str = "ctwzip: ") -> None:
    if sys.stderr is not None:
        print(prefix + printable(line), file=sys.stderr, flush=True)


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
    return sys.stderr is not None and sys.stderr.isatty()
