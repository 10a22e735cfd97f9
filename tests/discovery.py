"""Find the package's kernels, so that no test has to list them."""

import gc
import importlib
import inspect
import pkgutil

import ctwzip
from ctwzip.native import Kernel
from ctwzip.native.jit import Entry

NEEDS_EXTRAS = ("ctwzip.__main__", "ctwzip.integrations.")
MODULES = [
    importlib.import_module(found.name)
    for found in pkgutil.walk_packages(ctwzip.__path__, "ctwzip.")
    if not found.name.startswith(NEEDS_EXTRAS)
]
_BY_SOURCE = {thing.source: thing for thing in gc.get_objects() if issubclass(type(thing), Kernel)}
KERNELS = [_BY_SOURCE[source] for source in sorted(_BY_SOURCE) if source[0].startswith("ctwzip.")]


def unreached_entries(modules, kernels):
    """Name the functions that make an Entry, and that none of the kernels compiles."""
    factories = {
        (function.__module__, name)
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__annotations__.get("return") in (Entry, "Entry") and not name.startswith("_")
    }
    return factories - {kernel.source[:2] for kernel in kernels}
