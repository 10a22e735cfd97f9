"""Recovery records, beside par2 at the same share: `python run.py bench recovery`."""

import random
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.harness import options
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError, interleave, run

_CTWZIP = (sys.executable, "-m", "ctwzip")
_SECTOR = 4096


def _seconds(folder: Path, before: bytes, command: list[str], after: bytes | None = None) -> float:
    """Run a command on `work/a.ctw`, which holds `before`, with par2's files beside it if it needs them."""
    work = folder / "work"
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(folder / "par2", work) if command[:2] == ["par2", "repair"] else work.mkdir()
    (work / "a.ctw").write_bytes(before)
    seconds = run(command, cwd=work).seconds
    if after is not None and (work / "a.ctw").read_bytes() != after:
        raise BenchmarkError(f"{command[0]} did not give the right bytes")
    return seconds


def _zeroed(archive: bytes, places: list[int]) -> bytes:
    damaged = bytearray(archive)
    for place in places:
        damaged[place : place + _SECTOR] = bytes(_SECTOR)
    return bytes(damaged)


@click.command()
@options.count("--megabytes", 50, "The size of the archive.")
@options.count("--percent", 2, "The share of recovery records.")
@options.repeats(3)
def main(megabytes: int, percent: int, repeats: int) -> None:
    """Protect an archive of random bytes, and mend damage of half the share. Both tools use one thread.

    par2 has its default of 2,000 blocks for a burst. It needs one for each sector to mend scattered ones.
    """
    rng, size = random.Random(0), megabytes * 10**6
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a").write_bytes(rng.randbytes(size))
        for share in (0, percent):
            run([*_CTWZIP, "-1", "--recovery", str(share), "-o", f"{share}.ctw", "a"], cwd=folder)
        plain, protected = ((folder / f"{share}.ctw").read_bytes() for share in (0, percent))
        sectors, count = range(0, size - _SECTOR, _SECTOR), max(size * percent // 200 // _SECTOR, 1)
        blocks = f"-s{_SECTOR * -(-len(plain) // (_SECTOR * 32_768))}"  # it allows no more than so many
        rows = []
        for damage, places, layout in (
            ("a burst", list(sectors[len(sectors) // 3 :][:count]), "-b2000"),
            ("scattered sectors", rng.sample(sectors, count), blocks),
        ):
            create = ["par2", "create", "-q", "-t1", f"-r{percent}", layout, "a.ctw"]
            _seconds(folder, plain, create)
            shutil.rmtree(folder / "par2", ignore_errors=True)
            (folder / "work").rename(folder / "par2")
            added = sum(path.stat().st_size for path in (folder / "par2").glob("*.par2"))
            repair, job = [*_CTWZIP, "repair", "a.ctw"], partial(partial, _seconds, folder)
            jobs = {
                "ctwzip makes": job(plain, [*repair, "--recovery", str(percent)], protected),
                "ctwzip mends": job(_zeroed(protected, places), repair, protected),
                "par2 makes": job(plain, create),
                "par2 mends": job(
                    _zeroed(plain, places), ["par2", "repair", "-q", "-t1", "a.ctw.par2"], plain
                ),
            }
            median = {key: statistics.median(times) for key, times in interleave(jobs, repeats).items()}
            for tool, extra in (("ctwzip", len(protected) - len(plain)), ("par2", added)):
                pairs = ((median[f"{tool} {verb}"], median[f"par2 {verb}"]) for verb in ("makes", "mends"))
                times = (f"{seconds:.2f} s ({seconds / peer:.2f})" for seconds, peer in pairs)
                rows.append([f"{tool}, {damage}", f"{extra / len(plain):.2%}", *times])
    show(
        f"{len(plain):,} bytes, {percent}% of recovery, {count} sectors lost; in brackets, against par2:",
        ["Tool and damage", "Added", "Making", "Mending"],
        rows,
    )


if __name__ == "__main__":
    main()
