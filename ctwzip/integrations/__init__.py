"""Teaches other libraries to read and write ctwzip. Zarr needs no call: it finds its codecs itself."""

import importlib
import importlib.util
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["register"]


def _register_here() -> None:
    for library in ("shutil", "fsspec", "smart_open"):
        if importlib.util.find_spec(library):
            importlib.import_module(f"{__name__}.{library}").register()


def register(client: "Client | None" = None) -> None:
    """Register ctwzip with shutil and, where they are installed, with fsspec and smart_open.

    The same is done on the scheduler of a Dask `client` and on all its workers, those that join later
    included. By default that is the current client, if there is one. Calling this again does no harm.
    """
    _register_here()
    # Unless Dask has been imported there is no client, and importing it is slow.
    if client is None and (distributed := sys.modules.get("distributed")):
        with suppress(ValueError):  # there is no current client
            client = distributed.default_client()
    if client is not None:
        # The scheduler unpickles every graph, and an fsspec file checks its compression when unpickled.
        client.run_on_scheduler(_register_here)
        client.register_worker_callbacks(_register_here)
