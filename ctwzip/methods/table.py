"""Look up a recipe's method and run it."""

from collections.abc import Callable

from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.methods.dictionary import Dictionary
from ctwzip.methods.recipe import STORED, Encoded, Progress, Recipe


def check(recipe: Recipe) -> None:
    """Raise UnsupportedError unless this release knows the method and its parameter."""
    if recipe != (STORED, 0):
        raise UnsupportedError(f"method {recipe.method} needs a newer ctwzip")


def describe(recipe: Recipe) -> str:
    """Name a recipe for people."""
    return "stored"


def memory_needed(recipe: Recipe, size: int, dictionary_size: int = 0) -> int:
    """Bound the bytes that coding one block takes in either direction, its input and output included."""
    return 2 * size


def recipe_within(recipe: Recipe, memory: int, size: int, dictionary_size: int = 0) -> Recipe:
    """Give `recipe` the largest table with which a block needs at most `memory`, or raise LimitError."""
    return recipe


def prepare(recipe: Recipe, decoding: bool, on_compile: Callable[[], None] | None = None) -> None:
    """Load the recipe's kernel now rather than on first use. `on_compile` hears of a slow first run."""


def encode(
    recipe: Recipe, data: bytes, dictionary: Dictionary | None = None, progress: Progress | None = None
) -> Encoded:
    """Code one block. The payload is never longer than `data`. Safe in threads, and releases the GIL."""
    return Encoded(Recipe(STORED, 0), data, 8.0 * len(data))


def decode(
    recipe: Recipe,
    payload: bytes,
    size: int,
    dictionary: Dictionary | None = None,
    progress: Progress | None = None,
) -> bytes:
    """Return `size` bytes or raise CorruptError. A bad payload may give wrong bytes: check them."""
    if len(payload) != size:
        raise CorruptError("a stored block's sizes differ")
    return payload
