"""Tell the objects that a forked child inherits that they are copies."""

import os
import weakref
from typing import Protocol


class Inheritable(Protocol):
    def _after_fork(self) -> None:
        """Runs in the child, where only the forking thread lives on: any other's lock stays held for ever."""


_objects: weakref.WeakSet[Inheritable] = weakref.WeakSet()
notice_forks = _objects.add


def _tell_all() -> None:
    for each in list(_objects):
        each._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_tell_all)
