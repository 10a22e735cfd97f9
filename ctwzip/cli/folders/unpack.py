"""`ctwzip unpack`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import click

from ctwzip.archive.extraction import Extractor
from ctwzip.archive.reader import MemberReader
from ctwzip.cli.compress import options
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.cli.compress.task import Task
from ctwzip.cli.messages import explain
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD


class UnpackTask(Task):
    def __init__(self, archive: str, members: tuple[str, ...], folder: str, **given: Any) -> None:
        # The archive is only read, as by `test`, so a link to it is followed.
        super().__init__(Request("test", (archive,), **given))
        if not folder or not all(members):
            raise click.UsageError("a member's name is empty" if folder else "-C needs a name")
        self._patterns, self._folder = members or None, folder

    def _paths(self) -> Iterator[str]:
        return iter(self._request.files)

    def _process(self, path: str) -> None:
        request = self._request

        def on_error(error: Exception) -> None:
            self._failed = True
            feedback.say(explain(error))

        def on_member(name: str) -> None:
            if request.verbose and not request.quiet:
                feedback.say(name, prefix="")

        if path != STANDARD and os.path.isdir(path):
            raise Refusal("is a directory; -C names the one to unpack into")
        with self._open(path) as source:
            total = source.status.st_size if source.seekable() and self._patterns is None else None
            with (
                contextlib.closing(Feedback(request, self._settings, source.name, total)) as feedback,
                contextlib.closing(MemberReader(source, self._settings, feedback.decoder)) as reader,
            ):
                extractor = Extractor(
                    reader,
                    self._folder,
                    on_error,
                    force=request.force,
                    inputs=[source.status, *self._protected],
                    max_output=request.max_output,
                )
                extractor.unpack(self._patterns, on_member)


unpack = click.Command(
    "unpack",
    callback=lambda **given: UnpackTask(**given).perform(),
    params=[
        click.Argument(["archive"], type=PATH),
        click.Argument(["members"], nargs=-1),
        click.Option(
            ["-C", "--directory", "folder"],
            type=PATH,
            default=os.curdir,
            metavar="DIR",
            help="Unpack into DIR, which is made if need be.",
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
        "ctwzip list --members project.tar.ctw",
    ),
)
