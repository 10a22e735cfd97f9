"""After an exception anywhere in a call, an object goes on correctly or refuses: never a wrong byte.

Each test runs its job again and again, failing at the first opportunity, then the second, and so on.
"""

import _thread
import collections
import contextlib
import io
import itertools
import sys
import threading

import pytest

import ctwzip
from ctwzip.pipeline import decoder, encoder
from tests.archives import noise, text

OPTIONS = {"level": 1, "block_size": 150}
DATA = text(450) + text(450)[100:400]  # with a repeat, and lines that span blocks
ARCHIVE = ctwzip.compress(DATA, **OPTIONS)
# Streams of one block and equal size, as appending makes them: no checksum ties one to its place.
PARTS = [noise(1500, seed) for seed in range(8)]
JOINED = b"".join(ctwzip.compress(part, 1) for part in PARTS)
# Its last blocks are copies from the first, which a seek has to go back for.
VERSIONS = b"".join(PARTS[number] for number in (0, 1, 2, 3, 1, 0, 4, 2))
COPYING = ctwzip.compress(VERSIONS, 1, block_size=1500, long=1 << 20)
VISITS = (1, 3)  # to one place in the code, at which it is interrupted; all of them would take minutes
FAILURES = [OSError, MemoryError, KeyboardInterrupt]


class Fuse:
    """Raises `failure` at its n-th tick, and never again."""

    def __init__(self, n, failure=KeyboardInterrupt):
        self.left, self.failure, self.blown = n, failure, False
        self.visits = collections.Counter()

    def tick(self):
        self.left -= 1
        if self.left == -1:
            self.blown = True
            raise self.failure("injected")


def fuses(failure=KeyboardInterrupt):
    """Yield longer and longer fuses, until the job ends before one blows."""
    for n in itertools.count():
        yield (fuse := Fuse(n, failure))
        if not fuse.blown:
            assert n > 2, "the job offered no place to fail"
            return


class Flaky(io.BytesIO):
    """Each call may fail before it has its effect, or after."""

    def __init__(self, content, fuse, seekable=True):
        super().__init__(content)
        self._fuse, self._seekable = fuse, seekable

    def _call(self, method, *arguments):
        self._fuse.tick()
        result = method(*arguments)
        self._fuse.tick()
        return result

    def seekable(self):
        return self._seekable

    def read(self, size=-1):
        return self._call(super().read, min(size, len(JOINED) // len(PARTS), len(self.getvalue()) // 4))

    def seek(self, *arguments):
        return self._call(super().seek, *arguments)

    def write(self, data):
        return self._call(super().write, data[:100])


@contextlib.contextmanager
def interrupts(fuse):
    """Tick wherever Ctrl-C is heard: on entering a function, and on returning from a built-in one.

    Only calls within ctwzip's plumbing count, and among them is every wait. A result that is already on its
    way out of the public method is beyond any code's reach.
    """

    def hook(frame, event, argument):
        module = frame.f_globals.get("__name__", "")
        inside = module.startswith(
            (
                "ctwzip.api",
                "ctwzip.pipeline",
                "ctwzip.runtime",
                "ctwzip.container.s",
                "ctwzip.container.reader",
                "threading",
            )
        )
        leaving = event == "c_return" and argument.__name__ == "__exit__"
        if inside and event in ("call", "c_return") and not leaving and "<" not in frame.f_code.co_name:
            place = (frame.f_code, frame.f_lasti, frame.f_back.f_code)
            fuse.visits[place] += 1
            if fuse.visits[place] in VISITS:
                fuse.tick()

    sys.setprofile(hook)
    try:
        yield
    finally:
        sys.setprofile(None)


def persist(fuse, call, *arguments, guard=contextlib.nullcontext):
    """Call again after the injected failure, as a patient program would."""
    try:
        with guard(fuse):
            return call(*arguments)
    except fuse.failure:
        pass
    return call(*arguments)


@contextlib.contextmanager
def may_refuse(fuse):
    try:
        yield
    except ValueError as error:
        assert fuse.blown and "cannot go on" in str(error)


def jump_about(file, original, fuse, guard=contextlib.nullcontext):
    size = len(original)
    plain = io.BytesIO(original)
    for method, *arguments in [
        ("read", size // 5),
        ("seek", size * 3 // 4),
        ("readline",),
        ("seek", -size // 2, io.SEEK_END),
        ("read", size // 4),
        ("readlines",),
    ]:
        expected = getattr(plain, method)(*arguments)
        assert persist(fuse, getattr(file, method), *arguments, guard=guard) == expected
        assert file.tell() == plain.tell()


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("archive", "original"),
    [(ARCHIVE, DATA), (JOINED, b"".join(PARTS)), (COPYING, VERSIONS)],
    ids=["long", "joined", "copies"],
)
def test_a_reader_that_can_seek_always_goes_on(archive, original, threads, failure):
    for fuse in fuses(failure):
        with ctwzip.open(Flaky(archive, fuse), threads=threads) as file:
            jump_about(file, original, fuse)


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("archive", "original"), [(JOINED, b"".join(PARTS)), (COPYING, VERSIONS)], ids=["joined", "copies"]
)
def test_a_reader_of_a_pipe_never_skips_what_a_failed_read_swallowed(archive, original, threads, failure):
    for fuse in fuses(failure):
        with ctwzip.open(Flaky(archive, fuse, seekable=False), threads=threads) as file, may_refuse(fuse):
            for start in range(0, len(original) + 1, 1500):
                assert persist(fuse, file.read, 1500) == original[start : start + 1500]


def test_a_reader_of_a_non_blocking_pipe_goes_on():
    class Hesitant(io.RawIOBase):
        content, ready = io.BytesIO(ARCHIVE), itertools.cycle([False, True])

        def read(self, size):
            return self.content.read(9) if next(self.ready) or self.content.tell() == len(ARCHIVE) else None

    pieces = [None]
    with ctwzip.open(Hesitant(), threads=2) as file:
        while pieces[-1] != b"":
            with contextlib.suppress(BlockingIOError):
                pieces.append(file.read1())
    assert b"".join(pieces[1:]) == DATA


@pytest.mark.parametrize("failure", FAILURES)
def test_a_text_reader_drops_no_part_of_a_line_and_recovers_by_a_seek(failure):
    lines = DATA.decode().splitlines(keepends=True)
    for fuse in fuses(failure):
        with ctwzip.open(Flaky(ARCHIVE, fuse), "rt", encoding="ascii", threads=1) as file:
            with may_refuse(fuse):
                for line in [*lines, ""]:
                    assert persist(fuse, file.readline) == line
            if fuse.blown:
                file.seek(0)
                assert list(file) == lines


def write_in_pieces(raw, mode, fuse, threads, guard=contextlib.nullcontext):
    """The archive must be right, unless the program has been told that it is not."""
    data = DATA.decode() if "t" in mode else DATA
    file, complete = (
        ctwzip.open(raw, mode, **OPTIONS, threads=threads, newline="" if "t" in mode else None),
        False,
    )
    with may_refuse(fuse), contextlib.suppress(fuse.failure):
        for start in range(0, len(data), 400):
            persist(fuse, file.write, data[start : start + 400], guard=guard)
            persist(fuse, file.flush, guard=guard)
        with guard(fuse):
            file.close()
        complete = True
    with may_refuse(fuse):
        file.close()
    assert file.closed
    try:
        assert ctwzip.decompress(raw.getvalue()) == DATA
    except ctwzip.TruncatedError:
        assert not complete


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_a_writer_whose_file_fails(mode, threads, failure):
    for fuse in fuses(failure):
        write_in_pieces(Flaky(b"", fuse), mode, fuse, threads)


@pytest.mark.parametrize(("mode", "threads"), [("wb", 2), ("wt", 1)])
def test_an_interrupted_writer(mode, threads):
    for fuse in fuses():
        write_in_pieces(io.BytesIO(), mode, fuse, threads, interrupts)


@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_closing_reports_a_failure_that_was_swallowed_and_masks_none_that_was_not(mode):
    data = DATA.decode() * 20 if "t" in mode else DATA
    file = ctwzip.open(Flaky(b"", Fuse(0, OSError)), mode, **OPTIONS)
    with contextlib.suppress(OSError):
        file.write(data)
    with pytest.raises(ValueError, match="after an error"):
        file.close()
    with pytest.raises(OSError), ctwzip.open(Flaky(b"", Fuse(0, OSError)), mode, **OPTIONS) as file:
        file.write(data)


def test_an_interrupted_reader():
    assert len(COPYING) < 6 * len(PARTS[0])  # so the repeats are copies
    for fuse in fuses():
        with ctwzip.open(io.BytesIO(COPYING), threads=2) as file:
            jump_about(file, VERSIONS, fuse, interrupts)


def test_an_interrupted_text_reader():
    lines = DATA[:150].decode().splitlines(keepends=True)
    archive = ctwzip.compress(DATA[:150], **OPTIONS)
    for fuse in fuses():
        with ctwzip.open(io.BytesIO(archive), "rt", encoding="ascii") as file, may_refuse(fuse):
            assert persist(fuse, file.readlines, guard=interrupts) == lines


def test_an_interrupted_compressor():
    for fuse in fuses():
        compressor = ctwzip.Compressor(**OPTIONS, threads=2)
        with may_refuse(fuse):
            pieces = [
                persist(fuse, compressor.compress, piece, guard=interrupts)
                for piece in (DATA[:500], DATA[500:])
            ]
            assert b"".join(pieces) + persist(fuse, compressor.flush, guard=interrupts) == ARCHIVE


def test_an_interrupted_decompressor():
    for fuse in fuses():
        decompressor, output = ctwzip.Decompressor(threads=2), b""
        with may_refuse(fuse):
            for piece in (ARCHIVE[:300], ARCHIVE[300:]):
                output += persist(fuse, decompressor.decompress, piece, 200, guard=interrupts)
            while not decompressor.eof:
                assert not decompressor.needs_input
                output += persist(fuse, decompressor.decompress, b"", guard=interrupts)
            assert output == DATA


def test_threads_that_find_no_memory_give_way_to_the_caller(monkeypatch):
    failures = []

    def only_in_the_main_thread(function):
        def attempt(*arguments, **options):
            if threading.current_thread() is not threading.main_thread():
                failures.append(function)
                raise MemoryError
            return function(*arguments, **options)

        return attempt

    monkeypatch.setattr(encoder, "encode_block", only_in_the_main_thread(encoder.encode_block))
    monkeypatch.setattr(decoder, "decode_block", only_in_the_main_thread(decoder.decode_block))
    assert ctwzip.compress(DATA, **OPTIONS, threads=3) == ARCHIVE
    assert ctwzip.decompress(ARCHIVE, threads=3) == DATA
    assert len(set(failures)) == 2


@pytest.mark.parametrize("allowed", [0, 1])
def test_threads_that_cannot_start_are_done_without(monkeypatch, allowed):
    start, attempts = _thread.start_new_thread, itertools.count()

    def refuse(*arguments):
        if next(attempts) >= allowed:
            raise RuntimeError("can't start new thread")
        start(*arguments)

    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert ctwzip.compress(DATA, **OPTIONS, threads=3) == ARCHIVE
    assert next(attempts) > allowed
