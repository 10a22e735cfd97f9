"""Take the arrays out of a block, and put them back."""

from collections.abc import Mapping

from ctwzip.container.steps import Step
from ctwzip.dictionary import Dictionary
from ctwzip.layers.arrays import codec
from ctwzip.layers.arrays import side as sides
from ctwzip.layers.arrays.layout import Array
from ctwzip.layers.base import Split, fill_gaps, without
from ctwzip.native.chunked import Progress

Coded = tuple[bytes, float]  # a code, and its log loss


def _extent(arrays: list[tuple[Array, bytes]]) -> int:
    """The most items in a row or a plane. A header may also leave it unsaid, as 0."""
    layouts = (stretch.layout for array, _ in arrays for stretch in array.stretches)
    return max([1, *(len(layout.items) * layout.row * max(layout.plane, 1) for layout in layouts)])


class Arrays:
    @staticmethod
    def split(data: bytes, choice: Mapping[Array, Coded | None], progress: Progress | None) -> Split | None:
        """An array comes with its code if a trial has made that already."""
        arrays, log_loss = [], 0.0
        for array, known in choice.items():
            if known and progress:
                progress(array.size)
            if coded := known or codec.encode(array, data, progress):
                arrays.append((array, coded[0]))
                log_loss += coded[1]
        taken = [stretch[:2] for stretch in sides.stretches_of(arrays)]
        return (
            Split(sides.write(arrays), without(data, taken), _extent(arrays), taken, log_loss)
            if arrays
            else None
        )

    @staticmethod
    def memory(step: Step) -> int:
        return codec.memory_needed(step.size, step.extent or step.size) + 3 * step.size

    def __init__(self, step: Step, side: bytes, dictionary: Dictionary | None) -> None:
        self._arrays = sides.read(side, step.size)
        self.step = step._replace(
            rest_size=step.size - sum(array.size for array, _ in self._arrays),
            extent=step.extent and _extent(self._arrays),
        )

    def join(self, rest: bytes, sources: Mapping[int, bytes], progress: Progress | None) -> bytes:
        block = fill_gaps(rest, [stretch[:2] for stretch in sides.stretches_of(self._arrays)], self.step.size)
        for array, code in self._arrays:
            codec.decode(array, code, block, progress)
        return bytes(block.view)
