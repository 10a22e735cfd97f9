"""What every command on archives does: resolve the options, and go on past a file that fails."""

import abc
import contextlib
import io
import os
from collections.abc import Iterator
from typing import NoReturn

import click

from ctwzip.api.options import DecodeOptions, resolve_decoding, resolve_encoding
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.cli.messages import FAILURES, explain, say
from ctwzip.cli.signals import run_guarded
from ctwzip.dictionary import Dictionary, use_once
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal, errors_naming
from ctwzip.files.inputs import STANDARD, STDIN_NAME, open_input
from ctwzip.files.system import is_terminal
from ctwzip.policy.levels import EXTREME_LEVEL
from ctwzip.runtime.resources import return_freed_blocks
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT
from ctwzip.sizes import format_size

_READ_SIZE = 1 << 20


class Task(abc.ABC):
    def __init__(self, request: Request) -> None:
        self._request = request
        self._compressing = request.action == "compress"
        self._failed = False
        self._protected: list[os.stat_result] = []  # files that no output may replace, beside its input

    def perform(self) -> NoReturn:
        self._request.check()
        return_freed_blocks()
        raise click.exceptions.Exit(run_guarded(self.run))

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
        return int(self._failed)

    @abc.abstractmethod
    def _paths(self) -> Iterator[str]: ...

    @abc.abstractmethod
    def _process(self, path: str) -> None: ...

    def _report_failure(self, error: Exception, name: str) -> None:
        self._failed = True
        say(explain(error, name))

    @contextlib.contextmanager
    def _open(self, path: str) -> Iterator[Channel]:
        request = self._request
        with open_input(path, request.follows_link(path)) as source:
            if not self._compressing and not request.force and is_terminal(source.descriptor):
                raise Refusal("an archive is not read from a terminal without -f; see --help")
            yield source

    def _check_terminal(self, target: Channel, feedback: Feedback) -> None:
        if is_terminal(target.descriptor):
            if self._request.action in ("compress", "repair") and not self._request.force:
                raise Refusal("compressed data is not written to a terminal without -f; see --help")
            feedback.close()  # a bar would tear the text

    def _prepare(self, stack: contextlib.ExitStack) -> None:
        request = self._request
        options: DecodeOptions = {
            "dictionary": self._read_dictionary(),
            "threads": request.threads,
            "memlimit": request.memlimit or (None if self._compressing else self._limit_for_long()),
        }
        if request.action in ("compress", "repair"):
            self._plan, self._settings = resolve_encoding(
                {
                    **options,
                    "level": EXTREME_LEVEL if request.extreme else request.level,
                    "model": request.model,
                    "depth": request.depth,
                    "block_size": request.block_size,
                    "memory": request.memory,
                    "independent": request.independent or None,
                    "long": request.long,
                    "recompress": request.recompress,
                    "recovery": request.recovery,
                }
            )
        else:
            self._settings = resolve_decoding(options)
        if request.scheduler is not None and request.runs_models:
            from ctwzip.integrations.dask import connect

            self._settings = self._settings._replace(executor=stack.enter_context(connect(request.scheduler)))

    def _limit_for_long(self) -> int | None:
        return self._request.long and self._request.long + DEFAULT_MEMLIMIT

    def _read_dictionary(self) -> Dictionary | None:
        request, path = self._request, self._request.dictionary
        if path is None:
            return None
        limit, data = max(request.long or 0, request.memlimit or 0, DEFAULT_MEMLIMIT), io.BytesIO()
        with errors_naming(f"dictionary {path}"), open(path, "rb") as file:
            self._protected.append(status := os.fstat(file.fileno()))
            while max(status.st_size, data.tell()) <= limit and (chunk := file.read(_READ_SIZE)):
                data.write(chunk)
        if max(status.st_size, data.tell()) > limit:
            raise Refusal(f"a dictionary of more than {format_size(limit)} needs a larger --long", path)
        dictionary = Dictionary(data.getvalue())
        if request.memlimit or not (request.recursive or len(request.files) > 1):
            use_once(dictionary)
        return dictionary
