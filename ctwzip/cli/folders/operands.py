"""The options that `pack` and `unpack` have from tar. As there, some hold only for the names that follow."""

import codecs
import contextlib
import os
from collections.abc import Iterator
from typing import TypeAlias

import click

from ctwzip.archive.patterns import Exclusion
from ctwzip.cli.parameters import PATH, flag
from ctwzip.files.channel import Channel
from ctwzip.files.errors import errors_naming
from ctwzip.files.inputs import STANDARD, STDIN_NAME

# What a command line holds, in its order: "name" or the name of an option, and a value.
Words: TypeAlias = list[tuple[str, str]]

CHOOSING = [
    click.Option(
        ["--exclude"], multiple=True, metavar="PATTERN", help="Leave out what matches. May be repeated."
    ),
    click.Option(
        ["-X", "--exclude-from"],
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Read such patterns from FILE.",
    ),
    click.Option(
        ["--files-from"], multiple=True, type=PATH, metavar="FILE", help="Read names from FILE, one a line."
    ),
    flag("--null", help="Names in the next such files end in a zero byte."),
]
_ORDERED = ("names", "directory", "exclude", "exclude_from", "files_from", "null")
_READ_SIZE = 1 << 20


class OrderedCommand(click.Command):
    """Its callback gets `words` in place of the names and of the options whose order matters."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        if given not in (["-h"], ["--help"]):  # to tar, -h follows links: help would pass for success
            ctx.help_option_names = ["--help"]
        rest = super().parse_args(ctx, args)
        for name in _ORDERED:
            ctx.params.pop(name, None)
        ctx.params["words"] = [] if ctx.resilient_parsing else list(self._in_order(given))
        return rest

    def _in_order(self, args: list[str]) -> Iterator[tuple[str, str]]:
        """click has found the line valid, but does not tell how options and arguments were mixed."""
        options = [each for each in self.params if isinstance(each, click.Option) and not each.is_flag]
        with_value = {spelling: str(each.name) for each in options for spelling in each.opts}
        rest = iter(args)
        for word in rest:
            if word == "--":
                yield from (("name", name) for name in rest)
            elif word == STANDARD or not word.startswith("-"):
                yield "name", word
            elif word == "--null":
                yield "null", ""
            elif word.startswith("--"):
                spelling, equals, value = word.partition("=")
                if spelling in with_value:
                    yield with_value[spelling], value if equals else next(rest)
            elif at := next((at for at, letter in enumerate(word) if f"-{letter}" in with_value), 0):
                yield with_value[f"-{word[at]}"], word[at + 1 :] or next(rest)


def with_lists_read(words: Words, stdin_is_taken: bool = False) -> Words:
    """Put what the files of --files-from and --exclude-from hold in their places, and drop other options."""
    lists = [value for kind, value in words if kind in ("files_from", "exclude_from")]
    if lists.count(STANDARD) + stdin_is_taken > 1:
        raise click.UsageError("standard input can be read only once")
    read, null = Words(), False
    for kind, value in words:
        null |= kind == "null"
        if kind == "files_from":
            read += _names(value, null)
        elif kind == "exclude_from":
            patterns = (line.rstrip() for line in _content(value).removeprefix(codecs.BOM_UTF8).split(b"\n"))
            read += (("exclude", os.fsdecode(pattern)) for pattern in patterns if pattern)
        elif kind in ("name", "exclude", "directory"):
            read.append((kind, value))
    return read


def exclusion_of(words: Words) -> Exclusion:
    with as_usage_errors():
        return Exclusion(value for kind, value in words if kind == "exclude")


@contextlib.contextmanager
def as_usage_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _names(path: str, null: bool) -> Words:
    content = _content(path)
    if null or b"\0" in content:
        return [("name", os.fsdecode(name)) for name in content.split(b"\0") if name]
    lines = [os.fsdecode(line) for line in content.removeprefix(codecs.BOM_UTF8).split(b"\n")]
    if all(line.endswith("\r") for line in lines[:-1]) and len(lines) > 1:
        lines = [line.removesuffix("\r") for line in lines]
    for line in lines:
        if line.lstrip().startswith("-"):
            raise click.UsageError(
                f"{path}: tar would take '{line}' for an option; write ./{line}, or use --null"
            )
    return [("name", line) for line in lines if line]


def _content(path: str) -> bytes:
    if path == STANDARD:
        stdin = Channel(0, STDIN_NAME)
        return b"".join(iter(lambda: stdin.read(_READ_SIZE), b""))
    with errors_naming(path), open(path, "rb") as file:
        return file.read()
