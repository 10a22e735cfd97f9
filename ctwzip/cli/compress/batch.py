"""Carry out a request on each of its files: which are taken, where they go, and what is removed."""

import contextlib
import os
from collections.abc import Iterator

from ctwzip.cli.compress.listing import Listing
from ctwzip.cli.compress.operations import Operation
from ctwzip.cli.compress.request import SUFFIX, Request, has_suffix
from ctwzip.cli.messages import FAILURES, explain, say
from ctwzip.container.foreign import LONGEST_SIGNATURE, foreign_format, not_an_archive
from ctwzip.errors import LimitError
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.inputs import STANDARD, STDIN_NAME, open_input, remove_input, walk
from ctwzip.files.outputs import NewFile, open_output
from ctwzip.methods import MAX_DICTIONARY_SIZE, Dictionary
from ctwzip.streams.options import resolve_encoding


class Batch:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._compressing = request.action == "compress"
        self._failed = False
        self._protected: list[os.stat_result] = []  # files that no output may replace, beside its input
        self._listing = Listing(request.json)

    def run(self) -> int:
        """Go on past any file that fails, and return the exit status."""
        request = self._request
        with contextlib.ExitStack() as stack:
            self._prepare(stack)
            # A cluster can fail in ways of its own.
            failures = FAILURES if request.scheduler is None else Exception
            for path in self._paths():
                try:
                    self._process(path)
                except BrokenPipeError:
                    raise
                except failures as error:
                    self._report_failure(error, STDIN_NAME if path == STANDARD else path)
        if request.action == "list":
            self._listing.finish()
        return int(self._failed)

    def _prepare(self, stack: contextlib.ExitStack) -> None:
        request = self._request
        self._plan, self._settings = resolve_encoding(
            {
                "level": request.level,
                "model": request.model,
                "depth": request.depth,
                "block_size": request.block_size,
                "memory": request.memory if self._compressing else None,
                "dictionary": self._read_dictionary(),
                "threads": request.threads,
                "memlimit": request.memlimit,
            }
        )
        if request.scheduler is not None and request.action != "list" and not request.quick:
            from ctwzip.integrations.dask import connect

            self._settings = self._settings._replace(executor=stack.enter_context(connect(request.scheduler)))

    def _read_dictionary(self) -> Dictionary | None:
        path = self._request.dictionary
        if path is None:
            return None
        with errors_naming(f"dictionary {path}"), open(path, "rb") as file:
            self._protected.append(os.fstat(file.fileno()))
            try:
                return Dictionary(file.read(MAX_DICTIONARY_SIZE + 1))
            except LimitError as error:
                raise Refusal(str(error), path) from None

    def _paths(self) -> Iterator[str]:
        request = self._request
        for path in request.files or (STANDARD,):
            follow = request.follows_link(path) or not os.path.islink(path)
            if request.recursive and path != STANDARD and os.path.isdir(path) and follow:
                yield from walk(
                    path, lambda name: has_suffix(name) != self._compressing, self._report_failure
                )
            else:
                yield path

    def _report_failure(self, error: Exception, name: str) -> None:
        self._failed = True
        say(explain(error, name))

    def _process(self, path: str) -> None:
        request = self._request
        with open_input(path, request.follows_link(path)) as source:
            if not self._compressing and not request.force and os.isatty(source.descriptor):
                raise Refusal("an archive is not read from a terminal without -f; see --help")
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
            durable=removes,
            metadata=source.status if source.is_regular and path != STANDARD else None,
        ) as target:
            if os.isatty(target.descriptor):
                if self._compressing and not request.force:
                    raise Refusal("compressed data is not written to a terminal without -f; see --help")
                operation.close()  # a bar would tear the text
            if self._compressing:
                operation.compress(self._plan, target)
            elif request.salvage:
                self._failed |= not operation.salvage(target)
            else:
                operation.decompress(target)
        operation.close()
        if removes and any(os.path.samestat(source.status, other) for other in self._protected):
            raise Refusal("not removed: it is the dictionary, without which nothing can be restored")
        if removes and not (isinstance(target, NewFile) and remove_input(source)) and not request.quiet:
            say(f"{source.name}: not removed: --rm needs ordinary files as input and output")

    def _output_name(self, source: Channel) -> str:
        path = source.name
        if self._compressing:
            if has_suffix(path) and not self._request.force:
                raise Refusal(f"skipped: it already ends in {SUFFIX}; -f, -o or -c compresses it again")
            return path + SUFFIX
        if has_suffix(path):
            return (
                os.path.join(os.curdir, STANDARD) if path == STANDARD + SUFFIX else path.removesuffix(SUFFIX)
            )
        head = source.read(LONGEST_SIGNATURE) if source.is_regular else b""
        cause = f"{not_an_archive(head)}, and its name" if foreign_format(head) else "its name"
        raise Refusal(f"skipped: {cause} does not end in {SUFFIX}; -o or -c names an output")
