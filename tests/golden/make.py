"""Add the golden archives that are missing: `python -m tests.golden.make`. It never changes one.

The archives are their own record, so a case may go from `cases` once it is released.
"""

import hashlib
import json

from tests.golden import cases
from tests.golden.check import DEFLATED_DICTIONARY, FOLDER, MANIFEST


def main():
    manifest = json.loads(MANIFEST.read_text())

    def add(path, content, **facts):
        if not path.exists():
            path.write_bytes(content)
            manifest[path.name] = {"sha256": hashlib.sha256(content).hexdigest(), **facts}
            print("added", path.name)

    add(DEFLATED_DICTIONARY, cases.deflated_dictionary())
    for name, content, archive in (case for family in cases.GOOD for case in family()):
        add(FOLDER / f"good-v3-{name}.ctw", archive, content_sha256=hashlib.sha256(content).hexdigest())
    for name, archive in cases.refused():
        add(FOLDER / f"{name}.ctw", archive)
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(manifest.items()))
    MANIFEST.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
