"""`ctwzip list --members`. The listing is written as the members come, since there may be millions."""

import contextlib
import functools
import itertools
import stat
from collections.abc import Iterator
from datetime import datetime

from ctwzip.archive.member import Kind, Member
from ctwzip.cli.compress.batch import Batch
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.errors import CTWError
from ctwzip.files.channel import Channel
from ctwzip.files.outputs import STDOUT_NAME
from ctwzip.files.system import is_terminal
from ctwzip.tables import printable

_LINES_PER_WRITE = 1 << 10
_LETTERS = {
    "file": "-",
    "folder": "d",
    "symlink": "l",
    "hardlink": "h",
    "fifo": "p",
    "chardev": "c",
    "blockdev": "b",
}
_LINKS = {"symlink": " -> ", "hardlink": " link to "}


class MemberBatch(Batch):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._members = MemberListing(request.json, headings=len(request.files) > 1 or request.recursive)

    def _process(self, path: str) -> None:
        with self._open(path) as source:
            feedback = Feedback(self._request, self._settings, source.name, source.status.st_size or None)
            if is_terminal(1):
                feedback.close()  # a bar would tear the text
            with (
                contextlib.closing(feedback),
                contextlib.closing(feedback.members(source)) as reader,
            ):
                self._members.add(source.name, reader.members())

    def _finish_listing(self) -> None:
        self._members.finish()


class MemberListing:
    """With `headings`, each archive's name stands above its members."""

    def __init__(self, as_json: bool, headings: bool) -> None:
        self._as_json = as_json
        self._headings = headings
        self._output = Channel(1, STDOUT_NAME)

    def add(self, archive: str, members: Iterator[Member]) -> None:
        lines = self._json(archive, members) if self._as_json else self._text(archive, members)
        while True:
            batch: list[str] = []
            try:
                batch.extend(itertools.islice(lines, _LINES_PER_WRITE))
            except CTWError:  # the members before the damage are worth knowing
                self._write(batch)
                raise
            if not batch:
                return
            self._write(batch)

    def finish(self) -> None:
        if self._as_json:
            self._output.write(b"\n]\n" if self._output.transferred else b"[]\n")

    def _write(self, lines: list[str]) -> None:
        text = "".join(lines)
        if self._as_json and text and not self._output.transferred:
            text = "[" + text.removeprefix(",")
        self._output.write(text.encode())

    def _text(self, archive: str, members: Iterator[Member]) -> Iterator[str]:
        if self._headings:
            yield "\n" * bool(self._output.transferred) + f"{printable(archive)}:\n"
        for name, kind, size, mode, mtime, target, _ in members:
            if kind != "file":
                name += "/" if kind == "folder" else _LINKS.get(kind, "") + target
            shown = name if name.isprintable() else printable(name)
            yield f"{_permissions(kind, mode)} {str(size).rjust(12)} {_local_time(mtime // 60)}  {shown}\n"

    def _json(self, archive: str, members: Iterator[Member]) -> Iterator[str]:
        from json.encoder import encode_basestring_ascii as quoted

        # Five times as fast as json.dumps of each.
        start = f',\n  {{"archive": {quoted(archive)}, "name": '
        for name, kind, size, mode, mtime, target, offset in members:
            yield (
                f'{start}{quoted(name)}, "kind": "{kind}", "size": {size}, "mode": {mode}, '
                f'"mtime": {mtime}, "target": {quoted(target)}, "offset": {offset}}}'
            )


@functools.cache
def _permissions(kind: Kind, mode: int) -> str:
    return _LETTERS[kind] + stat.filemode(mode)[1:]


@functools.lru_cache(1 << 14)
def _local_time(minutes: int) -> str:
    try:
        return datetime.fromtimestamp(60 * minutes).isoformat(" ", "minutes")
    except (OverflowError, OSError, ValueError):
        return "????-??-?? ??:??"
