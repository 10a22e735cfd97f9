"""Wait for a pipe's next bytes without holding back the work that is done meanwhile."""

import sys
from collections.abc import Callable

_POLL_SECONDS = 0.02


def while_starved(file: object, tend: Callable[[], bool]) -> None:
    """Call `tend` now and then for as long as reading `file` would block, or until it returns False."""
    seconds = 0.0
    while _would_block(file, seconds) and tend():
        seconds = _POLL_SECONDS


def _would_block(file: object, seconds: float) -> bool:
    """Whether no input comes within `seconds`. False too where the file cannot tell."""
    try:
        return not _has_input(file.fileno(), seconds)  # type: ignore[attr-defined]
    except (AttributeError, OSError, TypeError, ValueError):
        return False


if sys.platform == "win32":

    def _has_input(descriptor: int, seconds: float) -> bool:
        """Windows can look into a pipe, but not wait for one."""
        import _winapi
        import msvcrt
        import time

        due, pause = time.monotonic() + seconds, 1e-4
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
            if time.monotonic() >= due:
                return False
            time.sleep(pause)
            pause *= 2
        return True

else:

    def _has_input(descriptor: int, seconds: float) -> bool:
        import select

        poll = select.poll()
        poll.register(descriptor, select.POLLIN)
        return bool(poll.poll(1000 * seconds))
