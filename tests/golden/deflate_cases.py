"""The golden cases of the deflate layer. The encoder is steered to what it seldom does with small files."""

import itertools
from unittest import mock

import ctwzip
from ctwzip.layers.deflate import guessing, opening, profiles, scanner
from ctwzip.layers.deflate.marks import MARK
from tests import deflated, inputs
from tests.archives import text


def packed(data):
    return data, ctwzip.compress(data, level=1, recompress=True, threads=1)


def archives():
    """Return (content, archive) by name."""
    cases = {"deflate": packed(deflated.mixed_file() + deflated.gzipped(text(900) + MARK))}
    cases["deflate-corrections"] = packed(deflated.inexact_gzip(text(12_000)))
    skewed = deflated.deflate(deflated.skewed(), memory=9, strategy=2, window_bits=15)
    picture = deflated.png(60, 60, deflated.filtered_rows(180, 60), chunk=700)
    with mock.patch("ctwzip.pipeline.block.draft._LARGEST_CODED_BOTH_WAYS", 0):
        with mock.patch.object(scanner, "SPANS_IN_A_LIMIT", 4000):
            cases["deflate-cuts"] = packed(deflated.gzipped(inputs.log(10_000), 1) + picture)
        with mock.patch.object(opening, "PART_COST", -(1 << 30)):
            cases["deflate-long-codes"] = packed(skewed)
            cases["deflate-profiles"] = _with_every_profile()
    return cases


def _with_every_profile():
    efforts = range(len(profiles.EFFORTS))
    chosen = itertools.cycle(profiles.Profile(n, n % 5, 1 + n % 9, 9 + n % 7) for n in efforts)
    with mock.patch.object(guessing.Guesser, "_best", lambda *_: next(chosen)):
        return packed(b"".join(deflated.odd_gzip(seed, blocks=4, tokens=30) for seed in range(24)))
