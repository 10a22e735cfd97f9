"""What Dask costs, and how many workers one client can feed: `python run.py bench cluster`."""

import random
from collections.abc import Callable
from functools import partial

import click
import psutil

import ctwzip
from benchmarks.harness import inputs, options
from benchmarks.harness.calls import median_costs, round_trip
from benchmarks.harness.local_cluster import Cluster, local_cluster
from benchmarks.harness.markdown import show
from benchmarks.harness.results import DIRECTIONS
from benchmarks.harness.timing import BenchmarkError
from ctwzip.integrations.dask import connect

_WORKERS = 2
_LOCAL, _REMOTE = "Two local threads", "Two Dask workers"
_Code = Callable[[bytes], bytes]


def _busy_seconds(cluster: Cluster) -> list[float]:
    """Return the processor time so far of this client and of the scheduler."""
    return [sum(psutil.Process(pid).cpu_times()[:2]) for pid in (None, cluster.processes[0].pid)]


def _ceilings(cluster: Cluster, noise: bytes, compress: _Code, decompress: _Code) -> list[list[float]]:
    """Return, each way, the MB that the client and the scheduler move in a second of processor time.

    Noise costs the workers little, and crosses the network at full size in both directions.
    """
    data, rates = noise, []
    for code in (compress, decompress):
        before = _busy_seconds(cluster)
        data = code(data)
        spent = [now - then for now, then in zip(_busy_seconds(cluster), before, strict=True)]
        if not all(spent):
            raise BenchmarkError("that was too quick for the clock: raise --noise-mib")
        rates.append([len(noise) / 1e6 / seconds for seconds in spent])
    if data != noise:
        raise BenchmarkError("a round trip gave other bytes")
    return rates


@click.command()
@options.level(6)
@options.count("--block-kib", 1024, "The size of a block. The text fills four.")
@options.count("--noise-mib", 128, "How much to push through the client to find its limit.")
@options.repeats(3)
def main(level: int, block_kib: int, noise_mib: int, repeats: int) -> None:
    """Time text on a cluster on loopback beside local threads, then find the limit of one client."""
    block = block_kib * 1024
    text = inputs.text(4 * block)
    compress = partial(ctwzip.compress, level=level, block_size=block)
    with local_cluster(_WORKERS) as cluster, connect(cluster.address) as executor:
        ways: dict[str, tuple[_Code, _Code]] = {
            _LOCAL: (partial(compress, threads=_WORKERS), partial(ctwzip.decompress, threads=_WORKERS)),
            _REMOTE: (partial(compress, executor=executor), partial(ctwzip.decompress, executor=executor)),
        }
        for way in ways.values():
            round_trip([text[: _WORKERS * block]], *way)  # loads the kernels in every process
        costs = median_costs({name: partial(round_trip, [text], *way) for name, way in ways.items()}, repeats)
        ceilings = _ceilings(cluster, random.Random(0).randbytes(noise_mib << 20), *ways[_REMOTE])
    rows = []
    for direction, local, remote, rates in zip(
        DIRECTIONS, costs[_LOCAL][1:], costs[_REMOTE][1:], ceilings, strict=True
    ):
        worker_rate = len(text) / 1e6 / local / _WORKERS
        rows.append(
            [
                direction.capitalize(),
                f"{local:.2f} s",
                f"{remote:.2f} s",
                f"{remote / local - 1:+.1%}",
                *(f"{rate:.0f}" for rate in rates),
                f"{min(rates) / worker_rate:.0f}",
            ]
        )
    show(
        f"Level {level}, blocks of {block_kib} KiB, medians of {repeats} interleaved runs. The limit is an "
        "estimate: the lower rate per second of processor time, over one worker thread's rate on text:",
        ["Direction", _LOCAL, _REMOTE, "Overhead", "Client MB/s", "Scheduler MB/s", "Limit, worker threads"],
        rows,
    )


if __name__ == "__main__":
    main()
