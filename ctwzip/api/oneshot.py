"""`compress` and `decompress`: all the data at once."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Unpack

from ctwzip.api.items import items_of
from ctwzip.api.options import (
    DecodeOptions,
    TuningOptions,
    checked_integer,
    resolve_decoding,
    resolve_encoding,
)
from ctwzip.buffers import as_bytes
from ctwzip.container.reader import Reader
from ctwzip.pipeline.decoder import Decoder
from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.recovery.source import Mender, MendingSource, warner

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


def compress(
    data: ReadableBuffer, level: int | None = DEFAULT_LEVEL, **options: Unpack[TuningOptions]
) -> bytes:
    """Return `data` as one ctwzip stream. None means the default for every option.

    level: from 1, the fastest, to 9, the smallest.
    block_size: the bytes in a block, which is the unit of threads, seeking and salvage.
    memory: the most bytes that a block may take in either direction. It sets the size of the model's table.
    long: the bytes of earlier blocks that a block may copy from; by default 256 MiB.
    independent: no block copies from another. This is the default with `block_size` or `memory`.
    recompress: whether to open the deflate streams of zip, gzip, PDF and PNG files; by default from level 4.
    recovery: the percent of recovery records to add, with which readers mend damage; by default none.
    model, depth: "textbook" is exact binary CTW, whose depth is in bits.

    The options of `decompress` apply too. Of those, only the dictionary changes the output, and a
    `memlimit` too low for the window, which narrows it.
    """
    from ctwzip.pipeline.encoder import Encoder

    output = io.BytesIO()
    encoder = Encoder(*resolve_encoding({"level": level, **options}), output.write, items=items_of(data))
    encoder.write(as_bytes(data))
    encoder.finish()
    return output.getvalue()


def decompress(
    data: ReadableBuffer, *, max_output: int | None = None, **options: Unpack[DecodeOptions]
) -> bytes:
    """Return the original bytes of all the streams in `data`, or raise a CTWError.

    max_output: the most bytes to return. More is a LimitError, found from the headers before any decoding.
    dictionary: sample bytes, or a Dictionary, that primes the model. Both directions need the same one.
    threads: how many blocks run at once; by default, the cores that this process may use.
    executor: a concurrent.futures.Executor to run them; `threads` then bounds the blocks in flight.
    memlimit: the most memory for the blocks in flight. By default a single block may need 2 GiB.
    """
    max_output = checked_integer(max_output, "max_output", 0)
    archive = io.BytesIO(data if isinstance(data, bytes) else as_bytes(data))
    output = io.BytesIO()
    source = MendingSource(archive, Mender(warner()))
    output.writelines(Decoder(Reader(source), resolve_decoding(options)).read(max_output=max_output))
    return output.getvalue()
