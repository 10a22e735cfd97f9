"""Beyond repair, every member that is intact is restored, each that is lost is named, and none is wrong."""

import io
import os
import random
import shutil

import pytest

import ctwzip
from ctwzip.archive import Archive
from ctwzip.container.records import pack_block
from tests.archives import Pipe, coded_blocks, content, flip, noise, split, text
from tests.tars import entry, folder, hardlink, indexed, mode_of, snapshot, symlink, tar_of

BLOCK = 8192
FILES = {f"top/{number:02}": noise(500 * number, number) for number in range(30)}
TAR = tar_of(folder("top"), *(entry(*each) for each in FILES.items()), symlink("top/soft", "01"))
either_way = pytest.mark.parametrize("opener", [io.BytesIO, Pipe], ids=["file", "pipe"])


def rescued(archive, opener=io.BytesIO, patterns=None):
    """The files that were written, the names of those reported lost, and the last error."""
    shutil.rmtree("out", ignore_errors=True)
    errors = []
    with pytest.raises(ctwzip.CorruptError) as caught, Archive(opener(archive), threads=1) as opened:
        opened.unpack("out", patterns, on_error=errors.append)
    written = {
        name: data for name, data in snapshot("out", metadata=False).items() if isinstance(data, bytes)
    }
    return written, {os.path.relpath(error.filename, "out") for error in errors}, str(caught.value)


def touched(blocks):
    """The files with a byte of their header or data in these blocks."""
    members = Archive(io.BytesIO(indexed(TAR))).members()
    spans = {member.name: range(member.offset, member.offset + 512 + member.size) for member in members}
    return {
        name
        for name in FILES
        if any(spans[name][0] // BLOCK <= n <= spans[name][-1] // BLOCK for n in blocks)
    }


def only(names):
    return {name: FILES[name] for name in names}


@pytest.fixture(scope="module")
def parts():
    """START, the blocks, the index of members, that of blocks, and END."""
    return split(indexed(TAR, block_size=BLOCK))


def spoilt(parts, *numbers):
    numbers = [number % len(parts) for number in numbers]
    return b"".join(bytes(len(part)) if number in numbers else part for number, part in enumerate(parts))


@either_way
@pytest.mark.parametrize("others", [(), (0,), (-1,), (-2,), (0, -1, -2)], ids=str)
def test_only_what_the_lost_blocks_held_is_lost_and_it_is_named(parts, opener, others):
    lost = touched([5, 20])
    written, named, error = rescued(spoilt(parts, 6, 21, *others), opener)
    assert (written, named) == (only(FILES.keys() - lost), lost)
    assert os.readlink("out/top/soft") == "01"
    assert "not named" not in error


@either_way
def test_with_the_start_gone_the_index_stands_in_for_headers_without_data(parts, opener):
    lost = touched([0]) - {"top/00"}
    assert rescued(spoilt(parts, 0, 1), opener)[:2] == (only(FILES.keys() - lost), lost)


@either_way
def test_without_an_index_the_headers_lead_on(parts, opener):
    last = len(parts) - 8
    written, named, error = rescued(spoilt(parts[: last + 2], 0, 1, 10)[:-9], opener)
    lost = touched([0, 9, *range(last, len(parts))])
    assert written == only(FILES.keys() - lost)
    assert named == (touched([8]) & touched([9])) | (touched([last - 1]) & touched([last]))
    assert error.endswith("members may be lost that are not named")
    assert mode_of("out/top") == 0o700  # it may have been private


@either_way
@pytest.mark.parametrize("others", [(), (0,), (-1,), (-3,)], ids=str)
def test_members_are_found_by_name_behind_damage(parts, opener, others):
    lost = min(touched([5]))
    assert rescued(spoilt(parts, 6, *others), opener, [lost, "top/2[89]"])[:2] == (
        only(["top/28", "top/29"]),
        {lost},
    )


def test_a_member_is_listed_though_its_bytes_and_the_end_are_gone(parts):
    names = []
    with pytest.raises(ctwzip.CorruptError):
        names.extend(member.name for member in Archive(io.BytesIO(spoilt(parts, 6, -1))).members())
    assert names == ["top", *FILES, "top/soft"]


@either_way
def test_an_earlier_version_does_not_pass_for_one_that_is_lost(opener):
    monday = indexed(tar_of(entry("top/a", b"old"), hardlink("b", "top/a")))
    tuesday = spoilt(split(indexed(tar_of(entry("top/a", noise(9000))), block_size=4096)), 2)
    with pytest.warns(UserWarning, match="lost.found.top.a: an earlier member"):
        assert rescued(monday + tuesday, opener)[:2] == ({"lost+found/top/a": b"old", "b": b"old"}, {"top/a"})
    assert mode_of("out/lost+found") == 0o700


@either_way
def test_the_last_error_claims_no_more_harm_than_there_is(parts, opener):
    assert rescued(spoilt(parts, 0), opener) == (FILES, set(), "damaged at its start")
    written, named, error = rescued(b"".join(parts) + b"stray", opener)
    assert (written, named) == (FILES, set())
    assert error.endswith("neither a stream nor padding")


@either_way
def test_damage_silences_neither_notices_nor_the_names_that_were_not_found(opener):
    tar = tar_of(
        entry("a", noise(9000), pax_headers={"SCHILY.xattr.user.a": "1"}),
        entry("b", noise(20_000)),
        entry("c"),
    )
    cut = b"".join(split(indexed(tar, block_size=4096))[:5])
    with pytest.warns(UserWarning, match="a: extended attributes"):
        written, named, _ = rescued(cut, opener, ["a", "c"])
    assert (written, named) == ({"a": noise(9000)}, {os.path.relpath("c", "out")})


def test_a_hard_link_is_lost_with_its_file():
    tar = tar_of(entry("a", noise(9000)), entry("b", noise(9000, 1)), hardlink("c", "a"), hardlink("d", "b"))
    damaged = spoilt(split(indexed(tar, block_size=4096)), 2)
    assert rescued(damaged)[:2] == ({"b": noise(9000, 1), "d": noise(9000, 1)}, {"a", "c"})
    assert rescued(damaged, patterns="c")[:2] == ({}, {"c"})


@pytest.mark.parametrize("has_index", [True, False])
def test_a_tar_within_a_member_is_not_taken_for_members(has_index):
    inner = tar_of(entry("filler", noise(9000)), entry("a", b"an old version"))
    tar = tar_of(entry("a", noise(3584, 1)), entry("old.tar", inner), entry("z", noise(20000, 2)))
    archive = (indexed if has_index else ctwzip.compress)(tar, level=1, block_size=4096)
    written = rescued(spoilt(split(archive), 2))[0]
    assert written.pop("lost+found/a", None) == (None if has_index else b"an old version")
    assert written == {"a": noise(3584, 1), "z": noise(20000, 2)}


def test_a_name_that_may_be_cut_short_is_not_taken_for_the_true_one():
    tar = tar_of(entry("a", noise(2560)), entry("n" * 101, b"long"), entry("z", b"last"))
    written = rescued(spoilt(split(ctwzip.compress(tar, 1, block_size=1024)), 4))[0]
    assert written == {"a": noise(2560), "lost+found/" + "n" * 100: b"long", "z": b"last"}


@pytest.mark.parametrize("pack", [indexed, ctwzip.compress])
def test_no_member_goes_on_into_the_archive_that_follows_a_cut(pack):
    first = split(pack(tar_of(entry("a", b"whole"), entry("b", noise(9000))), level=1, block_size=1001))
    second = pack(tar_of(entry("c", noise(20000, 1))), level=1, block_size=1001)
    assert rescued(b"".join(first[:4]) + second)[:2] == ({"a": b"whole", "c": noise(20000, 1)}, {"b"})


@either_way
def test_an_archive_in_a_plain_tar_is_not_taken_for_what_is_left(opener):
    assert rescued(tar_of(entry("inner.ctw", indexed(TAR))), opener) == ({}, set(), "not a ctwzip file")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_file_outlives_the_start_of_its_headers_unless_it_has_holes(is_sparse):
    holes = {"GNU.sparse.map": "0,512,1024,512", "GNU.sparse.size": "1536"} if is_sparse else {}
    long = entry("n" * 101, noise(1024, 1), mode=0o664, pax_headers=holes)
    tar = tar_of(entry("a", noise(2560)), long, entry("z", b"last"))
    written, named, _ = rescued(spoilt(split(indexed(tar, block_size=512)), 7))
    assert named == ({"n" * 101} if is_sparse else set())
    if not is_sparse:
        assert written["n" * 101] == noise(1024, 1)
        assert mode_of("out/" + "n" * 101) == 0o644  # an ACL may have kept the group from writing


@either_way
def test_no_damage_gives_a_file_wrong_bytes(opener):
    rng, files = random.Random(1), {f"d/{number}": text(211 * number, number % 7) for number in range(40)}
    archive = indexed(tar_of(*(entry(*each) for each in files.items())), block_size=4096, long=1 << 20)
    for _ in range(40):
        damaged, at = flip(archive, rng.randrange(len(archive))), rng.randrange(len(archive))
        damaged = (
            damaged[:at] + rng.randbytes(rng.choice([0, 600])) + damaged[at + rng.choice([1, 600, 9000]) :]
        )
        written, named, error = rescued(damaged, opener)
        assert written == {name: files[name] for name in written}
        assert "not named" in error or named == files.keys() - written.keys()


def test_a_forged_offset_costs_no_time_and_joins_nothing_wrongly():
    tar = tar_of(entry("a", b"whole"), entry("b", noise(3000)))
    start, *blocks, _ = split(ctwzip.compress(tar, 1, block_size=2048))
    coding, payload = coded_blocks(blocks[2])[0]
    far = b"".join(pack_block(content(start).stream, 0, (1 << 63) - 1, coding, payload))
    assert rescued(3 * (start + blocks[0] + far + blocks[1] + blocks[2]))[:2] == ({"a": b"whole"}, {"b"})
