"""`pack`: files and folders into one compressed tar."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

from ctwzip.api.options import EncodeOptions, resolve_encoding
from ctwzip.api.sink import Sink
from ctwzip.archive.arguments import Name, as_names, fail, status_of
from ctwzip.archive.ordering import in_packing_order
from ctwzip.archive.tree import collect
from ctwzip.archive.watcher import TarWatcher
from ctwzip.archive.writer import TarWriter, estimated_size
from ctwzip.files.channel import Channel
from ctwzip.files.errors import OnError, Refusal
from ctwzip.files.inputs import STANDARD
from ctwzip.files.outputs import open_output
from ctwzip.files.system import same_file
from ctwzip.pipeline.encoder import Encoder

if TYPE_CHECKING:
    from ctwzip.api.file import PathOrFile


def pack(
    file: PathOrFile,
    paths: Name | Iterable[Name],
    *,
    root: Name | None = None,
    exclude: Name | Iterable[Name] = (),
    force: bool = False,
    on_error: OnError = fail,
    **options: Unpack[EncodeOptions],
) -> None:
    """Write the files and folders at `paths` as a compressed tar, with an index of its members.

    file: a path, which gets a complete archive or none; or a binary file object, which stays open.
    root: the folder that relative paths start from.
    exclude: shell patterns for what to leave out.
    force: replace an archive that is there.
    on_error: hears of each file that changes or cannot be read. By default that is raised.

    The other options are those of `compress`.
    """
    plan, settings = resolve_encoding(options)
    tar = Tar(as_names(paths), None if root is None else os.fsdecode(root), as_names(exclude), on_error)
    with contextlib.ExitStack() as stack:
        write: Callable[[bytes], object]
        if isinstance(file, str | bytes | os.PathLike):
            path = os.fsdecode(file)
            try:
                output = tar.open_output(os.path.join(os.curdir, path) if path == STANDARD else path, force)
            except Refusal as error:
                fail(error)
            write = stack.enter_context(output).write
        else:
            write = Sink(file).write
            for status in status_of(file):
                tar.leave_out(status)
        encoder = Encoder(plan, settings, write, annex=TarWatcher())
        try:
            for chunk in tar.chunks():
                encoder.write(memoryview(chunk))
            encoder.finish()
        except BaseException:
            encoder.abandon()
            raise


class Tar:
    """What is to be packed. It is found before the output is made, which would change its folder's time."""

    def __init__(self, paths: list[str], root: str | None, exclude: list[str], on_error: OnError) -> None:
        self._on_error = on_error
        self._items = collect(paths, root, exclude, on_error)
        named = {os.path.join(root or "", path) for path in paths}
        self._named = [item.status for item in self._items if item.path in named]

    @property
    def estimated_size(self) -> int:
        return estimated_size(self._items)

    def open_output(
        self, path: str, force: bool, *, named: bool = True, protected: Sequence[os.stat_result] = ()
    ) -> contextlib.AbstractContextManager[Channel]:
        """An output that lies in a packed folder is left out. One that was named as an input is refused."""
        if not self._items:
            raise Refusal("not written: there is nothing to pack", None if path == STANDARD else path)
        with contextlib.suppress(OSError):
            self.leave_out(os.fstat(1) if path == STANDARD else os.lstat(path))
        inputs = [*self._named, *protected]
        return open_output(path, inputs, named=named, force=force, durable=False, metadata=None)

    def leave_out(self, output: os.stat_result) -> None:
        self._items = [item for item in self._items if not same_file(item.status, output)]

    def chunks(self, on_member: Callable[[str], object] | None = None) -> Iterator[bytes]:
        return TarWriter(self._on_error, on_member).chunks(in_packing_order(self._items))
