"""Say what an input is when it is no archive of ours."""

from ctwzip.errors import CorruptError

_SIGNATURES = {
    "gzip": (b"\x1f\x8b",),
    "bzip2": (b"BZh",),
    "xz": (b"\xfd7zXZ\0",),
    "zstd": (b"\x28\xb5\x2f\xfd",),
    "zip": (b"PK\3\4", b"PK\5\6"),
}
LONGEST_SIGNATURE = 6


def not_an_archive(head: bytes | bytearray) -> CorruptError:
    for name, signatures in _SIGNATURES.items():
        if head.startswith(signatures):
            return CorruptError(f"not a ctwzip file: it is in {name} format")
    return CorruptError("not a ctwzip file")
