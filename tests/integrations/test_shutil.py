import io
import os
import pwd
import shutil
import socket
import subprocess
import tarfile

import pytest

import ctwzip
from ctwzip.archive import Archive
from ctwzip.integrations import register
from tests import tars
from tests.archives import flip, noise


@pytest.fixture(autouse=True)
def tree(tmp_path):
    register()
    (tmp_path / "tree/inner").mkdir(parents=True)
    (tmp_path / "tree/inner/file").write_bytes(b"contents\n" * 100)
    (tmp_path / "tree/link").symlink_to("inner/file")
    return tmp_path / "tree"


def members(archive):
    with ctwzip.open(archive) as file, tarfile.open(fileobj=file) as tar:
        return {member.name: member for member in tar}


def facts(members):
    return {each.name: each.get_info() | {"chksum": None, "mtime": int(each.mtime)} for each in members}


def test_a_tree_comes_back(tree, tmp_path):
    archive = shutil.make_archive(tmp_path / "new/backup", "ctwtar", tree)
    assert os.listdir(tmp_path / "new") == ["backup.tar.ctw"]
    shutil.unpack_archive(archive, tmp_path / "out")
    assert (tmp_path / "out/inner/file").read_bytes() == b"contents\n" * 100
    assert os.readlink(tmp_path / "out/link") == "inner/file"
    shutil.unpack_archive(archive, tmp_path / "out")  # as with shutil's own formats, files are replaced
    with Archive(archive) as opened:
        assert opened.has_index


def test_a_private_folder_stays_private(tree, tmp_path):
    (tree / "inner").chmod(0o700)
    archive = shutil.make_archive(tmp_path / "backup", "ctwtar", tree)
    shutil.unpack_archive(archive, tmp_path / "out")
    assert (tars.mode_of(archive), tars.mode_of(tmp_path / "out/inner")) == (0o600, 0o700)


def test_a_socket_is_named_and_left_out(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tree)
    with socket.socket(socket.AF_UNIX) as server, pytest.warns(match="socket: skipped"):
        server.bind("socket")
        assert len(members(shutil.make_archive(tmp_path / "backup", "ctwtar", tree))) == 4


@pytest.mark.parametrize(
    ("member", "error"),
    [
        (tars.symlink("a", "/etc"), tarfile.AbsoluteLinkError),
        (tars.symlink("a", "../b"), tarfile.LinkOutsideDestinationError),
        (tars.entry("a", type=tarfile.FIFOTYPE), tarfile.SpecialFileError),
    ],
)
def test_refusals_are_tarfiles_errors_and_a_filter_of_ones_own_is_obeyed(tmp_path, member, error):
    (archive := tmp_path / "a.tar.ctw").write_bytes(tars.indexed(tars.tar_of(member)))
    with pytest.raises(error):
        shutil.unpack_archive(archive, tmp_path / "out")
    shutil.unpack_archive(archive, tmp_path / "out", filter=lambda member, _: member.replace(name="renamed"))
    assert os.listdir(tmp_path / "out") == ["renamed"]


def test_members_are_those_of_shutils_own_tar(tree, tmp_path):
    options = {"root_dir": tmp_path, "base_dir": "tree", "owner": pwd.getpwuid(1).pw_name, "group": "no such"}
    ours = shutil.make_archive(str(tmp_path / "a"), "ctwtar", **options)
    with tarfile.open(shutil.make_archive(str(tmp_path / "a"), "tar", **options)) as tar:
        assert facts(members(ours).values()) == facts(tar)


def test_an_archive_inside_its_tree_does_not_hold_itself(tree):
    for _ in range(2):
        archive = shutil.make_archive(tree / "backup", "ctwtar", tree)
        assert set(members(archive)) == {".", "inner", "inner/file", "link"}


def test_a_dry_run_writes_nothing_and_a_failure_keeps_the_older_archive(tree, tmp_path):
    older = tmp_path / "backup.tar.ctw"
    older.write_bytes(b"older")
    assert shutil.make_archive(tmp_path / "backup", "ctwtar", tree, dry_run=True) == str(older)
    with pytest.raises(FileNotFoundError):
        shutil.make_archive(tmp_path / "backup", "ctwtar", tree, "missing")
    assert older.read_bytes() == b"older"
    assert sorted(os.listdir(tmp_path)) == ["backup.tar.ctw", "tree"]


def test_a_member_cannot_escape_unless_the_caller_trusts_it(tmp_path):
    archive = tmp_path / "escaping.tar.ctw"
    with ctwzip.open(archive, "wb") as file, tarfile.open(fileobj=file, mode="w") as tar:
        tar.addfile(tarfile.TarInfo("../escaped"), io.BytesIO())
    (tmp_path / "out").mkdir()
    with pytest.raises(tarfile.OutsideDestinationError):
        shutil.unpack_archive(archive, tmp_path / "out")
    assert not (tmp_path / "escaped").exists()
    shutil.unpack_archive(archive, tmp_path / "out", filter="fully_trusted")
    assert (tmp_path / "escaped").exists()


def test_damage_after_the_last_member_is_noticed(tree, tmp_path):
    archive = shutil.make_archive(tmp_path / "backup", "ctwtar", tree)
    with open(archive, "ab") as file:
        file.write(ctwzip.compress(bytes(1 << 18)) + ctwzip.compress(b"tail")[:-1])
    with pytest.raises(ctwzip.CorruptError):
        shutil.unpack_archive(archive, tmp_path / "out")


@pytest.mark.parametrize(("pack", "cause"), [(ctwzip.compress, "holds no tar"), (bytes, "not a ctwzip")])
def test_a_file_that_is_no_packed_tar_is_a_read_error(tmp_path, pack, cause):
    (tmp_path / "text.tar.ctw").write_bytes(pack(b"no tar"))
    with pytest.raises(shutil.ReadError, match=cause):
        shutil.unpack_archive(tmp_path / "text.tar.ctw", tmp_path / "out")


def tar_of(names, **options):
    """Each member takes 1536 bytes."""
    raw = io.BytesIO()
    with tarfile.open(fileobj=raw, mode="w", **options) as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 1000
            tar.addfile(member, io.BytesIO(b"x" * 1000))
    return raw.getvalue()


@pytest.mark.parametrize("options", [{}, {"pax_headers": {"comment": "as git archive writes"}}])
def test_joined_tars_give_all_their_members(tmp_path, options):
    parts = (ctwzip.compress(tar_of(names, **options), 1) for names in ("ab", "c", "d"))
    (tmp_path / "all.tar.ctw").write_bytes(b"".join(parts))
    shutil.unpack_archive(tmp_path / "all.tar.ctw", tmp_path / "out")
    assert sorted(os.listdir(tmp_path / "out")) == list("abcd")


@pytest.mark.parametrize("filter", [None, "tar"])
@pytest.mark.parametrize("lost", range(3))
@pytest.mark.parametrize("filler", [b"\0", b"?"])
def test_a_member_whose_header_is_gone_is_reported_and_costs_no_other(tmp_path, lost, filler, filter):
    tar = bytearray(tar_of("abc"))
    tar[lost * 1536 : lost * 1536 + 700] = filler * 700
    (tmp_path / "salvaged.tar.ctw").write_bytes(ctwzip.compress(tar, 1))
    with pytest.raises(shutil.ReadError, match=f"members are lost.* offset {lost * 1536} "):
        shutil.unpack_archive(tmp_path / "salvaged.tar.ctw", tmp_path / "out", filter=filter)
    assert set(os.listdir(tmp_path / "out")) == set("abc") - {"abc"[lost]}


@pytest.mark.skipif(not shutil.which("tar"), reason="no tar here")
@pytest.mark.parametrize("dialect", ["gnu", "pax"])
def test_sparse_files_and_long_names_are_not_taken_for_damage(tree, tmp_path, dialect):
    with (tree / ("sparse" * 30)).open("wb") as file:
        for place in range(1, 8):
            file.seek(place << 16)
            file.write(b"island")
    tar = subprocess.check_output(["tar", "-cS", f"--format={dialect}", "-C", tree, "."])
    (tmp_path / "a.tar.ctw").write_bytes(ctwzip.compress(tar, 1))
    shutil.unpack_archive(tmp_path / "a.tar.ctw", tmp_path / "out")
    assert (tmp_path / "out" / ("sparse" * 30)).read_bytes() == (tree / ("sparse" * 30)).read_bytes()


@pytest.mark.parametrize(("filter", "left"), [(None, "ac"), ("tar", "a")])
def test_a_file_that_damage_has_taken_is_named_and_not_left_in_part(tmp_path, filter, left):
    if filter and not hasattr(tarfile, "FilterError"):
        pytest.skip("this Python has no filters")
    files = {name: noise(30_000, ord(name)) for name in "abc"}
    archive = tars.indexed(tars.tar_of(*(tars.entry(*each) for each in files.items())), block_size=8192)
    (tmp_path / "a.tar.ctw").write_bytes(flip(archive, len(archive) // 2))
    with pytest.raises(shutil.ReadError) as caught:
        shutil.unpack_archive(
            tmp_path / "a.tar.ctw", tmp_path / "out", **{"filter": filter} if filter else {}
        )
    assert caught.value.__notes__ == [f"lost: {tmp_path / 'out/b'}"]
    assert tars.snapshot(tmp_path / "out", metadata=False) == {name: files[name] for name in left}
