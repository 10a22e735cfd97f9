"""docs/methods/members.md: the index of a tar's members."""

import bz2
import re
from typing import NamedTuple

from tests.reference.fields import Fields, require

PURPOSE = 2
KINDS = ("file", "hardlink", "symlink", "chardev", "blockdev", "folder", "fifo")


class Member(NamedTuple):
    name: bytes
    kind: str
    size: int
    mode: int
    mtime: int
    target: bytes
    offset: int


def members(payload, stream_size):
    pages, found, offset = Fields(payload), [], 0
    while pages.left:
        name = b""
        for ending, target, kind, shared, size, extra, mode, mtime in rows(pages.take(pages.integer(4))):
            name = name[: number(shared, 0, 255)] + ending
            require(re.fullmatch(b"[0-6]", kind), "a kind is unknown")
            size = number(size, 0)
            found.append(
                Member(name, KINDS[int(kind)], size, number(mode, 0, 4095), number(mtime), target, offset)
            )
            span = 1 + (size + 511) // 512 + number(extra)
            require(span >= 1, "a span is empty")
            offset += 512 * span
    require(found and offset == stream_size, "the spans do not add up to the stream")
    return found


def rows(page):
    decompressor = bz2.BZ2Decompressor()
    try:
        text = decompressor.decompress(page, 2**20 + 1)
    except OSError:
        text = b""
    require(decompressor.eof and not decompressor.unused_data, "a page is not one bzip2 stream")
    require(len(text) <= 2**20, "a page is too long")
    fields = text.split(b"\0")
    require(len(fields) % 8 == 0, "the fields make no eight columns")
    count = len(fields) // 8
    return [fields[row::count] for row in range(count)]


def number(field, lowest=-(2**63), highest=2**63 - 1):
    require(re.fullmatch(rb"-?[0-9]+", field) and len(field) <= 20, "a number is malformed")
    require(lowest <= int(field) <= highest, "a number is out of range")
    return int(field)
