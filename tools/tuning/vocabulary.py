"""Choose the words that get codes: `python run.py tool vocabulary TRAINING/text OUT`.

Words that keep like company get like codes, so that what a model learns of one helps with the others.
"""

import collections
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import scipy.sparse

from corpus.training import EXCERPT
from ctwzip.transforms.words.layout import LINES, LONGEST_WORD, WORDS_PER_LINE

TOKEN = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\S")
ONE_BYTE_WORDS = 24
SHORTEST_WORD = 3  # of those with two bytes
NEIGHBOURS = 600  # the commonest tokens, by which a word's company is told; the others count as one
RIGHT_WEIGHT = 0.3  # of the token after a word, beside that before it
DAMPING = 0.4  # a word's counts are divided by this power of their sum, or the commonest would decide alone
PSEUDO_COUNT, ROUNDS, STARTS = 0.05, 12, 3


def _tokens(text: bytes) -> tuple[list[bytes], np.typing.NDArray[np.int64]]:
    """Return the tokens by how many excerpts hold them, and the text as their ranks."""
    excerpts = [
        [token.lower() for token in TOKEN.findall(text[at : at + EXCERPT])[1:-1]]
        for at in range(0, len(text), EXCERPT)
    ]
    spread = collections.Counter(token for excerpt in excerpts for token in set(excerpt))
    ranked = sorted(spread, key=lambda token: (-spread[token], token))
    ranks = {token: rank for rank, token in enumerate(ranked)}
    return ranked, np.array([ranks[token] for excerpt in excerpts for token in excerpt])


def _company(ranks: np.typing.NDArray[np.int64]) -> Any:
    """Return a sparse row for each token, which counts its neighbours on the left and on the right."""
    neighbours, ones = np.minimum(ranks, NEIGHBOURS), np.ones(len(ranks) - 1)
    shape = (ranks.max() + 1, NEIGHBOURS + 1)
    left = scipy.sparse.csr_matrix((ones, (ranks[1:], neighbours[:-1])), shape)
    right = scipy.sparse.csr_matrix((RIGHT_WEIGHT * ones, (ranks[:-1], neighbours[1:])), shape)
    counts = scipy.sparse.hstack([left, right]).tocsr()
    return scipy.sparse.diags(np.asarray(counts.sum(axis=1)).ravel() ** -DAMPING) @ counts


def _halve(rows: Any, dice: random.Random) -> tuple[float, np.typing.NDArray[np.bool_]]:
    """Part the rows by 2-means under log loss. Return the log likelihood, and who is in the first part."""
    is_first = np.argsort([dice.random() for _ in range(rows.shape[0])]) % 2 == 0
    for _ in range(ROUNDS):
        centres = np.stack([rows.T @ is_first, rows.T @ ~is_first], axis=1) + PSEUDO_COUNT
        scores = rows @ np.log(centres / centres.sum(axis=0))
        better = scores[:, 0] > scores[:, 1]
        if better.all() or not better.any() or (better == is_first).all():
            break
        is_first = better
    return scores.max(axis=1).sum(), is_first


def _alike_together(company: Any, words: np.typing.NDArray[np.int64], dice: random.Random) -> Iterator[int]:
    if len(words) <= WORDS_PER_LINE // 16:  # a finer order would seldom change a word's line
        yield from words.tolist()
        return
    _, is_first = max((_halve(company[words], dice) for _ in range(STARTS)), key=lambda tried: tried[0])
    for part in (words[is_first], words[~is_first]):
        yield from _alike_together(company, part, dice)


def vocabulary(text: bytes) -> bytes:
    ranked, ranks = _tokens(text)
    words = [rank for rank, token in enumerate(ranked) if token.isalpha() and 1 < len(token) <= LONGEST_WORD]
    alone = words[:ONE_BYTE_WORDS]
    others = [rank for rank in words[ONE_BYTE_WORDS:] if len(ranked[rank]) >= SHORTEST_WORD]
    chosen = alone + others[: (LINES - ONE_BYTE_WORDS) * WORDS_PER_LINE]
    lines: list[list[int]] = []
    filling: list[int] = []
    for rank in _alike_together(_company(ranks), np.array(chosen), random.Random(0)):
        if rank in alone:
            lines.append([rank])
        elif len(filling := [*filling, rank]) == WORDS_PER_LINE:
            lines, filling = [*lines, filling], []
    # Within a line the commonest come first, which a model soon finds out.
    return b"".join(
        b" ".join(ranked[rank] for rank in sorted(line)) + b"\n" for line in [*lines, filling] if line
    )


@click.command()
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def main(text: Path, out: Path) -> None:
    """Write the vocabulary of TEXT, which comes from `corpus.training`, to the file OUT."""
    out.write_bytes(vocabulary(text.read_bytes()))


if __name__ == "__main__":
    main()
