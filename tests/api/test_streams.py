"""Round trips, options, and what ctwzip promises beyond `lzma`."""

import gc
import io
import itertools
import pickle
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctwzip
from ctwzip import methods
from ctwzip.api.options import resolve_encoding
from ctwzip.container.records import MAX_BLOCK_SIZE, Coding, pack_block, pack_start, pack_whole
from ctwzip.pipeline.block_encoder import encode_block
from ctwzip.pipeline.draft import Draft
from ctwzip.policy import methods as choice
from ctwzip.policy.levels import DEFAULT_LEVEL, LEVELS, MIB, TEXTBOOK_BLOCK_SIZE
from ctwzip.policy.plan import Plan
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT
from tests.archives import Pipe, assemble, coded_blocks, flip, noise, split, text

DATA = text(2000)
EVERY_MODEL = [
    *({"level": level} for level in LEVELS),
    {"model": "textbook"},
    {"model": "textbook", "depth": 0},
]


def cut(data, sizes):
    ends = itertools.takewhile(lambda end: end < len(data), itertools.accumulate(itertools.cycle(sizes)))
    return [data[start:stop] for start, stop in itertools.pairwise([0, *ends, len(data)])]


@pytest.mark.parametrize("options", EVERY_MODEL, ids=str)
def test_every_model_shrinks_text_and_restores_it(options):
    archive = ctwzip.compress(DATA, **options)
    assert len(archive) < len(DATA) + 24 * (options.get("depth") == 0)
    assert ctwzip.decompress(archive) == DATA


@pytest.mark.parametrize(
    "options", [{"level": 1}, {"level": 6}, {"level": 9}, {"model": "textbook"}], ids=str
)
def test_runs_of_every_short_length(options):
    for length in range(301):
        assert ctwzip.decompress(ctwzip.compress(b"A" * length, **options)) == b"A" * length


@pytest.mark.parametrize("size", [255, 256, 257, 511, 512, 513])
def test_sizes_around_the_block_size(size):
    archive = ctwzip.compress(DATA[:size], block_size=256)
    assert len(coded_blocks(archive)) == -(-size // 256)
    assert (len(split(archive)) == 1) == (size <= 256)
    assert ctwzip.decompress(archive) == DATA[:size]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 700), min_size=1), st.sampled_from([300, 500, 2000]), st.integers(1, 3))
def test_any_chunking_and_any_threads_give_the_same_bytes(sizes, block_size, threads):
    expected = ctwzip.compress(DATA, 1, block_size=block_size, threads=1)
    compressor = ctwzip.Compressor(1, block_size=block_size, threads=threads)
    assert b"".join(map(compressor.compress, cut(DATA, sizes))) + compressor.flush() == expected
    raw = io.BytesIO()
    with ctwzip.open(raw, "w", level=1, block_size=block_size, threads=threads) as file:
        file.writelines(cut(DATA, sizes))
    assert raw.getvalue() == expected


@settings(max_examples=25)
@given(st.lists(st.integers(1, 400), min_size=1), st.integers(1, 900), st.integers(1, 3))
def test_a_decompressor_keeps_its_bound_under_any_chunking(sizes, bound, threads):
    decompressor, pieces = ctwzip.Decompressor(threads=threads), []
    for chunk in cut(ctwzip.compress(DATA, 1, block_size=200), sizes):
        assert decompressor.needs_input
        pieces.append(decompressor.decompress(chunk, bound))
        while not (decompressor.needs_input or decompressor.eof):
            pieces.append(decompressor.decompress(b"", bound))
    assert decompressor.eof
    assert max(map(len, pieces)) <= bound
    assert b"".join(pieces) == DATA


def test_arrays_of_any_layout_are_data():
    grid = np.arange(600, dtype=np.int16).reshape(20, 30)
    for array in (grid, grid.T, grid[::2, 1::3], grid[:0], np.float32(1.5), np.zeros(3, "i4,f8")):
        assert ctwzip.decompress(ctwzip.compress(array, 1)) == array.tobytes()


def test_input_may_be_changed_as_soon_as_a_call_returns():
    compressor, buffer = ctwzip.Compressor(1, block_size=500, threads=2), bytearray(DATA)
    archive = compressor.compress(buffer)
    buffer[:] = b""
    assert ctwzip.decompress(archive + compressor.flush()) == DATA


def test_noise_grows_by_under_a_ten_thousandth():
    data = noise(2 * LEVELS[1].block_size + 1)
    assert len(ctwzip.compress(data, 1)) < 1.0001 * len(data)


def test_zeros_take_almost_nothing_and_stream_back_in_bounded_memory():
    block_size = LEVELS[DEFAULT_LEVEL].block_size
    archive = assemble(coded_blocks(ctwzip.compress(bytes(block_size))) * (64 * MIB // block_size))
    assert len(archive) < 4096
    decompressor, total = ctwzip.Decompressor(threads=1), 0
    tracemalloc.start()
    while not decompressor.eof:
        total += len(decompressor.decompress(b"" if total else archive, MIB))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 64 * MIB
    assert peak < 5 * block_size


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"level": 0}, ValueError),
        ({"level": 11}, ValueError),
        ({"level": "6"}, TypeError),
        ({"block_size": 0}, ValueError),
        ({"block_size": MAX_BLOCK_SIZE + 1}, ValueError),
        ({"block_size": 1e6}, TypeError),
        ({"threads": -1}, ValueError),
        ({"memlimit": 0}, ValueError),
        ({"memory": 1}, ctwzip.LimitError),
        ({"memlimit": 1000}, ctwzip.LimitError),
        ({"model": "other"}, ValueError),
        ({"depth": 8}, ValueError),
        ({"depth": methods.MAX_DEPTH + 1, "model": "textbook"}, ValueError),
        ({"dictionary": "a path"}, TypeError),
        ({"executor": "tcp://host"}, TypeError),
        ({"preset": 6}, TypeError),
    ],
    ids=str,
)
def test_a_bad_option_is_named_and_harms_no_file(tmp_path, options, error):
    path = tmp_path / "precious"
    path.write_bytes(b"old")
    with pytest.raises(error, match=next(iter(options))):
        ctwzip.open(path, "w", **options)
    assert path.read_bytes() == b"old"


def test_a_bad_encoding_harms_no_file(tmp_path):
    with pytest.raises(LookupError):
        ctwzip.open(tmp_path / "new", "wt", encoding="no such encoding")
    assert not (tmp_path / "new").exists()


def test_reading_takes_no_level():
    with pytest.raises(ValueError, match="level applies only to writing"):
        ctwzip.open(io.BytesIO(), level=3)
    with pytest.raises(TypeError, match="level"):
        ctwzip.decompress(b"", level=3)


def test_the_default_limit_is_above_what_any_level_needs():
    plans = [*LEVELS.values(), (methods.Recipe(methods.TEXTBOOK, methods.MAX_DEPTH), TEXTBOOK_BLOCK_SIZE)]
    assert all(methods.memory_needed(recipe, size) < DEFAULT_MEMLIMIT for recipe, size in plans)


@pytest.mark.parametrize("memory", [40 * MIB, 100 * MIB, 1024 * MIB])
def test_memory_bounds_what_a_block_needs(memory):
    plan, _ = resolve_encoding({"memory": memory, "block_size": 2 * MIB})
    assert memory / 4 < methods.memory_needed(plan.recipe, plan.block_size) <= memory


def test_a_greedy_header_is_refused_before_its_payload_arrives():
    coding = Coding(methods.TEXTBOOK, 48, MAX_BLOCK_SIZE, 0, None)
    start = pack_start(7)
    header, _ = pack_block(7, int.from_bytes(start[-4:], "little"), 0, coding, noise(999))
    with pytest.raises(ctwzip.LimitError, match=r"needs \d+ MiB of memory, and memlimit allows 2 GiB"):
        ctwzip.Decompressor().decompress(start + header)


def test_a_block_past_the_largest_size_is_refused():
    with pytest.raises(ctwzip.LimitError, match=f"claims {MAX_BLOCK_SIZE + 1} bytes"):
        ctwzip.decompress(pack_whole(Coding(methods.FAST, 22, MAX_BLOCK_SIZE + 1, 0, None), b"x"))


def test_compression_keeps_the_limit_too():
    with pytest.raises(ctwzip.LimitError, match="memlimit"):
        ctwzip.compress(DATA, memlimit=1000)


def test_a_small_input_is_charged_for_the_small_table_that_it_gets():
    assert ctwzip.compress(DATA, 9, memlimit=64 * MIB) == ctwzip.compress(DATA, 9)


def test_a_limit_too_small_for_the_networks_does_without_them():
    archive = ctwzip.compress(DATA, 9, memlimit=8 * MIB)
    assert archive != ctwzip.compress(DATA, 9)
    assert ctwzip.decompress(archive, memlimit=8 * MIB) == DATA


def test_verification_catches_a_block_that_would_not_decode(monkeypatch):
    encode = choice.encode
    monkeypatch.setattr(choice, "encode", lambda recipe, data, *rest: encode(recipe, flip(data, 5), *rest))
    with pytest.raises(ctwzip.CTWError, match="verification failed"):
        encode_block(Plan(LEVELS[1].recipe, len(DATA)), Draft.of(DATA, DEFAULT_MEMLIMIT), None, verify=True)


@pytest.mark.parametrize("options", [{"level": 1}, {}, {"level": 9}, {"model": "textbook"}], ids=str)
@pytest.mark.parametrize("block_size", [None, 300])
def test_a_dictionary_helps_and_is_required(options, block_size):
    sample, record = text(6000)[:5000], text(6000)[5000:]
    archive = ctwzip.compress(record, **options, block_size=block_size, dictionary=ctwzip.Dictionary(sample))
    assert archive == ctwzip.compress(record, **options, block_size=block_size, dictionary=bytearray(sample))
    assert len(archive) < len(ctwzip.compress(record, **options, block_size=block_size))
    assert ctwzip.decompress(archive, dictionary=sample) == record
    with pytest.raises(ctwzip.DictionaryError, match="a dictionary is needed"):
        ctwzip.decompress(archive)
    with pytest.raises(ctwzip.DictionaryError, match="wrong dictionary"):
        ctwzip.decompress(archive, dictionary=sample[1:])


def test_a_dictionary_cannot_change_and_pickles_under_its_public_name():
    dictionary = ctwzip.Dictionary(DATA)
    with pytest.raises(AttributeError):
        dictionary.data = b"other"
    assert pickle.dumps(dictionary, 0).startswith(b"cctwzip\nDictionary\n")
    assert pickle.loads(pickle.dumps(dictionary)).id == dictionary.id


def test_a_dictionary_that_is_not_needed_is_ignored():
    archive = ctwzip.compress(DATA) + ctwzip.compress(DATA, dictionary=DATA)
    assert ctwzip.decompress(archive, dictionary=DATA) == DATA * 2


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_comes_after_the_blocks_before_it_and_stays(threads):
    parts = coded_blocks(ctwzip.compress(DATA, 1, block_size=400))
    parts[2] = (parts[2][0]._replace(checksum=0), parts[2][1])
    with ctwzip.open(Pipe(assemble(parts)), threads=threads) as file:
        assert file.read(800) == DATA[:800]
        for _ in range(2):
            with pytest.raises(ctwzip.CorruptError):
                file.read(1)


def test_on_a_pipe_a_failed_read_fails_again_for_the_same_cause():
    with ctwzip.open(Pipe(ctwzip.compress(DATA, 1, block_size=400)[:-99])) as file:
        for _ in range(2):
            with pytest.raises(ctwzip.TruncatedError):
                file.read()


class Disk(io.RawIOBase):
    """Takes a few bytes at a time, and fails once when `failure` is set."""

    def __init__(self):
        self.data, self.failure = bytearray(), None

    def write(self, data):
        failure, self.failure = self.failure, None
        if failure:
            raise failure
        self.data += data[:7]
        return len(data[:7])


def test_short_writes_are_completed():
    disk = Disk()
    with ctwzip.open(disk, "w", level=1, block_size=500) as file:
        file.write(DATA)
    assert ctwzip.decompress(disk.data) == DATA


@pytest.mark.parametrize("failure", [OSError("disk full"), KeyboardInterrupt()])
def test_a_stream_that_lost_input_never_looks_complete(failure):
    disk = Disk()
    with ctwzip.open(disk, "w", level=1, block_size=500, threads=1) as file:
        file.write(DATA)
        disk.failure = failure
        with pytest.raises(type(failure)):
            file.write(DATA)
        with pytest.raises(ValueError, match="after an error"):
            file.write(DATA)
    with pytest.raises(ctwzip.TruncatedError):
        ctwzip.decompress(disk.data)


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ("", ""),
        ("level=1, dictionary=b'sample'", ""),
        ("model='textbook'", "def keeps_the_globals_in_a_cycle(): pass"),
        ("level=1, block_size=900, threads=2", ""),
        ("level=1, block_size=900, threads=2", "import atexit; atexit.register(file.close)"),
        ("level=1", "import os; os.keeps = file"),
        ("level=1, block_size=900", "import logging; logging.basicConfig(stream=file)"),
    ],
)
def test_a_file_left_open_is_finished_at_exit(tmp_path, options, ending):
    script = f"import ctwzip; file = ctwzip.open('a', 'wt', {options}); file.write('words ' * 2000)\n{ending}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert ctwzip.decompress((tmp_path / "a").read_bytes(), dictionary=b"sample") == b"words " * 2000


@pytest.mark.parametrize(
    "script",
    [
        "import ctwzip, io, os\n"
        "os.f = io.TextIOWrapper(io.BufferedWriter(ctwzip.open('a', 'w'))); os.f.write(W)",
        "import atexit, os; atexit.register(lambda: os.f.write(W[9:]))\n"
        "import ctwzip; os.f = ctwzip.open('a', 'wt'); os.f.write(W[:9])",
        "import ctwzip\nclass Late:\n def __del__(self): self.file.write(self.rest)\n"
        "late = Late(); late.file, late.rest = ctwzip.open('a', 'w'), W.encode()",
    ],
    ids=["in the user's buffers", "from a later hook", "from a destructor"],
)
def test_the_last_bytes_before_exit_are_kept(tmp_path, script):
    subprocess.run([sys.executable, "-c", f"W = 'words ' * 99\n{script}"], cwd=tmp_path, check=True)
    assert ctwzip.decompress((tmp_path / "a").read_bytes()) == b"words " * 99


@pytest.mark.parametrize("options", ["", "level=1, recovery=2", "level=9, dictionary=b'sample'", "threads=2"])
def test_a_destructor_may_write_anything_at_exit(tmp_path, options):
    data = text(70_000) + noise(70_000) + bytes(1 << 20)
    (tmp_path / "data").write_bytes(data)
    script = (
        "import ctwzip\nclass Late:\n def __del__(self): self.file.write(self.rest)\n"
        f"late = Late(); late.file, late.rest = ctwzip.open('a', 'w', {options}), open('data', 'rb').read()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert ctwzip.decompress((tmp_path / "a").read_bytes(), dictionary=b"sample") == data


def test_a_file_dropped_in_a_cycle_loses_no_block_in_flight():
    disk, data = Disk(), text(90_000)
    cycle = [ctwzip.open(disk, "w", level=1, block_size=30_000, threads=4)]
    cycle.append(cycle)
    cycle[0].write(data)
    del cycle
    gc.collect()
    assert ctwzip.decompress(disk.data) == data


def test_a_dropped_file_is_closed_before_what_it_needs(tmp_path):
    """The collector takes garbage in the order of age, so the file beneath comes first."""
    script = (
        "import ctwzip, gc; gc.disable(); cycle = [ctwzip.open(open('a', 'wb'), 'w')]; cycle.append(cycle)\n"
        "cycle[0].write(b'words'); del cycle; gc.collect()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert ctwzip.decompress((tmp_path / "a").read_bytes()) == b"words"


def test_a_dropped_file_may_be_collected_by_its_own_worker(tmp_path):
    data = text(900_000)
    (tmp_path / "data").write_bytes(data)
    script = (
        "import ctwzip, gc, time; gc.disable()\n"
        "cycle = [ctwzip.open('a', 'w', block_size=300_000, threads=4)]; cycle.append(cycle)\n"
        "cycle[0].write(open('data', 'rb').read()); del cycle\n"
        "gc.set_threshold(1, 1, 1); gc.enable(); time.sleep(0.5)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
    assert ctwzip.decompress((tmp_path / "a").read_bytes()) == data


def test_a_file_object_needs_only_a_read_method():
    with ctwzip.open(SimpleNamespace(read=io.BytesIO(ctwzip.compress(DATA)).read)) as file:
        assert (file.seekable(), file.read()) == (False, DATA)
