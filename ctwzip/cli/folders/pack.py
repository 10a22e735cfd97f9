"""`ctwzip pack`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import click

from ctwzip.archive.packing import Tar
from ctwzip.cli.compress import operations, options
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import SUFFIX, Request
from ctwzip.cli.compress.task import Task
from ctwzip.cli.messages import explain, say
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.files.inputs import STANDARD
from ctwzip.files.outputs import STDOUT_NAME


class PackTask(Task):
    def __init__(
        self, paths: tuple[str, ...], root: str | None, exclude: tuple[str, ...], **given: Any
    ) -> None:
        super().__init__(Request("compress", (), **given))
        self._inputs, self._root, self._exclude = list(paths), root, list(exclude)
        chosen = STANDARD if self._request.stdout else self._request.output
        self._named = chosen is not None
        self._output = _default_output(paths, root) if chosen is None else chosen
        self._say = say

    def _paths(self) -> Iterator[str]:
        yield STDOUT_NAME if self._output == STANDARD else self._output

    def _process(self, path: str) -> None:
        request = self._request
        tar = Tar(self._inputs, self._root, self._exclude, self._report_input)
        output = tar.open_output(self._output, request.force, named=self._named, protected=self._protected)
        feedback = Feedback(request, self._settings, path, tar.estimated_size)
        self._say = feedback.say
        verbose = request.verbose and not request.quiet
        with contextlib.closing(feedback), output as target:
            self._check_terminal(target, feedback)
            chunks = tar.chunks((lambda name: feedback.say(name, prefix="")) if verbose else None)
            report = operations.compress(chunks, target, request, self._plan, self._settings, feedback)
        if verbose:
            say(f"{path}: {report}", prefix="")

    def _report_input(self, error: Exception) -> None:
        self._failed = True
        self._say(explain(error))


def _default_output(paths: tuple[str, ...], root: str | None) -> str:
    name = os.path.basename(os.path.abspath(os.path.join(root or "", paths[0])))
    if len(paths) > 1 or not name:
        raise click.UsageError("-o must name the archive, or -c send it to standard output")
    return f"{name}.tar{SUFFIX}"


pack = click.Command(
    "pack",
    callback=lambda **given: PackTask(**given).perform(),
    params=[
        click.Argument(["paths"], nargs=-1, required=True, type=PATH),
        options.OUTPUT,
        options.STDOUT,
        click.Option(
            ["-C", "--directory", "root"], type=PATH, metavar="DIR", help="Take the paths from DIR."
        ),
        click.Option(
            ["--exclude"], multiple=True, metavar="PATTERN", help="Leave out what matches. May be repeated."
        ),
        flag("-f", "--force", help="Replace the archive, or write it to a terminal."),
        options.QUIET,
        flag("-v", "--verbose", help="Name each member."),
        *options.COMPRESSING,
        *options.CODING,
    ],
    help="Pack files and folders into one compressed tar.\n\nWithout -o, one PATH goes to PATH.tar.ctw.",
    epilog=examples(
        "ctwzip pack project",
        "ctwzip pack -o project.tar.ctw project notes.txt",
        "ctwzip pack -9 --exclude .git --exclude '*.pyc' project",
    ),
)
