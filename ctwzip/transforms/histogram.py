"""Count the bytes of each value."""

from ctwzip.kernels import COUNT_BYTES
from ctwzip.native import Buffer

SAMPLE_SIZE = 1 << 15


def histogram(data: bytes | Buffer, step: int = 1) -> list[int]:
    counts = Buffer(4 * 256)
    COUNT_BYTES(data, step, counts)
    return counts.view.cast("i").tolist()


def histogram_of_sample(data: bytes | Buffer) -> list[int]:
    return histogram(data, len(data) // SAMPLE_SIZE | 1)


def collisions(data: bytes) -> float:
    """Estimate the chance that two bytes of `data` are equal."""
    counts = histogram_of_sample(data)
    return sum(count * (count - 1) for count in counts) / max(sum(counts), 1) ** 2
