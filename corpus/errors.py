"""The one error of this package."""


class CorpusError(Exception):
    """A file could not be found, fetched or verified."""
