"""The suffix ".ctw" for smart_open."""

from ctwzip import CTWFile
from ctwzip.integrations.extras import needs_extra

with needs_extra("smart-open"):
    from smart_open.compression import get_supported_extensions, register_compressor


def register() -> None:
    # smart_open logs a warning when a suffix is registered twice.
    if ".ctw" not in get_supported_extensions():
        register_compressor(".ctw", CTWFile)
