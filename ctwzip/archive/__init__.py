"""Folders as archives: pack them into a compressed tar, list its members, and read or unpack some."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctwzip.archive.archive import Archive
    from ctwzip.archive.member import Member
    from ctwzip.archive.packing import pack

__all__ = ["Archive", "Member", "pack"]

# Imported on first use: the command enters this package whenever it compresses, to watch for a tar.
_MODULES = {"Archive": "archive", "Member": "member", "pack": "packing"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
