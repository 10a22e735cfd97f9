"""fsspec, smart_open, pandas and tarfile."""

import io
import tarfile

import fsspec
import pandas as pd
import pytest
import smart_open

import ctwzip
from ctwzip.integrations import register

TEXT = "a line, with a naïve word\n" * 200


@pytest.fixture(params=["fsspec", "smart_open"])
def opener(request):
    register()
    if request.param == "smart_open":
        return lambda path, mode, **options: smart_open.open(str(path), mode, **options)
    return lambda path, mode, **options: fsspec.open(str(path), mode, compression="infer", **options)


def test_the_suffix_is_enough_to_write_append_and_read(opener, tmp_path):
    path = tmp_path / "notes.txt.ctw"
    with opener(path, "w", encoding="utf-8") as file:
        file.write(TEXT)
    with opener(path, "ab") as file:
        file.write(b"more")
    assert path.read_bytes() == ctwzip.compress(TEXT.encode()) + ctwzip.compress(b"more")
    with opener(path, "r", encoding="utf-8") as file:
        assert file.read() == TEXT + "more"
    with opener(path, "rb") as file:
        file.seek(3)
        assert file.read(3) == b"ine"


def test_fsspec_writes_through_a_cache(tmp_path):
    register()
    with fsspec.open(f"simplecache::{(tmp_path / 'a.ctw').as_uri()}", "wb", compression="ctw") as file:
        file.write(TEXT.encode())
    assert ctwzip.decompress((tmp_path / "a.ctw").read_bytes()) == TEXT.encode()


def test_fsspec_opens_a_packed_tar_as_a_filesystem(tmp_path):
    register()
    (tmp_path / "notes").write_text(TEXT, encoding="utf-8")
    with ctwzip.open(tmp_path / "a.tar.ctw", "wb") as file, tarfile.open(fileobj=file, mode="w") as tar:
        tar.add(tmp_path / "notes", "notes")
    assert fsspec.filesystem("tar", fo=str(tmp_path / "a.tar.ctw")).cat("notes") == TEXT.encode()


def test_a_cut_file_is_an_error(opener, tmp_path):
    path = tmp_path / "cut.ctw"
    path.write_bytes(ctwzip.compress(TEXT.encode())[:-1])
    with pytest.raises(ctwzip.CorruptError), opener(path, "rb") as file:
        file.read()


@pytest.mark.parametrize(
    ("open_file", "name"), [(fsspec.filesystem("file").open, "ctw"), (smart_open.open, ".ctw")]
)
def test_closing_finishes_the_file_beneath(tmp_path, open_file, name):
    register()
    path = tmp_path / "small.ctw"
    file = open_file(str(path), "wb", compression=name)
    file.write(b"data")
    file.close()
    assert ctwzip.decompress(path.read_bytes()) == b"data"


def test_fsspec_works_on_a_filesystem_that_is_not_local(tmp_path):
    register()
    url = f"memory://{tmp_path.name}/notes.ctw"
    with fsspec.open(url, "wb", compression="ctw") as file:
        file.write(b"data")
    assert ctwzip.decompress(fsspec.filesystem("memory").cat(url)) == b"data"


@pytest.mark.parametrize("kind", ["b", "t"])
def test_pandas_works_through_handles(frame, tmp_path, kind):
    path = tmp_path / "frame.csv.ctw"
    with ctwzip.open(path, "w" + kind) as file:
        frame.to_csv(file, index=False)
    assert ctwzip.decompress(path.read_bytes()).decode() == frame.to_csv(index=False)
    with ctwzip.open(path, "r" + kind) as file:
        pd.testing.assert_frame_equal(pd.read_csv(file), frame)


def test_pandas_given_a_name_writes_plain_text_as_the_manual_warns(frame, tmp_path):
    register()
    frame.to_csv(tmp_path / "frame.csv.ctw", index=False)
    assert (tmp_path / "frame.csv.ctw").read_bytes().startswith(b"number,square")


@pytest.mark.parametrize("style", ["|", ":"], ids=["streaming", "seeking"])
def test_tarfile_works_through_handles(tmp_path, style):
    member = tarfile.TarInfo("notes")
    member.size = len(TEXT.encode())
    with (
        ctwzip.open(tmp_path / "a.tar.ctw", "wb") as file,
        tarfile.open(fileobj=file, mode="w" + style) as tar,
    ):
        tar.addfile(member, io.BytesIO(TEXT.encode()))
    with ctwzip.open(tmp_path / "a.tar.ctw") as file, tarfile.open(fileobj=file, mode="r" + style) as tar:
        assert tar.extractfile(tar.next()).read() == TEXT.encode()
