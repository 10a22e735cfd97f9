"""The format "ctwtar" (.tar.ctw) for `shutil.make_archive` and `shutil.unpack_archive`."""

import logging
import os
import shutil
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ctwzip import CorruptError, CTWError, CTWFile

FORMAT, SUFFIX = "ctwtar", ".tar.ctw"
_DESCRIPTION = "ctwzip'ed tar-file"
_DRAIN_SIZE = 1 << 20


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


def _unpack_archive(filename: str, extract_dir: str, *, filter: Any = None) -> None:
    if not hasattr(tarfile, "data_filter"):
        raise CTWError("unpacking safely needs tarfile's filters, which came with Python 3.11.4")
    with CTWFile(filename) as file:
        try:
            tar = tarfile.open(fileobj=file, mode="r:")  # noqa: SIM115
        except tarfile.ReadError:
            raise shutil.ReadError(f"{filename!r} holds no tar archive") from None
        except CorruptError as error:  # what shutil's own formats raise for a file that will not open
            raise shutil.ReadError(f"{filename!r}: {error}") from error
        with tar:
            tar.extractall(extract_dir, filter=filter or "data")
        # tarfile stops at its own end marker, and would miss damage beyond it.
        while file.read(_DRAIN_SIZE):
            pass


def register() -> None:
    shutil.register_archive_format(FORMAT, _make_archive, description=_DESCRIPTION)
    if FORMAT not in (name for name, *_ in shutil.get_unpack_formats()):
        shutil.register_unpack_format(FORMAT, [SUFFIX], _unpack_archive, description=_DESCRIPTION)
