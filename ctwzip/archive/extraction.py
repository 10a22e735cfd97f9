"""Write members into a folder: nothing outside it, nothing replaced unasked, and no file in part."""

import contextlib
import errno
import os
import stat
import tarfile
import time
from collections.abc import Callable, Sequence

from ctwzip.archive.headers import TarEntry
from ctwzip.archive.member import TYPE_FLAGS, Member, plain_name
from ctwzip.archive.patterns import Selection
from ctwzip.archive.reader import MemberReader
from ctwzip.archive.scanning import Pieces
from ctwzip.errors import CTWError
from ctwzip.files.errors import OnError, Refusal, errors_naming
from ctwzip.files.metadata import current_umask
from ctwzip.files.outputs import EXISTS, refuse_inputs, staged_file, temporary_name
from ctwzip.files.system import sync
from ctwzip.files.temporary import temporary_files_lock
from ctwzip.pipeline.decoder import too_much_output

_LONGEST_NAME = 4096  # Linux takes no longer path, and the filter's time grows with the square
_FULL = (errno.ENOSPC, errno.EDQUOT)
_USE_TAR = "; 'tar -I ctwzip -xf' restores it, if you trust the archive"


class Extractor:
    """Not even `force` replaces one of `inputs`. `max_output` bounds the files written, holes included."""

    def __init__(
        self,
        reader: MemberReader,
        root: str,
        on_error: OnError,
        *,
        force: bool,
        inputs: Sequence[os.stat_result],
        max_output: int | None,
    ) -> None:
        if not hasattr(tarfile, "data_filter"):
            raise CTWError("unpacking safely needs tarfile's filters, which came with Python 3.11.4")
        self._reader = reader
        self._root = root
        self._force = force
        self._inputs = inputs
        self._on_error = on_error
        self._max_output = max_output
        self._output_size = 0
        self._allowed_mode = 0o777 & ~current_umask()
        self._written: set[str] = set()  # a later member of the same name replaces these without asking
        self._files: set[str] = set()  # those that a hard link may point to
        self._folders: set[str] = set()  # known to be no links
        self._unfinished: dict[str, TarEntry | None] = {}  # folders that are yet to get their mode and time

    def unpack(
        self, patterns: Sequence[str] | None, on_member: Callable[[str], object] | None = None
    ) -> None:
        """Write the members that the patterns choose, or all."""
        selection = Selection(patterns or ())
        wanted = None if patterns is None else selection.includes
        try:
            for entry, pieces in self._reader.choose(wanted, self._max_output):
                if self._extract(entry, pieces) and on_member is not None:
                    on_member(entry.member.name)
        finally:
            self._finish_folders()
        for pattern in selection.unused():
            self._on_error(Refusal("not found in the archive", pattern))

    def _extract(self, entry: TarEntry, pieces: Pieces) -> bool:
        """Return whether it was written. Errors of the archive, and a full disk, are raised."""
        name = plain_name(entry.member.name)
        path = self._path(name)
        if not self._folders:
            self._make_root()
        try:
            self._restore(name, path, entry, pieces)
        except (OSError, Refusal) as error:
            if error.filename != path or getattr(error, "errno", None) in _FULL:
                raise
            self._files.discard(name)
            self._on_error(error)
            return False
        return True

    def _finish_folders(self) -> None:
        """Folders come last, the deepest first: writing into one changes its time, and needs the right to."""
        for name in sorted(self._unfinished, reverse=True):
            path, entry = self._path(name), self._unfinished[name]
            with contextlib.suppress(OSError):
                inherited = os.stat(path).st_mode & stat.S_ISGID
                os.chmod(path, inherited | self._allowed_mode & (entry.member.mode if entry else 0o777))
            if entry:
                _set_time(path, entry)

    def _path(self, name: str) -> str:
        return name if name and self._root == os.curdir else os.path.join(self._root, name)

    def _make_root(self) -> None:
        if not os.path.isdir(self._root):
            if os.path.lexists(self._root):
                raise Refusal("is not a directory", self._root)
            os.makedirs(self._root)
            self._unfinished[""] = None
        self._folders.add("")

    def _restore(self, name: str, path: str, entry: TarEntry, pieces: Pieces) -> None:
        member = entry.member
        with errors_naming(path):
            self._screen(name, path, member)
            self._make_folders(name if member.kind == "folder" else name.rpartition("/")[0], path)
            if member.kind == "folder":
                if name in self._unfinished or (self._force and name):
                    self._unfinished[name] = entry
                return
            replaces = self._check_place(name, path)
        target = plain_name(member.target)
        if member.kind == "hardlink" and target not in self._files:
            return self._restore(name, path, *self._original_for(member, path))
        if member.kind == "file":
            self._write_file(path, entry, pieces, replaces)
        elif member.kind == "hardlink":
            _link(os.link, self._path(target), path, replaces)
        else:
            _link(os.symlink, member.target, path, replaces)
            if os.utime in os.supports_follow_symlinks:
                _set_time(path, entry, follow_symlinks=False)
        self._written.add(name)
        (self._files.discard if member.kind == "symlink" else self._files.add)(name)

    def _original_for(self, link: Member, path: str) -> tuple[TarEntry, Pieces]:
        try:
            return self._reader.fetch(self._reader.original(link))
        except Refusal as error:
            raise Refusal(f"not unpacked: {error}", path) from None

    def _screen(self, name: str, path: str, member: Member) -> None:
        if max(len(name), len(member.target)) > _LONGEST_NAME:
            raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
        if os.pardir in name.split("/"):
            raise Refusal("not unpacked: its name holds '..'", path)
        header = tarfile.TarInfo(name)
        header.type, header.linkname = TYPE_FLAGS[member.kind], member.target
        try:
            tarfile.data_filter(header, self._root)
        except tarfile.SpecialFileError:
            raise Refusal(f"not unpacked: a FIFO or a device{_USE_TAR}", path) from None
        except (tarfile.AbsoluteLinkError, tarfile.LinkOutsideDestinationError):
            raise Refusal(
                f"not unpacked: a link that leads out, to {member.target}{_USE_TAR}", path
            ) from None
        except (tarfile.FilterError, RecursionError):
            raise Refusal("not unpacked: its name leads out of the folder", path) from None

    def _make_folders(self, name: str, path: str) -> None:
        """No link is ever followed, so safety does not rest on how the filter resolves them."""
        missing = []
        while name not in self._folders:
            missing.append(name)
            name = name.rpartition("/")[0]
        for name in reversed(missing):
            folder = self._path(name)
            try:
                mode = os.lstat(folder).st_mode
            except FileNotFoundError:
                os.mkdir(folder, 0o700)  # private until its own mode is known
                self._unfinished[name] = None
            else:
                if not stat.S_ISDIR(mode):
                    kind = "symbolic link" if stat.S_ISLNK(mode) else "file"
                    raise Refusal(f"not unpacked: {folder} is a {kind}, where a directory belongs", path)
            self._folders.add(name)

    def _check_place(self, name: str, path: str) -> bool:
        """Return whether something is there, to be replaced."""
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            return False
        refuse_inputs(status, self._inputs, path)
        if stat.S_ISDIR(status.st_mode):
            raise Refusal("is a directory", path)
        if not (self._force or name in self._written):
            raise Refusal(EXISTS, path)
        return True

    def _write_file(self, path: str, entry: TarEntry, pieces: Pieces, replaces: bool) -> None:
        self._output_size += entry.member.size
        if self._max_output is not None and self._output_size > self._max_output:
            raise too_much_output(self._max_output)
        with staged_file(path, replaces) as (temporary, file):
            for start, data in pieces:
                with errors_naming(path):
                    file.seek(start)
                file.write(data)
            with errors_naming(path):
                if entry.data_size < entry.member.size:
                    os.ftruncate(file.descriptor, entry.member.size)
                with contextlib.suppress(OSError):  # some file systems have no modes
                    os.chmod(temporary, entry.member.mode & self._allowed_mode)
                _set_time(temporary, entry)
                if replaces:  # the old file must not give way to one that a crash can lose
                    sync(file.descriptor)


def _link(make: Callable[[str, str], None], target: str, path: str, replaces: bool) -> None:
    with temporary_files_lock, errors_naming(path):  # a signal waits until no temporary link is left
        if not replaces:
            return make(target, path)
        temporary = temporary_name(path)
        make(target, temporary)
        try:
            os.replace(temporary, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(temporary)


def _set_time(path: str, entry: TarEntry, follow_symlinks: bool = True) -> None:
    with contextlib.suppress(OSError, OverflowError):
        os.utime(path, ns=(time.time_ns(), entry.mtime_ns), follow_symlinks=follow_symlinks)
