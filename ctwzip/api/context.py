"""Tell the methods what a caller's array holds."""

import re
import sys

from ctwzip.methods import NO_CONTEXT, Context

_KINDS = {"i": "bhilqn", "u": "BHILQN", "f": "efd"}  # NumPy's letter for each of the `struct` module's
_NATIVE = "<" if sys.byteorder == "little" else ">"


def context_of(data: object) -> Context:
    """Return the item type and the shape of an array. A plain string of bytes has neither."""
    interface = getattr(data, "__array_interface__", None)
    if interface is not None:
        item_type, shape = interface["typestr"], tuple(interface["shape"])
    else:
        view = memoryview(data)  # type: ignore[arg-type]
        item_type, shape = _item_type(view), view.shape or ()
    if item_type is None or (item_type == "|u1" and len(shape) < 2):
        return NO_CONTEXT
    return Context(item_type=item_type, shape=shape)


def _item_type(view: memoryview) -> str | None:
    for kind, letters in _KINDS.items():
        if found := re.fullmatch(f"([@=<>!]?)[{letters}]", view.format):
            order = {"<": "<", ">": ">", "!": ">"}.get(found[1], _NATIVE)
            return f"{order if view.itemsize > 1 else '|'}{kind}{view.itemsize}"
    return None
