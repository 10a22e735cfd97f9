"""Turns a missing optional library into an error that says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ctwzip.errors import CTWError


class MissingExtraError(CTWError, ImportError):
    """An optional library is absent or too old."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Guard the imports that one of the package's extras provides."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(f'{error}; install it with: pip install "ctwzip[{extra}]"') from error
