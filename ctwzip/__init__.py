"""Lossless compression by context-tree weighting, with the interface of the standard library's `lzma`."""

from ctwzip.api.file import CTWFile, open
from ctwzip.api.incremental import Compressor, Decompressor
from ctwzip.api.oneshot import compress, decompress
from ctwzip.dictionary import Dictionary
from ctwzip.errors import (
    CorruptError,
    CTWError,
    DamageWarning,
    DictionaryError,
    LimitError,
    TruncatedError,
    UnsupportedError,
)
from ctwzip.version import __version__

__all__ = [
    "CTWError",
    "CTWFile",
    "Compressor",
    "CorruptError",
    "DamageWarning",
    "Decompressor",
    "Dictionary",
    "DictionaryError",
    "LimitError",
    "TruncatedError",
    "UnsupportedError",
    "__version__",
    "compress",
    "decompress",
    "open",
]
