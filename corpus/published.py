"""Finds the published corpora, on this machine or by download: `python -m corpus.published SET`."""

import hashlib
import http.client
import os
import tarfile
import tempfile
import tomllib
import urllib.request
import zlib
from dataclasses import dataclass
from pathlib import Path

import click

from corpus.errors import CorpusError

_HERE = Path(__file__).resolve().parent
MANIFEST = _HERE / "published.toml"
SHARED = _HERE.parent.parent / "shared" / "data"
DOWNLOADS = _HERE / ".downloads"  # hidden, so that mypy does not check the packages unpacked there
FOLDER_VARIABLE = "CTWZIP_CORPUS"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Entry:
    size: int
    sha256: str

    def matches(self, data: bytes) -> bool:
        return len(data) == self.size and hashlib.sha256(data).hexdigest() == self.sha256


@dataclass(frozen=True)
class Corpus:
    name: str
    credit: str
    url: str
    files: dict[str, Entry]

    def find_in(self, folder: Path) -> list[Path] | None:
        """Return the verified files from `folder` or its subfolder of this name; None if any is absent."""
        for place in (folder / self.name, folder):
            paths = [place / name for name in self.files]
            if all(path.is_file() for path in paths):
                for path in paths:
                    if not self.files[path.name].matches(path.read_bytes()):
                        raise CorpusError(f"{path} differs from the published file")
                return paths
        return None

    def download(self, folder: Path) -> list[Path]:
        """Fetch and verify every file, and only then write them into a subfolder of `folder`."""
        try:
            contents = self._fetch()
        except (OSError, EOFError, http.client.HTTPException, tarfile.TarError, zlib.error) as error:
            raise CorpusError(
                f"cannot download {self.url}: {error}. "
                f"If you have the files, set {FOLDER_VARIABLE} to their folder"
            ) from None
        for name, entry in self.files.items():
            if name not in contents:
                raise CorpusError(f"{self.url} lacks {name}")
            if not entry.matches(contents[name]):
                raise CorpusError(f"{name} in {self.url} differs from the published file")
        place = folder / self.name
        place.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=place) as scratch:
            for name, data in contents.items():
                Path(scratch, name).write_bytes(data)
                Path(scratch, name).replace(place / name)
        return [place / name for name in self.files]

    def _fetch(self) -> dict[str, bytes]:
        # The archive chooses no path and no size: only the manifest's names are read, to its sizes.
        contents = {}
        with (
            urllib.request.urlopen(self.url, timeout=_TIMEOUT_SECONDS) as response,
            tarfile.open(fileobj=response, mode="r|gz") as archive,
        ):
            for member in archive:
                name = member.name.removeprefix("./")
                if name in self.files and member.isfile() and (file := archive.extractfile(member)):
                    contents[name] = file.read(self.files[name].size + 1)
        return contents

    def find(self, folder: Path | None = None, *, downloads: Path = DOWNLOADS) -> list[Path]:
        """Return the verified files: from the folder named, or else ../shared/data, or else a download."""
        if named := folder or os.environ.get(FOLDER_VARIABLE):
            if paths := self.find_in(Path(named)):
                return paths
            raise CorpusError(f"{named} does not hold all of {self.name}: {', '.join(self.files)}")
        return self.find_in(SHARED) or self.find_in(downloads) or self.download(downloads)


def _load(manifest: Path) -> dict[str, Corpus]:
    return {
        name: Corpus(name, table["credit"], table["url"], {k: Entry(**v) for k, v in table["files"].items()})
        for name, table in tomllib.loads(manifest.read_text(encoding="utf-8")).items()
    }


CORPORA = _load(MANIFEST)


@click.command()
@click.argument("name", type=click.Choice(list(CORPORA)))
def main(name: str) -> None:
    """Find or download a corpus, verify it, and print the paths of its files."""
    try:
        click.echo("\n".join(map(str, CORPORA[name].find())))
    except (CorpusError, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
