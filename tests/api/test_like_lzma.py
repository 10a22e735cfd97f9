"""One set of behaviours, held against both `lzma` and `ctwzip`."""

import array
import io
import lzma
import os
import pickle
import tarfile
from types import SimpleNamespace

import pytest

import ctwzip
from tests.archives import Pipe, flip, text

DATA = text(3000)


def library(module, compressor, decompressor, file, error):
    functions = {name: getattr(module, name) for name in ("compress", "decompress", "open")}
    return SimpleNamespace(
        **functions, Compressor=compressor, Decompressor=decompressor, File=file, Error=error
    )


LIBRARIES = {
    "lzma": library(lzma, lzma.LZMACompressor, lzma.LZMADecompressor, lzma.LZMAFile, lzma.LZMAError),
    "ctwzip": library(ctwzip, ctwzip.Compressor, ctwzip.Decompressor, ctwzip.CTWFile, ctwzip.CTWError),
}


@pytest.fixture(params=LIBRARIES, scope="module")
def lib(request):
    return LIBRARIES[request.param]


@pytest.fixture(scope="module")
def archive(lib):
    return lib.compress(DATA)


@pytest.mark.parametrize("data", [b"", DATA, bytearray(DATA), memoryview(DATA), array.array("I", range(99))])
def test_any_buffer_is_data_measured_in_bytes(lib, data):
    assert lib.decompress(bytearray(lib.compress(data))) == bytes(data)
    with lib.open(io.BytesIO(), "w") as file:
        assert file.write(data) == file.tell() == len(bytes(data))


def test_text_is_not_data(lib):
    for function in (lib.compress, lib.decompress, lib.Compressor().compress, lib.Decompressor().decompress):
        with pytest.raises(TypeError):
            function("text")


def test_streams_concatenate(lib, archive):
    assert lib.decompress(archive + lib.compress(b"more")) == DATA + b"more"


def test_bad_input_raises_the_library_error(lib, archive):
    for bad in (b"", b"this is no archive at all", archive[:-1], flip(archive, len(archive) // 2)):
        with pytest.raises(lib.Error):
            lib.decompress(bad)


def test_a_memory_limit_is_kept(lib, archive):
    with pytest.raises(lib.Error, match=r"(?i)memory"):
        lib.decompress(archive, memlimit=1024)


def test_a_compressor_ends_with_flush(lib):
    compressor = lib.Compressor()
    assert (
        lib.decompress(compressor.compress(DATA[:9]) + compressor.compress(DATA[9:]) + compressor.flush())
        == DATA
    )
    for call in (compressor.flush, lambda: compressor.compress(b"")):
        with pytest.raises(ValueError, match="flush"):
            call()


def test_a_decompressor_reads_one_stream(lib, archive):
    decompressor = lib.Decompressor()
    assert (decompressor.needs_input, decompressor.eof, decompressor.unused_data) == (True, False, b"")
    head = decompressor.decompress(archive[:-1])
    assert (decompressor.needs_input, decompressor.eof, decompressor.unused_data) == (True, False, b"")
    assert head + decompressor.decompress(archive[-1:] + b"\0\0" + archive) == DATA
    assert (decompressor.needs_input, decompressor.eof) == (False, True)
    assert decompressor.unused_data == b"\0\0" + archive
    with pytest.raises(EOFError):
        decompressor.decompress(b"")


def test_max_length_bounds_the_output(lib, archive):
    decompressor = lib.Decompressor()
    pieces = [decompressor.decompress(archive + b"tail", max_length=0)]
    while not decompressor.eof:
        assert not decompressor.needs_input
        pieces.append(decompressor.decompress(b"", 700))
    assert list(map(len, pieces)) == [0, 700, 700, 700, 700, 200]
    assert (b"".join(pieces), decompressor.unused_data) == (DATA, b"tail")


def test_incremental_objects_do_not_pickle(lib):
    for thing in (lib.Compressor(), lib.Decompressor()):
        with pytest.raises(TypeError):
            pickle.dumps(thing)


@pytest.mark.parametrize("spell", [str, os.fsencode, lambda path: path])
def test_the_modes(lib, tmp_path, spell):
    path = spell(tmp_path / "file")
    for mode, data in (("x", b"gone"), ("wb", b"first "), ("a", b"second")):
        with lib.open(path, mode) as file:
            assert (file.readable(), file.writable(), file.seekable()) == (False, True, False)
            file.write(data)
    with pytest.raises(FileExistsError):
        lib.open(path, "xb")
    with lib.File(path) as file:
        assert (file.readable(), file.writable(), file.seekable()) == (True, False, True)
        assert file.read() == b"first second"
    with lib.File(path, "a") as file:
        assert os.path.samestat(os.fstat(file.fileno()), os.stat(path))


def test_text_mode(lib, tmp_path):
    with lib.open(tmp_path / "file", "wt", encoding="latin-1", newline="\r\n") as file:
        file.write("één\ntwee\n")
    assert lib.decompress((tmp_path / "file").read_bytes()) == "één\r\ntwee\r\n".encode("latin-1")
    with lib.open(tmp_path / "file", "rt", encoding="latin-1") as file:
        assert file.readline() == "één\n"
        place = file.tell()
        assert list(file) == ["twee\n"]
        file.seek(place)
        assert file.read() == "twee\n"


@pytest.mark.parametrize(
    ("mode", "options"),
    [("", {}), ("rw", {}), ("r+", {}), ("rbt", {}), ("rb", {"encoding": "utf-8"}), ("w", {"newline": ""})],
)
def test_bad_modes(lib, mode, options):
    with pytest.raises(ValueError, match="mode"):
        lib.open(io.BytesIO(), mode, **options)


def test_what_is_no_file_is_refused(lib):
    with pytest.raises(TypeError):
        lib.open(3.5)


def test_a_file_object_stays_open(lib):
    raw = io.BytesIO()
    lib.open(raw, "w").close()
    assert lib.decompress(raw.getvalue()) == b""


def test_a_closed_file_refuses_everything_but_close(lib, archive):
    file = lib.open(io.BytesIO(archive))
    file.close()
    file.close()
    assert file.closed
    for call in (file.read, file.readline, file.peek, file.tell, file.readable, file.seekable, file.fileno):
        with pytest.raises(ValueError, match="closed"):
            call()


def test_a_file_goes_one_way(lib, archive):
    with lib.open(io.BytesIO(archive)) as reading, lib.open(io.BytesIO(), "w") as writing:
        for call in (lambda: reading.write(b""), writing.read, lambda: writing.seek(0)):
            with pytest.raises(io.UnsupportedOperation):
                call()


def test_the_ways_to_read(lib, archive):
    with lib.open(io.BytesIO(archive)) as file:
        assert file.read(0) == file.read1(0) == file.readline(0) == b""
        assert DATA.startswith(file.peek() or b"?")
        buffer = array.array("H", bytes(10))
        assert file.readinto(buffer) == 10
        pieces = [
            bytes(buffer),
            file.read(5),
            file.read1(5),
            file.readline(),
            file.readline(1),
            file.read(None),
        ]
        assert b"".join(pieces) == DATA
        assert file.read() == file.peek() == file.read1() == b""
        file.seek(0)
        assert list(file) == DATA.splitlines(keepends=True)


def test_readers_seek(lib, archive):
    with lib.open(io.BytesIO(archive * 2)) as file:
        size = 2 * len(DATA)
        for offset, whence, expected in [
            (4000, 0, 4000),
            (-2000, 1, 2003),
            (-5, 2, size - 5),
            (size + 9, 0, size),
            (-9, 0, 0),
        ]:
            assert file.seek(offset, whence) == file.tell() == expected
            assert file.read(3) == (DATA * 2)[expected : expected + 3]
        with pytest.raises(ValueError, match="whence"):
            file.seek(0, 3)


def test_a_pipe_is_read_but_does_not_seek(lib, archive):
    with lib.open(Pipe(archive, most=7)) as file:
        assert not file.seekable()
        with pytest.raises(io.UnsupportedOperation):
            file.seek(5)
        assert file.read() == DATA


def test_a_truncated_file_is_an_eof_error(lib, archive):
    for length in (0, 9, len(archive) - 1):
        with lib.open(io.BytesIO(archive[:length])) as file, pytest.raises(EOFError):
            file.read()


def test_tarfile_works_through_a_handle(lib):
    raw, member = io.BytesIO(), tarfile.TarInfo("member")
    member.size = len(DATA)
    with lib.open(raw, "w") as file, tarfile.open(fileobj=file, mode="w") as tar:
        tar.addfile(member, io.BytesIO(DATA))
    raw.seek(0)
    with lib.open(raw) as file, tarfile.open(fileobj=file) as tar:
        assert tar.extractfile("member").read() == DATA
