"""Search a damaged archive for the groups that its intact recovery records tell of."""

import collections
import contextlib
import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from ctwzip.coding.varint import unpack_varint
from ctwzip.container.frame import CHECKSUM_SIZE, CRC_OF_A_RECORD, MAGIC
from ctwzip.container.groups import MAX_GROUP_SIZE, Group
from ctwzip.container.records import MARK_TAG, RECOVERY_TAGS, Content, Mark, Recovery, peek_record
from ctwzip.container.source import Source
from ctwzip.errors import CTWError

_WINDOW = 1 << 16
_LONGEST_RECORD = 1 << 10
_HEAD = re.compile(b"%b[%b]" % (MAGIC, re.escape(bytes([MARK_TAG, *RECOVERY_TAGS]))))


class Survey(NamedTuple):
    claims: collections.Counter[tuple[int, Group]]  # how many records say that this group starts there
    marks: dict[int, int]  # their shares, by position


def survey(read: Callable[[int, int], bytes], length: int) -> Survey:
    """`read` takes a position and a size. A file with no record in reach of its start is given up."""
    found = Survey(collections.Counter(), {})
    for start in range(0, length, _WINDOW):
        if start > 2 * MAX_GROUP_SIZE and not any(found):
            break
        window = read(start, _WINDOW + _LONGEST_RECORD)
        for head in _HEAD.finditer(window, 0, _WINDOW + len(MAGIC)):
            position = start + head.start()
            content = content_of(window[head.start() : head.start() + _LONGEST_RECORD])
            if isinstance(content, Mark):
                found.marks[position] = content.share
            elif (
                isinstance(content, Recovery) and (first := content.set_start(position)) >= content.group.size
            ):
                found.claims[first - content.group.size, content.group] += 1
    return found


def content_of(record: bytes) -> Content | None:
    """That of the record at the start of these bytes, if it is intact."""
    length = unpack_varint(record, len(MAGIC) + 1, 2)
    if length is None or zlib.crc32(record[: sum(length) + CHECKSUM_SIZE]) != CRC_OF_A_RECORD:
        return None  # far sooner than below, which matters in a file full of false starts
    source = Source()
    source.buffer += record
    with contextlib.suppress(CTWError):
        return peek_record(source).content
    return None
