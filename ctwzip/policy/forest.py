"""How the forest models a block: where its passages end, and which model each gets."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence

from ctwzip.dictionary import Dictionary, remembered
from ctwzip.methods import BEST, EXTREME, LINES, Encoded
from ctwzip.methods.engine.model import BINARY, DIGITS, PROSE, TEXT, WIDE_TEXT
from ctwzip.methods.forest import model, wording
from ctwzip.methods.forest.method import Forest
from ctwzip.methods.forest.run import ForestRun
from ctwzip.methods.forest.schedule import Passage, Schedule
from ctwzip.methods.shared.run import LARGEST_KEPT_TABLE_BITS
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.policy import engine, kinds
from ctwzip.policy.kinds import histogram_without_padding, is_wordless, line_period
from ctwzip.transforms import words, x86
from ctwzip.transforms.histogram import histogram
from ctwzip.transforms.repeats import Division

SHORTEST_COPIES = {LINES: 1024, BEST: 1024, EXTREME: 4096}  # a shorter repeat costs less when modelled
LARGEST_KEPT_SAMPLE = 1 << 18  # up to this size, a dictionary's records get a table that can be kept primed
TABLE = "table"
WINDOW = 4096
# Changing the model costs as much as coding this many windows of text with a model for other text.
# A window of binary data among text, or the reverse, costs BINARY_MISFIT of them.
CHANGE, BINARY_MISFIT = 12, 6
LONGEST_TRIAL, TRIAL_TABLE_BITS = 32768, 23
SHORTEST_TRIED = 32768
QUICKER_PERCENT = 103  # of the size with the model for text, which is the slowest
TABLE_PERCENT = 115  # the same where words are few: there, what the network knows soon stops counting
DECISIONS_PER_TREE_BYTE = 200


def encode(
    forest: Forest,
    most_bits: int,
    data: bytes,
    dictionary: Dictionary | None,
    progress: Progress | None,
    is_worth: Callable[[Passage, bytes], bool] = lambda *_: True,
) -> Encoded | None:
    """Return None too if the block is of one kind, and `is_worth` turns the model for that down."""
    sample, is_record = dictionary.data if dictionary else b"", engine.is_record(data, dictionary)
    divided = functools.partial(Division, data, record_length=kinds.classify(data)[1])
    division = engine.sparing_logs(data, divided, SHORTEST_COPIES[forest.method])
    if not len(division.residue):
        return None

    def passages_of(text: bytes) -> list[Passage]:
        passages = [choose(forest.family, text)] if is_record else divide(forest.family, text, progress)
        return passages if len(passages) > 1 or is_worth(passages[0], text) else []

    if dictionary and is_record:
        passages = remembered(dictionary, forest, lambda: passages_of(sample))
        schedule = Schedule(tuple(passage._replace(length=0) for passage in passages))
        most_bits = (
            min(most_bits, LARGEST_KEPT_TABLE_BITS) if len(sample) <= LARGEST_KEPT_SAMPLE else most_bits
        )
    elif passages := passages_of(bytes(division.residue.view)):
        schedule = fit(passages, division.residue, sample)
    if not passages:
        return None
    if progress:
        progress(len(data) - len(division.residue))
    return forest.encode(most_bits, division, schedule, dictionary, progress)


def _misfits(window: bytes) -> tuple[int, ...]:
    """Say how badly models for text, wide text, tables and binary data fit. Borderline cases fit both."""
    counts = histogram_without_padding(window)
    size, wide, small = sum(counts), sum(counts[128:]), sum(counts[ord("a") : ord("z") + 1])
    if 8 * size < len(window):
        return 0, 0, 0, 0
    if not kinds.is_text(counts):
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
    if not (sum(counts) and kinds.is_text(counts)):
        kind, record_length = kinds.classify(data)
        return WIDE_TEXT if kind == WIDE_TEXT else BINARY, record_length
    kind = kinds.kind_of_text(counts)
    if kind in (TEXT, PROSE) and words.standard().saving(data) < 0:  # many accents, and no English
        return WIDE_TEXT, 0
    return TABLE if kind == DIGITS or (kind == TEXT and is_wordless(counts)) else kind, 0


def own_tree(chosen: model.Model, counts: list[int]) -> bytes:
    """A network knows one tree only."""
    return b"" if chosen.network_path else engine.own_tree(chosen, counts, 0, DECISIONS_PER_TREE_BYTE)


def trial_part(data: bytes, longest: int = LONGEST_TRIAL) -> bytes:
    size = min(longest, len(data) // 8)
    start = (len(data) - size) // 2
    return data[start : start + size]


def later_half(length_of: Callable[[bytes], int], part: bytes) -> int:
    """Return what a part's second half costs. The first would flatter a model that starts well."""
    return length_of(part) - length_of(part[: len(part) // 2])


def trial(passage: Passage, part: bytes) -> int:
    own = own_tree(model.load(passage.model), histogram(part))
    run = ForestRun((passage._replace(length=0, tree=own),), TRIAL_TABLE_BITS)

    def length_of(data: bytes) -> int:
        coded = run.encode(wording.shorten(run.passages, Buffer.holding(data))[1])
        return len(coded.data) if coded else len(data)

    return later_half(length_of, part)


def choose(family: str, data: bytes) -> Passage:
    """Choose one model for all of the data."""
    kind, record_length = _kind(data)
    period = line_period(data) if kind in (TEXT, TABLE) else 0

    def using(kind: str) -> Passage:
        name = f"{family}-{kind}"
        name = name if name in model.FAMILIES[family] else f"{family}-{TEXT}"
        return Passage(name, len(data), record_length, period or 1)

    if len(data) < SHORTEST_TRIED or kind not in (TEXT, TABLE):
        return using(kind)
    # Words and digits mix in every way, so only coding a part tells.
    other = using(TABLE if period or kind == TABLE else PROSE)
    if other == using(TEXT):
        return other
    part, percent = trial_part(data), TABLE_PERCENT if kind == TABLE else QUICKER_PERCENT
    return other if 100 * trial(other, part) < percent * trial(using(TEXT), part) else using(TEXT)


def _merged(passages: Sequence[Passage]) -> Iterator[Passage]:
    for first, alike in itertools.groupby(passages, lambda passage: passage._replace(length=0)):
        yield first._replace(length=sum(passage.length for passage in alike))


def divide(family: str, data: bytes, progress: Progress | None = None) -> list[Passage]:
    """Give each passage of the data its model."""
    if len(names := model.FAMILIES[family]) == 1:
        return [Passage(names[0], len(data), 0, line_period(data) or 1)]
    passages = []
    for start, end in itertools.pairwise(_cuts(data, progress)):
        passages.append(choose(family, data[start:end]))
        if progress:
            progress(0)
    prose, text = f"{family}-{PROSE}", f"{family}-{TEXT}"
    if any(passage.model == text for passage in passages):  # two models would each have to learn the words
        passages = [each._replace(model=text) if each.model == prose else each for each in passages]
    return list(_merged(passages))


def fit(passages: list[Passage], residue: Buffer, sample: bytes) -> Schedule:
    """Choose the filter and the trees for a residue after a dictionary's `sample`. Filter it in place."""
    has_binary = any(passage.model.endswith(BINARY) for passage in passages)
    filters_calls = has_binary and not sample and x86.has_calls(residue)
    if filters_calls:
        x86.to_addresses(residue)
    plain = (passage.model for passage in passages if not model.load(passage.model).reads_codes)
    counts, start = {name: histogram(sample) for name in itertools.islice(plain, 1)}, 0
    for name, length, *_ in passages:
        counts[name] = list(
            map(operator.add, counts.get(name, [0] * 256), histogram(residue.part(start, length)))
        )
        start += length
    trees = {name: own_tree(model.load(name), total) for name, total in counts.items()}
    *others, last = (passage._replace(tree=trees[passage.model]) for passage in passages)
    return Schedule((*others, last._replace(length=0)), filters_calls)
