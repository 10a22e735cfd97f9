"""Start-up against importing numba: `python run.py bench startup`."""

import compileall
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import CTWZIP
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import Usage, interleave, run, typical
from ctwzip.native import cache

_YARDSTICK = 'python -c "import numba"'


def _first_run(command: tuple[str, ...], site: Path, empty_cache: str | None = None) -> Usage:
    """Run the package that is in `site`, as a user does who has never run it."""
    with tempfile.TemporaryDirectory() as folder:
        return run(("env", f"PYTHONPATH={site}", f"CTWZIP_CACHE_DIR={empty_cache or folder}", *command))


@click.command()
@options.count("--size", 4000, "Bytes of text in the small file.")
@options.repeats(9)
def main(size: int, repeats: int) -> None:
    """Time whole runs on a small file, beside Python doing nothing but import numba."""
    with inputs.on_disk({"small": inputs.text(size)}) as paths:
        small = paths["small"]
        commands: dict[str, tuple[str, ...]] = {
            "python -c pass": (sys.executable, "-c", "pass"),
            _YARDSTICK: (sys.executable, "-c", "import numba"),
            "ctwzip --help": (*CTWZIP, "--help"),
        }
        for level in ("-1", "-6", "-9"):
            archive = small.with_name(f"small{level}.ctw")
            commands[f"ctwzip compress {level}"] = (*CTWZIP, "compress", level, "-c", str(small))
            commands[f"ctwzip decompress, from {level}"] = (*CTWZIP, "decompress", "-c", str(archive))
            run(commands[f"ctwzip compress {level}"], stdout=archive)
        jobs = {name: partial(run, command) for name, command in commands.items()}
        site, default = small.with_name("site"), commands["ctwzip compress -6"]
        package = shutil.copytree(cache.PACKAGE, site / "ctwzip", ignore=shutil.ignore_patterns("built"))
        compileall.compile_dir(package, quiet=1)
        compiling = _first_run(default, site, kernels := str(small.with_name("kernels")))
        Path(kernels).rename(package / "native" / "built")  # where a build puts them
        jobs["first run of compress -6, installed"] = partial(_first_run, default, site)
        interleave(jobs, 1)  # compiles the kernels, and fills the page cache
        usages = {name: typical(runs) for name, runs in interleave(jobs, repeats).items()}
        usages["first run of compress -6, in a checkout (once)"] = compiling
    show(
        f"Start-up on {size:,} bytes of text, medians of {repeats} interleaved runs:",
        ["Command", "Seconds", "import numba = 1", "Peak MiB"],
        [
            [name, f"{seconds:.3f}", f"{seconds / usages[_YARDSTICK].seconds:.2f}", f"{peak / 2**20:.0f}"]
            for name, (seconds, peak, _) in usages.items()
        ],
    )


if __name__ == "__main__":
    main()
