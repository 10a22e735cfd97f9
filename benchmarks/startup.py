"""Start-up against importing numba: `python run.py bench startup`."""

import sys
from functools import partial

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import CTWZIP
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import interleave, run, typical

_YARDSTICK = 'python -c "import numba"'


@click.command()
@options.count("--size", 4000, "Bytes of text in the small file.")
@options.repeats(9)
def main(size: int, repeats: int) -> None:
    """Time whole warm runs on a small file, beside Python doing nothing but import numba."""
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
        interleave(jobs, 1)  # compiles the kernels, and fills the page cache
        usages = {name: typical(runs) for name, runs in interleave(jobs, repeats).items()}
    show(
        f"Start-up on {size:,} bytes of text, medians of {repeats} interleaved runs:",
        ["Command", "Seconds", "import numba = 1", "Peak MiB"],
        [
            [name, f"{seconds:.3f}", f"{seconds / usages[_YARDSTICK].seconds:.2f}", f"{peak / 2**20:.0f}"]
            for name, (seconds, peak) in usages.items()
        ],
    )


if __name__ == "__main__":
    main()
