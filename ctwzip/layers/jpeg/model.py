"""Code the coefficients of a block's photographs, one after another, with one model and one code."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

from ctwzip.coding.loss import CHECKPOINT_BYTES
from ctwzip.kernels import CODE_COEFFICIENTS
from ctwzip.layers.jpeg.headers import Frame
from ctwzip.layers.jpeg.kernels.model import layout
from ctwzip.layers.jpeg.kernels.model.layout import SHAPES, Job, Model
from ctwzip.native import Buffer

FOLDER = Path(__file__).parent / "models"
NAMES = ("default", "strong")  # by strength
FIXED_BYTES = max(4 * sum(layout.lengths(shape)) + shape.node_bytes for shape in SHAPES)


@functools.cache
def trained(strength: int) -> bytes:
    return (FOLDER / f"{NAMES[strength]}.network").read_bytes()


class Run:
    def __init__(self, strength: int, weights: Buffer, decoding: bool, code: Buffer | bytes) -> None:
        """`weights` hold a model's file, and go on learning."""
        sizes = [4 * length for length in layout.lengths(SHAPES[strength])]
        self.checkpoint, self._kernel = Buffer(CHECKPOINT_BYTES), CODE_COEFFICIENTS[strength]
        self._job = functools.partial(
            Job,
            decoding=decoding,
            model=Model(*map(weights.part, itertools.accumulate(sizes, initial=0), sizes)),
            nodes=Buffer(SHAPES[strength].node_bytes),
            workspace=Buffer(layout.WORKSPACE_BYTES),
            forecasts=Buffer(layout.FORECAST_BYTES * layout.LONGEST_BATCH),
            payload=code,
            checkpoint=self.checkpoint,
        )

    def begin(self, frame: Frame, ring: Buffer) -> Callable[[int, bool], int]:
        """Return a function that codes a band, may end the code, and tells its length so far."""
        job = self._job(
            planes=Buffer.of("q", itertools.chain(*frame.planes)),
            ring=ring,
            steps=Buffer.of("f", itertools.chain(*frame.steps)),
            traces=Buffer(layout.TRACE_BYTES * frame.ring_blocks),
        )
        return lambda band, finish: self._kernel(band, frame.mcus, finish, job)
