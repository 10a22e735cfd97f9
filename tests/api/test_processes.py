"""Forks, exits and limits, in processes of their own."""

import os
import subprocess
import sys

import pytest

import ctwzip
from tests.archives import noise, text

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")

PRELUDE = """
import atexit, io, os, signal, sys, threading, warnings

late_hooks = []  # they run after ctwzip's own
atexit.register(lambda: [hook() for hook in late_hooks])
import ctwzip

warnings.simplefilter("ignore")

def in_a_child(work=lambda: None):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        work()
        sys.exit()  # through every `with`, hook and destructor
    assert os.waitpid(child, 0)[1] == 0

def refused(call, *arguments):
    try:
        call(*arguments)
    except ValueError as error:
        print(error)
"""


def run(folder, script):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script], cwd=folder, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


def test_a_child_leaves_its_parents_writers_alone(tmp_path):
    printed = run(
        tmp_path,
        """
def child():
    refused(binary.write, b"child")
    refused(text.write, "child")
    with ctwzip.open("own", "w", level=1) as own:
        own.write(b"child")

left_open = ctwzip.open("left open", "wt", level=1)
with (
    open("buffered", "wb") as raw,
    ctwzip.open(raw, "w", level=1, block_size=90, threads=2) as binary,
    ctwzip.open("text", "wt", level=1, block_size=90) as text,
):
    for word in ("before ", "after "):
        binary.write(word.encode() * 99), text.write(word * 99), left_open.write(word * 99)
        in_a_child()
    in_a_child(child)
""",
    )
    for name in ("left open", "buffered", "text"):
        assert ctwzip.decompress((tmp_path / name).read_bytes()) == b"before " * 99 + b"after " * 99
    assert ctwzip.decompress((tmp_path / "own").read_bytes()) == b"child"
    assert printed == "a forked process cannot write to its parent's archive\n" * 2


def test_a_child_and_its_parent_read_one_file_independently(tmp_path):
    parts = [noise(5000, seed) for seed in range(6)]
    (tmp_path / "a").write_bytes(b"".join(ctwzip.compress(part, 1) for part in parts))
    (tmp_path / "rest").write_bytes(b"".join(parts)[5001:])
    script = """
def read_on():
    print(file.read() == open("rest", "rb").read(), flush=True)

with ctwzip.open("a", threads=2) as file:
    file.read(5000), file.read(1)
    in_a_child(read_on)
    read_on()
"""
    assert run(tmp_path, script) == "True\nTrue\n"


@pytest.mark.parametrize(
    ("thing", "call"),
    [
        ("ctwzip.open(io.BytesIO(archive), executor=Stalling())", "thing.read()"),
        ("ctwzip.open(io.BytesIO(), 'w', block_size=20, executor=Stalling())", "thing.write(bytes(300))"),
        ("ctwzip.Compressor(executor=Stalling())", "thing.flush()"),
        ("ctwzip.Decompressor(executor=Stalling())", "thing.decompress(archive)"),
    ],
)
def test_a_child_never_waits_for_a_thread_that_was_inside_a_call(tmp_path, thing, call):
    script = f"""
from concurrent.futures import ThreadPoolExecutor
busy, go_on, archive = threading.Event(), threading.Event(), ctwzip.compress(b"data", 1)

class Stalling(ThreadPoolExecutor):
    def submit(self, *arguments):
        busy.set(), go_on.wait()
        return super().submit(*arguments)

thing = {thing}
thread = threading.Thread(target=lambda: {call})
thread.start(), busy.wait()
in_a_child(lambda: refused(lambda: {call}))
go_on.set(), thread.join(), getattr(thing, "close", int)()
"""
    assert "cannot" in run(tmp_path, script)


def test_the_exit_stops_blocks_that_are_read_ahead(tmp_path):
    """On a worker, the job would never end. A late hook still gets its result."""
    script = """
import time
from ctwzip.api.options import resolve_decoding
from ctwzip.runtime.pool import Cost, Pool

def job(progress):
    while threading.current_thread() is not threading.main_thread():
        started.set(), progress(0), time.sleep(0.01)
    return "done by the reader"

started, pool = threading.Event(), Pool(resolve_decoding({"threads": 2}), reads_ahead=True)
pool.submit(None, Cost(1, 1, 1, 1), job)
late_hooks.append(lambda: print(pool.pop()))
started.wait()
"""
    assert run(tmp_path, script) == "done by the reader\n"


@pytest.mark.skipif(sys.platform != "linux", reason="the limits are measured through /proc")
@pytest.mark.parametrize(
    ("limit", "mib", "threaded"), [("AS", 230, False), ("DATA", 150, False), ("AS", 8000, True)]
)
def test_under_a_limit_on_addresses_there_are_fewer_threads(tmp_path, limit, mib, threaded):
    data = text(30_000)
    (tmp_path / "a").write_bytes(ctwzip.compress(data, 1, block_size=3000))
    assert ctwzip.decompress((tmp_path / "a").read_bytes()) == data  # and nothing is left to compile
    script = f"""
import _thread, resource
resource.setrlimit(resource.RLIMIT_{limit}, ({mib} << 20, {mib} << 20))
threads = []
_thread.start_new_thread = lambda *arguments, real=_thread.start_new_thread: threads.append(real(*arguments))
print(len(ctwzip.open("a", threads=8).read()), bool(threads))
"""
    assert run(tmp_path, script) == f"{len(data)} {threaded}\n"
