"""Tell what kind of data some bytes are."""

import itertools

from ctwzip.kernels import LAGS
from ctwzip.methods.engine.model import BINARY, DIGITS, PROSE, TEXT, WIDE_TEXT
from ctwzip.native import Buffer
from ctwzip.transforms.histogram import histogram
from ctwzip.transforms.kernels.layout import NOISE_WINDOW
from ctwzip.transforms.repeats import MEDIA, Division

LONGEST_LAG = 4096
SHORTEST_SURVEYED = 2048
# A lag is a record length if bytes that far apart are nearer than at the median lag by RECORD_PERCENT.
# A longer lag must beat a shorter one by LONGER_PERCENT, or multiples of the length would win by chance.
RECORD_PERCENT, LONGER_PERCENT = 8, 5
CONTROLS = [byte for byte in range(32) if byte not in b"\t\n\f\r\x1b"]
PROSE_PERCENT = 62  # of small letters: source code and markup have fewer
DIGITS_PERCENT = 25  # with more, text is a table or a log
LINES_SURVEYED = 1 << 16
LONGEST_PERIOD = 8
REGULAR_PERCENT = 70  # of the lines of line-structured data resemble the line a period before
MEDIA_PROBES, MEDIA_PROBE_STEP = 128, 2 * NOISE_WINDOW
_SEPARATORS = b",;:\t|"


def histogram_without_padding(data: bytes) -> list[int]:
    """Count the bytes, but not the runs of zeros with which tar pads text."""
    counts = histogram(data)
    if counts[0] and 16 * data.count(bytes(4)) >= 3 * counts[0]:
        counts[0] = 0
    return counts


def is_text(counts: list[int]) -> bool:
    """Text has few control bytes, and its histogram is jagged where that of a picture is smooth."""
    jaggedness = sum(abs(left - right) for left, right in itertools.pairwise(counts))
    return 50 * sum(counts[byte] for byte in CONTROLS) <= sum(counts) < 4 * jaggedness


def kind_of_text(counts: list[int]) -> str:
    if 4 * sum(counts[128:]) > sum(counts):
        return WIDE_TEXT
    if 100 * sum(counts[ord("0") : ord("9") + 1]) > DIGITS_PERCENT * sum(counts):
        return DIGITS
    small_letters, spaces = sum(counts[ord("a") : ord("z") + 1]), counts[ord(" ")]
    is_prose = 100 * small_letters > PROSE_PERCENT * sum(counts) and 12 * spaces > sum(counts)
    return PROSE if is_prose else TEXT


def pieces_from_all_over(data: bytes, count: int, size: int) -> bytes:
    starts = ((len(data) - size) * (2 * number + 1) // (2 * count) for number in range(count))
    return b"".join(data[start : start + size] for start in starts)


def percent_of_media(data: bytes) -> int:
    """Estimate how much of it is compressed already, as sound, video and archives are."""
    sample = pieces_from_all_over(data, min(MEDIA_PROBES, len(data) // MEDIA_PROBE_STEP), NOISE_WINDOW)
    return 100 * Division(sample, len(sample), flat_percent=MEDIA).raw_size // len(sample) if sample else 0


def is_prose(data: bytes) -> bool:
    counts = histogram_without_padding(data)
    return is_text(counts) and kind_of_text(counts) == PROSE


def is_wordless(counts: list[int]) -> bool:
    return 12 * (sum(counts[ord("a") : ord("z") + 1]) + sum(counts[128:])) < sum(counts)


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


def classify(data: bytes) -> tuple[str, int]:
    """Return the kind of data, and the length of its records or 0."""
    counts = histogram(data)
    if is_text(counts):
        return kind_of_text(counts), 0
    if len(data) < SHORTEST_SURVEYED:
        return BINARY, 0
    if _is_utf16(data):
        return WIDE_TEXT, 2
    return BINARY, _record_length(data)


def line_period(data: bytes) -> int:
    """Return the number of lines in a record, or 0 if the data is not made of such records."""
    start = max(len(data) - LINES_SURVEYED, 0) // 2
    lines = data[start : start + LINES_SURVEYED].split(b"\n")[1:-1]
    # Lines are alike if they have the same length, or the same number of separators and several.
    separators = [len(line) - len(line.translate(None, _SEPARATORS)) for line in lines]
    shapes = [
        (len(line), count if count > 1 else -len(line)) for line, count in zip(lines, separators, strict=True)
    ]

    def alike(period: int) -> int:
        return sum(a[0] == b[0] or a[1] == b[1] for a, b in zip(shapes, shapes[period:], strict=False))

    best, most = 0, REGULAR_PERCENT * len(lines) // 100
    for period in range(1, LONGEST_PERIOD + 1):
        if (count := alike(period)) > most:
            best, most = period, count + len(lines) // 10
    return best


def is_line_structured(data: bytes) -> bool:
    """Such as a table, a log, or sequencing reads."""
    counts = histogram(data)
    kind = kind_of_text(counts) if is_text(counts) else BINARY
    return kind == DIGITS or (kind == TEXT and (is_wordless(counts) or line_period(data) > 0))
