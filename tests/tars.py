"""Tars for tests, their archives, and ways to forge an index of members."""

import bz2
import io
import os
import shutil
import stat
import struct
import subprocess
import tarfile
from pathlib import Path

import pytest

from ctwzip.api.options import resolve_encoding
from ctwzip.archive import Archive, pack
from ctwzip.archive.watcher import PURPOSE, TarWatcher
from ctwzip.pipeline.encoder import Encoder
from tests.archives import text

MTIME = 1_700_000_000
ACCESS_ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"

needs_gnu_tar = pytest.mark.skipif(
    not shutil.which("tar") or b"GNU" not in subprocess.run(["tar", "--version"], capture_output=True).stdout,
    reason="no GNU tar here",
)


def entry(name, data=b"", **fields):
    header = tarfile.TarInfo(name)
    header.size, header.mtime = len(data), MTIME
    for field, value in fields.items():
        setattr(header, field, value)
    return header, data


def folder(name, mode=0o755):
    return entry(name, type=tarfile.DIRTYPE, mode=mode)


def symlink(name, target):
    return entry(name, type=tarfile.SYMTYPE, linkname=target)


def hardlink(name, target):
    return entry(name, type=tarfile.LNKTYPE, linkname=target)


def tar_of(*entries, **options):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", **options) as tar:
        for header, data in entries:
            tar.addfile(header, io.BytesIO(data))
    return output.getvalue()


def varied_tar(form=tarfile.PAX_FORMAT):
    return tar_of(
        folder("top"),
        entry("top/a.txt", text(700), mode=0o640),
        entry("top/empty"),
        entry("top/" + "long/" * 25 + "b.txt", text(1024, 1), mtime=MTIME + 61),
        entry("top/caf\udce9", b"not UTF-8", mode=0o4755),
        symlink("top/soft", "a.txt"),
        hardlink("top/hard", "top/a.txt"),
        format=form,
    )


def index_of(data, chunk_size=1 << 20):
    watcher = TarWatcher()
    for start in range(0, len(data), chunk_size):
        watcher.watch(memoryview(data)[start : start + chunk_size])
    return watcher.payload()


class GivenIndex:
    purpose = PURPOSE

    def __init__(self, payload):
        self.payload = lambda: payload

    def watch(self, data):
        pass


def indexed(data, index=None, **options):
    """Compress as the command does, or with the index given."""
    output = io.BytesIO()
    annex = TarWatcher() if index is None else GivenIndex(index)
    encoder = Encoder(*resolve_encoding({"level": 1, **options}), output.write, annex=annex)
    encoder.write(memoryview(data))
    encoder.finish()
    return output.getvalue()


def page(text):
    packed = bz2.compress(text)
    return len(packed).to_bytes(4, "little") + packed


def text_of(index):
    """That of an index of one page."""
    return bz2.decompress(index[4:])


def snapshot(root, metadata=True):
    """Everything below a folder, by name: its content or target, and its mode and time."""
    found = {}
    for parent, folders, files in os.walk(root):
        for path in (os.path.join(parent, name) for name in folders + files):
            status, content = os.lstat(path), None
            if stat.S_ISLNK(status.st_mode):
                content = os.readlink(path)
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            facts = (content, stat.filemode(status.st_mode), int(status.st_mtime))
            found[os.path.relpath(path, root)] = facts if metadata else content
    return found


def exact_snapshot(root):
    """As `snapshot`, with all else that a trusted archive must give back."""
    found, first_names = {}, {}
    for name, (content, mode, _) in sorted(snapshot(root).items()):
        status = os.lstat(path := os.path.join(root, name))
        keys = os.listxattr(path, follow_symlinks=False)
        found[name] = {
            "content": content,
            "mode": mode,
            "time": status.st_mtime_ns,
            "owner": (status.st_uid, status.st_gid),
            "attributes": {key: os.getxattr(path, key, follow_symlinks=False) for key in keys},
            "first name": first_names.setdefault(status.st_ino, name),
            "mostly holes": status.st_size > 100_000 + 1024 * status.st_blocks,
        }
    return found


def mode_of(path):
    return stat.S_IMODE(os.lstat(path).st_mode)


def acl(user, group, mask, others, named):
    """Rights as Linux keeps them. `named` are those of user 12345."""
    rules = [(1, user, -1), (2, named, 12345), (4, group, -1), (16, mask, -1), (32, others, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (AttributeError, OSError):
        pytest.skip(f"this file system keeps no {name}")


def packed(paths, **options):
    output = io.BytesIO()
    pack(output, paths, level=1, **options)
    return output.getvalue()


def names(archive):
    with Archive(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as opened:
        return [member.name for member in opened.members()]


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(path.name)


def plant(root):
    """A tree with one of everything that unpacking restores."""
    files = {
        "README.md": text(900),
        "docs/guide.txt": text(3000, 1),
        "docs/empty": b"",
        "src/run.sh": b"#!/bin/sh\n",
        "src/caf\udce9 \n\x1b[2J": b"an awkward name",
        "src/" + "n" * 200 + "/" + "é" * 100: b"a long name",
        "locked/inner/kept": b"in read-only folders",
    }
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    (root / "vacant").mkdir()
    (root / "start").symlink_to("src/run.sh")
    (root / "docs/dangling").symlink_to("../nowhere")
    (root / "src/guide.txt").hardlink_to(root / "docs/guide.txt")
    modes = {"src/run.sh": 0o750, "README.md": 0o444, "locked/inner": 0o500, "locked": 0o555, "vacant": 0o700}
    for name, mode in modes.items():
        (root / name).chmod(mode)
    for number, name in enumerate([*sorted(snapshot(root)), "."]):
        os.utime(root / name, (MTIME + number, MTIME + number), follow_symlinks=False)
    return root
