"""The options that `analyze` and `tree` share, and their way from an input file to their outputs.

Nothing heavy is imported until the work starts, so that --help is quick.
"""

import contextlib
import functools
import importlib
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import click

from ctwzip.cli import parameters
from ctwzip.cli.messages import FAILURES, explain, on_terminal, say
from ctwzip.cli.signals import run_guarded
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD, STDIN_NAME, open_input
from ctwzip.files.outputs import STDOUT_NAME, open_output

if TYPE_CHECKING:
    from ctwzip.cli.sequences.reading import Sequence

IMAGE_FORMATS = ("png", "svg", "pdf")
CONTEXT_BITS = 20
LEAST_DEFAULT_DEPTH = 4
CONTEXT_LENGTH = click.IntRange(0, 1024)

SHARED = [
    click.Argument(["file"], type=parameters.PATH),
    click.Option(
        ["--symbols", "form"],
        type=click.Choice(["auto", "bytes", "bits", "chars", "tokens", "fasta"]),
        default="auto",
        help="What a symbol is. By default it is guessed.",
    ),
    click.Option(["--record"], metavar="NAME|NUMBER", help="Which of several FASTA records to read."),
    click.Option(
        ["--ambiguous"],
        type=click.Choice(["stop", "drop", "keep"]),
        default="stop",
        help="What to do with an N among bases, a word among numbers, and the like. By default, stop.",
    ),
    click.Option(
        ["--depth"],
        type=CONTEXT_LENGTH,
        metavar="D",
        help=f"CTW's depth. By default as many symbols as hold {CONTEXT_BITS} bits, "
        f"and at least {LEAST_DEFAULT_DEPTH}.",
    ),
    parameters.flag("--json", "as_json", help="Print JSON, for scripts."),
    click.Option(["--plot"], type=parameters.PATH, metavar="FILE", help="Draw a .png, .svg or .pdf figure."),
    parameters.flag("-f", "--force", help="Replace existing output files."),
]


class Results(NamedTuple):
    text: str
    files: dict[str, bytes]  # by path


@dataclass(frozen=True, kw_only=True)
class Job:
    file: str
    form: str
    record: str | None
    ambiguous: str
    depth: int | None
    as_json: bool
    plot: str | None
    force: bool
    html: str | None = None

    def __post_init__(self) -> None:
        if self.record is not None and self.form not in ("auto", "fasta"):
            raise click.UsageError(f"--record is for FASTA, not for --symbols {self.form}")
        if self.plot is not None and self.image_format not in IMAGE_FORMATS:
            raise click.UsageError(f"the name after --plot must end in .{', .'.join(IMAGE_FORMATS)}")
        if self.html == STANDARD:
            raise click.UsageError("--html needs a file's name, since the table goes to standard output")
        if self.plot and self.html and os.path.realpath(self.plot) == os.path.realpath(self.html):
            raise click.UsageError("--plot and --html name the same file")

    @property
    def name(self) -> str:
        return STDIN_NAME if self.file == STANDARD else self.file

    @property
    def image_format(self) -> str:
        return os.path.splitext(self.plot or "")[1][1:].lower() or "png"

    def depth_for(self, k: int) -> int:
        if self.depth is not None:
            return self.depth
        return max(round(CONTEXT_BITS / math.log2(max(k, 2))), LEAST_DEFAULT_DEPTH)

    def run(self, work: Callable[["Sequence"], Results]) -> None:
        """Do `work` on the file's symbols, and exit. Whatever can be refused is refused before it."""

        def attempt() -> int:
            try:
                self._run(work)
            except BrokenPipeError:
                raise
            except FAILURES as error:
                say(explain(error, self.name))
                return 1
            return 0

        raise click.exceptions.Exit(run_guarded(attempt))

    def _run(self, work: Callable[["Sequence"], Results]) -> None:
        from ctwzip.cli.sequences.reading import MAX_LENGTH, read_sequence
        from ctwzip.integrations.extras import needs_extra
        from ctwzip.theory.trie import LEARN

        if self.plot is not None:
            with needs_extra("plot"):
                importlib.import_module("matplotlib")
        if self.file != STANDARD and os.path.isdir(self.file):
            raise Refusal("is a directory")
        with contextlib.ExitStack() as stack:
            source = stack.enter_context(open_input(self.file, follow_links=True))
            targets = {
                path: stack.enter_context(
                    open_output(
                        path, [source.status], named=True, force=self.force, durable=False, metadata=None
                    )
                )
                for path in (self.plot, self.html)
                if path is not None
            }
            sequence = read_sequence(_read(source, MAX_LENGTH + 1), self.form, self.ambiguous, self.record)
            for note in sequence.notes:
                say(f"{self.name}: note: {note}")
            load_kernel(LEARN.load)
            results = work(sequence)
            for path, target in targets.items():
                target.write(results.files[path])
        encoding = getattr(sys.stdout, "encoding", "utf-8")
        Channel(1, STDOUT_NAME).write(results.text.encode(encoding, "backslashreplace"))


def load_kernel(load: Callable[[Callable[[], None]], object]) -> None:
    """Kernels load themselves when first used; loading one early lets us explain a slow first run."""
    if on_terminal():
        load(_announce_compilation)


@functools.cache  # once is enough
def _announce_compilation() -> None:
    say("compiling the models for this machine; later runs start at once")


def _read(source: Channel, most: int) -> bytes:
    data = bytearray()
    while len(data) < most and (piece := source.read(min(most - len(data), 1 << 20))):
        data += piece
    return bytes(data)
