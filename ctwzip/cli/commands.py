"""The subcommands that work on archives."""

import functools
from typing import Any

import click

from ctwzip.cli import parameters
from ctwzip.cli.batch import Batch
from ctwzip.cli.request import Action, Request
from ctwzip.cli.signals import run_guarded
from ctwzip.streams.resources import return_freed_blocks


def perform(action: Action, **options: Any) -> None:
    request = Request(action, **options)
    request.check()
    return_freed_blocks()
    raise click.exceptions.Exit(run_guarded(Batch(request).run))


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def _command(action: Action, text: str, options: list[click.Option], *lines: str) -> click.Command:
    return click.Command(
        action,
        callback=functools.partial(perform, action),
        params=[click.Argument(["files"], nargs=-1, type=parameters.PATH), *options, *parameters.COMMON],
        help=f"{text}\n\nWith no file, or with -, it reads standard input.",
        epilog=examples(*lines),
    )


compress = _command(
    "compress",
    "Compress each FILE to FILE.ctw, and keep it.",
    [*parameters.WRITING, *parameters.COMPRESSING, *parameters.CODING],
    "ctwzip compress -v book1",
    "ctwzip compress -9 --rm *.log",
    "ctwzip compress --model textbook --depth 24 -v book1",
)
decompress = _command(
    "decompress",
    "Restore each FILE.ctw to FILE, and keep it.",
    [*parameters.WRITING, *parameters.DECOMPRESSING, *parameters.CODING],
    "ctwzip decompress book1.ctw",
    "ctwzip decompress --range 1M:2M big.ctw",
    "ctwzip decompress --salvage damaged.ctw -o rescued",
)
test = _command(
    "test",
    "Decode archives and verify them, writing nothing.",
    [parameters.QUICK, *parameters.CODING],
    "ctwzip test -v book1.ctw",
    "ctwzip test --quick -r backups",
)
list_ = _command(
    "list",
    "Show the sizes, methods and memory needs of archives, without decoding.",
    [parameters.JSON],
    "ctwzip list *.ctw",
    "ctwzip list --json book1.ctw",
)
