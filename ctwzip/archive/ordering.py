"""Put files in an order in which like meets like, since a model learns from what came just before."""

import os
import stat

from ctwzip.archive.tree import Item

# A compiled module repeats the names and strings of its source, so the two should share a block.
_GROUPED_WITH = {".pyc": ".py"}


def in_packing_order(items: list[Item]) -> list[Item]:
    """Take items sorted by name.

    Files are grouped by their suffix. Within a group they keep their order, since neighbours in a tree are
    alike. But a file follows the first of its name, which is often another version of it.

    Folders come last: tar sets a folder's mode and time once it moves on to another, and a later file would
    spoil the time or find no right to write. Symbolic links stay behind their folders, because GNU tar makes
    some only at the very end, and must know by then which folder to wait with.
    """
    first_of_name: dict[str, int] = {}

    def key(numbered: tuple[int, Item]) -> tuple[int, str, int]:
        number, item = numbered
        if stat.S_ISREG(item.status.st_mode):
            name = os.path.basename(item.name)
            suffix = os.path.splitext(name)[1].lower()
            return 0, _GROUPED_WITH.get(suffix, suffix), first_of_name.setdefault(name, number)
        return 1, "", number

    return [item for _, item in sorted(enumerate(items), key=key)]
