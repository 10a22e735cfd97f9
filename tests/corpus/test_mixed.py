import gzip
import hashlib
import io
import shutil
import subprocess
import tarfile

import pytest

from corpus.errors import CorpusError
from corpus.mixed import Source, gather, load_sources


@pytest.fixture
def cache(tmp_path):
    """A folder that already holds the package "sample", so that nothing is downloaded."""
    if not shutil.which("dpkg-deb"):
        pytest.skip("dpkg-deb is not installed")
    tree = tmp_path / "tree"
    (tree / "DEBIAN").mkdir(parents=True)
    (tree / "DEBIAN").chmod(0o755)
    (tree / "DEBIAN/control").write_text("Package: sample\nVersion: 1\nArchitecture: all\n")
    (tree / "b.txt.gz").write_bytes(gzip.compress("später".encode()))
    (tree / "a.txt").write_bytes(b"first ")
    (tree / "long").write_bytes(b"x" * 5000)
    (tmp_path / "cache").mkdir()
    subprocess.run(["dpkg-deb", "--build", tree, tmp_path / "cache/sample_1_all.deb"], check=True)
    return tmp_path / "cache"


def source(expected=b"", **fields):
    return Source("the tests", "sample", "1", hashlib.sha256(expected).hexdigest(), **fields)


def test_files_are_joined_recoded_and_cut_and_a_changed_one_is_named(cache, tmp_path):
    wide = b"\xff\xfe" + "first später".encode("utf-16-le")
    sources = {
        "tune/wide": source(wide, pattern="*.txt*", form="utf-16"),
        "tune/cut": source(b"x" * 2048, pattern="long", first_kib=2),
        "held-out/changed": source(b"what it once was", pattern="a.txt"),
    }
    assert gather(sources, tmp_path / "set", cache) == ["held-out/changed"]
    assert (tmp_path / "set/tune/wide").read_bytes() == wide


def test_without_a_pattern_the_package_is_a_tar_file(cache):
    with tarfile.open(fileobj=io.BytesIO(source().read(cache))) as archive:
        assert archive.extractfile("./a.txt").read() == b"first "


def test_a_pattern_that_matches_nothing_is_an_error(cache):
    with pytest.raises(CorpusError, match="nothing that matches gone"):
        source(pattern="gone").read(cache)


def test_the_halves_share_no_package():
    packages = {"tune": set(), "held-out": set()}
    for name, each in load_sources().items():
        packages[name.partition("/")[0]].add(each.package)
    assert all(packages.values())
    assert not packages["tune"] & packages["held-out"]
