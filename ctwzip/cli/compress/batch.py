"""Carry out a request on each of its files: which are taken, where they go, and what is removed."""

import contextlib
import os
from collections.abc import Iterator

from ctwzip.cli.compress.listing import Listing
from ctwzip.cli.compress.operations import Operation
from ctwzip.cli.compress.request import Request
from ctwzip.cli.compress.task import Task
from ctwzip.cli.messages import say
from ctwzip.container.foreign import LONGEST_SIGNATURE, foreign_format, not_an_archive
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD, remove_input, walk
from ctwzip.files.metadata import rights_of_a_copy
from ctwzip.files.outputs import NewFile, open_output


class Batch(Task):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._listing = Listing(request.json)

    def run(self) -> int:
        status = super().run()
        if self._request.action == "list":
            self._finish_listing()
        return status

    def _finish_listing(self) -> None:
        self._listing.finish()

    def _paths(self) -> Iterator[str]:
        request = self._request
        for path in request.files or (STANDARD,):
            follow = request.follows_link(path) or not os.path.islink(path)
            if request.recursive and path != STANDARD and os.path.isdir(path) and follow:
                yield from walk(
                    path,
                    lambda name: bool(request.suffix_of(name)) != self._compressing,
                    self._report_failure,
                )
            else:
                yield path

    def _process(self, path: str) -> None:
        request = self._request
        with self._open(path) as source:
            with contextlib.closing(Operation(request, self._settings, source)) as operation:
                if request.writes:
                    self._convert(path, source, operation)
                elif request.action == "list":
                    self._listing.add(source.name, operation.summarise())
                else:
                    operation.test()
            if request.verbose and not request.quiet and operation.report:
                say(f"{source.name}: {operation.report}", prefix="")

    def _convert(self, path: str, source: Channel, operation: Operation) -> None:
        request = self._request
        chosen = request.chosen_output(path)
        removes = request.removes and path != STANDARD
        with open_output(
            chosen or self._output_name(source),
            [source.status, *self._protected],
            named=chosen is not None,
            force=request.force,
            durable=removes or request.synchronous,
            metadata=source.status if source.is_regular and path != STANDARD else None,
            rights=rights_of_a_copy(source) if source.is_regular else None,
        ) as target:
            self._check_terminal(target, operation.feedback)
            if self._compressing:
                operation.compress(self._plan, target)
            elif request.salvage:
                self._failed |= not operation.salvage(target)
            else:
                operation.decompress(target, or_copy=request.force and chosen == STANDARD)
        operation.close()
        if removes and any(os.path.samestat(source.status, other) for other in self._protected):
            raise Refusal("not removed: it is the dictionary, without which nothing can be restored")
        if removes and not (isinstance(target, NewFile) and remove_input(source)) and not request.quiet:
            say(f"{source.name}: not removed: --rm needs ordinary files as input and output")

    def _output_name(self, source: Channel) -> str:
        path, wanted = source.name, self._request.suffix
        suffix = self._request.suffix_of(path)
        if self._compressing:
            if suffix and not self._request.force:
                raise Refusal(f"skipped: it already ends in {suffix}; -f, -o or -c compresses it again")
            return path + wanted
        if suffix:
            return (
                os.path.join(os.curdir, STANDARD) if path == STANDARD + suffix else path.removesuffix(suffix)
            )
        head = source.read(LONGEST_SIGNATURE) if source.is_regular else b""
        cause = f"{not_an_archive(head)}, and its name" if foreign_format(head) else "its name"
        raise Refusal(f"skipped: {cause} does not end in {wanted}; -o or -c names an output")
