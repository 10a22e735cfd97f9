"""`Archive`: a compressed tar, opened for its members."""

from __future__ import annotations

import contextlib
import io
import os
import stat
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self, Unpack

from ctwzip.api.options import DecodeOptions, resolve_decoding
from ctwzip.api.paths import PrivatePosition
from ctwzip.archive.arguments import Name, as_names, fail, status_of
from ctwzip.archive.extraction import Extractor
from ctwzip.archive.member import Member
from ctwzip.archive.member_file import MemberFile
from ctwzip.archive.reader import MemberReader
from ctwzip.files.errors import OnError, Refusal

if TYPE_CHECKING:
    from ctwzip.api.file import PathOrFile


class Archive:
    """`file` is a path, or a binary file object, which stays open. The options are those of `decompress`.

    A file that cannot seek serves one call of `members` or `unpack`. Use it from one thread at a time.
    """

    def __init__(self, file: PathOrFile, **options: Unpack[DecodeOptions]) -> None:
        settings = resolve_decoding(options)
        with contextlib.ExitStack() as stack:
            opened: Any = file
            if isinstance(file, str | bytes | os.PathLike):
                opened = stack.enter_context(io.FileIO(file))
            elif not hasattr(file, "read") or isinstance(file, io.TextIOBase):
                raise TypeError("file must be a path, or a binary file object with a read method")
            self._inputs = status_of(opened)
            if opened is not file and hasattr(os, "pread") and stat.S_ISREG(self._inputs[0].st_mode):
                opened = PrivatePosition(opened)  # so that forked workers can share it
            self._reader = stack.enter_context(contextlib.closing(MemberReader(opened, settings)))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def has_index(self) -> bool:
        """Without an index of members, finding any of them takes decoding all."""
        return self._reader.has_index

    def members(self) -> Iterator[Member]:
        """Yield them in the tar's order."""
        return self._reader.members()

    def member(self, name: Name) -> Member:
        """Return the last member of that name, or raise KeyError."""
        return self._reader.member(os.fsdecode(name))

    def open(self, name: Name) -> io.BufferedReader:
        """Return a file's content as a seekable binary file, which decodes only the blocks that are read."""
        entry, _ = self._reader.fetch(self._file_member(name), prefetch=False)
        return io.BufferedReader(MemberFile(self._reader.content, entry))

    def read(self, name: Name) -> bytes:
        """Return a file's content."""
        entry, pieces = self._reader.fetch(self._file_member(name))
        output = io.BytesIO()
        for start, data in pieces:
            output.seek(start)
            output.write(data)
        return output.getvalue().ljust(entry.member.size, b"\0")

    def unpack(
        self,
        folder: Name = os.curdir,
        patterns: Name | Iterable[Name] | None = None,
        *,
        force: bool = False,
        max_output: int | None = None,
        on_error: OnError = fail,
    ) -> None:
        """Write all members into `folder`, or those that names or shell patterns choose.

        force: replace files that are there.
        max_output: raise LimitError rather than write, or decode in full, more than so many bytes.
        on_error: hears of each member that is refused or cannot be written. By default that is raised.
        """
        extractor = Extractor(
            self._reader,
            os.fsdecode(folder),
            on_error,
            force=force,
            inputs=self._inputs,
            max_output=max_output,
        )
        extractor.unpack(None if patterns is None else as_names(patterns))

    def _file_member(self, name: Name) -> Member:
        try:
            member = self._reader.original(self.member(name))
            if member.kind != "file":
                raise Refusal(f"a {member.kind} has no content to read", member.name)
        except Refusal as error:
            fail(error)
        return member
