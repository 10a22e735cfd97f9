"""`ctwzip repair`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import click

from ctwzip.cli.compress import options
from ctwzip.cli.compress.batch import Batch
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.cli.parameters import PATH, examples
from ctwzip.files.attributes import ACCESS_ACL, read_attributes, set_attribute
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.inputs import fingerprint
from ctwzip.files.metadata import rights_of_a_copy
from ctwzip.files.outputs import open_output
from ctwzip.pipeline.summary import summarise
from ctwzip.recovery.rewriting import rewrite
from ctwzip.recovery.source import MendingSource, MisledError

_PIECE_SIZE = 1 << 17


class RepairBatch(Batch):
    def _process(self, path: str) -> None:
        with contextlib.ExitStack() as stack:
            self._input = stack.enter_context(contextlib.ExitStack())
            file = self._input.enter_context(self._open(path))
            feedback = Feedback(self._request, self._settings, file.name, file.status.st_size)
            stack.callback(feedback.close)
            if not file.is_regular:
                raise Refusal("it is read more than once, so it must be a file")
            outcome = self._repair(path, file, feedback)
            if not self._request.quiet:
                feedback.say(f"{file.name}: {outcome}", prefix="")

    def _repair(self, path: str, file: Channel, feedback: Feedback) -> str:
        request, mender = self._request, feedback.mender
        source, chosen = MendingSource(file, mender), request.chosen_output(path)
        with feedback.missing_records():
            try:
                summarise(source, check_payloads=True, progress=feedback.progress)
            except MisledError:
                source.jump(0)
                summarise(source := MendingSource(file, mender), check_payloads=True)
        outcome = f"repaired ({mender.extent})" if mender.extent else "intact"
        if not mender.extent and request.recovery is None and chosen is None:
            return outcome
        source.jump(0)
        with self._replacement(file) if chosen is None else self._copy(file, chosen) as target:
            self._check_terminal(target, feedback)
            if request.recovery is None:
                while source.fill(_PIECE_SIZE) or source.buffer:
                    target.write(bytes(source.buffer))
                    source.drop(len(source.buffer))
            else:
                rewrite(source, self._plan.recovery, target.write)
                outcome += f"; it now has {self._plan.recovery / 100:g}% of recovery records"
            if fingerprint(os.fstat(file.descriptor)) != fingerprint(file.status):
                raise Refusal("not repaired: it changed while it was being read")
        return outcome

    def _copy(self, file: Channel, path: str) -> contextlib.AbstractContextManager[Channel]:
        force, status, rights = self._request.force, file.status, rights_of_a_copy(file)
        return open_output(
            path, [status], named=True, force=force, durable=False, metadata=status, rights=rights
        )

    @contextlib.contextmanager
    def _replacement(self, file: Channel) -> Iterator[Channel]:
        """The file behind a link is replaced, by one that lets in the same people."""
        path = os.path.realpath(file.name) if os.path.islink(file.name) else file.name
        with open_output(path, [], named=True, force=True, durable=True, metadata=file.status) as target:
            yield target
            with errors_naming(path):
                for name, value in read_attributes(file.descriptor).items():
                    with contextlib.nullcontext() if name == ACCESS_ACL else contextlib.suppress(OSError):
                        set_attribute(target.descriptor, name, value)
            self._input.close()  # Windows replaces no file that is open


def _perform(**given: Any) -> None:
    RepairBatch(Request("repair", **given)).perform()


repair = click.Command(
    "repair",
    callback=_perform,
    params=[
        click.Argument(["files"], nargs=-1, type=PATH, required=True),
        options.recovery("Add recovery records, or change their share; 0 removes them."),
        options.OUTPUT,
        options.STDOUT,
        options.NAMING,
        *options.COMMON,
    ],
    help="Mend damaged archives with their recovery records, without decoding.\n\n"
    "Each is replaced, unless -o or -c is given. One that cannot be mended stays untouched.",
    epilog=examples(
        "ctwzip repair project.tar.ctw",
        "ctwzip repair -o mended.ctw /media/old/book1.ctw",
        "ctwzip repair --recovery 5% -r backups",
    ),
)
