"""The encoder's choice of a profile. A decoder needs none of this."""

import itertools
import operator

from ctwzip.kernels import HISTOGRAM, LAGS
from ctwzip.methods.engine import model, tree
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.run import Run
from ctwzip.native import Buffer
from ctwzip.transforms import x86

LONGEST_LAG = 4096
SHORTEST_SURVEYED = 2048
# A lag is a record length if bytes that far apart are nearer than at the median lag by RECORD_PERCENT.
# A longer lag must beat a shorter one by LONGER_PERCENT, or multiples of the length would win by chance.
RECORD_PERCENT, LONGER_PERCENT = 8, 5
LONGEST_TRIAL, TRIAL_TABLE_BITS = 32768, 22
CONTROLS = [byte for byte in range(32) if byte not in b"\t\n\f\r\x1b"]
PROSE_PERCENT = 62  # of small letters: source code and markup have fewer
DIGITS_PERCENT = 25  # with more, text is a table or a log
SHORTEST_WITH_OWN_TREE = 8192


def histogram(data: bytes | Buffer) -> list[int]:
    counts = Buffer(4 * 256)
    HISTOGRAM(data, counts)
    return counts.view.cast("i").tolist()


def is_text(counts: list[int]) -> bool:
    """Text has few control bytes, and its histogram is jagged where that of a picture is smooth."""
    jaggedness = sum(abs(left - right) for left, right in itertools.pairwise(counts))
    return 50 * sum(counts[byte] for byte in CONTROLS) <= sum(counts) < 4 * jaggedness


def kind_of_text(counts: list[int]) -> str:
    if 4 * sum(counts[128:]) > sum(counts):
        return model.WIDE_TEXT
    if 100 * sum(counts[ord("0") : ord("9") + 1]) > DIGITS_PERCENT * sum(counts):
        return model.DIGITS
    small_letters, spaces = sum(counts[ord("a") : ord("z") + 1]), counts[ord(" ")]
    is_prose = 100 * small_letters > PROSE_PERCENT * sum(counts) and 12 * spaces > sum(counts)
    return model.PROSE if is_prose else model.TEXT


def _is_utf16(data: bytes) -> bool:
    """In one script, nearly every other byte is one of a few."""
    start = data[:65536]
    units, spaces = len(start) // 2, start.count(b" \0") + start.count(b"\0 ")
    small = max(sum(map(half.count, range(8))) for half in (start[::2], start[1::2]))
    return 10 * small > 9 * units and 20 * start.count(b"\0\0") < units < 50 * spaces


def _record_length(data: bytes) -> int:
    """Return the likeliest record length, or 0 if none stands out."""
    buffer = Buffer(4 * min(LONGEST_LAG + 1, len(data) // 8))
    LAGS(data, buffer)
    distances, best = buffer.view.cast("i").tolist(), 2
    for lag in range(3, len(distances)):
        if 100 * distances[lag] < (100 - LONGER_PERCENT) * distances[best]:
            best = lag
    median = sorted(distances)[len(distances) // 2]
    return best if 100 * distances[best] < (100 - RECORD_PERCENT) * median else 0


def classify(data: bytes) -> Profile:
    """Choose the kind of model, and the record length."""
    counts = histogram(data)
    if is_text(counts):
        return Profile(kind_of_text(counts))
    if len(data) < SHORTEST_SURVEYED:
        return Profile(model.BINARY)
    if _is_utf16(data):
        return Profile(model.WIDE_TEXT, 2)
    return Profile(model.BINARY, _record_length(data))


def choose_by_trial(family: str, profile: Profile, residue: Buffer) -> Profile:
    """Records may hold measurements, and digits may stand among words. Only coding a part tells."""
    if profile.kind == model.BINARY and profile.record_length:
        alternative = model.NUMBERS
    elif profile.kind == model.DIGITS:
        alternative = model.TEXT
    else:
        return profile
    size, unit = min(LONGEST_TRIAL, len(residue) // 8), profile.record_length or 1
    part = residue.part((len(residue) - size) // 2 // unit * unit, size)

    def length(candidate: Profile) -> int:
        coded = Run(model.load(family, candidate.kind), candidate, TRIAL_TABLE_BITS).encode(part)
        return len(coded[0]) if coded else size

    return min(profile, profile._replace(kind=alternative), key=length)


def _choose_tree(chosen: model.Model, counts: list[int]) -> bytes:
    """Design a tree for these counts, or return nothing if the model's own is about as good."""
    if sum(counts) < SHORTEST_WITH_OWN_TREE:
        return b""
    own = tree.design(counts, chosen.order, chosen.spec["alignment"])
    with_own, with_model = (
        sum(counts[byte] * depth for byte, depth in tree.depths(written, chosen.order).items())
        for written in (own, chosen.tree)
    )
    return own if with_model - with_own > chosen.spec["decisions_per_tree_byte"] * len(own) else b""


def fit(chosen: model.Model, profile: Profile, residue: Buffer, sample: bytes) -> Profile:
    """Choose the filter and the tree for a residue after a dictionary's `sample`. Filter it in place."""
    filters_calls = profile.kind == model.BINARY and not sample and x86.has_calls(residue)
    if filters_calls:
        x86.to_addresses(residue)
    counts = list(map(operator.add, histogram(residue), histogram(sample)))
    return profile._replace(tree=_choose_tree(chosen, counts), filters_calls=filters_calls)
