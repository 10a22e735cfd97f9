"""The format "ctwtar" (.tar.ctw) for `shutil.make_archive` and `shutil.unpack_archive`."""

import logging
import os
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from ctwzip import CorruptError, CTWError, CTWFile

FORMAT, SUFFIX = "ctwtar", ".tar.ctw"
_DESCRIPTION = "ctwzip'ed tar-file"
_READ_SIZE = 1 << 20


def _ownership(owner: str | None, group: str | None) -> dict[str, Any]:
    """Return the tar fields for these names. As in shutil's own formats, an unknown name is ignored."""
    fields: dict[str, Any] = {}
    if os.name == "posix":
        import grp
        import pwd

        with suppress(KeyError):
            fields.update({"uid": pwd.getpwnam(owner).pw_uid, "uname": owner} if owner else {})
        with suppress(KeyError):
            fields.update({"gid": grp.getgrnam(group).gr_gid, "gname": group} if group else {})
    return fields


def _make_archive(
    base_name: str | os.PathLike[str],
    base_dir: str | os.PathLike[str],
    *,
    root_dir: str | os.PathLike[str] = "",
    owner: str | None = None,
    group: str | None = None,
    dry_run: bool = False,
    logger: logging.Logger | None = None,
) -> str:
    path = Path(os.fspath(base_name) + SUFFIX).absolute()
    if logger is not None:
        logger.info("Creating %s", path)
    if dry_run:
        return str(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    ownership = _ownership(owner, group)

    # Built aside and renamed, so that a failure neither leaves half an archive nor destroys an older one.
    with tempfile.TemporaryDirectory(prefix=".ctwzip-", dir=path.parent) as scratch:
        partial = Path(scratch, "partial")

        def admit(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
            if Path(member.name).name == partial.parent.name:
                return None
            for field, value in ownership.items():
                setattr(member, field, value)
            return member

        # Given the final name, tarfile leaves out an older archive that lies inside the tree.
        with CTWFile(partial, "w") as file, tarfile.open(path, "w|", file) as tar:
            tar.add(os.path.join(root_dir, base_dir), os.fspath(base_dir), filter=admit)
        partial.replace(path)
    return str(path)


# From Python 3.12 this spares shutil a chdir, which is unsafe among threads.
_make_archive.supports_root_dir = True  # type: ignore[attr-defined]


def _end_of(member: tarfile.TarInfo) -> int:
    size = member.size if member.isreg() or member.type not in tarfile.SUPPORTED_TYPES else 0
    if member.sparse is not None:
        size = sum(length for _, length in cast("list[tuple[int, int]]", member.sparse))
    return member.offset_data + size + -size % tarfile.BLOCKSIZE


def _loses_nothing(file: CTWFile, start: int, stop: int) -> bool:
    """Whether a stretch between members, or up to the end, holds only zeros and global headers."""
    while start < stop and file.seek(start) == start and (piece := file.read(min(stop - start, _READ_SIZE))):
        zeros = len(piece) - len(piece.lstrip(b"\0"))
        if zeros == len(piece):
            start += zeros
            continue
        start = file.seek(start + zeros - zeros % tarfile.BLOCKSIZE) + tarfile.BLOCKSIZE
        try:
            header = tarfile.TarInfo.frombuf(file.read(tarfile.BLOCKSIZE), "latin-1", "strict")
        except tarfile.HeaderError:
            return False
        if header.type != tarfile.XGLTYPE or header.size < 0:
            return False
        start += _end_of(header)
    return True


def _unpack_archive(filename: str, extract_dir: str, *, filter: Any = None) -> None:
    """Go on past zeros, as `tar -i` does: they end each of several joined tars, and fill salvaged gaps."""
    if not hasattr(tarfile, "data_filter"):
        raise CTWError("unpacking safely needs tarfile's filters, which came with Python 3.11.4")
    strays: list[int] = []  # where tarfile skipped more than zeros, which it does without a word

    def members(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
        end = 0
        for member in tar:
            if not _loses_nothing(file, end, member.offset):
                strays.append(end)
            end = _end_of(member)
            yield member
        if not _loses_nothing(file, end, sys.maxsize):
            strays.append(end)

    with CTWFile(filename) as file:
        try:
            tar = tarfile.open(fileobj=file, mode="r:", ignore_zeros=True)  # noqa: SIM115
        except tarfile.ReadError:
            raise shutil.ReadError(f"{filename!r} holds no tar archive") from None
        except CorruptError as error:  # what shutil's own formats raise for a file that will not open
            raise shutil.ReadError(f"{filename!r}: {error}") from error
        with tar:
            tar.extractall(extract_dir, members(tar), filter=filter or "data")
            if strays and not tar.getmembers():
                raise shutil.ReadError(f"{filename!r} holds no tar archive")
    if strays:
        raise shutil.ReadError(
            f"{filename!r}: members are lost: what follows offset {strays[0]} of the tar has no header. "
            "All other members have been unpacked"
        )


def register() -> None:
    shutil.register_archive_format(FORMAT, _make_archive, description=_DESCRIPTION)
    if FORMAT not in (name for name, *_ in shutil.get_unpack_formats()):
        shutil.register_unpack_format(FORMAT, [SUFFIX], _unpack_archive, description=_DESCRIPTION)
