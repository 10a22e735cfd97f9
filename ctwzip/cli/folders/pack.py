"""`ctwzip pack`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import click

from ctwzip.archive.packing import DEFAULT_RECOVERY, Packer
from ctwzip.archive.patterns import unquoted
from ctwzip.archive.tree import Operand, refuse_all_excluded
from ctwzip.cli.compress import operations, options
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import SUFFIX, Request
from ctwzip.cli.folders.operands import (
    CHOOSING,
    OrderedCommand,
    Words,
    as_usage_errors,
    exclusion_of,
    with_lists_read,
)
from ctwzip.cli.folders.task import MembersTask
from ctwzip.cli.messages import say
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.files.inputs import STANDARD
from ctwzip.files.outputs import STDOUT_NAME


class PackTask(MembersTask):
    def __init__(self, words: Words, **given: Any) -> None:
        super().__init__(Request("compress", (), **given))
        if not any(kind in ("name", "files_from") for kind, _ in words):
            raise click.UsageError("Missing argument 'PATHS...'")
        self._operands = _operands(with_lists_read(words))
        chosen = STANDARD if self._request.stdout else self._request.output
        self._named = chosen is not None
        self._output = _default_output(words, self._operands) if chosen is None else chosen

    def _paths(self) -> Iterator[str]:
        yield STDOUT_NAME if self._output == STANDARD else self._output

    def _process(self, path: str) -> None:
        request = self._request
        packer = Packer(self._operands, self._observer)
        output = packer.open_output(self._output, request.force, named=self._named, protected=self._protected)
        feedback = Feedback(request, self._settings, path, packer.estimated_size)
        self._say = feedback.say
        with contextlib.closing(feedback), output as target:
            self._check_terminal(target, feedback)
            report = operations.compress(
                packer.chunks(), target, request, self._plan, self._settings, feedback
            )
        if request.verbose and not request.quiet:
            say(f"{path}: {report}", prefix="")


def _operands(words: Words) -> list[Operand]:
    """-C and --exclude hold for the paths that follow. An --exclude that none follows holds for all."""
    last = max((at for at, (kind, _) in enumerate(words) if kind == "name"), default=None)
    if last is None:
        raise click.UsageError("there is nothing to pack: --files-from names no file")
    trailing = words[last + 1 :]
    if any(kind == "directory" for kind, _ in trailing):
        raise click.UsageError("-C holds for the paths that follow it, and none does")
    operands, root, exclusion = [], "", None
    for at, (kind, value) in enumerate(words[: last + 1]):
        if kind == "directory":
            if not value:
                raise click.UsageError("-C needs a name")
            root = os.path.join(root, value)
        elif kind == "exclude":
            exclusion = None
        else:
            exclusion = exclusion or exclusion_of(words[:at] + trailing)
            operands.append(Operand(_spelling(value, root), root, exclusion))
    with as_usage_errors():
        refuse_all_excluded(operands)
    return operands


def _spelling(name: str, root: str) -> str:
    """A name with tar's escapes is understood, unless a file is called just so."""
    if "\\" in name and not os.path.lexists(os.path.join(root, name)):
        return unquoted(name) if os.path.lexists(os.path.join(root, unquoted(name))) else name
    return name


def _default_output(words: Words, operands: list[Operand]) -> str:
    name = os.path.basename(os.path.abspath(operands[0].path))
    if len(operands) > 1 or not name or any(kind == "files_from" for kind, _ in words):
        raise click.UsageError("-o must name the archive, or -c send it to standard output")
    return f"{name}.tar{SUFFIX}"


pack = OrderedCommand(
    "pack",
    callback=lambda **given: PackTask(**given).perform(),
    params=[
        click.Argument(["names"], nargs=-1, type=PATH, metavar="PATHS..."),
        options.OUTPUT,
        options.STDOUT,
        click.Option(
            ["-C", "--directory"],
            multiple=True,
            type=PATH,
            metavar="DIR",
            help="Take the paths that follow from DIR.",
        ),
        *CHOOSING,
        flag("-f", "--force", help="Replace the archive, or write it to a terminal."),
        options.QUIET,
        flag("-v", "--verbose", help="Name each member."),
        *options.COMPRESSING,
        options.recovery(f"The share of recovery records; by default {DEFAULT_RECOVERY}%.", DEFAULT_RECOVERY),
        *options.CODING,
    ],
    help="Pack files and folders into one compressed tar.\n\nWithout -o, one PATH goes to PATH.tar.ctw.",
    epilog=examples(
        "ctwzip pack project",
        "ctwzip pack -o project.tar.ctw project notes.txt",
        "ctwzip pack -9 --exclude .git --exclude '*.pyc' project",
    ),
)
