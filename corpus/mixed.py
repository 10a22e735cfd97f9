"""Gathers the mixed set into DIR/tune and DIR/held-out: `python -m corpus.mixed DIR`."""

import hashlib
import io
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from PIL import Image

from corpus import debian, series
from corpus.errors import CorpusError

MANIFEST = Path(__file__).with_name("mixed.toml")
GENERATED = {
    "tune/csv-generated-meter.csv": series.meter_readings,
    "tune/log-generated.log": series.request_log,
}


def _array_bytes(npz: bytes) -> bytes:
    (array,) = np.load(io.BytesIO(npz)).values()
    return bytes(array.tobytes())


_FORMS: dict[str, Callable[[bytes], bytes]] = {
    "plain": bytes,
    "array": _array_bytes,
    "pixels": lambda png: Image.open(io.BytesIO(png)).tobytes(),
    "utf-16": lambda text: ("\ufeff" + text.decode()).encode("utf-16-le"),
}


@dataclass(frozen=True)
class Source:
    """Where one file comes from: a table of the manifest."""

    credit: str
    package: str
    version: str
    sha256: str
    pattern: str | None = None  # the files to join; without one, the whole package as a tar archive
    form: str = "plain"  # a key of _FORMS
    first_kib: int | None = None

    def read(self, cache: Path) -> bytes:
        deb = debian.fetch(self.package, self.version, cache)
        data = b"".join(debian.read_files(deb, self.pattern)) if self.pattern else debian.read_tar(deb)
        return _FORMS[self.form](data)[: self.first_kib and self.first_kib * 1024]


def load_sources(manifest: Path = MANIFEST) -> dict[str, Source]:
    """Return each file's source, by its path within the set."""
    tables = tomllib.loads(manifest.read_text(encoding="utf-8"))
    return {name: Source(**table) for name, table in tables.items()}


def gather(sources: dict[str, Source], folder: Path, cache: Path) -> list[str]:
    """Write the files under `folder`, and return the names of those that differ from the manifest."""
    changed = []
    for name, source in sources.items():
        data = source.read(cache)
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if hashlib.sha256(data).hexdigest() != source.sha256:
            changed.append(name)
    return changed


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Gather the mixed set from Debian packages into DIR/tune and DIR/held-out.

    The packages are kept in DIR/packages, which may be deleted afterwards.
    """
    sources = load_sources()
    try:
        changed = gather(sources, folder, folder / "packages")
        for name, generate in GENERATED.items():
            (folder / name).write_bytes(generate())
    except (CorpusError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {len(sources) + len(GENERATED)} files under {folder}")
    if changed:
        raise click.ClickException(
            "these differ from the manifest, so their figures will differ from the published ones: "
            + ", ".join(changed)
        )


if __name__ == "__main__":
    main()
