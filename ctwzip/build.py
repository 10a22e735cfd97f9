"""Compile every kernel for every variant: `python -m ctwzip.build [--into-package]`.

They go into the cache, or into the package itself, for which only a cache in $CTWZIP_CACHE_DIR is used.
"""

import os
import shutil
import sys
import tempfile

from ctwzip.kernels import SETS
from ctwzip.native import cache, loader
from ctwzip.native.variants import VARIANTS


def build(into_package: bool) -> None:
    sources = [kernel.source for kernels in SETS for kernel in kernels.kernels]
    names = [cache.name_of(source, variant.name) for source in sources for variant in VARIANTS]
    if len(VARIANTS) > 1:
        names.append(cache.name_of(loader.PROBE, VARIANTS[0].name))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (
            cache.folder() if os.environ.get("CTWZIP_CACHE_DIR") or not into_package else None
        ) or scratch
        if not all(cache.read(folder, name) for name in names):
            print(f"Compiling {len(sources)} kernels, which takes a few minutes", file=sys.stderr, flush=True)
            loader.compile_side_by_side(folder, sources, "all")
        if into_package:
            os.makedirs(cache.BUILT, exist_ok=True)
            for name in names:
                shutil.copyfile(os.path.join(folder, name), os.path.join(cache.BUILT, name))


if __name__ == "__main__":
    build("--into-package" in sys.argv)
