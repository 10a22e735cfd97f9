"""Recovery records, as programs meet them."""

import io

import pytest

import ctwzip
from ctwzip.archive import Archive, pack
from tests.archives import Pipe, flip, noise, text

DATA = text(3000) + noise(40_000)
ARCHIVE = ctwzip.compress(DATA, 1, block_size=5000, recovery=5)


def test_every_way_to_write_gives_the_same_records_and_none_unless_asked():
    options, file = {"level": 1, "block_size": 5000, "recovery": 5}, io.BytesIO()
    compressor = ctwzip.Compressor(**options)
    with ctwzip.open(file, "wb", **options) as writer:
        writer.write(DATA)
    pieces = [compressor.compress(DATA[at : at + 999]) for at in range(0, len(DATA), 999)]
    assert b"".join([*pieces, compressor.flush()]) == file.getvalue() == ARCHIVE
    assert (
        ctwzip.compress(DATA, 1)
        == ctwzip.compress(DATA, 1, recovery=0)
        in ctwzip.compress(DATA, 1, recovery=2)
    )


@pytest.mark.parametrize(
    ("share", "error"),
    [(-1, ValueError), (101, ValueError), (float("nan"), ValueError), (True, TypeError), ("2%", TypeError)],
)
def test_a_bad_share_is_named(share, error):
    with pytest.raises(error, match="recovery"):
        ctwzip.compress(b"", recovery=share)


def test_pack_adds_two_percent_unless_told_otherwise(tmp_path):
    (tmp_path / "a").write_bytes(DATA)
    files = {share: io.BytesIO() for share in (None, 2, 0)}
    for share, file in files.items():
        pack(file, "a", root=tmp_path, level=1, recovery=share)
    assert files[None].getvalue() == files[2].getvalue() != files[0].getvalue()
    with pytest.warns(ctwzip.DamageWarning) as heard:
        assert Archive(io.BytesIO(flip(files[None].getvalue(), 999))).read("a") == DATA
    assert len(heard) == 1


@pytest.mark.parametrize(
    "damaged", [bytes(600) + ARCHIVE[600:], flip(ARCHIVE, 30_000), ARCHIVE[:-900]], ids=len
)
def test_seeking_heals(damaged, tmp_path):
    (tmp_path / "a.ctw").write_bytes(damaged)
    with ctwzip.open(tmp_path / "a.ctw") as file, pytest.warns(ctwzip.DamageWarning, match="a.ctw"):
        assert file.seek(0, io.SEEK_END) == len(DATA)
        for offset in range(40_000, -1, -4000):
            file.seek(offset)
            assert file.read(3000) == DATA[offset : offset + 3000]
    assert (tmp_path / "a.ctw").read_bytes() == damaged


def test_an_archive_need_not_begin_its_file():
    file = io.BytesIO(b"prefix" + flip(ARCHIVE, 99))
    file.seek(6)
    with pytest.warns(ctwzip.DamageWarning):
        assert ctwzip.open(file).read() == DATA


def test_a_pipe_heals_within_its_memory_and_otherwise_asks_for_a_file():
    data = noise(5 << 20)
    damaged = flip(ctwzip.compress(data, 1, block_size=1 << 16, recovery=2), 99)
    with pytest.warns(ctwzip.DamageWarning):
        assert ctwzip.open(Pipe(damaged, 1 << 16)).read() == data
    for archive in damaged, bytes(50) + damaged[50:]:
        with pytest.raises(ctwzip.CorruptError, match="read from a file"):
            ctwzip.open(Pipe(archive, 1 << 16), memlimit=16 << 20).read()
    with pytest.raises(ctwzip.CorruptError, match="read from a file"):
        ctwzip.Decompressor().decompress(damaged)


def test_a_decompressor_ends_after_the_records():
    decompressor = ctwzip.Decompressor()
    assert decompressor.decompress(ARCHIVE[:-1]) == DATA
    assert not decompressor.eof
    decompressor.decompress(ARCHIVE[-1:] + b"next")
    assert (decompressor.eof, decompressor.unused_data) == (True, b"next")


def test_appending_leaves_the_records_before_it_in_force(tmp_path):
    path = tmp_path / "log.ctw"
    path.write_bytes(ARCHIVE)
    for share in (None, 2):
        with ctwzip.open(path, "ab", recovery=share) as file:
            file.write(b"more")
            size = file.tell()
    assert size == len(DATA) + 8
    with pytest.warns(ctwzip.DamageWarning):
        assert ctwzip.decompress(flip(flip(path.read_bytes(), 99), -45)) == DATA + b"moremore"
