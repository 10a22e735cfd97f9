"""A sample that primes the model."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ctwzip.buffers import as_bytes

MAX_PRIMER_SIZE = 16 << 20  # the most that a model reads
MAX_REMEMBERED = 8

Result = TypeVar("Result")


class Dictionary:
    """Data that primes the model, and is copied from. Keep one for many small records: it primes only once.

    Threads may share it, and it can be pickled.
    """

    __module__ = "ctwzip"  # so that a pickle holds the public name

    def __init__(self, data: bytes) -> None:
        self._data = data if type(data) is bytes else bytes(as_bytes(data))
        self._id = hashlib.sha256(self._data).digest()[:4]
        self._remembered: dict[Hashable, Any] = {}
        self._is_kept = True

    @property
    def data(self) -> bytes:
        return self._data

    @property
    def id(self) -> bytes:
        """What archives name it by: the first four bytes of its SHA-256."""
        return self._id

    def __reduce__(self) -> tuple[type["Dictionary"], tuple[bytes]]:
        return Dictionary, (self.data,)

    def __repr__(self) -> str:
        return f"<ctwzip.Dictionary {self.id.hex()}, {len(self.data)} bytes>"


def use_once(dictionary: Dictionary) -> None:
    """Say that nobody keeps this dictionary for later, so that no large model is remembered for it."""
    dictionary._is_kept = False


def is_kept(dictionary: Dictionary) -> bool:
    return dictionary._is_kept


def remembered(dictionary: Dictionary, key: Hashable, work: Callable[[], Result]) -> Result:
    """Do `work` once for this dictionary and key.

    There is no lock, which a fork could inherit held: threads that race repeat the work, and agree.
    """
    known = dictionary._remembered
    if key not in known:
        known = {**dict(list(known.items())[1 - MAX_REMEMBERED :]), key: work()}
        dictionary._remembered = known
    return cast(Result, known[key])


def largest_primer(dictionary: Dictionary | None) -> int:
    """The most of a dictionary that a model reads."""
    return min(len(dictionary.data), MAX_PRIMER_SIZE) if dictionary else 0
