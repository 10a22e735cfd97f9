"""Complete the archives that are still open when Python exits.

Their destructors come too late: by then imports fail, and the modules that coding needs may be emptied.
"""

import atexit
import contextlib
import gc
import io
import os
import weakref
from collections.abc import Callable

_completions: weakref.WeakKeyDictionary[io.IOBase, tuple[weakref.WeakMethod[Callable[[], None]], object]]
_completions = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):  # they are the parent's to complete
    os.register_at_fork(after_in_child=_completions.clear)


def complete_at_exit(file: io.IOBase, complete: Callable[[], None], needs: object) -> None:
    """Call `complete`, a method of `file`, if the file is open at exit. This keeps neither alive.

    It does keep alive what closing `needs`. Were that garbage too, its files might be closed first.
    """
    _completions[file] = weakref.WeakMethod(complete), needs


def forget(file: io.IOBase) -> None:
    _completions.pop(file, None)


def _flush_wrappers(file: io.IOBase) -> None:
    """Push down what the buffers above a file hold, whoever made them."""
    for wrapper in gc.get_referrers(file):
        if isinstance(wrapper, io.TextIOWrapper):
            wrapper.reconfigure(write_through=True)  # this flushes too
        elif isinstance(wrapper, io.BufferedWriter):
            _flush_wrappers(wrapper)
            wrapper.flush()


@atexit.register
def _complete_all() -> None:
    with contextlib.ExitStack() as steps:  # one file's failure must not cost the others their data
        for file, (method, _) in list(_completions.items()):
            if not file.closed and (complete := method()):
                steps.callback(complete)
                steps.callback(_flush_wrappers, file)
