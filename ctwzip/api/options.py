"""Check the options that users give, and resolve them."""

from __future__ import annotations

import math
import numbers
import operator
from typing import TYPE_CHECKING, Literal, TypedDict

from ctwzip.buffers import as_bytes
from ctwzip.container.records import MAX_BLOCK_SIZE, MAX_WINDOW
from ctwzip.dictionary import Dictionary, use_once
from ctwzip.methods import MAX_DEPTH
from ctwzip.policy.levels import DEFAULT_LEVEL, LEVELS, TEXTBOOK_DEPTH
from ctwzip.runtime.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from _typeshed import ReadableBuffer

    from ctwzip.policy.plan import Plan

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
    recovery: float | None


class EncodeOptions(TuningOptions, total=False):
    level: int | None


def resolve_decoding(options: DecodeOptions) -> Settings:
    _refuse_unknown(options, DecodeOptions.__optional_keys__)
    return _settings(options)


def resolve_encoding(options: EncodeOptions) -> tuple[Plan, Settings]:
    from ctwzip.policy.plan import Wishes, make_plan

    _refuse_unknown(options, EncodeOptions.__optional_keys__)
    settings = _settings(options)
    model, depth = options.get("model"), _integer(options, "depth", 0, MAX_DEPTH)
    if model not in (None, *MODELS):
        raise ValueError(f"model must be 'default' or 'textbook', not {model!r}")
    if depth is not None and model != "textbook":
        raise ValueError("depth applies only to the textbook model")
    wishes = Wishes(
        level=_integer(options, "level", min(LEVELS), max(LEVELS)) or DEFAULT_LEVEL,
        textbook_depth=TEXTBOOK_DEPTH if model == "textbook" and depth is None else depth,
        block_size=_integer(options, "block_size", 1, MAX_BLOCK_SIZE),
        memory=_integer(options, "memory", 1),
        window=_integer(options, "long", 1, MAX_WINDOW),
        independent=_boolean(options, "independent"),
        recompress=_boolean(options, "recompress"),
        recovery=_share(options.get("recovery")),
    )
    if wishes.window and wishes.independent:
        raise ValueError("long and independent exclude each other")
    return make_plan(wishes, settings), settings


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


def _share(percent: object) -> int:
    """In hundredths of a percent, rounded up."""
    if percent is None:
        return 0
    if isinstance(percent, bool) or not isinstance(percent, numbers.Real):
        raise TypeError(f"recovery must be a number of percent, not {percent!r}")
    if not 0 <= float(percent) <= 100:
        raise ValueError(f"recovery must be from 0 to 100 percent, not {percent}")
    return max(math.ceil(round(100 * float(percent), 3)), int(float(percent) > 0))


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
