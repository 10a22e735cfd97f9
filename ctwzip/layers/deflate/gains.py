"""Cautious estimates, in bytes, of what opening a stream saves. No model is run for them."""

from collections import Counter

from ctwzip.layers.deflate import rows
from ctwzip.layers.deflate.parts import Part, Rows, Stream

# What a model is sure to save, as a share of the bytes that deflate spent on matches, and on all else.
MATCH_GAIN, LITERAL_GAIN = 0.18, 0.02
LEAST_EXPANSION = 1.05  # below this the content is close to noise, which is stored rather than modelled
SAMPLE = 4096  # bytes among which collisions, or equal pairs, are counted
NOISE_COLLISIONS = 1.25  # as a multiple of those among uniform bytes
FILTER_COLLISIONS = 1.3  # rows stay filtered if their own filters give so many times more than any single one

# A stream that expands this much may repeat its own bits, and then it shrinks better unopened.
SUSPECT_EXPANSION, PROBES, PROBE_BYTES = 32, 16, 24
# Of the probes. A repetitive stream of which only some pieces are opened is paid for in both forms.
REPEATS, REPEATS_IN_A_PIECE = 12, 4


def likely_gain(part: Part, stream: Stream, original: bytes) -> float:
    """Return the gain before corrections, and without that of the streams within."""
    size, matches = len(original), stream.match_bits / 8
    expansion = (len(part.content) - stream.history) / size
    is_picture = any(isinstance(inner.form, Rows) and not _is_noise(inner.content) for inner in part.inner)
    if expansion < LEAST_EXPANSION and not is_picture:
        return 0
    if expansion > SUSPECT_EXPANSION and _repeats_itself(original, stream):
        return 0
    return MATCH_GAIN * matches + LITERAL_GAIN * (size - matches)


def pixels_pay(part: Part, image: Rows, original: bytes) -> bool:
    """A model of pixels cannot see each row's filter. Does one filter for all do nearly as well as those?"""
    if len(original) < 2 * SAMPLE:
        return True
    pixels, own = part.content[-image.width * image.height :], _collisions(original)
    return any(
        FILTER_COLLISIONS
        * _collisions(rows.filtered(pixels, image.width, image.step, bytes([kind]) * image.height))
        > own
        for kind in range(rows.LAST_FILTER, -1, -1)
    )


def _is_noise(pixels: bytes) -> bool:
    return 256 * _collisions(pixels) < NOISE_COLLISIONS


def _collisions(data: bytes) -> float:
    """Estimate the chance that two bytes of `data` are equal."""
    sample = data[:: len(data) // SAMPLE | 1]
    return sum(count * (count - 1) for count in Counter(sample).values()) / len(sample) ** 2


def _repeats_itself(original: bytes, stream: Stream) -> bool:
    """Do enough samples of the second half occur before?"""
    places = (len(original) * (PROBES + number) // (2 * PROBES) for number in range(PROBES))
    repeats = sum(original.find(original[at : at + PROBE_BYTES]) < at for at in places)
    return repeats >= (REPEATS_IN_A_PIECE if stream.cut or stream.history else REPEATS)
