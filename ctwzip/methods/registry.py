"""Look up a recipe's method and run it."""

from ctwzip.errors import LimitError, UnsupportedError
from ctwzip.methods.base import (
    BEST,
    DEFAULT,
    EXTREME,
    FAST,
    LINES,
    NO_CONTEXT,
    SORTING,
    STORED,
    STRONG,
    TEXTBOOK,
    WORDS,
    Context,
    Encoded,
    Method,
    Recipe,
)
from ctwzip.methods.engine import Engine
from ctwzip.methods.forest import Best, Forest, Lines
from ctwzip.methods.sorting import Sorting
from ctwzip.methods.stored import Stored, as_stored
from ctwzip.methods.textbook import Textbook
from ctwzip.methods.words import Words
from ctwzip.native.chunked import Progress

_DEFAULT = Engine(DEFAULT, "default", shortest_copy=512, uses_substreams=False)
_STRONG = Engine(STRONG, "strong", shortest_copy=1024, uses_substreams=False)
METHODS: dict[int, Method] = {
    STORED: Stored(),
    TEXTBOOK: Textbook(),
    FAST: Engine(FAST, "fast", shortest_copy=64, uses_substreams=True),
    DEFAULT: _DEFAULT,
    STRONG: _STRONG,
    SORTING: Sorting(),
    LINES: Lines(LINES, "lines", shortest_copy=1024, stand_in=_DEFAULT),
    BEST: Best(BEST, "best", shortest_copy=1024, stand_in=_STRONG),
    EXTREME: Forest(EXTREME, "extreme", shortest_copy=4096, stand_in=_STRONG),
    WORDS: Words(stand_in=_DEFAULT),
}


def _method(recipe: Recipe) -> Method:
    if recipe.method not in METHODS or recipe.parameter not in METHODS[recipe.method].parameters:
        raise UnsupportedError(
            f"method {recipe.method} with parameter {recipe.parameter} needs a newer ctwzip"
        )
    return METHODS[recipe.method]


def check(recipe: Recipe) -> None:
    """Raise UnsupportedError unless this release knows the method and its parameter."""
    _method(recipe)


def describe(recipe: Recipe) -> str:
    """Name a recipe for people."""
    return _method(recipe).describe(recipe.parameter)


def memory_needed(recipe: Recipe, size: int, dictionary_size: int = 0) -> int:
    """Bound the bytes that coding one block takes in either direction, its input and output included."""
    return _method(recipe).memory_needed(recipe.parameter, size, dictionary_size)


def fitted(recipe: Recipe, size: int) -> Recipe:
    """Return the most that `encode` takes of `recipe`, for a block and a dictionary of `size` together."""
    return Recipe(recipe.method, _method(recipe).fitted(recipe.parameter, size))


def frugal(recipe: Recipe) -> Recipe:
    """Return the recipe that stands in where memory is too short for this one. It may be the same."""
    method = _method(recipe)
    return recipe._replace(method=method.stand_in.method) if isinstance(method, Forest) else recipe


def recipe_within(recipe: Recipe, memory: int, size: int, dictionary_size: int = 0) -> Recipe:
    """Give `recipe` the largest table with which a block needs at most `memory`, or raise LimitError."""
    method = _method(recipe)
    if isinstance(method, Forest) and not method.fits(memory, size, dictionary_size):
        recipe = frugal(recipe)
    for parameter in _method(recipe).choices(recipe.parameter):
        candidate = Recipe(recipe.method, parameter)
        needed = memory_needed(candidate, size, dictionary_size)
        if needed <= memory:
            return candidate
    raise LimitError(f"blocks of {size} bytes need at least {-(-needed >> 20)} MiB of memory")


def encode(
    recipe: Recipe, data: bytes, context: Context = NO_CONTEXT, progress: Progress | None = None
) -> Encoded:
    """Code one block. The payload is never longer than `data`. Safe in threads, and releases the GIL."""
    method, data = _method(recipe), bytes(data)
    return (method.encode(recipe.parameter, data, context, progress) if data else None) or as_stored(data)


def decode(
    recipe: Recipe,
    payload: bytes,
    size: int,
    context: Context = NO_CONTEXT,
    progress: Progress | None = None,
) -> bytes:
    """Return `size` bytes or raise CorruptError. A bad payload may give wrong bytes: check them."""
    return _method(recipe).decode(recipe.parameter, bytes(payload), size, context, progress)
