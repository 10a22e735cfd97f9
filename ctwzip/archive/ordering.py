"""Put files in an order in which like meets like, since a model learns from what came just before."""

import os
import stat

from ctwzip.archive.tree import FoundFile
from ctwzip.files.attributes import ACCESS_ACL

# A compiled module repeats the names and strings of its source, so the two should share a block.
_GROUPED_WITH = {".pyc": ".py"}
_IMPLIED_FOLDER = stat.S_IFDIR | 0o755  # what tar makes for a file whose folder it has not met
_HEAD, _FILES, _SECTIONS, _REST, _LAST = range(5)


def in_packing_order(found: list[FoundFile]) -> list[FoundFile]:
    """Take them sorted by name.

    Files are grouped by their suffix. Within a group they keep their order, since neighbours in a tree are
    alike. But a file follows the first of its name, which is often another version of it.

    tar sets a folder's mode and time once it moves on to another, and a later file would spoil the time or
    find no right to write. So a folder whose files are scattered must come after them, and until then it
    stands open to all. That suits only a folder that is open anyway. Any other heads a section of the tar,
    which holds all that is below it, and nothing else.

    Symbolic links stay behind their folders, because GNU tar makes some only at the very end, and must know
    by then which folder to wait with.
    """
    first_of_name: dict[str, int] = {}
    sections: list[tuple[str, tuple[int, ...]]] = [("", ())]  # those around a file: prefix and key
    keys = []
    for number, file in enumerate(found):
        while not file.name.startswith(sections[-1][0]):
            sections.pop()
        section, mode = sections[-1][1], file.status.st_mode
        if stat.S_ISREG(mode):
            base = os.path.basename(file.name)
            suffix = os.path.splitext(base)[1].lower()
            group = _GROUPED_WITH.get(suffix, suffix)
            keys.append(((*section, _FILES), group, first_of_name.setdefault(base, number), number))
        elif file.name == os.curdir:  # tar never makes it, and sees nothing as lying below it
            keys.append(((_LAST,), "", 0, number))
        elif stat.S_ISDIR(mode) and (mode != _IMPLIED_FOLDER or ACCESS_ACL in file.attributes):
            sections.append((f"{file.name}/", section := (*section, _SECTIONS, number)))
            keys.append(((*section, _HEAD), "", 0, number))
        else:
            keys.append(((*section, _REST), "", 0, number))
    return [found[key[-1]] for key in sorted(keys)]
