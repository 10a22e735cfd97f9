"""The Burrows-Wheeler transform: list each byte of a text in the order of the suffix that follows it.

The list is the *column*, and a place in it a *row*. Undoing the transform reads the text backwards, with
a cache miss for each byte. So the text is cut into *stretches*, from its end, which are read side by side:
the row at which each ends is its *entry*.

FROZEN since format 2.
"""

from ctwzip.errors import CorruptError
from ctwzip.kernels import READ_COLUMN, UNDO_COLUMN
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced
from ctwzip.transforms import suffixes

SHORTEST_STRETCH, MAX_STRETCHES = 1 << 15, 32
CHUNK = 1 << 21


def count_stretches(size: int) -> int:
    return min(size // SHORTEST_STRETCH + 1, MAX_STRETCHES)


def _stretch_length(size: int) -> int:
    """It is odd, so that the cursors write to different sets of the cache."""
    return -(-size // count_stretches(size)) | 1


def transform(text: Buffer, column: Buffer, progress: Progress | None) -> list[int]:
    """Fill `column` and return the entries. `text` is not empty, and OVERREAD readable bytes follow it."""
    order = suffixes.suffix_array(text, progress)
    entries, inverse = Buffer(4 * count_stretches(len(text))), pow(_stretch_length(len(text)), -1, 1 << 32)
    arguments = (text, order, column, entries, inverse)
    run_in_chunks(lambda *span: READ_COLUMN(span, arguments), len(text), CHUNK, silenced(progress))
    return entries.view.cast("i").tolist()


def restore(column: Buffer, entries: list[int], progress: Progress | None) -> Buffer:
    """Return the text. Any column gives some text, as long as the entries are rows of it."""
    size, length = len(column), _stretch_length(len(column))
    if max(entries) >= size:
        raise CorruptError("a sorted block starts at a row that it does not have")
    text = Buffer(length * len(entries))  # the first stretch is shorter, and its cursor runs on
    arguments = (column, Buffer(4 * size), Buffer(4 * 256), Buffer.of("i", entries), text)
    run_in_chunks(lambda *span: UNDO_COLUMN(False, span, arguments), size, CHUNK, silenced(progress))
    run_in_chunks(
        lambda *span: UNDO_COLUMN(True, span, arguments), length, CHUNK // len(entries), silenced(progress)
    )
    return text.part(len(text) - size, size)
