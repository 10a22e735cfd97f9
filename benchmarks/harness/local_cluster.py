"""A real Dask cluster on loopback, with the scheduler and each worker in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import distributed

from benchmarks.harness.timing import BenchmarkError

_START_SECONDS = 120
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass
class Cluster:
    folder: Path
    cleanup: ExitStack
    address: str = ""
    processes: list[subprocess.Popen[bytes]] = field(default_factory=list)  # the scheduler comes first

    def _start(self, program: str, *arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{program}", *_LOOPBACK, *arguments],
                cwd=self.folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        self.processes.append(process)

    def start_scheduler(self) -> None:
        notice = self.folder / "scheduler.json"
        self._start("dask_scheduler", "--port", "0", "--scheduler-file", notice)
        deadline = time.monotonic() + _START_SECONDS
        while not self.address:
            try:
                self.address = json.loads(notice.read_bytes())["address"]
            except (FileNotFoundError, ValueError):
                if self.processes[0].poll() is not None or time.monotonic() > deadline:
                    log = (self.folder / "log").read_text(errors="replace")
                    raise BenchmarkError(f"the Dask scheduler did not start:\n{log}") from None
                time.sleep(0.05)

    def add_workers(self, count: int, env: Mapping[str, str] | None = None) -> None:
        """Start workers of one thread each, and wait until they have joined."""
        with distributed.Client(self.address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            for _ in range(count):
                options = ("--nthreads", "1", "--no-nanny", "--local-directory", self.folder)
                self._start("dask_worker", self.address, *options, env=env)
            client.wait_for_workers(wanted, timeout=_START_SECONDS)


@contextmanager
def local_cluster(workers: int) -> Iterator[Cluster]:
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ctwzip-cluster-"))
        cluster = Cluster(Path(folder), cleanup)
        cluster.start_scheduler()
        if workers:
            cluster.add_workers(workers)
        yield cluster
