"""Tell the layers what a caller's array holds."""

import re
import sys

from ctwzip.layers.base import Items

_KINDS = {"i": "bhilqn", "u": "BHILQN", "f": "efd"}  # NumPy's letter for each of the `struct` module's
_NATIVE = "<" if sys.byteorder == "little" else ">"


def items_of(data: object) -> Items | None:
    """Return the item type and the shape of an array. A plain string of bytes has neither."""
    interface = getattr(data, "__array_interface__", None)
    if interface is not None:
        item_type, shape = interface["typestr"], tuple(interface["shape"])
    else:
        view = memoryview(data)  # type: ignore[arg-type]
        item_type, shape = _item_type(view), view.shape or ()
    return None if item_type is None or (item_type == "|u1" and len(shape) < 2) else Items(item_type, shape)


def _item_type(view: memoryview) -> str | None:
    for kind, letters in _KINDS.items():
        if found := re.fullmatch(f"([@=<>!]?)[{letters}]", view.format):
            order = {"<": "<", ">": ">", "!": ">"}.get(found[1], _NATIVE)
            return f"{order if view.itemsize > 1 else '|'}{kind}{view.itemsize}"
    return None
