"""Give what is unpacked its mode and time and, if the archive is trusted, its owner and attributes."""

import collections
import contextlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctwzip.archive.accounts import AccountKind, account_number
from ctwzip.archive.headers import TarEntry
from ctwzip.archive.member import Kind
from ctwzip.archive.pax_attributes import mode_without_acl, recorded_attributes
from ctwzip.files.attributes import ACCESS_ACL, DEFAULT_ACL, Attributes, Handle, remove_acl, set_attribute
from ctwzip.files.metadata import current_umask

_LABEL = b"security.selinux"  # where it exists, every new file gets one anyway
_ATTRIBUTES = "extended attributes or ACLs"
_NO_ATTRIBUTES: Attributes = {}


class Metadata(NamedTuple):
    name: str  # for messages
    kind: Kind
    mode: int
    mtime_ns: int
    owner: tuple[int, int] | None  # a user and a group
    attributes: Attributes


class MetadataRestorer:
    """What cannot be restored is no failure, as the content is there. It is counted, and told at the end."""

    def __init__(self, trust: bool) -> None:
        self.allowed_mode = 0o777 & ~current_umask()
        self._trust = trust
        self._counts = collections.Counter[str]()
        self._first_names: dict[str, str] = {}

    def metadata_of(self, entry: TarEntry) -> Metadata:
        member, attributes = entry.member, recorded_attributes(entry.records) or _NO_ATTRIBUTES
        if self._trust:
            return Metadata(member.name, member.kind, member.mode, entry.mtime_ns, _owner(entry), attributes)
        mode = member.mode & self.allowed_mode
        if ACCESS_ACL in attributes:
            mode &= mode_without_acl(member.mode, attributes[ACCESS_ACL])
        if attributes.keys() - {_LABEL}:
            self._count(_ATTRIBUTES, member.name)
        return Metadata(member.name, member.kind, mode, entry.mtime_ns, None, _NO_ATTRIBUTES)

    def restore(self, file: Handle, metadata: Metadata) -> None:
        """The order matters: a new owner clears the setuid bit, and attributes need the right to write."""
        mode, is_link = metadata.mode, metadata.kind == "symlink"
        if metadata.owner is not None:
            mode = self._restore_owner(file, metadata.owner, mode, metadata.name)
            mode = self._restore_attributes(file, metadata, mode)
        elif metadata.kind == "folder":
            mode |= os.stat(file).st_mode & stat.S_ISGID  # inherited, and meant for all below
        if not is_link:
            with self.attempting("mode", metadata.name):
                os.chmod(file, mode)
        if not is_link or os.utime in os.supports_follow_symlinks:
            with self.attempting("time", metadata.name):
                os.utime(file, ns=(time.time_ns(), metadata.mtime_ns), follow_symlinks=not is_link)

    @contextlib.contextmanager
    def attempting(self, what: str, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, OverflowError, ValueError):
            self._count(what, name)

    def report(self, on_notice: Callable[[str], object], names_trust: bool) -> None:
        for what, count in self._counts.items():
            files = self._first_names[what] + (f" and {count - 1} more" if count > 1 else "")
            if self._trust or what != _ATTRIBUTES:
                on_notice(f"{files}: the system did not allow restoring the {what}")
            else:
                on_notice(f"{files}: {what} are not restored{' without --trust' * names_trust}")

    def _count(self, what: str, name: str) -> None:
        self._counts[what] += 1
        self._first_names.setdefault(what, name)

    def _restore_owner(self, file: Handle, owner: tuple[int, int], mode: int, name: str) -> int:
        """Return the mode, less what would lend out the rights of the wrong user or group."""
        if sys.platform != "win32":
            follow = isinstance(file, int)
            for ids in ((-1, owner[1]), (owner[0], -1)):  # a user may change the one, and not the other
                with contextlib.suppress(OSError, OverflowError):
                    os.chown(file, *ids, follow_symlinks=follow)
            status = os.stat(file, follow_symlinks=follow)
            if (status.st_uid, status.st_gid) != owner:
                self._count("owner", name)
                mode &= ~(
                    stat.S_ISUID * (status.st_uid != owner[0]) | stat.S_ISGID * (status.st_gid != owner[1])
                )
        return mode

    def _restore_attributes(self, file: Handle, metadata: Metadata, mode: int) -> int:
        """Return the mode, narrowed if its ACL could not be set."""
        failed = []
        for name in (ACCESS_ACL, DEFAULT_ACL)[: 1 + (metadata.kind == "folder")]:
            remove_acl(file, name)
        for name in sorted(metadata.attributes, key=ACCESS_ACL.__eq__):  # which sets the mode, so comes last
            try:
                set_attribute(file, name, metadata.attributes[name])
            except (OSError, ValueError):
                failed.append(name)
        if failed:
            self._count(_ATTRIBUTES, metadata.name)
        return mode_without_acl(mode, metadata.attributes[ACCESS_ACL]) if ACCESS_ACL in failed else mode


def _owner(entry: TarEntry) -> tuple[int, int]:
    """As for tar, a name that this system knows overrules the number."""

    def number(kind: AccountKind, name_field: str, number_field: str) -> int:
        known = account_number(kind, entry.text(name_field))
        return entry.number(number_field) if known is None else known

    try:
        return number("user", "uname", "uid"), number("group", "gname", "gid")
    except ValueError:
        return -1, -1
