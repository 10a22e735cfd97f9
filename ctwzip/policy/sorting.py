"""How a block is sorted: what is taken out first, and which filters pay."""

from ctwzip.kernels import EASE
from ctwzip.methods import SORTING, Encoded
from ctwzip.methods.sorting.alphabet import LETTERS
from ctwzip.methods.sorting.method import CALLS, METHODS, REORDERED
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.policy import kinds
from ctwzip.transforms import x86
from ctwzip.transforms.histogram import histogram_of_sample
from ctwzip.transforms.repeats import MEDIA, Division

STRONGEST = max(METHODS[SORTING].parameters)
SHORTEST_COPY = 1024  # a shorter repeat costs less when sorted
SHORTEST_COPY_IN_LOGS, LOG_RATIO = 4096, 24
SHORTEST_TRIED, TRIAL_SHARE, PIECES = 1 << 18, 16, 4
SHORTEST_LINKED = 1 << 13  # in a smaller block, the counts of bytes cost more than the links save
EASY_ONE_IN = 64  # with fewer bytes of noise and repeats, finding them takes longer than coding them
BYTES_PER_SLOT = 32
WORDS_PERCENT = 33  # of small letters and spaces, from which a block is taken for text
CALL, CALL_ONE_IN = 0xE8, 2000


def encode(strength: int, data: bytes, progress: Progress | None) -> Encoded | None:
    division = divide(data)
    if division.raw_size == len(data):
        return None
    if progress:
        progress(len(data) - len(division.residue))
    return _encode(strength, division, progress)


def _encode(strength: int, division: Division, progress: Progress | None) -> Encoded | None:
    strength = strength if len(division.residue) >= SHORTEST_LINKED else 1
    return METHODS[SORTING].encode(strength, division, choose_filters(division.residue), progress)


def length_of(data: bytes) -> int:
    encoded = _encode(1, divide(data, SHORTEST_COPY_IN_LOGS), None)
    return len(encoded.payload if encoded else data)


def is_log(data: bytes) -> bool:
    """Whether its repeats recur so often that they cost less than copies would. Sorting a part tells."""
    if len(data) < SHORTEST_TRIED:
        return False
    part = kinds.pieces_from_all_over(data, PIECES, len(data) // TRIAL_SHARE // PIECES)
    return LOG_RATIO * length_of(part) < len(part)


def divide(data: bytes, shortest_copy: int | None = None) -> Division:
    if not EASE(data, len(data) // EASY_ONE_IN, Buffer(4 * (len(data) // BYTES_PER_SLOT + 1))):
        return Division(data)
    shortest_copy = shortest_copy or (SHORTEST_COPY_IN_LOGS if is_log(data) else SHORTEST_COPY)
    return Division(data, shortest_copy, flat_percent=MEDIA)


def choose_filters(text: Buffer) -> int:
    """Return the payload's flags. The filter for calls is applied."""
    counts, flags = histogram_of_sample(text), 0
    if CALL_ONE_IN * counts[CALL] > sum(counts) and x86.has_calls(text):
        x86.to_addresses(text)
        flags |= CALLS
    return flags | REORDERED * (
        100 * sum(counts[byte] for byte in LETTERS + b" ") > WORDS_PERCENT * sum(counts)
    )
