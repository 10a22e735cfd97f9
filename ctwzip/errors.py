"""The errors and the warning that ctwzip raises about data."""


class CTWError(Exception):
    """The base of every error below."""


class CorruptError(CTWError):
    """The input is damaged, or is no ctwzip archive."""


class TruncatedError(CorruptError, EOFError):
    """The input stops before the end of its stream. An EOFError too, as in `lzma` and `gzip`."""


class UnsupportedError(CTWError):
    """The input is intact, but needs a newer ctwzip."""


class LimitError(CTWError):
    """The work would take more than a limit allows."""


class DamageWarning(UserWarning):
    """The input is damaged, and its recovery records have given the right bytes."""


class DictionaryError(CTWError):
    """The archive needs a dictionary that was not given."""
