"""Judge text in a tar by the text.

FROZEN since format 2: the choices of methods 6 to 9 rest on it.
"""

from ctwzip.methods.engine.survey import histogram


def histogram_without_padding(data: bytes) -> list[int]:
    """Count the bytes, but not the runs of zeros with which tar pads text."""
    counts = histogram(data)
    if counts[0] and 16 * data.count(bytes(4)) >= 3 * counts[0]:
        counts[0] = 0
    return counts
