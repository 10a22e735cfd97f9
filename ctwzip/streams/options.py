"""Check the options that users give, and resolve them."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from ctwzip import methods
from ctwzip.container.records import MAX_BLOCK_SIZE
from ctwzip.errors import LimitError
from ctwzip.methods import Dictionary, Recipe
from ctwzip.streams.levels import DEFAULT_LEVEL, LEVELS, TEXTBOOK_BLOCK_SIZE, TEXTBOOK_DEPTH, choose_level
from ctwzip.streams.sizes import format_need, format_size

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from _typeshed import ReadableBuffer

DEFAULT_MEMLIMIT = 2 << 30
MAX_THREADS = 1 << 12
MODELS = ("default", "textbook")


class DecodeOptions(TypedDict, total=False):
    """The keyword arguments of both directions. None always means the default."""

    dictionary: Dictionary | ReadableBuffer | None
    threads: int | None
    executor: Executor | None
    memlimit: int | None


class TuningOptions(DecodeOptions, total=False):
    """Those of compression, beside the level."""

    model: Literal["default", "textbook"] | None
    depth: int | None
    block_size: int | None
    memory: int | None


class EncodeOptions(TuningOptions, total=False):
    level: int | None


class Settings(NamedTuple):
    """What both directions need."""

    dictionary: Dictionary | None
    threads: int | None
    executor: Executor | None
    memlimit: int | None

    @property
    def dictionary_size(self) -> int:
        return 0 if self.dictionary is None else len(self.dictionary.data)

    def admit_encoding(self, recipe: Recipe, size: int) -> int:
        """As `admit`, where a small block will not take all that `recipe` allows."""
        return self.admit(methods.fitted(recipe, size + self.dictionary_size), size, primed=True)

    def admit(self, recipe: Recipe, size: int, primed: bool) -> int:
        """Return the memory that a block needs, or refuse it."""
        need = methods.memory_needed(recipe, size, self.dictionary_size if primed else 0)
        limit = self.memlimit or DEFAULT_MEMLIMIT
        if need > limit:
            raise LimitError(
                f"a block needs {format_need(need)} of memory, and memlimit allows {format_size(limit)}"
            )
        return need


class Plan(NamedTuple):
    """How to compress. With the dictionary, it alone decides the archive's bytes."""

    recipe: Recipe
    block_size: int


def resolve_decoding(options: DecodeOptions) -> Settings:
    _refuse_unknown(options, DecodeOptions.__optional_keys__)
    return _settings(options)


def resolve_encoding(options: EncodeOptions) -> tuple[Plan, Settings]:
    _refuse_unknown(options, EncodeOptions.__optional_keys__)
    settings = _settings(options)
    level = _integer(options, "level", min(LEVELS), max(LEVELS)) or DEFAULT_LEVEL
    given_size, memory = _integer(options, "block_size", 1, MAX_BLOCK_SIZE), _integer(options, "memory", 1)
    recipe, block_size = choose_level(level, settings.dictionary is not None, given_size, memory)
    model, depth = options.get("model"), _integer(options, "depth", 0, methods.MAX_DEPTH)
    if model not in (None, *MODELS):
        raise ValueError(f"model must be 'default' or 'textbook', not {model!r}")
    if model == "textbook":
        recipe = Recipe(methods.TEXTBOOK, TEXTBOOK_DEPTH if depth is None else depth)
        block_size = TEXTBOOK_BLOCK_SIZE
    elif depth is not None:
        raise ValueError("depth applies only to the textbook model")
    block_size = given_size or block_size
    if memory is not None:
        recipe = methods.recipe_within(recipe, memory, block_size, settings.dictionary_size)
    return Plan(recipe, block_size), settings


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


def _settings(options: DecodeOptions) -> Settings:
    dictionary, executor = options.get("dictionary"), options.get("executor")
    if dictionary is not None and not isinstance(dictionary, Dictionary):
        try:
            sample = as_bytes(dictionary)
        except TypeError:
            kind = type(dictionary).__name__
            raise TypeError(f"dictionary must be bytes-like or a Dictionary, not {kind}") from None
        dictionary = Dictionary(bytes(sample))
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    threads = _integer(options, "threads", 0, MAX_THREADS) or None  # 0 means all cores, as in xz
    return Settings(dictionary, threads, executor, _integer(options, "memlimit", 1))


def _refuse_unknown(options: DecodeOptions, known: frozenset[str]) -> None:
    for name in options.keys() - known:
        raise TypeError(f"unexpected keyword argument {name!r}")


def _integer(options: DecodeOptions, name: str, lowest: int, highest: int | None = None) -> int | None:
    return checked_integer(options.get(name), name, lowest, highest)


def checked_integer(given: object, name: str, lowest: int, highest: int | None = None) -> int | None:
    if given is None:
        return None
    try:
        value = operator.index(given)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}") from None
    if value < lowest or (highest is not None and value > highest):
        allowed = f"at least {lowest}" if highest is None else f"from {lowest} to {highest}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return value
