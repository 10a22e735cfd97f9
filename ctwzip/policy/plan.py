"""How a stream is compressed."""

from typing import NamedTuple

from ctwzip.methods import Recipe


class Plan(NamedTuple):
    """How to compress. With the dictionary, it alone decides the archive's bytes."""

    recipe: Recipe
    block_size: int
    window: int = 0  # the bytes of earlier blocks that can be copied from
    shortest_copy: int = 0  # 0 for no copies
    recompresses: bool = False
    models_arrays: bool = False
