"""The encoder's choice of a plan. A decoder needs none of this."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence

from ctwzip.methods.engine import survey, tree
from ctwzip.methods.engine.model import BINARY, DIGITS, PROSE, TEXT, WIDE_TEXT
from ctwzip.methods.engine.survey import histogram
from ctwzip.methods.forest import model, wording
from ctwzip.methods.forest.kernels.layout import MAX_PERIOD
from ctwzip.methods.forest.plan import Plan, Stretch
from ctwzip.methods.forest.run import Run
from ctwzip.methods.padding import histogram_without_padding
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import words, x86

TABLE = "table"
WINDOW = 4096
# Changing the model costs as much as coding this many windows of text with a model for other text.
# A window of binary data among text, or the reverse, costs BINARY_MISFIT of them.
CHANGE, BINARY_MISFIT = 12, 6
LINES_SURVEYED = 1 << 16
REGULAR_PERCENT = 70  # of the lines of line-structured data resemble the line a period before
LONGEST_TRIAL, TRIAL_TABLE_BITS = 32768, 23
SHORTEST_TRIED = 32768
QUICKER_PERCENT = 103  # of the size with the model for text, which is the slowest
TABLE_PERCENT = 115  # the same where words are few: there, what the network knows soon stops counting
DECISIONS_PER_TREE_BYTE = 200

_SEPARATORS = b",;:\t|"


def is_wordless(counts: list[int]) -> bool:
    return 12 * (sum(counts[ord("a") : ord("z") + 1]) + sum(counts[128:])) < sum(counts)


def _misfits(window: bytes) -> tuple[int, ...]:
    """Say how badly models for text, wide text, tables and binary data fit. Borderline cases fit both."""
    counts = histogram_without_padding(window)
    size, wide, small = sum(counts), sum(counts[128:]), sum(counts[ord("a") : ord("z") + 1])
    if 8 * size < len(window):
        return 0, 0, 0, 0
    if not survey.is_text(counts):
        return BINARY_MISFIT, BINARY_MISFIT, BINARY_MISFIT, 0
    if not counts[ord(" ")] + counts[ord("\n")]:  # it may as well be a bright part of a picture
        return 0, 0, 0, 0
    return is_wordless(counts) or 2 * wide > size, 50 * wide < size, 3 * (small + wide) > size, BINARY_MISFIT


def _cuts(data: bytes, progress: Progress | None) -> list[int]:
    """Return where the kind of data changes, and both ends: the cheapest path of models (Viterbi)."""
    costs, steps = [0] * 4, []
    for start in range(0, len(data), WINDOW):
        if progress and start % (1 << 20) == 0:
            progress(0)
        best = costs.index(min(costs))
        steps.append([kind if cost <= costs[best] + CHANGE else best for kind, cost in enumerate(costs)])
        kept = (min(cost, costs[best] + CHANGE) for cost in costs)
        costs = list(map(operator.add, kept, _misfits(data[start : start + WINDOW])))
    kind, cuts = costs.index(min(costs)), [len(data)]
    for number in reversed(range(len(steps))):
        if steps[number][kind] != kind:
            kind = steps[number][kind]
            cuts.append(number * WINDOW)
    return [0, *reversed(cuts)]


def _kind(data: bytes) -> tuple[str, int]:
    """Return the kind of data, and its record length."""
    counts = histogram_without_padding(data)
    if not (sum(counts) and survey.is_text(counts)):
        profile = survey.classify(data)
        return WIDE_TEXT if profile.kind == WIDE_TEXT else BINARY, profile.record_length
    kind = survey.kind_of_text(counts)
    if kind in (TEXT, PROSE) and words.standard().saving(data) < 0:  # many accents, and no English
        return WIDE_TEXT, 0
    return TABLE if kind == DIGITS or (kind == TEXT and is_wordless(counts)) else kind, 0


def line_period(data: bytes) -> int:
    """Return the number of lines in a record, or 0 if the data is not made of such records."""
    start = max(len(data) - LINES_SURVEYED, 0) // 2
    lines = data[start : start + LINES_SURVEYED].split(b"\n")[1:-1]
    # Lines are alike if they have the same length, or the same number of separators and several.
    separators = [len(line) - len(line.translate(None, _SEPARATORS)) for line in lines]
    shapes = [
        (len(line), count if count > 1 else -len(line)) for line, count in zip(lines, separators, strict=True)
    ]

    def alike(period: int) -> int:
        return sum(a[0] == b[0] or a[1] == b[1] for a, b in zip(shapes, shapes[period:], strict=False))

    best, most = 0, REGULAR_PERCENT * len(lines) // 100
    for period in range(1, MAX_PERIOD + 1):
        if (count := alike(period)) > most:
            best, most = period, count + len(lines) // 10
    return best


def own_tree(chosen: model.Model, counts: list[int]) -> bytes:
    """Design a tree for these counts, or return nothing if the model's own must stay or is about as good."""
    if chosen.network_path:
        return b""
    own = tree.design(counts, chosen.order, 0)
    with_own, with_model = (
        sum(counts[byte] * depth for byte, depth in tree.depths(written, chosen.order).items())
        for written in (own, chosen.tree)
    )
    return own if with_model - with_own > DECISIONS_PER_TREE_BYTE * len(own) else b""


def trial_part(data: bytes, longest: int = LONGEST_TRIAL) -> bytes:
    size = min(longest, len(data) // 8)
    start = (len(data) - size) // 2
    return data[start : start + size]


def later_half(length_of: Callable[[bytes], int], part: bytes) -> int:
    """Return what a part's second half costs. The first would flatter a model that starts well."""
    return length_of(part) - length_of(part[: len(part) // 2])


def trial(stretch: Stretch, part: bytes) -> int:
    own = own_tree(model.load(stretch.model), histogram(part))
    run = Run((stretch._replace(length=0, tree=own),), TRIAL_TABLE_BITS)

    def length_of(data: bytes) -> int:
        coded = run.encode(wording.shorten(run.stretches, Buffer.holding(data))[1])
        return len(coded[0]) if coded else len(data)

    return later_half(length_of, part)


def choose(family: str, data: bytes) -> Stretch:
    """Choose one model for all of the data."""
    kind, record_length = _kind(data)
    period = line_period(data) if kind in (TEXT, TABLE) else 0

    def using(kind: str) -> Stretch:
        name = f"{family}-{kind}"
        name = name if name in model.FAMILIES[family] else f"{family}-{TEXT}"
        return Stretch(name, len(data), record_length, period or 1)

    if len(data) < SHORTEST_TRIED or kind not in (TEXT, TABLE):
        return using(kind)
    # Words and digits mix in every way, so only coding a part tells.
    other = using(TABLE if period or kind == TABLE else PROSE)
    if other == using(TEXT):
        return other
    part, percent = trial_part(data), TABLE_PERCENT if kind == TABLE else QUICKER_PERCENT
    return other if 100 * trial(other, part) < percent * trial(using(TEXT), part) else using(TEXT)


def _merged(stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    for first, alike in itertools.groupby(stretches, lambda stretch: stretch._replace(length=0)):
        yield first._replace(length=sum(stretch.length for stretch in alike))


def divide(family: str, data: bytes, progress: Progress | None = None) -> list[Stretch]:
    """Give each stretch of the data its model."""
    stretches = []
    for start, end in itertools.pairwise(_cuts(data, progress)):
        stretches.append(choose(family, data[start:end]))
        if progress:
            progress(0)
    prose, text = f"{family}-{PROSE}", f"{family}-{TEXT}"
    if any(stretch.model == text for stretch in stretches):  # two models would each have to learn the words
        stretches = [each._replace(model=text) if each.model == prose else each for each in stretches]
    return list(_merged(stretches))


def fit(stretches: list[Stretch], residue: Buffer, sample: bytes) -> Plan:
    """Choose the filter and the trees for a residue after a dictionary's `sample`. Filter it in place."""
    has_binary = any(stretch.model.endswith(BINARY) for stretch in stretches)
    filters_calls = has_binary and not sample and x86.has_calls(residue)
    if filters_calls:
        x86.to_addresses(residue)
    plain = (stretch.model for stretch in stretches if not model.load(stretch.model).reads_codes)
    counts, start = {name: histogram(sample) for name in itertools.islice(plain, 1)}, 0
    for name, length, *_ in stretches:
        counts[name] = list(
            map(operator.add, counts.get(name, [0] * 256), histogram(residue.part(start, length)))
        )
        start += length
    trees = {name: own_tree(model.load(name), total) for name, total in counts.items()}
    *others, last = (stretch._replace(tree=trees[stretch.model]) for stretch in stretches)
    return Plan((*others, last._replace(length=0)), filters_calls)
