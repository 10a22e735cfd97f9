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
from ctwzip.archive.arguments import Name, Observer, as_names, fail, status_of
from ctwzip.archive.choice import Choice
from ctwzip.archive.extraction import Extractor
from ctwzip.archive.member import SECTOR, Member
from ctwzip.archive.member_file import MemberFile
from ctwzip.archive.patterns import Exclusion
from ctwzip.archive.reader import MemberReader
from ctwzip.errors import CorruptError
from ctwzip.files.errors import OnError, Refusal
from ctwzip.recovery.source import Mender, warner

if TYPE_CHECKING:
    from ctwzip.api.file import PathOrFile


class Archive:
    """`file` is a path, or a binary file object, which stays open. The options are those of `decompress`.

    A file that cannot seek serves one call of `members` or `unpack`. Use it from one thread at a time.

    skip_lost_headers: go on past a damaged header of the tar, and raise only at its end.
    """

    def __init__(
        self, file: PathOrFile, *, skip_lost_headers: bool = False, **options: Unpack[DecodeOptions]
    ) -> None:
        settings = resolve_decoding(options)
        with contextlib.ExitStack() as stack:
            opened: Any = file
            if isinstance(file, str | bytes | os.PathLike):
                opened = stack.enter_context(io.FileIO(file))
            elif not hasattr(file, "read") or isinstance(file, io.TextIOBase):
                raise TypeError("file must be a path, or a binary file object with a read method")
            self._inputs = status_of(opened)
            mender = Mender(warner(opened), settings.memlimit)
            if opened is not file and hasattr(os, "pread") and stat.S_ISREG(self._inputs[0].st_mode):
                opened = PrivatePosition(opened)  # so that forked workers can share it
            self._reader = MemberReader(opened, settings, mender, skip_lost_headers=skip_lost_headers)
            stack.callback(self._reader.close)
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
        entry, _ = self._reader.fetch(self._file_member(name), 0)
        return io.BufferedReader(MemberFile(self._reader.content, entry))

    def read(self, name: Name) -> bytes:
        """Return a file's content."""
        member = self._file_member(name)
        entry, pieces = self._reader.fetch(member, SECTOR + member.size)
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
        exclude: Name | Iterable[Name] = (),
        strip_components: int = 0,
        force: bool = False,
        trust: bool = False,
        max_output: int | None = None,
        on_error: OnError = fail,
    ) -> None:
        """Write all members into `folder`, or those that names or patterns choose.

        exclude: patterns for what to leave out.
        strip_components: drop so many leading parts of each name.
        force: replace files that are there.
        trust: also restore links that lead out, FIFOs, devices, exact modes, owners and attributes.
        max_output: raise LimitError rather than write, or decode in full, more than so many bytes.
        on_error: hears of each member that is refused or cannot be written. By default that is raised.

        Damage that cannot be mended is raised last, once all that is intact is written. `on_error` hears
        of each member that is lost; by default the exception's notes name them.
        """
        names = None if patterns is None else as_names(patterns)
        lost: list[Exception] = []
        extractor = Extractor(
            self._reader,
            Choice(names, Exclusion(as_names(exclude)), strip_components),
            os.fsdecode(folder),
            Observer(on_error, on_lost=lost.append if on_error is fail else on_error),
            force=force,
            trust=trust,
            inputs=self._inputs,
            max_output=max_output,
        )
        try:
            extractor.unpack()
        except CorruptError as damage:
            for error in lost:
                damage.add_note(f"lost: {getattr(error, 'filename', '')}")
            raise

    def _file_member(self, name: Name) -> Member:
        try:
            member = self._reader.original(self.member(name))
            if member.kind != "file":
                raise Refusal(f"a {member.kind} has no content to read", member.name)
        except Refusal as error:
            fail(error)
        return member
