"""An HTML page that shades a text by the bits that each character cost."""

import html
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from ctwzip.sequences.sequence import BINARY_FORMS, WORD_FORMS, Sequence
from ctwzip.tables import printable
from ctwzip.theory.checks import Floats

MAX_PIECES = 200_000  # browsers slow down badly with more elements
SHADES = 9
TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font-family: sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }}
h1 {{ font-size: 1.4em; overflow-wrap: anywhere }}
pre {{ white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4 }}
p span {{ padding: 0.2em 0.6em; border: 1px solid #ddd }}
{shades}
</style>
</head>
<body>
<h1>{title}</h1>
<p>{summary}</p>
<p>Bits: {legend}</p>
<pre>{text}</pre>
{ending}</body>
</html>
"""


def pieces_of(sequence: Sequence) -> Iterator[tuple[str, int]]:
    """Yield the sequence as text: each piece, and the number of symbols in it."""
    for index, part in enumerate(sequence.parts()):
        if index:
            yield "\n", 0
        if sequence.form in BINARY_FORMS:
            for character in part.to_bytes().decode("utf-8", "surrogateescape"):
                size = len(character.encode("utf-8", "surrogateescape"))
                yield character, size * (8 if sequence.form == "bits" else 1)
        elif sequence.layout and len(sequence.lengths) == 1:
            yield from ((character, int(character != "\n")) for character in sequence.layout)
        else:
            for symbol in part.symbols:
                yield sequence.alphabet[symbol], 1
                if sequence.form in WORD_FORMS:
                    yield " ", 0


def shaded_page(title: str, summary: str, pieces: Iterable[tuple[str, int]], costs: Floats) -> str:
    """`pieces` are texts with their numbers of symbols, and `costs` has the bits of each symbol."""
    texts, sizes = zip(*itertools.islice(pieces, MAX_PIECES), strict=True)
    ends = np.cumsum(sizes)
    bits = np.diff(np.concatenate([[0], costs[: ends[-1]].cumsum()])[ends], prepend=0)
    # A few huge costs should not leave all the others white.
    darkest = max(np.percentile(bits[np.array(sizes) > 0], 99), 1)
    step = 2 ** np.rint(np.log2(darkest / (SHADES - 1)))
    shades = np.minimum(np.rint(bits / step), SHADES - 1).astype(int)
    spans = [
        f'<span class="s{shade}" title="{cost:.2f} bits">{_visible(text)}</span>' if size else _visible(text)
        for text, size, cost, shade in zip(texts, sizes, bits, shades, strict=True)
    ]
    cut = ends[-1] < len(costs)
    return TEMPLATE.format(
        title=_visible(title),
        summary=_visible(summary),
        shades="\n".join(f".s{n} {{ background: rgb(240 90 20 / {n / SHADES:.2f}) }}" for n in range(SHADES)),
        legend="".join(f'<span class="s{n}">{n * step:.3g}</span>' for n in range(SHADES)) + " or more",
        text="".join(spans),
        ending=f"<p>Only the first {ends[-1]:,} of {len(costs):,} symbols are shown.</p>\n" if cut else "",
    )


def _visible(text: str) -> str:
    """Escape markup, and spell out what would be invisible or would reorder the text around it."""
    return html.escape(text if text in ("\n", "\t") else printable(text))
