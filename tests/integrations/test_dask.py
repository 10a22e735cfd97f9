"""A real scheduler and real worker processes, on loopback."""

import argparse
import io
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import distributed
import fsspec
import numpy as np
import pandas as pd
import pytest
import zarr

import ctwzip
from benchmarks.harness.local_cluster import local_cluster
from ctwzip.integrations import register
from ctwzip.integrations.dask import ClusterError, connect
from ctwzip.integrations.zarr import CTWCodec

BLOCK = 1 << 16
DATA = (Path(argparse.__file__).read_bytes() * 12)[: 12 * BLOCK]
OPTIONS = {"level": 1, "block_size": BLOCK}


@pytest.fixture(scope="module")
def archive():
    return ctwzip.compress(DATA, threads=1, **OPTIONS)


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster.address) as client:
        yield client


@pytest.fixture
def closed_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"


def command(*arguments, data):
    return subprocess.run([sys.executable, "-m", "ctwzip", *arguments], input=data, capture_output=True)


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_bytes_equal_a_local_runs_and_the_cluster_forgets_them(cluster, client, archive):
    before = tasks_done(client)
    with connect(cluster.address) as executor:
        assert executor.workers == 2
        assert ctwzip.compress(DATA, executor=executor, **OPTIONS) == archive
        assert ctwzip.decompress(archive, executor=executor) == DATA
        assert tasks_done(client) - before == 24
        wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) == 0)


def test_a_dictionary_reaches_the_workers(cluster):
    options = {"dictionary": ctwzip.Dictionary(DATA[:5000]), **OPTIONS}
    with connect(cluster.address) as executor:
        assert ctwzip.compress(DATA, executor=executor, **options) == ctwzip.compress(DATA, **options)


def test_dasks_own_executor_works_too(client, archive):
    assert ctwzip.compress(DATA, executor=client.get_executor(pure=False), **OPTIONS) == archive


def test_a_tasks_own_error_comes_back(cluster):
    with connect(cluster.address) as executor, pytest.raises(ctwzip.CorruptError):
        executor.submit(ctwzip.decompress, b"no archive").result()


def test_the_command_sends_its_blocks_to_the_cluster(cluster, client, archive):
    runs = [
        (["compress", "-1", f"--block-size={BLOCK}"], DATA, archive),
        (["decompress"], archive, DATA),
        (["test"], archive, b""),
    ]
    for arguments, data, expected in runs:
        before = tasks_done(client)
        result = command(*arguments, "--scheduler", cluster.address, data=data)
        assert (result.returncode, result.stdout) == (0, expected), result.stderr
        assert tasks_done(client) - before == 12


def test_an_unreachable_scheduler_is_one_line_and_no_output(closed_address, tmp_path):
    result = command("compress", "--scheduler", closed_address, "-o", tmp_path / "out.ctw", data=DATA)
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 1
    assert f"cannot reach the Dask scheduler at '{closed_address}'" in line
    assert os.listdir(tmp_path) == []


def test_a_scheduler_that_dies_under_the_command_is_one_line_and_no_output(tmp_path):
    with local_cluster(1) as cluster:
        arguments = [
            "compress",
            "-1",
            f"--block-size={BLOCK}",
            "--scheduler",
            cluster.address,
            "-o",
            "out.ctw",
        ]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-m", "ctwzip", *arguments], cwd=tmp_path, **pipes) as process:
            process.stdin.write(DATA)  # more than a pipe holds, so the command has connected
            cluster.processes[0].kill()
            cluster.processes[0].wait()
            said = process.communicate(DATA, timeout=60)[1].decode()
    assert process.returncode == 1
    assert said.count("\n") == 1, said
    assert "lost the connection" in said
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_a_cluster_error(address):
    with pytest.raises(ClusterError, match="Dask scheduler"), connect(address, timeout=0.2):
        pass


def test_another_release_on_the_cluster_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("ctwzip.integrations.dask.__version__", "0.1")
    with pytest.raises(ClusterError, match=r"has ctwzip .*, but this is 0\.1"), connect(cluster.address):
        pass


def test_a_killed_worker_loses_nothing_and_a_killed_scheduler_is_an_error(archive, tmp_path):
    def hold(marker):
        """Keep the first worker that runs this busy, so that blocks queue up behind it."""
        if not marker.exists():
            marker.write_text(f"{os.getpid()}\n")
            time.sleep(60)
        return os.getpid()

    with local_cluster(2) as cluster, connect(cluster.address, timeout=2) as executor:
        marker, output = tmp_path / "pid", io.BytesIO()
        held = executor.submit(hold, marker)
        wait_until(lambda: marker.exists() and marker.read_text().endswith("\n"))
        (victim,) = (each for each in cluster.processes if each.pid == int(marker.read_text()))
        with ctwzip.open(output, "wb", executor=executor, **OPTIONS) as file:
            file.write(DATA[: 2 * BLOCK + 1])
            victim.kill()
            file.write(DATA[2 * BLOCK + 1 :])
        assert output.getvalue() == archive
        assert held.result() != victim.pid

        pending = executor.submit(time.sleep, 60)
        cluster.processes[0].kill()
        with pytest.raises(ClusterError, match="lost the connection"):
            pending.result(timeout=60)
        with pytest.raises(ClusterError, match="lost the connection"):
            ctwzip.compress(DATA, executor=executor, **OPTIONS)


def test_a_cluster_that_could_never_finish_is_refused(tmp_path):
    (tmp_path / "ctwzip.py").write_text("raise ModuleNotFoundError('ctwzip')")
    with local_cluster(0) as cluster:
        with pytest.raises(ClusterError, match="has no workers"), connect(cluster.address, timeout=2):
            pass
        cluster.add_workers(1, env={**os.environ, "PYTHONPATH": str(tmp_path)})
        with pytest.raises(ClusterError, match="not installed on the Dask worker"), connect(cluster.address):
            pass


@pytest.mark.parametrize("single_file", [False, True])
def test_register_reaches_the_workers_for_dasks_csv(client, frame, tmp_path, single_file):
    register()
    pattern = str(tmp_path / ("all.csv.ctw" if single_file else "part-*.csv.ctw"))
    dd.from_pandas(frame, npartitions=3).to_csv(
        pattern, index=False, compression="ctw", single_file=single_file
    )
    assert ctwzip.decompress(min(tmp_path.iterdir()).read_bytes()).startswith(b"number,square\n0,0\n")
    read = dd.read_csv(pattern, blocksize=None).compute()
    pd.testing.assert_frame_equal(read.reset_index(drop=True), frame)


def test_register_reaches_a_worker_that_joins_later():
    with local_cluster(0) as cluster, distributed.Client(cluster.address, set_as_default=False) as client:
        register(client)
        cluster.add_workers(1)
        assert "ctw" in client.submit(fsspec.available_compressions).result()


def test_workers_find_the_zarr_codec_unaided(client, tmp_path):
    values = np.arange(4000) // 5
    array = zarr.create_array(
        tmp_path, shape=4000, chunks=(1000,), dtype=values.dtype, compressors=CTWCodec(1)
    )
    da.store(da.from_array(values, chunks=1000), array, lock=False)
    assert np.array_equal(da.from_zarr(zarr.open_array(tmp_path)).compute(), values)
