"""`ctwzip unpack`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import click

from ctwzip.archive.choice import Choice
from ctwzip.archive.concatenation import concatenate
from ctwzip.archive.extraction import Extractor
from ctwzip.archive.reader import MemberReader
from ctwzip.cli.compress import options
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.cli.folders.operands import (
    CHOOSING,
    OrderedCommand,
    Words,
    as_usage_errors,
    exclusion_of,
    with_lists_read,
)
from ctwzip.cli.folders.task import MembersTask
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD
from ctwzip.files.outputs import open_output


class UnpackTask(MembersTask):
    def __init__(
        self, archive: str, words: Words, strip_components: int, trust: bool, to_stdout: bool, **given: Any
    ) -> None:
        super().__init__(Request("unpack", (archive,), **given))
        words.remove(("name", archive))
        is_everything = not any(kind in ("name", "files_from") for kind, _ in words)
        words = with_lists_read(words, stdin_is_taken=archive == STANDARD)
        names = [value for kind, value in words if kind == "name"]
        if not (is_everything or names):
            raise click.UsageError("--files-from names no member")
        with as_usage_errors():
            self._choice = Choice(None if is_everything else names, exclusion_of(words), strip_components)
        self._folder, self._trust, self._to_stdout = _folder(words), trust, to_stdout

    def _paths(self) -> Iterator[str]:
        return iter(self._request.files)

    def _process(self, path: str) -> None:
        if path != STANDARD and os.path.isdir(path):
            raise Refusal("is a directory; -C names the one to unpack into")
        with self._open(path) as source:
            total = source.status.st_size if source.seekable() and self._choice.is_everything else None
            with (
                contextlib.closing(Feedback(self._request, self._settings, source.name, total)) as feedback,
                contextlib.closing(feedback.members(source)) as reader,
            ):
                self._say = feedback.say
                self._unpack(reader, [source.status, *self._protected], feedback)

    def _unpack(self, reader: MemberReader, inputs: list[os.stat_result], feedback: Feedback) -> None:
        request = self._request
        if self._to_stdout:
            with open_output(
                STANDARD, inputs, named=True, force=False, durable=False, metadata=None
            ) as target:
                self._check_terminal(target, feedback)
                concatenate(reader, self._choice, target.write, self._observer, request.max_output)
        else:
            Extractor(
                reader,
                self._choice,
                self._folder,
                self._observer,
                force=request.force,
                trust=self._trust,
                inputs=inputs,
                max_output=request.max_output,
            ).unpack()


def _folder(words: Words) -> str:
    """tar can send members to different folders. A line that would do so must not do something else here."""
    order = "".join(kind[0] for kind, _ in words if kind != "exclude")  # d for -C, and n for a name
    if order.count("d") > 1 or "ndn" in order:
        raise click.UsageError("all members go into one folder: give -C once, and not between their names")
    folder = dict(words).get("directory", os.curdir)
    if not folder:
        raise click.UsageError("-C needs a name")
    return folder


unpack = OrderedCommand(
    "unpack",
    callback=lambda **given: UnpackTask(**given).perform(),
    params=[
        click.Argument(["archive"], type=PATH),
        click.Argument(["names"], nargs=-1, metavar="[MEMBERS]..."),
        click.Option(
            ["-C", "--directory"], type=PATH, metavar="DIR", help="Unpack into DIR, which is made if need be."
        ),
        flag("-O", "--to-stdout", help="Write the contents of the files to standard output."),
        flag("--trust", help="Restore all: any link, FIFOs, devices, exact modes, owners and attributes."),
        *CHOOSING,
        click.Option(
            ["--strip-components"],
            type=click.IntRange(0),
            default=0,
            metavar="N",
            help="Drop the first N parts of each name.",
        ),
        flag("-f", "--force", help="Replace files that are there."),
        options.QUIET,
        flag("-v", "--verbose", help="Name each member."),
        options.MAX_OUTPUT,
        *options.CODING,
    ],
    help="Restore the files in a compressed tar: all, or the MEMBERS that names or patterns choose.\n\n"
    "With -, it reads standard input.",
    epilog=examples(
        "ctwzip unpack project.tar.ctw",
        "ctwzip unpack project.tar.ctw -C out project/docs '*.toml'",
        "ctwzip unpack --trust home.tar.ctw",
        "ctwzip list --members project.tar.ctw",
    ),
)
