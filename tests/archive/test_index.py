"""The index of members: which inputs get one, what it says, and what a false one can do."""

import io
import os
import re
import subprocess
import tarfile
import tracemalloc
from pathlib import Path

import pytest

import ctwzip
from ctwzip.archive import Archive, index
from tests import fuzz_members
from tests.archives import CountingExecutor, flip, noise, text
from tests.golden import check
from tests.reference import members as reference
from tests.tars import (
    MTIME,
    entry,
    folder,
    hardlink,
    index_of,
    indexed,
    needs_gnu_tar,
    page,
    snapshot,
    tar_of,
    text_of,
    varied_tar,
)

FORMS = {"ustar": tarfile.USTAR_FORMAT, "gnu": tarfile.GNU_FORMAT, "pax": tarfile.PAX_FORMAT}
TWO = tar_of(entry("a", text(600)), entry("b", text(700, 1)))


def listed(archive, **options):
    with Archive(io.BytesIO(archive), **options) as opened:
        return list(opened.members())


def as_tarfile_sees(data):
    with tarfile.open(fileobj=io.BytesIO(data), ignore_zeros=True) as tar:
        return [
            (each.name, each.size, each.mode, each.mtime // 1, each.linkname, each.offset) for each in tar
        ]


def facts(members):
    return [(each.name, each.size, each.mode, each.mtime, each.target, each.offset) for each in members]


@pytest.mark.parametrize("form", FORMS)
def test_the_index_says_what_tarfile_and_decoding_say_and_decodes_nothing(form):
    data, executor = varied_tar(FORMS[form]), CountingExecutor()
    members = listed(indexed(data), executor=executor)
    assert executor.submitted == 0
    assert facts(members) == as_tarfile_sees(data)
    assert [each.kind for each in members] == ["folder", *["file"] * 4, "symlink", "hardlink"]
    assert members == listed(ctwzip.compress(data, 1))
    assert ctwzip.decompress(indexed(data)) == data


@pytest.mark.parametrize("form", ["gnu", "pax"])
def test_numbers_and_names_beyond_ustar(form):
    data = tar_of(
        entry("old", mtime=-1234),
        entry("late", mtime=1 << 40, uid=1 << 30),
        entry("x" * 300 + "1"),
        entry("x" * 300 + "2", type=tarfile.SYMTYPE, linkname="y" * 300),
        entry("fraction", mtime=-1.5 if form == "pax" else -2),
        format=FORMS[form],
    )
    assert facts(listed(indexed(data))) == as_tarfile_sees(data)


@pytest.mark.parametrize("chunk_size", [1, 100, 262, 511, 513, 4096])
def test_chunks_do_not_change_the_index(chunk_size):
    assert index_of(varied_tar(), chunk_size) == index_of(varied_tar())


def test_many_members_take_several_pages_and_few_bytes():
    names = [f"{'deep/' * 60}{number}" for number in range(12_000)]
    data = b"".join(entry(name)[0].tobuf(tarfile.GNU_FORMAT) for name in names)
    payload = index_of(data)
    assert int.from_bytes(payload[:4], "little") + 4 < len(payload) < 4 * len(names)
    assert [each.name for each in index.read_index(payload, range(len(data)))] == names
    assert [each.name.decode() for each in reference.members(payload, len(data))] == names


def test_the_example_of_the_specification():
    specification = (Path(ctwzip.__file__).parents[1] / "docs/methods/members.md").read_text("utf-8")
    example = re.search(r"a/b\.txt\|.*", specification)[0].replace("|", "\0").encode()
    assert text_of(index_of(tar_of(entry("a/b.txt", bytes(600)), folder("a")))) == example


@pytest.mark.parametrize("blocks", [{}, {"block_size": 1024}], ids=["one block", "with a block index"])
def test_tars_joined_before_or_after_compression_are_one(blocks):
    first, second = varied_tar(), TWO
    expected = as_tarfile_sees(first + second)
    for archive in (indexed(first + second, **blocks), indexed(first, **blocks) + bytes(9) + indexed(second)):
        with Archive(io.BytesIO(archive)) as opened:
            assert opened.has_index
            assert facts(opened.members()) == expected
            assert opened.read("b") == text(700, 1)
    assert facts(listed(indexed(first) + ctwzip.compress(second, 1))) == expected


@needs_gnu_tar
@pytest.mark.parametrize(
    "form", ["--format=gnu", *(f"--format=pax --sparse-version={each}" for each in ("0.0", "0.1", "1.0"))]
)
def test_sparse_files_of_every_form(form):
    with open("holes", "wb") as file:
        for number in range(1, 70):
            file.seek(number << 14)
            file.write(text(100, number))
        file.truncate(2 << 20)
    Path("after").write_bytes(b"more")
    data = subprocess.check_output(["tar", "-cS", *form.split(), "holes", "after"])
    if len(data) > 1 << 20:
        pytest.skip("this file system has no holes")
    content = Path("holes").read_bytes()
    with Archive(io.BytesIO(indexed(data))) as archive:
        assert archive.has_index
        assert [(each.name, each.size) for each in archive.members()] == [("holes", 2 << 20), ("after", 4)]
        archive.unpack("out")
        assert archive.read("holes") == content
        with archive.open("holes") as file:
            file.seek((5 << 14) - 10)
            assert file.read(30_000) == content[(5 << 14) - 10 :][:30_000]
    assert snapshot("out", metadata=False) == {"holes": content, "after": b"more"}
    assert os.stat("out/holes").st_blocks * 512 < 1 << 20


@needs_gnu_tar
@pytest.mark.parametrize("options", ["--format=v7", "--label=tape", "--listed-incremental=state"])
def test_rarer_tars_are_read(options):
    os.mkdir("top")
    Path("top/file").write_bytes(b"data")
    archive = indexed(subprocess.check_output(["tar", "-c", options, "top"]))
    assert [(each.name, each.kind) for each in listed(archive)] == [("top", "folder"), ("top/file", "file")]


def test_a_global_header_that_changes_members_is_obeyed_but_gets_no_index():
    assert index_of(tar_of(entry("a"), pax_headers={"comment": "as git writes"}))
    data = tar_of(entry("a"), entry("b", b"data"), pax_headers={"mtime": "5"})
    with Archive(io.BytesIO(indexed(data))) as archive:
        assert not archive.has_index
        assert [each.mtime for each in archive.members()] == [5, 5]
        assert archive.read("b") == b"data"
        archive.unpack("out", "b")
    assert snapshot("out") == {"b": (b"data", "-rw-r--r--", 5)}


def huge_header():
    return TWO[:1536] + entry("pax", type=tarfile.XHDTYPE, size=1 << 32)[0].tobuf()


ODD = {
    "nothing": (b"", "holds no tar"),
    "a few bytes": (b"hello", "holds no tar"),
    "text": (text(5000), "holds no tar"),
    "only the magic": (noise(257) + b"ustar" + noise(5000), "holds no tar"),
    "a damaged header": (flip(TWO, 1540), "damaged at offset 1536: a header fails its checksum"),
    "cut in data": (TWO[:2200], "cut short"),
    "cut in a header": (TWO[:1600], "ends inside a header"),
    "a tail": (TWO + b"signature", "follows the tar inside, at offset 10240"),
    "a huge header": (huge_header(), "exceed 16 MiB"),
    "a huge name": (tar_of(entry("n" * 70_000)), "longer than 64 KiB"),
    "a bad pax record": (tar_of(entry("é")).replace(b"11 path", b"99 path"), "extended header is malformed"),
    "a bad sparse map": (
        tar_of(entry("a", b"xy", pax_headers={"GNU.sparse.size": "9", "GNU.sparse.map": "5,1,2,1"})),
        "map of a sparse file",
    ),
    "another volume": (TWO[:1536] + tar_of(entry("b", type=b"M")), "another volume"),
}


@pytest.mark.parametrize("case", ODD)
def test_odd_input_is_compressed_as_ever_and_listing_names_the_cause(case):
    data, cause = ODD[case]
    assert indexed(data) == ctwzip.compress(data, 1)
    with pytest.raises(ctwzip.CTWError, match=cause):
        listed(indexed(data))


def test_an_empty_tar_has_no_members():
    assert listed(indexed(tar_of())) == []


LIES = {
    "another name": tar_of(entry("a", text(600)), entry("c", text(700))),
    "another size": tar_of(entry("a", text(600)), entry("b", text(701))),
    "another mode": tar_of(entry("a", text(600)), entry("b", text(700), mode=0o600)),
    "another time": tar_of(entry("a", text(600)), entry("b", text(700), mtime=MTIME + 1)),
    "another place": tar_of(entry("a"), entry("b", text(700))),
    "one more": tar_of(entry("a", text(600)), entry("b", text(700)), entry("c")),
    "a longer tar": tar_of(entry("a", text(600)), entry("b", text(70_000))),
}


@pytest.mark.parametrize("patterns", [None, "[bc]"])
@pytest.mark.parametrize("lie", LIES)
def test_an_index_that_disagrees_is_an_error(lie, patterns):
    archive = Archive(io.BytesIO(indexed(TWO, index_of(LIES[lie]))))
    with pytest.raises(ctwzip.CorruptError, match="index of members disagrees"):
        archive.unpack("out", patterns)
    assert snapshot("out", metadata=False).items() <= {"a": text(600), "b": text(700, 1)}.items()


@pytest.mark.parametrize("lying", ["near", "far"])
def test_an_index_cannot_point_a_hard_link_elsewhere(lying):
    def linked(**targets):
        links = (hardlink(*each) for each in ({"near": "a", "far": "near"} | targets).items())
        return tar_of(entry("a", b"right"), entry("b", b"wrong"), *links)

    archive = Archive(io.BytesIO(indexed(linked(), index_of(linked(**{lying: "b"})))))
    for use in (archive.read, archive.open, lambda name: archive.unpack("out", name)):
        with pytest.raises(ctwzip.CorruptError, match=f"the index has {lying}"):
            use("far")
    assert os.listdir("out") == []


def test_a_member_that_the_index_hides_is_not_unpacked():
    archive = Archive(io.BytesIO(indexed(TWO, index_of(tar_of(entry("a", text(600)))))))
    with pytest.raises(ctwzip.CorruptError, match="the tar has b at offset 1536"):
        archive.unpack("out")
    assert os.listdir("out") == ["a"]


def test_an_index_cannot_pass_off_a_members_data_as_members():
    data = tar_of(entry("outer", TWO[:1536]))
    writer = index.MemberIndexWriter()
    writer.add(listed(indexed(data))[0], 512)
    writer.add(listed(indexed(TWO))[0]._replace(offset=512), len(data))
    with pytest.raises(ctwzip.CorruptError, match="the index has a at offset 512"):
        Archive(io.BytesIO(indexed(data, writer.payload()))).unpack("out", "*")


def test_a_bomb_in_the_index_is_refused_in_little_memory():
    many = b"\0".join(
        field for field in (b"", b"", b"0", b"0", b"0", b"0", b"0", b"0") for _ in range(70_000)
    )
    for payload in (page(bytes(8 << 20)), page(many) * 10_000):
        archive = indexed(TWO, payload)
        tracemalloc.start()
        with pytest.raises(ctwzip.CorruptError, match="index of members"):
            listed(archive)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 40 << 20


def test_looking_up_by_name_keeps_to_memlimit():
    with pytest.raises(ctwzip.LimitError, match="memlimit"):
        Archive(io.BytesIO(indexed(varied_tar())), memlimit=2000).member("top")


def test_a_damaged_index_is_passed_over_and_then_reported():
    archive = indexed(TWO)
    with Archive(io.BytesIO(flip(archive, archive.index(b"BZh9") + 20))) as opened:
        assert not opened.has_index
        members = opened.members()
        assert [next(members).name, next(members).name] == ["a", "b"]
        with pytest.raises(ctwzip.CorruptError, match="fails its checksum"):
            next(members)


def test_fuzzed_indexes_and_tars_give_a_clean_error_or_agree_with_the_reference():
    outcomes = {fuzz_members.run_case(number) for number in range(300)}
    assert {"index read", "index refused", "tar indexed", "tar not indexed"} == outcomes


def test_the_golden_index_is_still_found_and_agrees_with_its_tar():
    archive = (check.FOLDER / "good-members.ctw").read_bytes()
    assert Archive(io.BytesIO(archive)).has_index
    assert facts(listed(archive)) == as_tarfile_sees(ctwzip.decompress(archive))
