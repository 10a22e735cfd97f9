"""Versions, patches, repeated data and folders, beside archivers: `python run.py bench archives`."""

import filecmp
import random
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import CTWZIP, ORIGINAL, PACKED, RESTORED, Compressor, ctwzip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError, Usage, interleave, run, typical
from corpus import workloads
from corpus.errors import CorpusError

MB = 10**6
TREE, OUT = "tree", "out"
FILE_SIZE = 100_000  # in the tree of which one member is unpacked


class Setup(NamedTuple):
    folder: Path | None
    levels: tuple[int, ...]
    zpaq: str
    twice_size: int
    tree_size: int
    members: int
    repeats: int

    def workload(self, name: str) -> Path:
        try:
            return workloads.find(name, self.folder)
        except (CorpusError, OSError) as error:
            raise BenchmarkError(str(error)) from None


class Archiver(NamedTuple):
    """Its commands on the folder TREE and the archive PACKED. A member's name may be appended to `unpack`."""

    name: str
    pack: tuple[str, ...]
    list: tuple[str, ...]
    unpack: tuple[str, ...]


def _compressors(setup: Setup) -> list[Compressor]:
    peers = [
        Compressor("7z -mx9", ("7z", "a", "-mx9", "-mmt1", PACKED, ORIGINAL), ("7z", "x", "-so", PACKED)),
        _zstd("--long=27"),
        Compressor(
            f"zpaq {setup.zpaq}",
            ("zpaq", "add", PACKED, ORIGINAL, setup.zpaq, "-t1"),
            ("zpaq", "extract", PACKED, ORIGINAL, "-to", RESTORED, "-t1"),
        ),
    ]
    return [*(ctwzip(f"-{level}") for level in setup.levels), *filter(Compressor.is_installed, peers)]


def _zstd(option: str) -> Compressor:
    return Compressor(
        f"zstd -19 {option.partition('=')[0]}",
        ("zstd", "-19", "--single-thread", option, "-c", ORIGINAL),
        ("zstd", option, "-dc", PACKED),
    )


def _archivers(level: int) -> list[Archiver]:
    """The peers run at their default levels, which make smaller units to decode than their strongest.

    They add no recovery records, so ctwzip's sizes are without them too.
    """
    zstd = ("tar", "-I", "zstd --long=27")
    archivers = [
        Archiver(
            f"ctwzip -{level}",
            (*CTWZIP, "pack", f"-{level}", "--recovery=0", "-o", PACKED, TREE),
            (*CTWZIP, "list", "--members", PACKED),
            (*CTWZIP, "unpack", "-C", OUT, PACKED),
        ),
        Archiver("7z", ("7z", "a", PACKED, TREE), ("7z", "l", PACKED), ("7z", "x", f"-o{OUT}", PACKED)),
        Archiver(
            "zstd --long, with tar",
            (*zstd, "-cf", PACKED, TREE),
            (*zstd, "-tvf", PACKED),
            (*zstd, "-C", OUT, "-xf", PACKED),
        ),
        Archiver(
            "zpaq",
            ("zpaq", "add", PACKED, TREE),
            ("zpaq", "list", PACKED),
            ("zpaq", "extract", PACKED, "-to", OUT, "-only"),
        ),
    ]
    return [archivers[0], *(each for each in archivers[1:] if shutil.which(each.name.split()[0]))]


def _compress(compressors: Sequence[Compressor], path: Path, repeats: int) -> dict[str, tuple[int, Usage]]:
    """Return the size and the cost of compressing. Only ctwzip's archives are restored, as a check."""
    for each in compressors:
        each.warm_up()
    jobs = {each.name: partial(each.trip, path, restore=each.is_ours) for each in compressors}
    return {
        name: (trips[0].packed_size, typical(trip.compress for trip in trips))
        for name, trips in interleave(jobs, repeats).items()
    }


def _show_sizes(caption: str, results: dict[str, tuple[int, Usage]]) -> None:
    rows = [
        [name, f"{size:,}", f"{usage.seconds:.1f}", f"{usage.peak_bytes / 2**20:.0f}"]
        for name, (size, usage) in results.items()
    ]
    show(f"{caption}, on one thread:", ["Compressor", "Bytes", "Seconds", "Peak MiB"], rows)


def versions(setup: Setup) -> None:
    path = setup.workload("versions.tar")
    results = _compress(_compressors(setup), path, setup.repeats)
    _show_sizes(f"Four releases of a source tree, {path.stat().st_size:,} bytes", results)


def patch(setup: Setup) -> None:
    previous, latest = setup.workload("previous.tar").resolve(), setup.workload("latest.tar")
    given = ("-D", str(previous))
    compressors = [
        Compressor(f"{each.name} -D", each.compress + given, each.decompress + given, each.module)
        for each in _compressors(setup)
        if each.is_ours
    ]
    compressors += filter(Compressor.is_installed, [_zstd(f"--patch-from={previous}")])
    results = _compress(compressors, latest, setup.repeats)
    _show_sizes(f"A release of {latest.stat().st_size:,} bytes, given the one before", results)


def twice(setup: Setup) -> None:
    """Text, which costs time to model, and noise, which costs room."""
    data = inputs.text(setup.twice_size // 10)
    data += random.Random(0).randbytes(setup.twice_size - len(data))
    with inputs.on_disk({"once": data, "twice": 2 * data}) as paths:
        once, both = (_compress(_compressors(setup), path, setup.repeats) for path in paths.values())
    rows = [
        [name, f"{size:,}", f"{both[name][0] / size:.4f}", f"{both[name][1].seconds / usage.seconds:.2f}"]
        for name, (size, usage) in once.items()
    ]
    show(
        f"{len(data):,} bytes, a tenth text and the rest noise, once and twice, on one thread:",
        ["Compressor", "Bytes, once", "Size, twice / once", "Time, twice / once"],
        rows,
    )


def _pack_all(archivers: Sequence[Archiver], files: dict[str, bytes], scratch: Path) -> dict[str, Path]:
    """Write the tree, and return each archiver's own folder, which holds its archive."""
    for name, data in files.items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).write_bytes(data)
    folders = {each.name: scratch / str(number) for number, each in enumerate(archivers)}
    for each in archivers:
        run(each.pack, cwd=scratch)
        folders[each.name].mkdir()
        (scratch / PACKED).rename(folders[each.name] / PACKED)
    return folders


def listing(setup: Setup) -> None:
    archivers = _archivers(min(setup.levels))
    files = {f"{TREE}/part{n // 100}/record{n}.txt": b"%d\n" % n * (n % 29) for n in range(setup.members)}
    with tempfile.TemporaryDirectory(prefix="ctwzip-bench-") as scratch:
        folders = _pack_all(archivers, files, Path(scratch))
        jobs = {each.name: partial(run, each.list, cwd=folders[each.name]) for each in archivers}
        usages = interleave(jobs, max(setup.repeats, 5))
    rows = [[name, f"{typical(each).seconds:.2f}"] for name, each in usages.items()]
    show(f"Listing {len(files):,} files, whole process:", ["Archiver", "Seconds"], rows)


def member(setup: Setup) -> None:
    archivers, text = _archivers(min(setup.levels)), inputs.text(setup.tree_size)
    files = {f"{TREE}/{at:012}.txt": text[at : at + FILE_SIZE] for at in range(0, len(text), FILE_SIZE)}
    names = list(files)
    with tempfile.TemporaryDirectory(prefix="ctwzip-bench-") as scratch:
        folders = _pack_all(archivers, files, Path(scratch))

        def unpack(archiver: Archiver, wanted: str) -> Usage:
            out = folders[archiver.name] / OUT
            out.mkdir()
            usage = run((*archiver.unpack, wanted), cwd=out.parent)
            for name in names if wanted == TREE else [wanted]:
                if not filecmp.cmp(out / name, Path(scratch, name), shallow=False):
                    raise BenchmarkError(f"{archiver.name} did not restore {name} exactly")
            shutil.rmtree(out)
            return usage

        choices = (TREE, names[len(names) // 2])
        jobs = {
            (each.name, wanted): partial(unpack, each, wanted) for each in archivers for wanted in choices
        }
        seconds = {key: typical(each).seconds for key, each in interleave(jobs, setup.repeats).items()}
        rows = []
        for name, folder in folders.items():
            everything, one = (seconds[name, wanted] for wanted in choices)
            size = (folder / PACKED).stat().st_size
            rows.append([name, f"{size:,}", f"{everything:.2f}", f"{one:.2f}", f"{one / everything:.3f}"])
    show(
        f"Unpacking {len(text):,} bytes of text in {len(files):,} files, or the middle one, on all cores:",
        ["Archiver", "Bytes", "All, s", "One, s", "One / all"],
        rows,
    )


PARTS: dict[str, Callable[[Setup], None]] = {
    part.__name__: part for part in (versions, patch, twice, listing, member)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--workloads", "folder", type=click.Path(file_okay=False, path_type=Path), help="Where they lie."
)
@options.levels(6)
@click.option("--zpaq", type=click.IntRange(1, 5), default=4, show_default=True, help="Its method.")
@options.count("--twice-mb", 100, "The size of the data that comes twice.")
@options.count("--tree-mb", 200, "The size of the tree of which one member is unpacked.")
@options.count("--members", 100_000, "How many are listed.")
@options.repeats(1)
def main(
    parts: tuple[str, ...],
    folder: Path | None,
    levels: tuple[int, ...],
    zpaq: int,
    twice_mb: int,
    tree_mb: int,
    members: int,
    repeats: int,
) -> None:
    """Measure these parts; by default versions and patch. The others take minutes at their full sizes."""
    setup = Setup(folder, levels, f"-m{zpaq}", twice_mb * MB, tree_mb * MB, members, repeats)
    for part in parts or ("versions", "patch"):
        PARTS[part](setup)


if __name__ == "__main__":
    main()
