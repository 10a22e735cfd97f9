"""Cautious estimates, in bytes, of what opening a stream saves. No model is run for them."""

from collections.abc import Sequence

from ctwzip.layers.arrays import detection
from ctwzip.layers.base import Hint
from ctwzip.layers.deflate.corrections import Stream
from ctwzip.transforms.histogram import collisions

# What a model is sure to save, as a share of the bytes that deflate spent on matches, and on all else.
MATCH_GAIN, LITERAL_GAIN = 0.18, 0.02
LEAST_EXPANSION = 1.05  # below this the content is close to noise, unless it is numbers
MOST_EXPANSION_OF_NUMBERS = 2  # above this, opening pays whatever the content is
MOST_EXPANSION = 256
NOISE_COLLISIONS = 1.25 / 256

# A stream that expands this much may repeat its own bits, and then it shrinks better unopened.
SUSPECT_EXPANSION, PROBES, PROBE_BYTES = 32, 16, 24
# Of the probes. A repetitive stream of which only some pieces are opened is paid for in both forms.
REPEATS, REPEATS_IN_A_PIECE = 12, 4


def likely_gain(content: bytes, stream: Stream, original: bytes, hints: Sequence[Hint]) -> tuple[float, bool]:
    """Return the gain without corrections and inner parts, and whether the stream holds numbers."""
    size, matches = len(original), stream.match_bits / 8
    expansion = (len(content) - stream.history) / size
    if expansion > MOST_EXPANSION or (expansion > SUSPECT_EXPANSION and _repeats_itself(original, stream)):
        return 0, False
    has_numbers = not hints and expansion < MOST_EXPANSION_OF_NUMBERS and detection.has_numbers(content)
    if expansion < LEAST_EXPANSION and not (hints or has_numbers):
        return 0, False
    return MATCH_GAIN * matches + LITERAL_GAIN * (size - matches), has_numbers


def is_noise(data: bytes) -> bool:
    return collisions(data) < NOISE_COLLISIONS


def _repeats_itself(original: bytes, stream: Stream) -> bool:
    """Do enough samples of the second half occur before?"""
    places = (len(original) * (PROBES + number) // (2 * PROBES) for number in range(PROBES))
    repeats = sum(original.find(original[at : at + PROBE_BYTES]) < at for at in places)
    return repeats >= (REPEATS_IN_A_PIECE if stream.is_cut or stream.history else REPEATS)
