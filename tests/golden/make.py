"""Add the golden archives that are missing: `python -m tests.golden.make`. It never changes one.

The archives are their own record, so a case may go from here once it is released.
"""

import hashlib
import json

from tests import copies
from tests.golden.check import FOLDER, MANIFEST


def good_archives():
    """Yield (name, (content, archive))."""
    for name, case in copies.archives():
        yield f"v3-{name}", case


def refused_archives():
    """Yield (name, archive). Each needs its line in check.REFUSALS."""
    yield from ()


def main():
    manifest = json.loads(MANIFEST.read_text())

    def add(path, content, **facts):
        if not path.exists():
            path.write_bytes(content)
            manifest[path.name] = {"sha256": hashlib.sha256(content).hexdigest(), **facts}
            print("added", path.name)

    for name, (content, archive) in good_archives():
        add(FOLDER / f"good-{name}.ctw", archive, content_sha256=hashlib.sha256(content).hexdigest())
    for name, archive in refused_archives():
        add(FOLDER / f"{name}.ctw", archive)
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(manifest.items()))
    MANIFEST.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
