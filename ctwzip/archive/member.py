"""A member of a tar: a file, a folder or a link, as the index and the listing know it."""

import stat
import sys
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["file", "folder", "symlink", "hardlink", "fifo", "chardev", "blockdev"]

# Tar's type flags, which the index uses too.
KINDS: dict[bytes, Kind] = {
    b"0": "file",
    b"1": "hardlink",
    b"2": "symlink",
    b"3": "chardev",
    b"4": "blockdev",
    b"5": "folder",
    b"6": "fifo",
}
TYPE_FLAGS = {kind: flag for flag, kind in KINDS.items()}
FILE_TYPES: dict[Kind, int] = {
    "file": stat.S_IFREG,
    "symlink": stat.S_IFLNK,
    "chardev": stat.S_IFCHR,
    "blockdev": stat.S_IFBLK,
    "folder": stat.S_IFDIR,
    "fifo": stat.S_IFIFO,
}
LONGEST_PATH = 4095  # that Linux takes
SECTOR = 512  # the unit of a tar, which calls it a block

# A tar's names are bytes. These turn any of them into a str and back, as `os` does on POSIX.
NAME_CODEC = (sys.getfilesystemencoding(), "surrogateescape")


class Member(NamedTuple):
    name: str  # a folder's has no slash at the end
    kind: Kind
    size: int  # of a file, its holes included; otherwise 0
    mode: int  # the twelve permission bits
    mtime: int  # whole seconds since 1970
    target: str  # of a link; otherwise ""
    offset: int  # of its first header in the tar


def sectors(size: int) -> int:
    """How many hold so many bytes."""
    return -(-size // SECTOR)


def plain_name(name: str) -> str:
    """The one spelling of a name by which members are looked up: `./a//b/` and `/a/b` are `a/b`."""
    return "/".join(part for part in name.split("/") if part not in ("", "."))
