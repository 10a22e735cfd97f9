"""The x86 call filter: calls to one function differ as offsets, but repeat as addresses.

The filter is FROZEN since format 1.
"""

from ctwzip.kernels import CONVERT_CALLS, GAIN_OF_CALLS
from ctwzip.native import Buffer

BYTES_PER_CALL_GAINED = 2000
REMEMBERED_OPERANDS = 4093


def has_calls(data: bytes | Buffer) -> bool:
    """Whether enough operands repeat as addresses for the filter to pay."""
    offsets, addresses = Buffer(4 * REMEMBERED_OPERANDS), Buffer(4 * REMEMBERED_OPERANDS)
    return GAIN_OF_CALLS(data, offsets, addresses) > len(data) // BYTES_PER_CALL_GAINED + 8


def to_addresses(data: Buffer) -> None:
    CONVERT_CALLS(data, False)


def to_offsets(data: Buffer) -> None:
    CONVERT_CALLS(data, True)
