"""Names, patterns and options mean what they mean to GNU tar, on seeded random trees and command lines."""

import io
import os
import random
import subprocess
import tarfile
from pathlib import Path

import click
import pytest

import ctwzip
from ctwzip.archive.member import plain_name
from ctwzip.archive.patterns import Exclusion
from ctwzip.cli.folders.pack import PackTask, pack
from ctwzip.cli.folders.unpack import UnpackTask, unpack
from tests.tars import entry, indexed, needs_gnu_tar, snapshot, tar_of

pytestmark = needs_gnu_tar

NAMES = [
    "a",
    "b",
    "ab",
    "B1",
    "7",
    ".h",
    "a.c",
    "b.c",
    "a b",
    "[a]",
    "a*",
    "?",
    "]",
    "^",
    "!a",
    "a-c",
    "x\\y",
]
SETS = [
    *("[ab]", "[^a]", "[!a]", "[a-c]", "[c-a]", "[]a]", "[^]]", "[a-]", "[\\]]", "[[]", "[/]", "[", "[*-.]"),
    *("[[:digit:]]", "[[:upper:]b]", "[![:alpha:]]", "[[:punct:]]", "[[:space:]]", "[[=a=]]", "[[.a.]-b]"),
]
SEEDS = range(int(os.environ.get("CTWZIP_TAR_SEEDS", 4)))  # set it for a longer search


def tar(*arguments):
    return subprocess.run(["tar", *arguments], capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"})


def status_of(command, task, *arguments):
    """Run in this process, as hundreds of lines are tried."""
    try:
        return task(**command.make_context("ctwzip", ["-T1", *arguments]).params).run()
    except click.UsageError:
        return 2


def grow(rng, folder, depth=3):
    """Return the paths of a new tree. Each file holds its own."""
    os.makedirs(folder)
    paths = [folder]
    for name in rng.sample(NAMES, 4):
        path, chance = f"{folder}/{name}", rng.random()
        if depth and chance < 0.4:
            paths += grow(rng, path, depth - 1)
            continue
        if chance > 0.9:
            os.symlink(".", path)
        else:
            Path(path).write_text(path)
        paths.append(path)
    return paths


def blurred(rng, name):
    """A pattern that may well match."""
    choices = ("*", "?", None, "", "\\")
    pattern = ""
    for character in name:
        change = rng.choice(choices) if rng.random() < 1.5 / len(name) else character
        pattern += rng.choice(SETS) if change is None else change + character * (change == "\\" != character)
    return pattern or "*"


def random_pattern(rng, paths):
    parts = rng.choice(paths).split("/")
    part = "/".join(parts[rng.choice([0, -1, -1, rng.randrange(len(parts))]) :]) or "*"
    start = rng.choice(["", "", "", "", "./", "../", "/", "*/", "*"])
    return start + (part if rng.random() < 0.4 else blurred(rng, part))


def respelt(rng, path):
    spellings = [
        path,
        path,
        f"./{path}",
        f"{path}/",
        f"{path}//",
        os.path.abspath(path),
        f"../{Path.cwd().name}/{path}",
    ]
    return rng.choice([*spellings, path.replace("/", "//"), path.replace("/", "/./", 1)])


def stored(data):
    """tar stores a file that is named twice as a hard link."""
    found = {}
    with tarfile.open(fileobj=io.BytesIO(data)) as opened:
        for each in opened:
            facts = each.type, each.linkname, each.isreg() and opened.extractfile(each).read()
            found[plain_name(each.name)] = found[plain_name(each.linkname)] if each.islnk() else facts
    return found


def random_packing(rng, paths):
    """Return the words of a command line, with options before, between and after one another."""
    words, folder = [], ""
    for number in range(rng.choice([1, 1, 2])):
        if rng.random() < 0.3 and not folder:
            words += rng.choice([["-C", folder := "top"], [f"-C{folder}"], [f"--directory={folder}"]])
        below = [os.path.relpath(path, folder or ".") for path in paths]
        spelt = [rng.choice([below[0], rng.choice(below)]) for _ in range(rng.choice([1, 1, 2]))]
        spelt = [each if folder else respelt(rng, each) for each in spelt]
        children = [spelt[0].rstrip("/") + path[len(below[0]) * (not folder) :] for path in below]
        patterns = [random_pattern(rng, rng.choice([below, children])) for _ in range(rng.randrange(3))]
        if rng.random() < 0.3:
            Path(f"patterns{number}").write_text("".join(f"{each} \r\n\n" for each in patterns))
            words += [rng.choice(["-X", "--exclude-from"]), f"patterns{number}"]
        else:
            words += [f"--exclude={each}" for each in patterns]
        if (end := rng.choice([None, None, "\n", "\0"])) and "--null" not in words:
            Path(f"names{number}").write_text(end.join(spelt))
            words += ["--null"] * (end == "\0") + ["--files-from", f"names{number}"]
        else:
            words += spelt
    return words


@pytest.mark.parametrize("seed", SEEDS)
def test_pack_stores_what_tar_stores(seed):
    rng = random.Random(seed)
    paths, compared = grow(rng, "top"), 0
    for _ in range(30):
        words = random_packing(rng, paths)
        theirs = tar("-c", *words)
        status = status_of(pack, PackTask, "-1f", "-o", "a.ctw", *words)
        if status == 2:
            assert not stored(theirs.stdout) or any(each.endswith("/") for each in patterns_of(words)), words
        else:
            assert (status, theirs.returncode) == (0, 0), words
            assert stored(ctwzip.decompress(Path("a.ctw").read_bytes())) == stored(theirs.stdout), words
            compared += 1
    assert compared >= 15


def patterns_of(words):
    files = [Path(word).read_text() for word in words if word.startswith("patterns")]
    return [word for word in words if word.startswith("--exclude=")] + "\n".join(files).split()


@pytest.mark.parametrize("seed", SEEDS)
def test_exclusion_matches_as_tars_does(seed):
    rng = random.Random(seed)
    names = sorted({"/".join(rng.choices(NAMES, k=rng.randint(1, 2))) for _ in range(300)})
    Path("a.tar").write_bytes(tar_of(*map(entry, names)))
    for _ in range(60):
        pattern = (
            "".join(rng.choices([*SETS, *"****???ab/.\\", "\\*", "\\["], k=rng.randint(1, 3))).rstrip("/")
            or "*"
        )
        kept = tar("-tf", "a.tar", "--quoting-style=literal", f"--exclude={pattern}").stdout.decode()
        assert [name for name in names if not Exclusion([pattern]).excludes(name)] == kept.splitlines(), (
            pattern
        )


def test_classes_hold_letters_beyond_ascii():
    Path("a.tar").write_bytes(tar_of(*map(entry, names := ["é", "É", "€", "字", "_", "\t"])))
    for name in ("alnum", "alpha", "blank", "cntrl", "graph", "lower", "print", "punct", "upper", "unknown"):
        kept = tar("-tf", "a.tar", "--quoting-style=literal", f"--exclude=[[:{name}:]]").stdout.decode()
        assert [
            each for each in names if not Exclusion([f"[[:{name}:]]"]).excludes(each)
        ] == kept.splitlines()


def random_unpacking(rng, members):
    """Return tar's words and ours. To tar, a name is a pattern only after --wildcards."""
    options = [f"--strip-components={rng.choice([0, 0, 1, 2])}"]
    options += [
        f"--exclude={random_pattern(rng, members).rstrip('/') or '*'}" for _ in range(rng.random() < 0.3)
    ]
    names = [rng.choice(members) for _ in range(rng.randrange(3))]
    names = [rng.choice([name, f"{name}/", blurred(rng, name), blurred(rng, name)]) for name in names]
    theirs = []
    for name in names:
        theirs += ["--no-wildcards" if plain_name(name) in map(plain_name, members) else "--wildcards", name]
    return options + theirs, options + names


@pytest.mark.parametrize("seed", SEEDS)
def test_unpack_restores_what_tar_restores(seed, capfdbinary):
    rng = random.Random(seed)
    members, compared = grow(rng, "top"), 0
    if seed % 2:
        members = [f"./{name}" for name in members]
    tar("-cf", "a.tar", members[0])
    Path("a.ctw").write_bytes((indexed if seed % 3 else ctwzip.compress)(Path("a.tar").read_bytes(), level=1))
    for number in range(20):
        their_words, words = random_unpacking(rng, members)
        for folder in (theirs := f"theirs{number}", ours := f"ours{number}"):
            os.mkdir(folder)
        if tar("-xf", "a.tar", "-C", theirs, *their_words).returncode:
            continue  # it finds fewer spellings of a name, or members collide
        if status_of(unpack, UnpackTask, "a.ctw", "-C", ours, *words):
            assert b"directory" in capfdbinary.readouterr().err, words  # tar lets a folder replace a file
            continue
        assert snapshot(ours, metadata=False) == snapshot(theirs, metadata=False), words
        assert status_of(unpack, UnpackTask, "-O", "a.ctw", *words) == 0
        assert capfdbinary.readouterr().out == tar("-xOf", "a.tar", *their_words).stdout, words
        compared += 1
    assert compared >= 5
