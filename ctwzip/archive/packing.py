"""`pack`: files and folders into one compressed tar."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

from ctwzip.api.options import EncodeOptions, resolve_encoding
from ctwzip.api.sink import Sink
from ctwzip.archive.accounts import account_number
from ctwzip.archive.arguments import Name, Observer, as_names, fail, status_of
from ctwzip.archive.audience import Audience
from ctwzip.archive.ordering import in_packing_order
from ctwzip.archive.patterns import Exclusion
from ctwzip.archive.tree import Operand, TreeWalker, refuse_all_excluded
from ctwzip.archive.watcher import TarWatcher
from ctwzip.archive.writer import TarWriter, estimated_size
from ctwzip.files.attributes import HAS_ATTRIBUTES
from ctwzip.files.channel import Channel
from ctwzip.files.errors import OnError, Refusal
from ctwzip.files.inputs import STANDARD
from ctwzip.files.outputs import open_output
from ctwzip.files.system import same_file
from ctwzip.pipeline.encoder import Encoder

if TYPE_CHECKING:
    from ctwzip.api.file import PathOrFile

DEFAULT_RECOVERY = 2  # percent


def pack(
    file: PathOrFile,
    paths: Name | Iterable[Name],
    *,
    root: Name | None = None,
    exclude: Name | Iterable[Name] = (),
    force: bool = False,
    owner: str | None = None,
    group: str | None = None,
    on_error: OnError = fail,
    **options: Unpack[EncodeOptions],
) -> None:
    """Write the files and folders at `paths` as a compressed tar, with an index of its members.

    file: a path, which gets a complete archive or none; or a binary file object, which stays open.
    root: the folder that relative paths start from.
    exclude: tar's patterns for what to leave out.
    force: replace an archive that is there.
    owner, group: names to record in place of the files' own. One that the system lacks is ignored.
    on_error: hears of each file that changes or cannot be read. By default that is raised.

    The other options are those of `compress`, but `recovery` is 2 by default.
    """
    if options.get("recovery") is None:
        options["recovery"] = DEFAULT_RECOVERY
    plan, settings = resolve_encoding(options)
    exclusion = Exclusion(as_names(exclude))
    operands = [Operand(path, os.fsdecode(root or ""), exclusion) for path in as_names(paths)]
    refuse_all_excluded(operands)
    packer = Packer(operands, Observer(on_error))
    with packer.writing_to(file, force) as write:
        encoder = Encoder(plan, settings, write, annex=TarWatcher())
        try:
            for chunk in packer.chunks(owner, group):
                encoder.write(memoryview(chunk))
            encoder.finish()
        except BaseException:
            encoder.abandon()
            raise


class Packer:
    """It finds the files before the output is made, which would change its folder's time."""

    def __init__(self, operands: Sequence[Operand], observer: Observer) -> None:
        self._observer = observer
        self._audience = Audience()
        self._files = TreeWalker(observer.on_error, self._audience).collect(operands)
        self._paths = {operand.path for operand in operands if not operand.is_excluded}
        self._named = [file.status for file in self._files if file.path in self._paths]

    @property
    def estimated_size(self) -> int:
        return estimated_size(self._files)

    def open_output(
        self, path: str, force: bool, *, named: bool = True, protected: Sequence[os.stat_result] = ()
    ) -> contextlib.AbstractContextManager[Channel]:
        """An output that lies in a packed folder is left out. One that was named as an input is refused."""
        if not self._files:
            raise Refusal("not written: there is nothing to pack", None if path == STANDARD else path)
        with contextlib.suppress(OSError):
            if path == STANDARD:
                self._leave_out(os.fstat(1))
            else:
                self._leave_out_name(path)
        self._audience.narrow_to_reach(filter(os.path.lexists, self._paths), path)
        inputs = [*self._named, *protected]
        return open_output(
            path, inputs, named=named, force=force, durable=False, metadata=None, rights=self._audience.rights
        )

    @contextlib.contextmanager
    def writing_to(self, file: PathOrFile, force: bool) -> Iterator[Callable[[bytes], object]]:
        """As `open_output`, for what a program may give: any path, `-` too, or a file object."""
        if isinstance(file, str | bytes | os.PathLike):
            path = os.fsdecode(file)
            try:
                output = self.open_output(os.path.join(os.curdir, path) if path == STANDARD else path, force)
            except Refusal as error:
                fail(error)
            with output as channel:
                yield channel.write
        else:
            for status in status_of(file):
                self._leave_out(status)
            yield Sink(file).write

    def chunks(self, owner: str | None = None, group: str | None = None) -> Iterator[bytes]:
        if not HAS_ATTRIBUTES:
            self._observer.on_notice("extended attributes and ACLs are not recorded on this system")
        numbers = (
            account_number("user", os.fsencode(owner or "")),
            account_number("group", os.fsencode(group or "")),
        )
        return TarWriter(self._observer, self._audience, *numbers).chunks(in_packing_order(self._files))

    def _leave_out_name(self, path: str) -> None:
        """An archive is replaced by renaming, so its other hard links stay files in their own right."""
        output = os.lstat(path)
        if output.st_nlink == 1:
            return self._leave_out(output)
        real = os.path.realpath(path)
        self._files = [
            file
            for file in self._files
            if not same_file(file.status, output) or os.path.realpath(file.path) != real
        ]

    def _leave_out(self, output: os.stat_result) -> None:
        self._files = [file for file in self._files if not same_file(file.status, output)]
