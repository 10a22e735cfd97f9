"""Sequences as people have them: reading tables, FASTA and plain text, and models of what was read.

The names in `__all__` are public; the modules that define them are not. `ctwzip.theory` has the mathematics.
"""

from ctwzip.sequences.distance import compression_distances
from ctwzip.sequences.model import Model
from ctwzip.sequences.reading import read, read_columns
from ctwzip.sequences.sequence import Sequence, SequenceError

__all__ = ["Model", "Sequence", "SequenceError", "compression_distances", "read", "read_columns"]
