"""Method 9: English text as word codes, through the first engine. Its parameter is the engine's."""

from ctwzip.methods.words.method import Words

__all__ = ["Words"]
