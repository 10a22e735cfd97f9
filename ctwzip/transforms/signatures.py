"""Find the signatures of formats, far faster than `bytes.find` or a regular expression."""

from ctwzip.kernels import FIND_SIGNATURE


class Signatures:
    """Strings of four bytes, of which the bits in `mask` count. One in the last 66 bytes may be missed."""

    def __init__(self, *signatures: bytes, mask: bytes = b"\xff" * 4) -> None:
        self._pairs = b"".join(signature + mask for signature in signatures)

    def find(self, data: bytes, at: int = 0) -> int:
        """Return the first place from `at` on, or else the data's length."""
        return FIND_SIGNATURE(data, at, self._pairs)
