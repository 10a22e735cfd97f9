"""The options of the commands that work on archives. Each is named after its field of a Request."""

import re
from typing import Any

import click

from ctwzip.api.options import MAX_THREADS, MODELS
from ctwzip.cli.compress.request import SUFFIX
from ctwzip.cli.parameters import PATH, Size, flag
from ctwzip.container.records import MAX_BLOCK_SIZE, MAX_WINDOW
from ctwzip.methods import MAX_DEPTH
from ctwzip.pipeline.decoder import NO_END
from ctwzip.policy.levels import BEST_LEVEL, DEFAULT_LEVEL, LEVELS, TEXTBOOK_DEPTH
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT, DEFAULT_WINDOW
from ctwzip.sizes import format_size


class ByteRange(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "start:end"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> range:
        first, colon, last = str(value).partition(":")
        if not colon:
            self.fail(f"'{value}' is not a range such as 100:200, 1M: or :64K.", param, ctx)
        start, stop = (Size(0).convert(text, param, ctx) for text in (first or 0, last or NO_END))
        if stop < start:
            self.fail(f"'{value}' ends before it starts.", param, ctx)
        return range(start, stop)


class Percent(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "percent"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = str(value).removesuffix("%")
        if not re.fullmatch(r"\d+\.?\d*|\.\d+", number, re.ASCII) or float(number) > 100:
            self.fail(f"'{value}' is not a share from 0 to 100%, such as 2%, 5 or 0.5.", param, ctx)
        return float(number)


def recovery(text: str, default: float | None = None) -> click.Option:
    return click.Option(["--recovery"], type=Percent(), default=default, help=text)


def _level(level: int) -> click.Option:
    names, text = {
        min(LEVELS): (["--fast"], "Compress fastest."),
        DEFAULT_LEVEL: ([], "The default level. Any digit from 1 to 9 is one."),
        BEST_LEVEL: (["--best"], "Compress smaller, and slowly."),
    }.get(level, ([], None))
    return click.Option(
        [f"-{level}", *names, "level"], flag_value=level, type=int, help=text, hidden=not text
    )


OUTPUT = click.Option(["-o", "--output"], type=PATH, metavar="FILE", help="Write to FILE.")
STDOUT = flag("-c", "--stdout", "--to-stdout", help="Write to standard output.")
QUIET = flag("-q", "--quiet", "--silent", help="Show errors only, and no progress.")
COMMON = [
    flag("-f", "--force", help="Replace outputs, follow links, and use a terminal for archives."),
    flag("-r", "--recursive", help="Take the files in folders, at any depth."),
    QUIET,
    flag("-v", "--verbose", help="Report on each file."),
]
WRITING = [
    OUTPUT,
    STDOUT,
    flag("-k", "--keep", help="Keep the input, as by default."),
    flag("--rm", help="Remove the input once the output is verified and on disk."),
    flag("--synchronous", help="Have each output file on disk before going on."),
    # An archive holds no name or time, an output gets both from its input, and no output is sparse.
    click.Option(
        ["-n", "--no-name", "-N", "--name", "--no-sparse"], is_flag=True, hidden=True, expose_value=False
    ),
]
CODING = [
    click.Option(
        ["-D", "--dictionary"],
        type=PATH,
        metavar="FILE",
        help="Start from a sample, or from an earlier version.",
    ),
    click.Option(
        ["-T", "--threads"],
        type=click.IntRange(0, MAX_THREADS),
        metavar="N",
        help="Work on N blocks at once. The default, 0, means all usable cores.",
    ),
    click.Option(
        ["-M", "--memlimit"],
        type=Size(),
        help=f"The most memory to use, or to allow; by default {format_size(DEFAULT_MEMLIMIT)}.",
    ),
    click.Option(
        ["--long"],
        type=Size(highest=MAX_WINDOW),
        help=f"Find, or allow, repeats this far back; by default {format_size(DEFAULT_WINDOW)}.",
    ),
    click.Option(["--scheduler"], metavar="ADDRESS", help="Send the blocks to a Dask cluster."),
]
COMPRESSING = [
    click.Option(["-0", "level"], flag_value=min(LEVELS), type=int, hidden=True),
    *map(_level, range(min(LEVELS), BEST_LEVEL + 1)),
    flag("-e", "--extreme", help="Compress smallest, at a third of the speed of -9. It overrides a digit."),
    click.Option(
        ["--block-size"],
        type=Size(highest=MAX_BLOCK_SIZE),
        help=f"Override the level's block size; at most {format_size(MAX_BLOCK_SIZE)}.",
    ),
    click.Option(["--memory"], type=Size(), help="Override the memory that the level gives a block."),
    flag("--independent", help="Let no block copy from another, as with --block-size or --memory."),
    click.Option(
        ["--recompress/--no-recompress"],
        default=None,
        help="Open zip, gzip, PDF, PNG, JPEG and base64, and restore them bit for bit; by default from -4.",
    ),
    click.Option(["--model"], type=click.Choice(MODELS), help="textbook is exact binary CTW."),
    click.Option(
        ["--depth"],
        type=click.IntRange(0, MAX_DEPTH),
        metavar="BITS",
        help=f"The textbook model's depth; by default {TEXTBOOK_DEPTH}.",
    ),
    flag("--verify", help="Decode each block before it is written."),
]
RECOVERY = recovery("Add recovery records, with which damage is mended; by default none.")
DECOMPRESSING = [
    click.Option(
        ["--range", "span"], type=ByteRange(), help="Restore only these bytes, to -o or standard output."
    ),
    flag("--salvage", help="Recover the intact blocks of a damaged archive."),
]
NAMING = click.Option(
    ["-S", "--suffix"], default=SUFFIX, metavar=".SUF", help=f"Name archives with this in place of {SUFFIX}."
)
MAX_OUTPUT = click.Option(["--max-output"], type=Size(0), help="Refuse an archive that holds more than this.")
QUICK = flag("--quick", help="Test the framing and the payloads' checksums, without decoding.")
MEMBERS = flag("--members", help="List the files in a compressed tar.")
JSON = flag("--json", help="List as JSON.")
