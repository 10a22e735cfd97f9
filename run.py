#!/usr/bin/env python3
"""Try, test and measure ctwzip from a checkout. Needs only Python: the rest goes into .venv-run/."""

import argparse
import filecmp
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv-run"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.json"
OLDEST_PYTHON = (3, 11)


def run(*command: "str | Path", cwd: "Path | None" = None) -> None:
    """Run a command, and exit with its status if it fails."""
    # benchmarks/, corpus/ and tools/ are not installed, and are imported from wherever the user stands.
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    # An installed package has its bytecode, without which each of the many processes would start slowly.
    environment = {**os.environ, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    status = subprocess.call(command, cwd=cwd, env=environment)
    if status:
        sys.exit(status if status > 0 else 128 - status)


def installed_extras(key: str) -> "set[str] | None":
    """Return the extras in the environment, or None if it is absent or was made for another `key`."""
    try:
        return set(json.loads(STAMP.read_text())[key]) if PYTHON.exists() else None
    except (OSError, ValueError, KeyError):
        return None


def set_up(*extras: str) -> None:
    """Install this checkout with `extras`, unless that is done already."""
    project = (ROOT / "pyproject.toml").read_bytes()
    key = hashlib.sha256(project + os.fsencode(ROOT) + sys.version.encode()).hexdigest()
    installed = installed_extras(key)
    if installed is not None and installed.issuperset(extras):
        return
    print(f"Installing into {VENV} (once; it takes a minute or two)", file=sys.stderr, flush=True)
    if installed is None:
        # Start afresh, so that a dependency dropped from pyproject.toml goes too.
        run(sys.executable, "-m", "venv", "--clear", VENV)
    wanted = sorted({*extras, *(installed or ())})
    target = f".[{','.join(wanted)}]" if wanted else "."
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", target, cwd=ROOT)
    STAMP.write_text(json.dumps({key: wanted}))


def demo(arguments: "list[str]") -> None:
    """compress FILE (by default a module of Python's own), restore it and compare"""
    parser = argparse.ArgumentParser(prog="run.py demo", description=demo.__doc__)
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, default=Path(argparse.__file__))
    original = parser.parse_args(arguments).file.resolve()
    if not original.is_file():
        parser.error(f"{str(original)!r} is not a file")
    set_up()
    with tempfile.TemporaryDirectory(prefix="ctwzip-demo-") as scratch:
        archive, restored = Path(scratch, "demo.ctw"), Path(scratch, "restored")
        for step in (["compress", "-v", original, "-o", archive], ["decompress", archive, "-o", restored]):
            print("$ ctwzip", shlex.join(map(str, step)), flush=True)
            run(PYTHON, "-m", "ctwzip", *step)
        if not filecmp.cmp(original, restored, shallow=False):
            sys.exit("The restored file differs from the original.")
        print(f"Restored exactly: {original.stat().st_size:,} bytes from {archive.stat().st_size:,}.")


def test(arguments: "list[str]") -> None:
    """run the tests on all cores; arguments go to pytest"""
    set_up("test")
    run(PYTHON, "-m", "ctwzip.build")
    run(PYTHON, "-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments, cwd=ROOT)


def wheel(arguments: "list[str]") -> None:
    """build a wheel in dist/, which starts at once on any machine with this system and architecture"""
    argparse.ArgumentParser(prog="run.py wheel", description=wheel.__doc__).parse_args(arguments)
    set_up()
    run(PYTHON, "-m", "pip", "wheel", "--disable-pip-version-check", "--no-deps", "-w", "dist", ".", cwd=ROOT)


def lint(arguments: "list[str]") -> None:
    """run ruff on everything and strict mypy on the source"""
    argparse.ArgumentParser(prog="run.py lint", description=lint.__doc__).parse_args(arguments)
    set_up("lint")
    for check in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]):
        run(PYTHON, "-m", *check, cwd=ROOT)


def bench(arguments: "list[str]") -> None:
    """compare ctwzip with other compressors; `bench NAME` runs benchmarks/NAME.py instead"""
    set_up("bench")
    names = {path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py")}
    name, *rest = arguments if arguments and arguments[0] in names else ["compare", *arguments]
    run(PYTHON, "-m", f"benchmarks.{name}", *rest)


def tool(arguments: "list[str]") -> None:
    """run tools/tuning/NAME: the ablations take the models apart, and the others derive them"""
    parser = argparse.ArgumentParser(prog="run.py tool", description=tool.__doc__)
    parser.add_argument(
        "name",
        choices=("tune", "vocabulary", "words", "forest", "photographs", "ablation", "forest.ablation"),
    )
    name = parser.parse_args(arguments[:1]).name
    set_up("bench")
    run(PYTHON, "-m", f"tools.tuning.{name}", *arguments[1:])


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("ctwzip needs Python {}.{} or later".format(*OLDEST_PYTHON))
    commands = {command.__name__: command for command in (demo, test, wheel, lint, bench, tool)}
    parser = argparse.ArgumentParser(
        usage="python run.py COMMAND [ARGUMENTS]",
        description=__doc__,
        epilog="\n".join(f"  {name:6} {command.__doc__}" for name, command in commands.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", metavar="COMMAND", choices=commands, help="one of those below")
    try:
        commands[parser.parse_args(sys.argv[1:2] or ["--help"]).command](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
