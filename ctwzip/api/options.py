"""Check the options that users give, and resolve them."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Literal, TypedDict

from ctwzip import methods
from ctwzip.buffers import as_bytes
from ctwzip.container.records import MAX_BLOCK_SIZE, MAX_WINDOW
from ctwzip.dictionary import use_once
from ctwzip.methods import Dictionary, Recipe
from ctwzip.policy import levels
from ctwzip.policy.levels import DEFAULT_LEVEL, LEVELS, TEXTBOOK_BLOCK_SIZE, TEXTBOOK_DEPTH, choose_level
from ctwzip.policy.plan import Plan
from ctwzip.runtime.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from _typeshed import ReadableBuffer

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
    independent: bool | None
    long: int | None
    recompress: bool | None


class EncodeOptions(TuningOptions, total=False):
    level: int | None


def resolve_decoding(options: DecodeOptions) -> Settings:
    _refuse_unknown(options, DecodeOptions.__optional_keys__)
    return _settings(options)


def resolve_encoding(options: EncodeOptions) -> tuple[Plan, Settings]:
    _refuse_unknown(options, EncodeOptions.__optional_keys__)
    settings = _settings(options)
    level = _integer(options, "level", min(LEVELS), max(LEVELS)) or DEFAULT_LEVEL
    given_size, memory = _integer(options, "block_size", 1, MAX_BLOCK_SIZE), _integer(options, "memory", 1)
    recipe, block_size = choose_level(
        level, settings.dictionary is not None, given_size, memory or settings.memlimit
    )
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
        recipe = methods.recipe_within(recipe, memory, block_size, settings.primer_size)
    # Layers would take more than `memory`, and would keep the textbook model from being measured.
    is_bare = model == "textbook" or memory is not None
    is_thorough = level >= levels.FIRST_THOROUGH_LEVEL and not is_bare
    window, recompress = _window(options, is_bare), _boolean(options, "recompress")
    shortest_copy = (
        0 if is_bare and not window else levels.SHORTEST_COPIES[level >= levels.FIRST_THOROUGH_LEVEL]
    )
    recompresses = is_thorough if recompress is None else recompress
    return Plan(recipe, block_size, window, shortest_copy, recompresses, is_thorough), settings


def _window(options: EncodeOptions, is_bare: bool) -> int:
    window, independent = _integer(options, "long", 1, MAX_WINDOW), _boolean(options, "independent")
    if window and independent:
        raise ValueError("long and independent exclude each other")
    if independent is None:
        independent = is_bare or options.get("block_size") is not None
    return window or (0 if independent else levels.WINDOW)


def _settings(options: DecodeOptions) -> Settings:
    dictionary, executor = options.get("dictionary"), options.get("executor")
    if dictionary is not None and not isinstance(dictionary, Dictionary):
        try:
            sample = as_bytes(dictionary)
        except TypeError:
            kind = type(dictionary).__name__
            raise TypeError(f"dictionary must be bytes-like or a Dictionary, not {kind}") from None
        dictionary = Dictionary(bytes(sample))
        use_once(dictionary)
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    threads = _integer(options, "threads", 0, MAX_THREADS) or None  # 0 means all cores, as in xz
    return Settings(dictionary, threads, executor, _integer(options, "memlimit", 1))


def _refuse_unknown(options: DecodeOptions, known: frozenset[str]) -> None:
    for name in options.keys() - known:
        raise TypeError(f"unexpected keyword argument {name!r}")


def _integer(options: DecodeOptions, name: str, lowest: int, highest: int | None = None) -> int | None:
    return checked_integer(options.get(name), name, lowest, highest)


def _boolean(options: DecodeOptions, name: str) -> bool | None:
    given = options.get(name)
    if given not in (None, True, False):
        raise TypeError(f"{name} must be True or False, not {given!r}")
    return None if given is None else bool(given)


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
