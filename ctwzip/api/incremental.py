"""`Compressor` and `Decompressor`: a stream fed piece by piece."""

from __future__ import annotations

import io
import operator
import threading
from typing import TYPE_CHECKING, NoReturn, Unpack

from ctwzip.api.options import DecodeOptions, TuningOptions, resolve_decoding, resolve_encoding
from ctwzip.buffers import as_bytes
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.errors import CTWError, TruncatedError
from ctwzip.pipeline.decoder import NO_END, Decoder
from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.runtime.forking import notice_forks

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Incremental:
    """After an exception, the caller cannot know how much input was taken or output lost: it is the end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failed = False
        notice_forks(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle a {type(self).__name__}")

    def _check_usable(self) -> None:
        if self._failed:
            raise ValueError("the stream cannot go on after an error or an interrupted call")

    def _after_fork(self) -> None:
        self._failed |= self._lock.locked()
        self._lock = threading.Lock()


class Compressor(_Incremental):
    """Compresses one stream, piece by piece. How the input is cut makes no difference to the output.

    It takes the options of `ctwzip.compress`.
    """

    def __init__(self, level: int | None = DEFAULT_LEVEL, **options: Unpack[TuningOptions]) -> None:
        from ctwzip.pipeline.encoder import Encoder

        self._output: list[bytes] = []
        self._encoder = Encoder(*resolve_encoding({"level": level, **options}), self._output.append)
        self._flushed = False
        super().__init__()

    def compress(self, data: ReadableBuffer) -> bytes:
        """Take more input, and return whatever output is ready: often none."""
        return self._code(as_bytes(data))

    def flush(self) -> bytes:
        """End the stream, and return the rest of it. Any call after this is a ValueError."""
        return self._code(None)

    def _code(self, data: memoryview | None) -> bytes:
        self._check_usable()
        if self._flushed:
            raise ValueError("the compressor has been flushed")
        try:
            with self._lock:
                if data is None:
                    self._encoder.finish()
                    self._flushed = True
                else:
                    self._encoder.write(data)
                output = b"".join(self._output)
                self._output.clear()
        except BaseException:
            self._failed = True
            raise
        return output


class Decompressor(_Incremental):
    """Decompresses one stream, piece by piece. It takes the options of `ctwzip.decompress`."""

    def __init__(self, **options: Unpack[DecodeOptions]) -> None:
        self._source = Source()
        self._decoder = Decoder(Reader(self._source, one_stream=True), resolve_decoding(options))
        self._block = memoryview(b"")  # decoded, and not yet handed out
        self._eof = False
        self._needs_input = True
        super().__init__()

    @property
    def eof(self) -> bool:
        """Whether the stream has ended, and all its bytes have been handed out."""
        return self._eof and not self._failed

    @property
    def needs_input(self) -> bool:
        """False while `decompress(b"")` has more to give."""
        return self._needs_input and not self._failed

    @property
    def unused_data(self) -> bytes:
        """The input that followed the end of the stream."""
        return bytes(self._source.buffer) if self.eof else b""

    def decompress(self, data: ReadableBuffer, max_length: int = -1) -> bytes:
        """Take more input, and return the bytes that are ready: at most `max_length`, unless it is negative.

        A call after the end of the stream is an EOFError.
        """
        room = NO_END if operator.index(max_length) < 0 else max_length
        view = as_bytes(data)
        self._check_usable()
        if self._eof:
            raise EOFError("the stream has already ended")
        try:
            with self._lock:
                return self._decode(view, room)
        except CTWError:  # the decoder stands where it did, and will say so again
            raise
        except BaseException:
            self._failed = True
            raise

    def _decode(self, data: memoryview, room: int) -> bytes:
        self._source.buffer += data
        output = io.BytesIO()
        self._needs_input = False
        try:
            self._decode_into(output, room)
        except TruncatedError:
            self._needs_input = True
        except CTWError:
            self._block = memoryview(output.getvalue() + self._block)  # a later call may still want it
            raise
        return output.getvalue()

    def _decode_into(self, output: io.BytesIO, room: int) -> None:
        while True:
            self._block = self._block[output.write(self._block[: room - output.tell()]) :]
            if self._block:
                return
            block = self._decoder.next_block()
            if block is None:
                self._eof = True
                self._decoder.close()
                return
            self._block = memoryview(block[1])
