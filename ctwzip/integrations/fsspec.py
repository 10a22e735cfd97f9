"""The compression "ctw" for fsspec, and so for Dask's readers and writers."""

from typing import IO, Any

from ctwzip import CTWFile
from ctwzip.integrations.extras import needs_extra

with needs_extra("fsspec"):
    from fsspec.compression import register_compression


class _OwningFile(CTWFile):
    """Closes the file beneath it too: `filesystem.open` hands out no other, and closing ends an upload."""

    def __init__(self, file: IO[bytes], mode: str = "rb", **options: Any) -> None:
        self._beneath = file
        super().__init__(file, mode, **options)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._beneath.close()


def register() -> None:
    register_compression("ctw", _OwningFile, "ctw", force=True)
