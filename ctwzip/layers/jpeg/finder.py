"""Find JPEG files for later stages: no block should end in one, and no copy should take part of one."""

from collections.abc import Sequence

from ctwzip.layers.base import Hint, Scans
from ctwzip.layers.jpeg import markers
from ctwzip.layers.unwrapping.base import JPEG, Note, Opening, Resumption, Unwrapper
from ctwzip.transforms.signatures import Signatures

# A file is found by its first table. What stands before that, such as a thumbnail, is ordinary data.
TABLE = Signatures(b"\xff\xc0\0\0", mask=b"\xff\xe0\xfc\0")
GAIN = 0.15
LONGEST_WITHOUT_FF = 1 << 17  # in a piece; then this is no code, but what follows a file that was cut short
IN_HEADERS, IN_CODE = range(1, 3)


class Jpeg(Unwrapper):
    def find(self, data: bytes, at: int) -> int:
        while (at := TABLE.find(data, at)) < len(data):
            following = at + 2 + int.from_bytes(data[at + 2 : at + 4])
            if data[at + 1] in markers.TABLES and data[following : following + 1] in (b"", b"\xff"):
                break
            at += 1
        return at

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        end, state = at, resumption.state or IN_HEADERS
        if state == IN_CODE and len(data) - at > LONGEST_WITHOUT_FF and data.find(b"\xff", at) < 0:
            return Opening(at)
        while True:
            if state == IN_CODE:
                end = markers.end_of_code(data, end)
                state = IN_HEADERS if end < len(data) else IN_CODE
            headers = markers.read_to_scan(data, end)
            if headers is None or headers[1] > len(data):
                break
            has_frame = any(marker in markers.FRAMES for marker, _ in headers[0])
            if end == at and not (resumption.state or has_frame):
                return Opening(at)
            end, state = headers[1], IN_CODE
        is_cut = goes_on and headers is not None
        hint = Scans(resumes=resumption.state is not None, goes_on=is_cut)
        if not is_cut or (end == at and not resumption.state):
            return Opening(end, at, end, hint=hint, is_cut=is_cut)
        carry = data[end:] if state == IN_HEADERS else b"\xff" * data.endswith(b"\xff")
        return Opening(
            len(data), at, len(data), hint=hint, is_cut=True, following=Resumption(JPEG, state, carry)
        )

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        return Note(None, GAIN * len(original))
