"""Gathers JPEG files into DIR/training and DIR/held-out: `python -m corpus.photographs DIR`."""

import hashlib
from pathlib import Path

import click

from corpus import debian
from corpus.errors import CorpusError

# Debian 12's packages. Each names its photographers and their licences in /usr/share/doc/PACKAGE/copyright.
PACKAGES = {
    "training": {
        "forensics-samples-files": "1.1.4-5",  # João Eriberto Mota Filho: a camera and a telephone
        "libvisp-doc": "3.5.0-4",  # Inria: telephones, drawings and screenshots
        "lomiri-wallpapers-16.04": "20.04.0-2",  # the Ubuntu community
        "opencv-doc": "4.6.0+dfsg-12",  # OpenCV's authors: a dozen cameras, scans and drawings
        "plasma-workspace-wallpapers": "4:5.27.5-2",  # KDE's photographers
    },
    "held-out": {
        "kphotoalbum": "5.9.1-1",  # KPhotoAlbum's authors: a family's album
        "lomiri-wallpapers-20.04": "20.04.0-2",  # the Ubuntu community
        "palapeli-data": "4:22.12.3-1",  # KDE's photographers
    },
}
SMALLEST = 20_000  # bytes


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Gather photographs from Debian packages. The packages are kept in DIR/packages."""
    try:
        for part, packages in PACKAGES.items():
            (folder / part).mkdir(parents=True, exist_ok=True)
            for package, version in packages.items():
                deb = debian.fetch(package, version, folder / "packages")
                for data in debian.read_files(deb, "**/*.[jJ][pP]*[gG]"):
                    if len(data) >= SMALLEST and data.startswith(b"\xff\xd8"):
                        name = f"{package}-{hashlib.sha256(data).hexdigest()[:8]}.jpg"
                        (folder / part / name).write_bytes(data)
    except (CorpusError, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
