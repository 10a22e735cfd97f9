"""Threads, executors and processes."""

import io
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import ctwzip
from ctwzip.api.options import resolve_decoding
from ctwzip.runtime import pool
from ctwzip.runtime.pool import Cost, Pool
from tests.archives import CountingExecutor, text

DATA = text(4000)
OPTIONS = {"level": 1, "block_size": 300}
CHEAP = Cost(memory=1, size=1, steps=10, weight=1000)
PATIENCE = 60  # seconds; only a failing test waits so long


def make_pool(progress=None, **options):
    return Pool(resolve_decoding(options), progress)


def test_blocks_really_run_at_once_and_come_back_in_order():
    meeting, workers = threading.Barrier(3), make_pool(threads=3)

    def meet(number, progress):
        meeting.wait(PATIENCE)
        return number

    for number in range(3):
        workers.submit(None, CHEAP, meet, number)
    assert [workers.pop() for _ in range(3)] == [0, 1, 2]


def test_a_lone_block_needs_no_thread():
    workers = make_pool(threads=4)
    workers.submit(None, CHEAP, lambda progress: threading.current_thread(), alone=True)
    assert workers.pop() is threading.current_thread()


def test_closing_stops_running_blocks():
    started, stopped, workers = threading.Event(), threading.Event(), make_pool(threads=2)

    def spin(progress):
        started.set()
        try:
            for _ in range(100 * PATIENCE):
                progress(0)
                stopped.wait(0.01)
        except Exception:
            stopped.set()

    workers.submit(None, CHEAP, spin)
    assert started.wait(PATIENCE)
    workers.close()
    assert stopped.wait(PATIENCE)


def test_progress_moves_within_a_block_and_adds_up_to_its_weight():
    reports = []
    workers = make_pool(reports.append, threads=1)
    workers.submit(None, CHEAP, lambda progress: (progress(1), progress(3)))
    workers.pop()
    assert reports == [100, 300, 600]


@pytest.mark.parametrize(
    ("machine", "memlimit", "expected"), [(64 << 30, None, 12), (1 << 30, None, 3), (64 << 30, 400 << 20, 2)]
)
def test_the_blocks_in_flight_fit_the_memory(monkeypatch, machine, memlimit, expected):
    monkeypatch.setattr(pool, "usable_memory", lambda: machine)
    workers, cost = make_pool(threads=8, memlimit=memlimit), CHEAP._replace(memory=200 << 20)
    while workers.has_room(cost):
        workers.submit(None, cost, lambda progress: None)
    assert len(workers) == expected


def test_a_block_too_large_for_the_machine_is_refused(monkeypatch):
    monkeypatch.setattr(pool, "usable_memory", lambda: 100 << 20)
    with pytest.raises(ctwzip.LimitError, match="needs 200 MiB, and this process may use 100 MiB"):
        make_pool().submit(None, CHEAP._replace(memory=200 << 20), print)


@pytest.mark.parametrize(("threads", "workers", "expected"), [(3, 50, 3), (None, 2, 4)])
def test_an_executor_gets_a_bounded_number_of_blocks(threads, workers, expected):
    executor = CountingExecutor()
    executor.workers = workers
    archive = ctwzip.compress(DATA, **OPTIONS, executor=executor, threads=threads)
    assert ctwzip.decompress(archive, executor=executor, threads=threads) == DATA
    assert (executor.submitted, executor.most_in_flight) == (28, expected)


def test_other_processes_give_the_same_bytes_and_the_same_errors():
    options = {**OPTIONS, "dictionary": ctwzip.Dictionary(text(500, seed=1))}
    expected = ctwzip.compress(DATA, **options)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert ctwzip.compress(DATA, **options, executor=executor) == expected
        assert ctwzip.decompress(expected, dictionary=options["dictionary"], executor=executor) == DATA
        with pytest.raises(ctwzip.TruncatedError):
            executor.submit(ctwzip.decompress, ctwzip.compress(DATA)[:-1]).result()


def test_calls_from_several_threads():
    dictionary, inputs = ctwzip.Dictionary(DATA), [text(900, seed) for seed in range(12)]

    def round_trip(data):
        return ctwzip.decompress(
            ctwzip.compress(data, **OPTIONS, dictionary=dictionary), dictionary=dictionary
        )

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(round_trip, inputs)) == inputs


def test_threads_may_share_a_file():
    raw, lines = io.BytesIO(), [b"%d\n" % number for number in range(1000)]
    with ThreadPoolExecutor(4) as threads:
        with ctwzip.open(raw, "w", **OPTIONS) as file:
            list(threads.map(file.write, lines))
        with ctwzip.open(io.BytesIO(raw.getvalue())) as file:
            assert sorted(threads.map(lambda _: file.readline(), lines)) == sorted(lines)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_can_finish_blocks_that_were_in_flight():
    data, options = text(300_000), {"level": 1, "block_size": 100_000, "threads": 2}
    expected = ctwzip.compress(data, **options)
    compressor = ctwzip.Compressor(**options)
    head = compressor.compress(data)

    def finish():
        assert head + compressor.flush() == expected == ctwzip.compress(data, **options)

    child = multiprocessing.get_context("fork").Process(target=finish, daemon=True)
    child.start()
    finish()
    child.join(PATIENCE)
    assert child.exitcode == 0
