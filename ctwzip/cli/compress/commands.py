"""The subcommands that work on archives."""

import click

from ctwzip.cli.compress import options
from ctwzip.cli.compress.batch import Batch
from ctwzip.cli.compress.request import Action, Request
from ctwzip.cli.parameters import PATH, examples


def perform(request: Request) -> None:
    if request.members:
        from ctwzip.cli.folders.listing import MemberBatch

        MemberBatch(request).perform()
    Batch(request).perform()


def _command(action: Action, text: str, own: list[click.Option], *lines: str) -> click.Command:
    return click.Command(
        action,
        callback=lambda **given: perform(Request(action, **given)),
        params=[click.Argument(["files"], nargs=-1, type=PATH), *own, options.NAMING, *options.COMMON],
        help=f"{text}\n\nWith no file, or with -, it reads standard input.",
        epilog=examples(*lines),
    )


compress = _command(
    "compress",
    "Compress each FILE to FILE.ctw, and keep it.",
    [*options.WRITING, *options.COMPRESSING, options.RECOVERY, *options.CODING],
    "ctwzip compress -v book1",
    "ctwzip compress -9 --rm *.log",
    "ctwzip compress --model textbook --depth 24 -v book1",
)
decompress = _command(
    "decompress",
    "Restore each FILE.ctw to FILE, and keep it.",
    [*options.WRITING, *options.DECOMPRESSING, options.MAX_OUTPUT, *options.CODING],
    "ctwzip decompress book1.ctw",
    "ctwzip decompress --range 1M:2M big.ctw",
    "ctwzip decompress --salvage damaged.ctw -o rescued",
)
test = _command(
    "test",
    "Decode archives and verify them, writing nothing.",
    [options.QUICK, options.MAX_OUTPUT, *options.CODING],
    "ctwzip test -v book1.ctw",
    "ctwzip test --quick -r backups",
)
list_ = _command(
    "list",
    "Show the sizes, methods and memory needs of archives, without decoding.",
    [options.MEMBERS, options.JSON, *options.CODING],
    "ctwzip list *.ctw",
    "ctwzip list --json book1.ctw",
    "ctwzip list --members project.tar.ctw",
)
