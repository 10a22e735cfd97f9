"""The fuzzer's cases for the index of members, and for the headers of a tar."""

import contextlib
import io
import os
import random
import tarfile

import ctwzip
from ctwzip.api.options import resolve_decoding
from ctwzip.archive import Archive
from ctwzip.archive.index import read_index
from ctwzip.archive.reader import MemberReader
from ctwzip.archive.restoring import MetadataRestorer
from ctwzip.recovery.source import Mender
from tests.reference import members as reference
from tests.tars import entry, index_of, indexed, page, tar_of, text_of, varied_tar

SPARSE_RECORDS = {"GNU.sparse.major": "1", "GNU.sparse.minor": "0", "GNU.sparse.realsize": "900"}
METADATA_RECORDS = {
    "SCHILY.acl.access": "user::rw-,user:root:r--:0,group::r--,mask::r--,other::---",
    "SCHILY.xattr.user.a%3D": "b",
    "uid": "3000000",
    "gname": "staff",
}
TARS = [
    varied_tar(tarfile.GNU_FORMAT),
    varied_tar(tarfile.PAX_FORMAT),
    tar_of(
        entry("a", b"xy", pax_headers={"GNU.sparse.size": "9", "GNU.sparse.map": "2,1,5,1"}),
        entry("b", b"1\n7\n3\n".ljust(512, b"\0") + b"xyz", pax_headers=SPARSE_RECORDS),
        entry("c", pax_headers=METADATA_RECORDS),
    ),
]
FIELDS = [b"", b"0", b"1", b"-1", b"7", b"256", b"4096", b"+1", b" 1", b"1_0", b"--1", b"9" * 19, b"0" * 21]


def run_case(number):
    """Return how it ended. Anything but a result or a CTWError raises."""
    rng = random.Random(f"members {number}")
    return rng.choice([spoil_index, spoil_tar])(rng.choice(TARS), rng)


def spoil_index(data, rng):
    fields = text_of(index_of(data)).split(b"\0")
    at = rng.randrange(len(fields))
    fields[at : at + rng.choice([1, 1, 1, 1, 0, 2])] = [rng.choice(FIELDS)]
    payload = page(b"\0".join(fields))
    if rng.random() < 0.2:
        at = rng.randrange(len(payload))
        payload = payload[:at] + rng.randbytes(rng.randrange(1, 3)) + payload[at + rng.choice([1, 999]) :]
    ours = theirs = None
    with contextlib.suppress(ctwzip.CorruptError):
        members = read_index(payload, range(len(data)))
        ours = [
            each._replace(name=os.fsencode(each.name), target=os.fsencode(each.target)) for each in members
        ]
    with contextlib.suppress(ValueError):
        theirs = reference.members(payload, len(data))
    assert ours == theirs
    read_all(indexed(data, payload))
    return "index refused" if ours is None else "index read"


def spoil_tar(data, rng):
    """Change a sector that is not empty, and repair it if it is a header."""
    data = bytearray(data)
    start = rng.choice([at for at in range(0, len(data), 512) if data[at]])
    is_header = data[start + 257 : start + 262] == b"ustar"
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.choice([rng.randrange(rng.choice([60, 512])), 124, 133, 136, 156, 156, 482])
        data[start + at] = rng.choice(b"\0\x80\xff0123456789 /\n=SLKxgVD")
    if is_header:
        data[start + 148 : start + 156] = b" " * 8
        data[start + 148 : start + 155] = b"%06o\0" % sum(data[start : start + 512])
    payload = index_of(bytes(data), rng.choice([100, 1 << 20]))
    members = read_all(archive := ctwzip.compress(data, 1))
    read_metadata(archive)
    if payload is None:
        return "tar not indexed"
    assert list(read_index(payload, range(len(data)))) == members
    return "tar indexed"


def read_metadata(archive):
    reader = MemberReader(
        io.BytesIO(archive), resolve_decoding({"threads": 1}), Mender(print), skip_lost_headers=True
    )
    with contextlib.suppress(ctwzip.CTWError), contextlib.closing(reader):
        for found, _ in reader.scan():
            for trust in (False, True):
                assert MetadataRestorer(trust).metadata_of(found).mode & ~found.member.mode == 0


def read_all(archive):
    with contextlib.suppress(ctwzip.CTWError), Archive(io.BytesIO(archive), threads=1) as opened:
        members = list(opened.members())
        for member in members:
            with contextlib.suppress(ctwzip.CTWError), opened.open(member.name) as file:
                file.read(10_000)
        return members
