"""Real JSON records of about 1 KB: the operations of Amazon's web APIs, as botocore describes them."""

import json
from pathlib import Path

from corpus import debian
from corpus.published import DOWNLOADS

_PACKAGE, _VERSION = "python3-botocore", "1.29.27+repack-1"
_PATTERN = "usr/lib/python3/dist-packages/botocore/data/*/*/service-2.json"
_SIZES = range(700, 1400)


def load_records(cache: Path = DOWNLOADS) -> list[bytes]:
    """Return each distinct record once, in a fixed order, as compact JSON."""
    records = (
        json.dumps(operation, separators=(",", ":")).encode()
        for service in debian.read_files(debian.fetch(_PACKAGE, _VERSION, cache), _PATTERN)
        for operation in json.loads(service)["operations"].values()
    )
    return list(dict.fromkeys(record for record in records if len(record) in _SIZES))
