"""Textbook CTW as a block method. Its parameter is the depth, in bits."""

from ctwzip.coding.loss import CHECKPOINT_BYTES, log_loss
from ctwzip.dictionary import Dictionary
from ctwzip.kernels import CODE_TEXTBOOK
from ctwzip.methods.base import MAX_DEPTH, TEXTBOOK, Encoded, Recipe
from ctwzip.methods.textbook.kernels import layout
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced

CHUNK = 4096


def _max_contexts(depth: int, size: int) -> int:
    return min(8 * size + 1, 1 << depth)


class Textbook:
    parameters = range(MAX_DEPTH + 1)

    def describe(self, parameter: int) -> str:
        return f"textbook/{parameter}"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        tree = _max_contexts(parameter, size + dictionary_size) * (layout.FORK_BYTES + layout.LEAF_BYTES)
        return tree + 4 * size + 2 * dictionary_size

    def encode(
        self, parameter: int, data: bytes, dictionary: Dictionary | None, progress: Progress | None
    ) -> Encoded | None:
        payload = Buffer(len(data))
        length, loss = _code(False, parameter, Buffer.holding(data), payload, dictionary, progress)
        if length >= len(data):
            return None
        return Encoded(Recipe(TEXTBOOK, parameter), bytes(payload.view[:length]), loss)

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        data = Buffer(size)
        _code(True, parameter, data, Buffer.holding(payload), dictionary, progress)
        return bytes(data.view)


def _code(
    decoding: bool,
    depth: int,
    data: Buffer,
    payload: Buffer,
    dictionary: Dictionary | None,
    progress: Progress | None,
) -> tuple[int, float]:
    """Return the payload's length and the log loss."""
    sample = dictionary.data if dictionary else b""
    contexts = _max_contexts(depth, len(sample) + len(data))
    trie = layout.Trie(
        root=Buffer(layout.ROOT_BYTES),
        forks=Buffer(contexts * layout.FORK_BYTES),
        leaves=Buffer(contexts * layout.LEAF_BYTES),
        steps=Buffer(depth * layout.STEP_BYTES),
    )

    def run(decoding: bool, data: Buffer, payload: Buffer, progress: Progress | None) -> tuple[int, float]:
        checkpoint = Buffer(CHECKPOINT_BYTES)
        arguments = (decoding, depth, data, payload, checkpoint, trie)
        return run_in_chunks(
            lambda *span: CODE_TEXTBOOK(span, arguments), len(data), CHUNK, progress
        ), log_loss(checkpoint)

    run(False, Buffer.holding(sample), Buffer(0), silenced(progress))
    return run(decoding, data, payload, progress)


METHODS = {TEXTBOOK: Textbook()}
