"""Read a file around its holes: stretches that read as zeros, and take no room on the disk."""

import errno
import os
from collections.abc import Iterator

from ctwzip.files.channel import Channel
from ctwzip.files.errors import errors_naming

MAX_EXTENTS = 1 << 18  # their list must fit the headers that a reader allows a member of a tar

_READ_SIZE = 1 << 20
_PAGE = 4096  # a file within one has no hole worth asking for


def data_extents(file: Channel) -> list[range]:
    """The stretches between the holes. Where those would be too many, the shorter holes count as data."""
    if file.status.st_size <= _PAGE:
        return [range(file.status.st_size)]
    extents: list[range] = []
    shortest_hole = 1
    for extent in _stretches(file, file.status.st_size):
        _append(extents, extent, shortest_hole)
        while len(extents) > MAX_EXTENTS:
            shortest_hole *= 2
            many, extents = extents, []
            for each in many:
                _append(extents, each, shortest_hole)
    return extents


def read_extents(file: Channel, extents: list[range]) -> Iterator[tuple[int, bytes]]:
    """Yield pieces of them, each after its place in the file. It ends early if the file has shrunk."""
    for extent in extents:
        with errors_naming(file.name):
            position = file.seek(extent.start)
        while position < extent.stop:
            if not (data := file.read(min(extent.stop - position, _READ_SIZE))):
                return
            yield position, data
            position += len(data)


def _stretches(file: Channel, size: int) -> Iterator[range]:
    stop = 0
    try:
        while stop < size and (start := file.seek(stop, os.SEEK_DATA)) < size:
            stop = min(file.seek(start, os.SEEK_HOLE), size)
            if stop <= start:  # a file system that takes any seek for a plain one
                stop = size
            yield range(start, stop)
    except (AttributeError, OSError) as error:
        # ENXIO says that a hole runs to the end. Anything else, that the system cannot tell.
        if getattr(error, "errno", None) != errno.ENXIO:
            yield range(stop, size)


def _append(extents: list[range], extent: range, shortest_hole: int) -> None:
    if extents and extent.start - extents[-1].stop < shortest_hole:
        extent = range(extents.pop().start, extent.stop)
    extents.append(extent)
