"""Reading and unpacking members, and all that unpacking refuses."""

import errno
import io
import itertools
import os
import random
import tarfile
from pathlib import Path

import pytest

import ctwzip
from ctwzip.archive import Archive
from ctwzip.files.temporary import remove_temporary_files
from tests.archives import CountingExecutor, Pipe, flip, noise, split, text
from tests.tars import MTIME, entry, folder, hardlink, indexed, snapshot, symlink, tar_of, varied_tar

WAYS = {
    "index": lambda data: io.BytesIO(indexed(data)),
    "no index": lambda data: io.BytesIO(ctwzip.compress(data, 1)),
    "pipe": lambda data: Pipe(indexed(data)),
}
NOISE = {f"file{number}": noise(3000, number) for number in range(40)}


def unpack(*entries, patterns=None, way="index", **options):
    """Unpack into `out`, and return the complaints."""
    errors = []
    with Archive(WAYS[way](tar_of(*entries))) as archive:
        archive.unpack("out", patterns, on_error=errors.append, **options)
    return [f"{error.filename}: {error}" for error in errors]


def contents(root="out"):
    return {name: content for name, content in snapshot(root, metadata=False).items() if content is not None}


@pytest.fixture(scope="module")
def in_blocks():
    return indexed(tar_of(*(entry(*each) for each in NOISE.items())), block_size=8192)


@pytest.mark.parametrize("way", WAYS)
def test_everything_comes_back_as_tarfile_restores_it(way):
    Archive(WAYS[way](varied_tar())).unpack("out")
    with tarfile.open(fileobj=io.BytesIO(varied_tar())) as tar:
        tar.extractall("expected", filter="data")
    assert snapshot("out", metadata=False) == snapshot("expected", metadata=False)
    found = snapshot("out")
    assert found["top"][1:] == ("drwxr-xr-x", MTIME)
    assert found["top/a.txt"][1:] == ("-rw-r-----", MTIME)
    assert found["top/caf\udce9"][1] == "-rwxr-xr-x"
    assert found["top/long"][1] == "drwxr-xr-x"
    assert os.path.samefile("out/top/hard", "out/top/a.txt")


def test_a_fraction_of_a_second_is_restored():
    unpack(entry("a", pax_headers={"mtime": f"{MTIME}.123456789"}))
    assert os.stat("out/a").st_mtime_ns // 1000 == MTIME * 10**6 + 123456


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ("a", "a/b.c a/d/e.c"),
        (["./a/d/", "ab"], "a/d/e.c ab"),
        ("*.c", "a/b.c a/d/e.c x1.c x[1].c"),
        ("?/d", "a/d/e.c"),
        ("x[1].c", "x[1].c"),
        (".", "a/b.c a/d/e.c ab x1.c x[1].c"),
        ("x[0-9].c", "x1.c"),
        ([], ""),
    ],
)
def test_names_folders_and_patterns_choose_members(way, patterns, expected):
    names = ("./a/b.c", "a/d/e.c", "ab", "x1.c", "/x[1].c")
    assert unpack(*map(entry, names), patterns=patterns, way=way) == []
    assert sorted(contents()) == expected.split()


def test_a_pattern_that_matches_nothing_is_reported():
    assert unpack(entry("a"), patterns=["a", "b*"]) == ["b*: not found in the archive"]


def test_one_member_takes_only_its_blocks(in_blocks):
    for use in (lambda archive: archive.read("file20"), lambda archive: archive.unpack("out", "file20")):
        executor = CountingExecutor()
        with Archive(io.BytesIO(in_blocks), executor=executor, threads=4) as archive:
            use(archive)
            assert executor.submitted == executor.most_in_flight == 2  # it lies across an edge
            assert archive.read("./file20") == NOISE["file20"]
    assert contents() == {"file20": NOISE["file20"]}


def test_damage_leaves_whole_files_only_and_spares_other_members(in_blocks):
    records = split(in_blocks)
    records[10] = flip(records[10], -1)  # the block in which file20 ends
    archive = Archive(io.BytesIO(b"".join(records)))
    with pytest.raises(ctwzip.CorruptError) as caught:
        archive.unpack("out")
    lost = [f"file{number}" for number in range(20, 23)]
    assert caught.value.__notes__ == [f"lost: {os.path.join('out', name)}" for name in lost]
    assert contents() == {name: data for name, data in NOISE.items() if name not in lost}
    assert archive.read("file39") == NOISE["file39"]


def test_open_members_are_independent_files(in_blocks):
    with (
        Archive(io.BytesIO(in_blocks)) as archive,
        archive.open("file3") as one,
        archive.open("file30") as two,
    ):
        assert (
            one.read(10) + two.read() + one.read()
            == NOISE["file3"][:10] + NOISE["file30"] + NOISE["file3"][10:]
        )
        assert two.seek(-5, io.SEEK_END) == 2995
        assert two.read(99) == NOISE["file30"][-5:]


def test_reading_names_what_is_wrong():
    archive = Archive(io.BytesIO(indexed(varied_tar())))
    assert archive.read("top/hard") == text(700)
    with pytest.raises(KeyError, match="no member 'nothing'"):
        archive.read("nothing")
    with pytest.raises(ctwzip.CTWError, match="top/soft: a symlink has no content"):
        archive.read("top/soft")
    with pytest.raises(io.UnsupportedOperation, match="cannot seek"):
        Archive(Pipe(indexed(varied_tar()))).read("top/a.txt")


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([entry("../victim", b"x")], "holds '..'"),
        ([entry("a/../../victim", b"x")], "holds '..'"),
        ([symlink("up", ".."), entry("up/victim", b"x")], "leads out"),
        ([symlink("up", "/")], "leads out"),
        ([hardlink("own", "../victim")], "leads out"),
        ([symlink("a", "b/.."), symlink("b", "."), entry("a/victim", b"x")], "is a symbolic link"),
        ([symlink("a", "b/../victim"), symlink("b", ".")], "may lead out"),
        ([symlink("in/up", "../victim"), hardlink("moved", "in/up")], "leads out"),
        ([symlink("here", "."), entry("here/file")], "is a symbolic link"),
        ([symlink("a", "b/.."), symlink("b", "."), folder("a", 0o700)], "is a symbolic link"),
        ([entry("pipe", type=tarfile.FIFOTYPE)], "a FIFO or a device"),
        ([entry(".", b"x")], "is a directory"),
        ([entry("n" * 300)], "too long"),
        ([entry("n/" * 20_000 + "n")], "too long"),
    ],
)
def test_nothing_outside_is_touched_and_the_rest_is_unpacked(entries, cause, force):
    Path("victim").write_bytes(b"safe")
    before = snapshot(".")["victim"], os.stat(".").st_mode
    errors = unpack(*entries, entry("harmless", b"fine"), force=force)
    assert cause in errors[0]
    assert sorted(os.listdir()) == ["out", "victim"]
    assert (snapshot(".")["victim"], os.stat(".").st_mode) == before
    assert os.stat("victim").st_nlink == 1
    assert contents()["harmless"] == b"fine"


def test_an_absolute_name_lands_inside(tmp_path):
    assert unpack(entry(str(tmp_path / "victim"), b"x")) == []
    assert contents() == {str(tmp_path / "victim").lstrip("/"): b"x"}


def test_nothing_is_replaced_without_force():
    unpack(entry("a", b"old"), symlink("b", "a"), entry("c", b"old"), folder("d", 0o700))
    before = snapshot("out")
    new = [entry("a", b"new"), entry("b", b"b"), symlink("c", "b"), folder("d"), hardlink("e", "a")]
    assert unpack(*new) == [f"out/{name}: already exists; -f replaces it" for name in "abc"]
    assert snapshot("out") == before | {"e": (b"new", "-rw-r--r--", MTIME)}
    assert unpack(*new, force=True) == []
    assert contents() == {"a": b"new", "b": b"b", "c": "b", "e": b"new"}
    assert snapshot("out")["d"][1] == "drwxr-xr-x"


def test_by_default_the_first_refusal_is_raised():
    unpack(entry("a"))
    with pytest.raises(ctwzip.CTWError, match="out/a: already exists"):
        Archive(WAYS["index"](tar_of(entry("a")))).unpack("out")


def test_a_folder_and_a_file_never_give_way_to_each_other():
    unpack(entry("file", b"kept"), entry("folder/inner", b"kept"))
    assert len(unpack(folder("file"), entry("folder"), force=True)) == 2
    assert contents() == {"file": b"kept", "folder/inner": b"kept"}


@pytest.mark.parametrize("way", ["index", "no index"])
def test_a_later_member_wins_and_a_hard_link_keeps_the_earlier_data(way):
    entries = [
        entry("a", b"first"),
        hardlink("b", "a"),
        hardlink("c", "b"),
        entry("a", b"second"),
        hardlink("a", "a"),
    ]
    assert unpack(*entries, patterns="c", way=way) == []
    assert contents() == {"c": b"first"}
    assert unpack(*entries, way=way, force=True) == []
    assert contents() == {"a": b"second", "b": b"first", "c": b"first"}


def test_a_hard_link_without_its_data_is_reported():
    assert "the archive lacks" in unpack(hardlink("b", "a"))[0]
    assert "gone by in the pipe" in unpack(entry("a"), hardlink("b", "a"), patterns="b", way="pipe")[0]
    assert contents() == {}


def test_not_even_force_replaces_the_archive():
    packed = indexed(tar_of(entry("a.ctw", b"x")))
    Path("a.ctw").write_bytes(packed)
    with Archive("a.ctw") as archive, pytest.raises(ctwzip.CTWError, match="same file as an input"):
        archive.unpack(force=True)
    assert contents(".") == {"a.ctw": packed}


@pytest.mark.parametrize("patterns", [None, "*"])
def test_max_output_counts_holes_too(patterns):
    holes = {"GNU.sparse.size": "1000000", "GNU.sparse.map": "5,1"}
    entries = [entry("a", b"x"), entry("b", b"x", pax_headers=holes)]
    with pytest.raises(ctwzip.LimitError, match="larger than its limit"):
        unpack(*entries, patterns=patterns, max_output=1_000_000)
    assert contents() == {"a": b"x"}
    assert unpack(*entries, patterns=patterns, max_output=1_000_001, force=True) == []


@pytest.mark.parametrize("way", WAYS)
def test_a_folders_exact_name_and_an_escaped_one_are_no_patterns(way):
    entries = map(entry, ["old 1/a", "old [1]/a", "aXb", "a*b", "new\nline", "newnline"])
    assert unpack(*entries, patterns=["old [1]", "a*b", r"new\nline"], way=way) == []
    assert sorted(contents()) == ["a*b", "new\nline", "old [1]/a"]


def test_members_before_the_cut_of_an_archive_can_be_chosen(in_blocks):
    with pytest.raises(ctwzip.TruncatedError):
        Archive(io.BytesIO(in_blocks[: len(in_blocks) // 2])).unpack("out", ["file3", "file39"])
    assert contents() == {"file3": NOISE["file3"]}


def test_stripping_cannot_give_a_hard_link_anothers_data():
    entries = [entry("a/x", b"of a"), hardlink("a/y", "a/x"), entry("b/x", b"of b"), hardlink("a/z", "a/x")]
    assert "a hard link to a/x" in unpack(*entries, entry("top"), strip_components=1)[0]
    assert contents() == {"x": b"of b", "y": b"of a"}


def random_links(rng):
    places = rng.sample(["a", "b", "c", "d/a", "d/b", "d/e/a"], 4)
    steps = ["a", "b", "c", "d", "e", "..", "..", ".", "old"]
    return [symlink(place, "/".join(rng.choices(steps, k=rng.randint(1, 3)))) for place in places]


@pytest.mark.parametrize("seed", range(25))
def test_the_verdict_on_links_is_the_same_in_any_order_and_none_leads_out(seed):
    links, verdicts = random_links(random.Random(seed)), []
    for number, order in enumerate(itertools.islice(itertools.permutations(links), 0, None, 7)):
        os.makedirs(root := f"{number}/out")
        os.symlink("..", f"{root}/old")  # the user's own
        Archive(WAYS["index"](tar_of(*order))).unpack(root, on_error=repr)
        verdicts.append(made := contents(root).keys() - {"old"})
        assert all(
            Path(os.path.realpath(f"{root}/{name}")).is_relative_to(Path(root).resolve()) for name in made
        )
    assert all(each == verdicts[0] for each in verdicts)


def test_links_that_stay_inside_are_made():
    targets = {"a": "d/../d/./file", "d/up": "..", "b": "d/up/a", "loop": "loop", "none": "no/where"}
    assert unpack(*itertools.starmap(symlink, targets.items()), entry("d/file", b"x")) == []
    assert contents() == targets | {"d/file": b"x"}


def test_a_second_archive_cannot_turn_a_link_outwards():
    assert "may lead out" in unpack(symlink("a", "b/../victim"))[0]
    assert unpack(symlink("b", ".")) == []
    assert contents() == {"b": "."}


@pytest.mark.parametrize("new", [entry("conf", b"new"), symlink("conf", "new")])
def test_force_replaces_a_link_that_leads_out_and_spares_its_target(new):
    Path("victim").write_bytes(b"safe")
    os.mkdir("out")
    os.symlink(os.path.abspath("victim"), "out/conf")
    assert unpack(new, force=True) == []
    assert contents(".") == {"victim": b"safe", "out/conf": new[1] or "new"}


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("twice", [False, True], ids=["in one archive", "in two"])
@pytest.mark.parametrize(
    "attack",
    [entry("up/victim", b"x"), folder("up", 0o777), hardlink("own", "up/victim"), entry("../victim", b"x")],
)
def test_even_trust_writes_nothing_outside_or_through_a_link(attack, twice, force):
    Path("victim").write_bytes(b"safe")
    before = snapshot(".")["victim"], os.stat(".").st_mode
    entries = [symlink("up", os.getcwd()), attack]
    if twice:
        assert unpack(entries.pop(0), trust=True) == []
    assert len(unpack(*entries, trust=True, force=force)) == 1
    assert (snapshot(".")["victim"], os.stat(".").st_mode, os.stat("victim").st_nlink) == (*before, 1)
    assert os.readlink("out/up") == os.getcwd()


def test_one_refusal_names_trust():
    errors = unpack(symlink("a", "/bin/sh"), entry("b", type=tarfile.FIFOTYPE), symlink("c", "no/../x"))
    assert ["--trust" in error for error in errors] == [True, False, False]


@pytest.mark.parametrize("number", [errno.EPERM, errno.EMLINK, errno.ENOTSUP])
@pytest.mark.parametrize("patterns", [None, "[bd]"])
def test_where_no_hard_link_can_be_made_there_is_a_copy(monkeypatch, number, patterns):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "link", refuse)  # no file system that a test can make does this
    holes = {"GNU.sparse.size": "9", "GNU.sparse.map": "5,1"}
    entries = entry("a", b"x", mode=0o640, pax_headers=holes), symlink("c", "a")
    assert unpack(*entries, hardlink("b", "a"), hardlink("d", "c"), patterns=patterns) == []
    found = snapshot("out")
    assert found["b"] == (b"\0\0\0\0\0x\0\0\0", "-rw-r-----", MTIME)
    assert found["d"][0] == "a"
    assert len(found) == (2 if patterns else 4)


@pytest.mark.parametrize("targets", ["are not chosen", "are there already"])
def test_many_hard_links_decode_each_block_once(targets):
    files = [entry(f"monday/{name}", data) for name, data in NOISE.items()]
    links = [hardlink(f"{day}/{name}", f"monday/{name}") for day in ("x", "y") for name in reversed(NOISE)]
    data, executor = tar_of(*files, *links), CountingExecutor()
    archive = Archive(io.BytesIO(indexed(data, block_size=8192)), executor=executor, threads=1)
    if targets == "are there already":
        unpack(*(entry(header.name, b"other") for header, _ in files))
    archive.unpack("out", ["x", "y"] if targets == "are not chosen" else None, on_error=repr)
    assert executor.submitted <= -(-len(data) // 8192)
    assert contents("out/x") == contents("out/y") == NOISE
    assert os.path.samefile("out/x/file0", "out/y/file0")
    assert set(os.listdir("out")) <= {"monday", "x", "y"}


def test_a_signal_removes_what_is_stored_for_hard_links():
    seen = []

    def as_on_a_signal(error):
        seen.append(list(contents().values()))
        remove_temporary_files()
        seen.append(os.listdir("out"))

    archive = Archive(WAYS["index"](tar_of(entry("a", b"x"), hardlink("b/..", "a"))))
    archive.unpack("out", "b", on_error=as_on_a_signal)
    assert seen == [[b"x"], []]


def test_an_empty_name_does_not_choose_everything():
    with pytest.raises(ValueError, match="name is empty"):
        Archive(io.BytesIO(indexed(tar_of(entry("a"))))).unpack("out", ["a", ""])
    assert not os.path.exists("out")
