"""A sample that primes the model."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ctwzip.errors import LimitError

MAX_DICTIONARY_SIZE = 16 << 20
MAX_REMEMBERED = 4

Result = TypeVar("Result")


class Dictionary:
    """Sample data that primes the model. Keep one for many small records: it primes only once.

    Threads may share it, and it can be pickled.
    """

    __module__ = "ctwzip"  # so that a pickle holds the public name

    def __init__(self, data: bytes) -> None:
        self._data = bytes(memoryview(data))
        if len(self._data) > MAX_DICTIONARY_SIZE:
            raise LimitError(f"a dictionary may hold {MAX_DICTIONARY_SIZE >> 20} MiB at most")
        self._id = hashlib.sha256(self._data).digest()[:4]
        self._remembered: dict[Hashable, Any] = {}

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


def remembered(dictionary: Dictionary, key: Hashable, work: Callable[[], Result]) -> Result:
    """Do `work` once for this dictionary and key.

    There is no lock, which a fork could inherit held: threads that race repeat the work, and agree.
    """
    known = dictionary._remembered
    if key not in known:
        known = {**dict(list(known.items())[1 - MAX_REMEMBERED :]), key: work()}
        dictionary._remembered = known
    return cast(Result, known[key])
