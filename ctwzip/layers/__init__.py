"""Layers: reversible steps between a block's original bytes and its method.

    original --unwrapping--> plain --copies--> new --photographs--> --arrays--> the rest --method--> code

Each is FROZEN as far as `join` goes. What `split` is asked to take out is the policy's choice.
"""

import functools
import importlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any, cast

from ctwzip.container.steps import ARRAYS, COPIES, PHOTOGRAPHS, UNWRAPPING, Step
from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.layers.base import Layer
from ctwzip.layers.unwrapping import base as ids
from ctwzip.layers.unwrapping.base import Unwrapper

# The registries. Layers are in the order in which a block passes them. Each is imported on first use, for a
# quick start.
LAYERS = {
    UNWRAPPING: "unwrapping.layer:Unwrapping",
    COPIES: "copies.layer:Copies",
    PHOTOGRAPHS: "jpeg.layer:Photographs",
    ARRAYS: "arrays.layer:Arrays",
}
UNWRAPPERS = {
    ids.DEFLATE: "deflate.unwrapper:Deflate",
    ids.PNG_CHUNKS: "png.chunks:Chunks",
    ids.PNG_ROWS: "png.rows:Rows",
    ids.APNG_CHUNKS: "png.chunks:FrameChunks",
    ids.BASE64: "base64.unwrapper:Base64",
    ids.ASCII85: "base64.unwrapper:Ascii85",
    ids.JPEG: "jpeg.finder:Jpeg",
}


@functools.cache
def _load(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


class Unwrappers(dict[int, Unwrapper]):
    """An instance of each, made when it is first wanted."""

    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self._arguments = room, advance

    def __missing__(self, number: int) -> Unwrapper:
        return self.setdefault(number, _load(UNWRAPPERS[number])(*self._arguments))


def layer_of(number: int) -> type[Layer]:
    if number not in LAYERS:
        raise UnsupportedError(f"layer {number} needs a newer ctwzip")
    return cast(type[Layer], _load(LAYERS[number]))


def memory_needed(steps: Sequence[Step], method_memory: int, is_borrowing: bool = False) -> int:
    """Bound a block's memory in either direction. The stages take turns, but each holds on to its input."""
    stages = [layer_of(step.layer).memory(step) for step in steps]
    if any(first.layer >= second.layer for first, second in itertools.pairwise(steps)):
        raise CorruptError("a block's layers are out of order")
    if is_borrowing:  # its own bytes must be told from the others
        stages = [
            stage + 2 * step.size * (step.layer == COPIES) for stage, step in zip(stages, steps, strict=True)
        ]
    held = [0, *itertools.accumulate(step.size for step in steps)]
    return max(map(sum, zip([*held[1:], held[-1]], [*stages, method_memory], strict=True)))
