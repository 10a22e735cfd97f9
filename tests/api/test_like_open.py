"""Where `lzma` differs from the built-in `open` without a word, ctwzip follows `open` or complains."""

import gzip
import io
import os
import subprocess
import sys

import numpy as np
import pytest

import ctwzip
from tests.archives import noise, text

DATA = text(1000)


def restored(path):
    return ctwzip.decompress(path.read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-be", "shift_jis"])
@pytest.mark.parametrize(
    "sessions", [["w一\n"], ["a一\n", "a二\n"], ["w", "a一\n", "a", "a二\n"], ["x一", "w二"]], ids=repr
)
def test_text_has_the_bytes_that_open_would_write(tmp_path, encoding, sessions):
    for mode, content in ((session[0] + "t", session[1:]) for session in sessions):
        with (
            open(tmp_path / "plain", mode, encoding=encoding) as plain,
            ctwzip.open(tmp_path / "packed", mode, encoding=encoding, level=1) as packed,
        ):
            for file in (plain, packed):
                file.writelines(content)
            assert (packed.tell(), packed.mode, packed.seekable()) == (plain.tell(), plain.mode, False)
    assert restored(tmp_path / "packed") == (tmp_path / "plain").read_bytes()


def test_appending_to_a_file_object_goes_to_its_end():
    raw = io.BytesIO()
    for line in ("one\n", "two\n"):
        raw.seek(0)
        with ctwzip.open(raw, "at", encoding="utf-16", newline="", level=1) as file:
            file.write(line)
    assert ctwzip.decompress(raw.getvalue()) == "one\ntwo\n".encode("utf-16")


def test_an_appender_tells_the_size_of_the_whole(tmp_path):
    (tmp_path / "a").write_bytes(
        ctwzip.compress(DATA, 1, block_size=300) + bytes(9) + ctwzip.compress(b"more", 1)
    )
    with ctwzip.open(tmp_path / "a", "a", level=1) as file:
        file.write(b"!")
        assert file.tell() == len(DATA) + 5
    assert restored(tmp_path / "a") == DATA + b"more!"


@pytest.mark.parametrize(
    "old", [DATA, ctwzip.compress(DATA, 1)[:-1], ctwzip.compress(DATA, 1) + b"?"], ids=len
)
def test_nothing_is_appended_where_no_reader_would_find_it(tmp_path, old):
    (tmp_path / "a").write_bytes(old)
    with pytest.raises(ctwzip.CorruptError, match="cannot append"):
        ctwzip.open(tmp_path / "a", "a")
    assert (tmp_path / "a").read_bytes() == old


def test_what_is_written_to_the_descriptor_is_compressed_in_its_turn(tmp_path):
    with ctwzip.open(tmp_path / "a", "w", level=1, block_size=300, threads=1) as file:
        file.write(DATA)
        subprocess.run([sys.executable, "-c", "print(end='from a child')"], stdout=file, check=True)
        file.write(DATA)
        os.fsync(file.fileno())
        os.write(file.fileno(), b"direct")
    assert restored(tmp_path / "a") == DATA + b"from a child" + DATA + b"direct"


def test_pillow_saves_a_picture(tmp_path):
    picture = pytest.importorskip("PIL.Image").frombytes("L", (40, 25), DATA)
    picture.save(tmp_path / "plain", "BMP")
    with ctwzip.open(tmp_path / "a", "w", level=1) as file:
        picture.save(file, "BMP")
    assert restored(tmp_path / "a") == (tmp_path / "plain").read_bytes()


def test_a_write_to_the_descriptor_that_cannot_be_undone_is_an_error(tmp_path):
    with pytest.raises(OSError, match="fileno"), ctwzip.open(tmp_path / "a", "a") as file:
        os.write(file.fileno(), b"direct")


def test_a_library_that_seeks_the_descriptor_gets_an_error(tmp_path):
    with ctwzip.open(tmp_path / "a", "w", level=1) as file, pytest.raises(OSError, match="cannot seek"):
        np.arange(99).tofile(file)


def test_numpy_never_takes_the_archive_for_the_original(tmp_path):
    (tmp_path / "a").write_bytes(ctwzip.compress(DATA, 1))
    with ctwzip.open(tmp_path / "a") as file:
        with pytest.raises(OSError):
            np.fromfile(file, np.uint8)
        assert file.read() == DATA


@pytest.mark.parametrize("mode", ["rb", "rt"])
def test_a_child_is_never_given_the_compressed_bytes(tmp_path, mode):
    (tmp_path / "a").write_bytes(ctwzip.compress(b"text", 1))
    with ctwzip.open(tmp_path / "a", mode) as file:
        with pytest.raises(io.UnsupportedOperation, match="compressed bytes"):
            subprocess.run([sys.executable, "-c", ""], stdin=file)
        assert len(file.read()) == 4


def test_an_archive_within_an_archive_is_read_without_a_descriptor(tmp_path):
    (tmp_path / "a").write_bytes(ctwzip.compress(ctwzip.compress(DATA, 1, block_size=300), 1))
    with ctwzip.open(tmp_path / "a") as outer, ctwzip.open(outer) as inner:
        assert inner.read() == DATA


def test_on_a_pipe_nothing_can_bypass_the_writer():
    picture, plain = pytest.importorskip("PIL.Image").frombytes("L", (40, 25), DATA), io.BytesIO()
    picture.save(plain, "BMP")
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe, ctwzip.open(pipe, "w", level=1) as file:
        with pytest.raises(io.UnsupportedOperation, match="spoil"):
            subprocess.run([sys.executable, "-c", "print('stray')"], stdout=file)
        picture.save(file, "BMP")
    with open(reading, "rb") as pipe:
        assert ctwzip.decompress(pipe.read()) == plain.getvalue()


def test_nor_behind_another_compressor(tmp_path):
    with (
        gzip.open(tmp_path / "a", "wb") as outer,
        ctwzip.open(outer, "w") as file,
        pytest.raises(io.UnsupportedOperation),
    ):
        file.fileno()


@pytest.mark.parametrize("buffering", [0, -1])
def test_a_write_to_the_descriptor_of_a_file_object_is_an_error(tmp_path, buffering):
    with open(tmp_path / "a", "wb", buffering) as raw:
        file = ctwzip.open(raw, "w")
        os.write(file.fileno(), b"direct")
        with pytest.raises(OSError, match="fileno"):
            file.close()


class Wrapper:
    """No RawIOBase, though it passes on the counts of one."""

    def __init__(self, *counts):
        self.data, self._counts = b"", list(counts)

    def write(self, data):
        count = self._counts.pop(0) if self._counts else min(len(data), 777)
        self.data += data[: count or 0]
        return count


def test_short_writes_of_any_object_are_completed():
    with ctwzip.open(raw := Wrapper(), "w", level=1) as file:
        file.write(noise(100_000))
    assert ctwzip.decompress(raw.data) == noise(100_000)


@pytest.mark.parametrize("counts", [(5, 0), (5, None)])
def test_a_file_that_stops_taking_bytes_is_an_error(counts):
    with pytest.raises(OSError, match="takes no more"), ctwzip.open(Wrapper(*counts), "w", level=1) as file:
        file.write(DATA)


@pytest.mark.parametrize("dtype", ["M8[s]", "m8[ns]", ">M8[D]", "M8[s],f4", "U3", "c16", "g", "?", "V8"])
def test_an_array_of_any_plain_dtype_is_data(dtype):
    grid = np.frombuffer(DATA, dtype, count=60).reshape(6, 10)
    for array in (grid, grid.T, grid[:0]):
        assert ctwzip.decompress(ctwzip.compress(array, 1)) == array.tobytes()


@pytest.mark.parametrize("dtype", ["O", "i4,O"])
def test_an_array_of_references_is_refused(dtype):
    with pytest.raises(TypeError, match="references"):
        ctwzip.compress(np.zeros(3, dtype))
