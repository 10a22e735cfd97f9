"""The format "ctwtar" (.tar.ctw) for `shutil.make_archive` and `shutil.unpack_archive`."""

import collections
import logging
import os
import shutil
import tarfile
import warnings
from pathlib import Path
from typing import Any

from ctwzip import CorruptError, CTWFile
from ctwzip.archive import Archive, pack
from ctwzip.archive.extraction import UnsafeMemberError
from ctwzip.archive.member import TYPE_FLAGS

FORMAT, SUFFIX = "ctwtar", ".tar.ctw"
_DESCRIPTION = "ctwzip'ed tar-file"


class UnreadableError(shutil.ReadError, CorruptError):
    """Both what shutil's own formats raise for a bad file, and what ctwzip does."""


def _make_archive(
    base_name: str | os.PathLike[str],
    base_dir: str | os.PathLike[str],
    *,
    root_dir: str | os.PathLike[str] | None = None,
    owner: str | None = None,
    group: str | None = None,
    dry_run: bool = False,
    logger: logging.Logger | None = None,
) -> str:
    path = Path(os.fspath(base_name) + SUFFIX).absolute()
    if logger is not None:
        logger.info("Creating %s", path)
    if not dry_run:
        path.parent.mkdir(parents=True, exist_ok=True)
        pack(path, base_dir, root=root_dir, force=True, owner=owner, group=group, on_error=_warn_or_raise)
    return str(path)


# From Python 3.12 this spares shutil a chdir, which is unsafe among threads.
_make_archive.supports_root_dir = True  # type: ignore[attr-defined]


def _warn_or_raise(error: Exception) -> None:
    """shutil's own formats go on past a socket, or a file that grows, but not past an unreadable one."""
    if isinstance(error, OSError):
        raise error
    warnings.warn(f"{getattr(error, 'filename', '')}: {error}", stacklevel=1)


class _TarFile(tarfile.TarFile):
    def makefile(self, tarinfo: tarfile.TarInfo, targetpath: Any) -> None:
        """tarfile would leave the part before the damage under the file's name."""
        try:
            super().makefile(tarinfo, targetpath)
        except (CorruptError, tarfile.ReadError) as error:
            os.unlink(targetpath)
            error.add_note(f"lost: {targetpath}")
            raise


def _unpack_archive(filename: str, extract_dir: str, *, filter: Any = None) -> None:
    try:
        with Archive(filename, skip_lost_headers=True) as archive:
            if filter in (None, "data"):
                _unpack(archive, extract_dir)
                return
            # Any other filter is a function of tarfile's own members, and may allow what `unpack` never does.
            with CTWFile(filename) as file, _TarFile(fileobj=file, ignore_zeros=True) as tar:
                tar.extractall(extract_dir, filter=filter)
            collections.deque(archive.members(), maxlen=0)  # tarfile passes over lost headers without a word
    except (CorruptError, tarfile.ReadError) as error:
        unreadable = UnreadableError(f"{filename!r}: {error}")
        for note in getattr(error, "__notes__", ()):
            unreadable.add_note(note)
        raise unreadable from error


def _unpack(archive: Archive, folder: str) -> None:
    try:
        archive.unpack(folder, force=True)
    except UnsafeMemberError as error:
        if hasattr(tarfile, "FilterError"):  # from Python 3.11.4
            _raise_as_tarfile(error)
        raise


def _raise_as_tarfile(error: UnsafeMemberError) -> None:
    header = tarfile.TarInfo(error.member.name)
    header.type, header.linkname = TYPE_FLAGS[error.member.kind], error.member.target
    if header.isdev():
        raise tarfile.SpecialFileError(header)
    if os.path.isabs(header.linkname):
        raise tarfile.AbsoluteLinkError(header)
    if header.linkname:
        raise tarfile.LinkOutsideDestinationError(header, header.linkname)
    raise tarfile.OutsideDestinationError(header, str(error.filename))


def register() -> None:
    shutil.register_archive_format(FORMAT, _make_archive, description=_DESCRIPTION)
    if FORMAT not in (name for name, *_ in shutil.get_unpack_formats()):
        shutil.register_unpack_format(FORMAT, [SUFFIX], _unpack_archive, description=_DESCRIPTION)
