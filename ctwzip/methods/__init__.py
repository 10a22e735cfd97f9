"""The append-only table of methods. A method codes bytes, and `policy` says which one does, and how."""

import functools
import importlib
from typing import cast

from ctwzip.errors import UnsupportedError
from ctwzip.methods.base import (
    BEST,
    DEFAULT,
    EXTREME,
    FAST,
    LINES,
    MAX_DEPTH,
    SORTING,
    STORED,
    STRONG,
    TEXTBOOK,
    WORDS,
    Encoded,
    Method,
    Recipe,
)

__all__ = ["BEST", "DEFAULT", "EXTREME", "FAST", "LINES", "SORTING", "STORED", "STRONG", "TEXTBOOK", "WORDS"]
__all__ += ["MAX_DEPTH", "Encoded", "Method", "Recipe"]

# The module that has each in its own METHODS. It is imported on first use, for a quick start.
HOMES = {
    STORED: "stored",
    TEXTBOOK: "textbook.method",
    **dict.fromkeys((FAST, DEFAULT, STRONG), "engine.method"),
    SORTING: "sorting.method",
    **dict.fromkeys((LINES, BEST, EXTREME), "forest.method"),
    WORDS: "words.method",
}


@functools.cache
def _load(number: int) -> Method:
    return cast(Method, importlib.import_module(f"{__name__}.{HOMES[number]}").METHODS[number])


def method_of(recipe: Recipe) -> Method:
    if recipe.method not in HOMES or recipe.parameter not in _load(recipe.method).parameters:
        raise UnsupportedError(
            f"method {recipe.method} with parameter {recipe.parameter} needs a newer ctwzip"
        )
    return _load(recipe.method)


def memory_needed(recipe: Recipe, size: int, dictionary_size: int = 0) -> int:
    return method_of(recipe).memory_needed(recipe.parameter, size, dictionary_size)
