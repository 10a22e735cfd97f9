"""What the public functions do with the arguments that they share."""

import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn, TypeAlias

from ctwzip.files.errors import OnError, Refusal

Name: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Observer(NamedTuple):
    """Who hears how packing or unpacking goes."""

    on_error: OnError  # of a file that failed
    on_notice: Callable[[str], object] = warnings.warn  # of metadata that is not kept, which is no failure
    on_member: Callable[[str], object] = lambda name: None  # of each one that is done
    on_lost: OnError = lambda error: None  # of each one that damage has taken, which is raised in the end


def as_names(names: Name | Iterable[Name]) -> list[str]:
    """One name is not taken for a list of its letters."""
    return [
        os.fsdecode(name) for name in ([names] if isinstance(names, str | bytes | os.PathLike) else names)
    ]


def status_of(file: Any) -> list[os.stat_result]:
    """That of the file on disk behind a file object, if there is one."""
    try:
        return [os.fstat(file.fileno())]
    except (AttributeError, OSError):
        return []


def fail(error: Exception) -> NoReturn:
    """The default `on_error`. In a traceback, the message itself must name the file."""
    if isinstance(error, Refusal) and error.filename is not None:
        error.args = (f"{error.filename}: {error}",)
    raise error
