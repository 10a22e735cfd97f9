"""Which stretches are better off as arrays, and in which layout. Coding samples decides."""

from collections.abc import Callable, Sequence

from ctwzip.container.steps import ARRAYS, Step
from ctwzip.layers.arrays import codec, detection, forms, headers, shapes, side
from ctwzip.layers.arrays.layer import Coded
from ctwzip.layers.arrays.layout import MIN_STRETCH, Array, Layout, Stretch
from ctwzip.layers.base import Hint, gaps
from ctwzip.native.chunked import Progress, silenced
from ctwzip.policy import methods
from ctwzip.policy.plan import Plan

# A first sample is a small share of the whole. If it leaves doubt, a larger one follows.
SAMPLE_SHARE, MIN_SAMPLE, MAX_SAMPLE, GROWTH = 64, 8192, 65536, 6
PIECES, PIECE_ROWS = 4, 8
# Shares of the general method's length. That learns more from more data, so a sample flatters the array.
CLEAR_WIN, WIN, CLEAR_LOSS = 0.88, 0.97, 1.1
MINOR_ONE_IN = 16  # a smaller part of a block gets the larger sample only if the first looks like a win
MAX_TRIED_WHOLE = 1 << 20  # an array that fills its block, if the larger sample leaves doubt too
MAX_POOLED = 1 << 17  # smaller stretches with the same fields share a model, and a trial
MOST_DOUBTED = 16  # headers: one may lie, but where so many did not pay, no guess will
MOST_OF_BLOCK = 0.9
SHAPE_WIN = 0.98  # another shape must be so much shorter than the stretch's own


def choose(
    plan: Plan, data: bytes, hints: Sequence[Hint], fits: Callable[[Step], bool], progress: Progress | None
) -> dict[Array, Coded | None]:
    if not (plan.models_arrays and len(data) >= MIN_STRETCH and fits(Step(ARRAYS, len(data), len(data), 0))):
        return {}
    judge = Judge(
        data,
        lambda sample: len(methods.encode(plan.recipe, sample, None, silenced(progress)).payload),
        progress,
    )
    declared = headers.declared_stretches(data, hints)
    chosen = judge.choose_among(declared)
    taken = [stretch[:2] for array in chosen for stretch in array.stretches]
    if methods.passes_over(data, plan.level):
        taken = [(0, len(data))]
    elif len(declared) > MOST_DOUBTED:
        taken = [stretch[:2] for stretch in declared]
    edges = [(edge, 0) for hint in hints if hint.content is None for edge in hint[:2]]
    found = (
        detection.detect(data, start, end, progress) for start, end in gaps(sorted(taken + edges), len(data))
    )
    chosen += judge.choose_among([stretch for stretches in found for stretch in stretches])
    return {array: judge.coded.get(array) for array in chosen}


class Judge:
    def __init__(self, data: bytes, rival: Callable[[bytes], int], progress: Progress | None) -> None:
        self.data, self.rival, self.progress = data, rival, silenced(progress)
        self.coded: dict[Array, Coded | None] = {}  # a trial of a whole array need not be repeated

    def choose_among(self, stretches: list[Stretch]) -> list[Array]:
        pools: dict[object, list[Stretch]] = {}
        for stretch in stretches:
            kind = stretch.layout.items, bool(stretch.layout.row)
            pools.setdefault(kind if stretch.size < MAX_POOLED else stretch.start, []).append(stretch)
        return [array for pool in pools.values() if (array := self.choose(pool))]

    def choose(self, stretches: list[Stretch]) -> Array | None:
        """Return `stretches`, which have the same fields, as an array if that pays."""
        total = sum(stretch.size for stretch in stretches)
        size = min(max(total // SAMPLE_SHARE, MIN_SAMPLE), MAX_SAMPLE)
        if len(stretches) == 1:
            stretches = [self._best_shape(stretches[0], size)]
        array = self._best_forms(stretches, size)
        is_minor, is_major = MINOR_ONE_IN * total < len(self.data), total >= MOST_OF_BLOCK * len(self.data)
        for wanted, win, loss in (
            (size, CLEAR_WIN, WIN if is_minor else CLEAR_LOSS),
            (GROWTH * size, WIN, 1 if is_major and total <= MAX_TRIED_WHOLE else WIN),
            (total, WIN, WIN),
        ):
            sample = _sample(stretches, wanted)
            own = self._length(array._replace(stretches=tuple(sample)))
            general = self.rival(b"".join(piece.cut(self.data) for piece in sample))
            if sample == stretches:  # only the rest of the block could still help the general method
                return array if own < (1 if is_major else WIN) * general else None
            if own < win * general:
                return array
            if own >= loss * general:
                break
        return None

    def _array(self, stretches: list[Stretch]) -> Array:
        records = b"".join(stretch.cut(self.data) for stretch in stretches)
        return Array(forms.fit(records, stretches[0].layout, self.progress), tuple(stretches))

    def _best_forms(self, stretches: list[Stretch], size: int) -> Array:
        exact, records = self._array(stretches), b"".join(stretch.cut(self.data) for stretch in stretches)
        if not (coarse := forms.fit_most(records, stretches[0].layout, exact.forms)):
            return exact
        sample = tuple(_sample(stretches, size))
        patched = Array(coarse, exact.stretches, is_patched=True)
        without, with_patches = (self._length(each._replace(stretches=sample)) for each in (exact, patched))
        # Odd values may crowd where the sample does not fall.
        return patched if with_patches < CLEAR_WIN * without else exact

    def _length(self, array: Array) -> int:
        coded = self.coded[array] = codec.encode(array, self.data, self.progress)
        return len(side.write([(array, coded[0])])) if coded else 2 * array.size

    def _best_shape(self, stretch: Stretch, size: int) -> Stretch:
        options = [
            Stretch.between(stretch.start, stretch.end, layout)
            for layout in shapes.variants(self.data, stretch)
        ]
        candidates = [option for option in dict.fromkeys(options) if option]
        if len(candidates) == 1:
            return candidates[0]
        pieces = _sample([max(candidates, key=lambda option: _row_size(option.layout))], size)

        def cost(option: Stretch) -> float:
            parts = (_part(option, piece.start, piece.size) for piece in pieces)
            array = self._array(list(parts))
            return self._length(array) / array.size * (SHAPE_WIN if option is candidates[0] else 1)

        return min(candidates, key=cost)


def _row_size(layout: Layout) -> int:
    return layout.record_size * max(layout.row, 1)


def _part(stretch: Stretch, start: int, size: int) -> Stretch:
    """Return about `size` bytes of whole records from about `start`."""
    unit = stretch.layout.record_size
    size = max(size // unit * unit, unit)
    start = min(start + (stretch.start - start) % unit, stretch.end - size)
    return Stretch(start, size, stretch.layout.within(size))


def _sample(stretches: list[Stretch], wanted: int) -> list[Stretch]:
    """Return pieces from all over that add up to `wanted` bytes, or to enough rows; or else everything."""
    total, layout = sum(stretch.size for stretch in stretches), stretches[0].layout
    if (
        len(stretches) > 1
    ):  # neighbours are often alike, and the general method would profit: keep them together
        count = max(len(stretches) * wanted // total, min(len(stretches), PIECES))
        first = (len(stretches) - count) // 2
        return stretches if 2 * count > len(stretches) else stretches[first : first + count]
    least = PIECE_ROWS * max(_row_size(layout), PIECE_ROWS * layout.record_size)
    count = min(max(wanted // least, 1), PIECES)
    size = max(wanted // count, least)
    if 2 * count * size > total:
        return stretches
    starts = (
        stretches[0].start + (total - size) * (2 * number + 1) // (2 * count) for number in range(count)
    )
    return [_part(stretches[0], start, size) for start in starts]
