"""Take any buffer of a caller's as bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


def as_bytes(data: ReadableBuffer) -> memoryview:
    """View any buffer as its bytes, whatever its shape and item size."""
    dtype = getattr(data, "dtype", None)
    if getattr(dtype, "hasobject", False):
        raise TypeError(f"an array of dtype {dtype} holds references to its items, and not their bytes")
    try:
        view = memoryview(data)
    except ValueError:
        if dtype is None:
            raise
        return memoryview(data.tobytes())  # type: ignore[attr-defined]  # numpy lends no buffer of dates
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
