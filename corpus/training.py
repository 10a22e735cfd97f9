"""Gathers the networks' training sets into DIR/text and DIR/binary: `python -m corpus.training DIR`.

All is in the public domain or under a permissive licence, and no package of the held-out set is used.
"""

import hashlib
import random
import re
import struct
import textwrap
import tomllib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from corpus import debian
from corpus.errors import CorpusError

MANIFEST = Path(__file__).with_name("training.toml")
EXCERPT = 4096  # sources take turns by this many bytes, so that none is learnt last
WINDOWS_SHARE = 0.1  # of the excerpts of text, which get CR LF as their line ends
WIDTH = 72


def _r_strings(database: bytes) -> Iterator[bytes]:
    """R keeps a package's data as zlib streams. Each of these holds a vector of strings, after a header."""
    while database:
        stream = zlib.decompressobj()
        vector, database = stream.decompress(database[4:]), stream.unused_data
        at = vector.index(b"\x10", 14) + 5
        for _ in range(struct.unpack_from(">i", vector, at - 4)[0]):
            start = at + 8
            at = start + struct.unpack_from(">i", vector, at + 4)[0]
            yield vector[start:at]


def _wrapped(pattern: str, text: bytes, ending: str) -> bytes:
    found = re.findall(pattern, text.decode(errors="replace"))
    plain = (" ".join(re.sub("<[^>]*>", "", part).split()) for part in found)
    return "".join(textwrap.fill(part, WIDTH) + ending for part in plain).encode()


_FORMS: dict[str, Callable[[bytes], bytes]] = {
    "plain": bytes,
    "dictzip": lambda data: zlib.decompress(data, wbits=31),
    "r": lambda database: b"\n".join(_r_strings(database)).replace(b"\r\n", b"\n"),
    "paragraphs": lambda html: _wrapped(r"(?s)<p>(.*?)</p>", html, "\n\n"),
    "glosses": lambda entries: _wrapped(r"\| (.*)", entries, "\n"),
}


class Source(NamedTuple):
    """A table of the manifest."""

    credit: str
    package: str
    version: str
    kib: int  # the most to take
    pattern: str | None = None  # the files to join; without one, the whole package as a tar archive
    form: str = "plain"  # a key of _FORMS

    def read(self, cache: Path) -> bytes:
        deb = debian.fetch(self.package, self.version, cache)
        data = b"".join(debian.read_files(deb, self.pattern)) if self.pattern else debian.read_tar(deb)
        return _FORMS[self.form](data)


def interleave(sources: list[tuple[bytes, int]], is_text: bool) -> bytes:
    """Shuffle excerpts of each source together, up to its number of KiB."""
    dice, excerpts = random.Random(0), []
    for data, kib in sources:
        whole = [data[at : at + EXCERPT] for at in range(0, len(data) - EXCERPT + 1, EXCERPT)]
        excerpts += sorted(whole, key=lambda _: dice.random())[: kib * 1024 // EXCERPT]
    excerpts.sort(key=lambda _: dice.random())  # unlike `shuffle`, `random` is the same in every Python
    return b"".join(
        part.replace(b"\n", b"\r\n") if is_text and dice.random() < WINDOWS_SHARE else part
        for part in excerpts
    )


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Gather the training sets from Debian packages. These are kept in DIR/packages."""
    for name, table in tomllib.loads(MANIFEST.read_text(encoding="utf-8")).items():
        sources = [Source(**source) for source in table["sources"]]
        try:
            data = interleave(
                [(source.read(folder / "packages"), source.kib) for source in sources], name == "text"
            )
            (folder / name).write_bytes(data)
        except (CorpusError, OSError) as error:
            raise click.ClickException(str(error)) from None
        digest = hashlib.sha256(data).hexdigest()
        changed = "" if digest == table["sha256"] else f". A package has changed: its SHA-256 is now {digest}"
        click.echo(f"Wrote {len(data)} bytes to {folder / name}{changed}")


if __name__ == "__main__":
    main()
