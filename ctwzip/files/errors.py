"""Errors that name the file they concern."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeAlias

from ctwzip.errors import CTWError

# Hears of a file that failed. The work goes on with the others, unless it raises.
OnError: TypeAlias = Callable[[Exception], object]


class Refusal(CTWError):
    """ctwzip will not do this to a file. `name` is for a file other than the input."""

    def __init__(self, cause: str, name: str | None = None) -> None:
        super().__init__(cause)
        self.filename = name


@contextlib.contextmanager
def errors_naming(name: str) -> Iterator[None]:
    """Make a system error name the file as the user knows it."""
    try:
        yield
    except OSError as error:
        error.filename = name
        raise
