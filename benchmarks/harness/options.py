"""Command-line options that several benchmarks take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def count(name: str, default: int, meaning: str) -> Callable[[_Command], _Command]:
    """An option that takes a positive whole number."""
    return click.option(name, type=click.IntRange(1), default=default, show_default=True, help=meaning)


def repeats(default: int) -> Callable[[_Command], _Command]:
    return count("--repeats", default, "Interleaved runs to take the median of.")


def level(default: int) -> Callable[[_Command], _Command]:
    return click.option("--level", type=click.IntRange(1, 9), default=default, show_default=True)


def levels(*default: int) -> Callable[[_Command], _Command]:
    return click.option(
        "--level",
        "levels",
        type=click.IntRange(1, 9),
        multiple=True,
        default=default,
        show_default=True,
        help="May be repeated.",
    )
