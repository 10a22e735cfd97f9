"""Say what an input is when it is no archive of ours."""

from ctwzip.errors import CorruptError, TruncatedError

_SIGNATURES = {
    "gzip": (b"\x1f\x8b",),
    "bzip2": (b"BZh",),
    "xz": (b"\xfd7zXZ\0",),
    "zstd": (b"\x28\xb5\x2f\xfd",),
    "zip": (b"PK\3\4", b"PK\5\6"),
}
LONGEST_SIGNATURE = 6


def foreign_format(head: bytes | bytearray) -> str | None:
    return next((name for name, signatures in _SIGNATURES.items() if head.startswith(signatures)), None)


def not_an_archive(head: bytes | bytearray) -> CorruptError:
    if not head:
        return TruncatedError("not a ctwzip file: it is empty")
    name = foreign_format(head)
    return CorruptError("not a ctwzip file" + (f": it is in {name} format" if name else ""))
