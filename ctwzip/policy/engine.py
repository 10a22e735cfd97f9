"""How the engine models a block: which model, which decision tree, and whether in word codes."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from ctwzip.dictionary import Dictionary, remembered
from ctwzip.methods import DEFAULT, FAST, STRONG, WORDS, Encoded
from ctwzip.methods.engine.kernels.layout import MAX_SUBSTREAMS
from ctwzip.methods.engine.method import Engine
from ctwzip.methods.engine.model import BINARY, DIGITS, NUMBERS, PROSE, TEXT, Model
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.run import EngineRun
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.run import table_bits_for
from ctwzip.methods.words import method as words_method
from ctwzip.native import Buffer
from ctwzip.native.chunked import Meter, Progress
from ctwzip.policy import kinds, sorting
from ctwzip.transforms import words, x86
from ctwzip.transforms.histogram import histogram
from ctwzip.transforms.repeats import MEDIA, NOISE, Division

SHORTEST_COPIES = {
    FAST: 64,
    DEFAULT: 512,
    STRONG: 1024,
    WORDS: 384,
}  # a shorter repeat costs less when modelled
COPIED_ONE_IN = 10  # of the bytes; from there on, short copies are dense
LARGEST_RECORD = 1 << 16  # a block up to this size is modelled as its dictionary is, which is primed once
SHORTEST_IN_SUBSTREAMS = 1 << 20  # they hide the wait for memory, and cost a few percent in size
LEAST_MEDIA_PERCENT = 10  # less takes little time, and is more likely a table of constants
SHORTEST_WITH_OWN_TREE = 8192
LONGEST_TRIAL, TRIAL_TABLE_BITS = 32768, 22
SAVED_PERCENT = 20  # of a text, by word codes; with fewer known words, the models for letters do as well
# The model for prose has half the lanes. It is for long running text, where that costs least and saves most.
SHORTEST_PROSE, PROSE_PERCENT = 1 << 19, 40  # bytes of codes, and the share of them that stand for words


def is_record(data: bytes, dictionary: Dictionary | None) -> bool:
    return bool(dictionary and dictionary.data) and len(data) <= LARGEST_RECORD


def encode(
    engine: Engine,
    most_bits: int,
    data: bytes,
    dictionary: Dictionary | None,
    progress: Progress | None,
    is_quick: bool = True,
) -> Encoded | None:
    """Unless `is_quick`, word codes get the model for text even if they are prose."""
    sample = dictionary.data if dictionary else b""
    if dictionary and is_record(data, dictionary):
        profile = remembered(
            dictionary,
            engine,
            lambda: choose_by_trial(engine, classify(engine, sample), Buffer.holding(sample)),
        )
    else:
        profile = classify(engine, data) if is_quick else Profile(TEXT)
    division = divide(engine, data, profile)
    if progress:
        progress(len(data) - len(division.residue))
    residue = division.residue
    if len(residue) and not is_record(data, dictionary):
        profile = choose_by_trial(engine, profile, residue)
        if engine.method == FAST and len(residue) >= SHORTEST_IN_SUBSTREAMS:
            profile = profile._replace(substreams=MAX_SUBSTREAMS)
        profile = fit(engine.model_for(profile.kind), profile, residue, sample)
    bits = table_bits_for(engine.shape.lanes, len(sample) + len(residue), most_bits)
    return engine.encode(bits, division, profile, dictionary, progress)


def classify(engine: Engine, data: bytes) -> Profile:
    if engine.method != WORDS:
        return Profile(*kinds.classify(data))
    is_prose = len(data) >= SHORTEST_PROSE and 100 * sum(histogram(data)[128:]) > PROSE_PERCENT * len(data)
    return Profile(PROSE if is_prose else TEXT)


def divide(engine: Engine, data: bytes, profile: Profile) -> Division:
    # The lines of a log have long parts in common, which the model predicts for less than a copy costs.
    shortest = SHORTEST_COPIES[engine.method] * (2 if profile.kind == DIGITS else 1)
    has_media = engine.method != STRONG and kinds.percent_of_media(data) >= LEAST_MEDIA_PERCENT
    divided = functools.partial(
        Division, data, record_length=profile.record_length, flat_percent=MEDIA if has_media else NOISE
    )
    return divided(shortest) if engine.method == FAST else sparing_logs(data, divided, shortest)


def sparing_logs(data: bytes, divided: Callable[[int], Division], shortest_copy: int) -> Division:
    """Where short copies are dense, the data may be a log, whose repeats a model predicts for less."""
    division = divided(shortest_copy)
    is_dense = COPIED_ONE_IN * division.size_of_copies(sorting.SHORTEST_COPY_IN_LOGS) > len(data)
    if is_dense and sorting.is_log(data):
        return divided(sorting.SHORTEST_COPY_IN_LOGS)
    return division


def choose_by_trial(engine: Engine, profile: Profile, residue: Buffer) -> Profile:
    """Records may hold measurements, and digits may stand among words. Only coding a part tells."""
    if profile.kind == BINARY and profile.record_length:
        alternative = NUMBERS
    elif profile.kind == DIGITS:
        alternative = TEXT
    else:
        return profile
    size, unit = min(LONGEST_TRIAL, len(residue) // 8), profile.record_length or 1
    part = residue.part((len(residue) - size) // 2 // unit * unit, size)

    def length(candidate: Profile) -> int:
        code = EngineRun(engine.model_for(candidate.kind), candidate, TRIAL_TABLE_BITS).encode(part)
        return len(code.data) if code else size

    return min(profile, profile._replace(kind=alternative), key=length)


def own_tree(model: Any, counts: list[int], alignment: int, decisions_per_byte: int) -> bytes:
    """Design a tree for these counts, or return nothing unless each of its bytes saves so many decisions."""
    own = tree.design(counts, model.order, alignment)
    with_own, with_model = (
        sum(counts[byte] * depth for byte, depth in tree.depths(written, model.order).items())
        for written in (own, model.tree)
    )
    return own if with_model - with_own > decisions_per_byte * len(own) else b""


def fit(model: Model, profile: Profile, residue: Buffer, sample: bytes) -> Profile:
    """Choose the filter and the tree for a residue after a dictionary's `sample`. Filter it in place."""
    if profile.kind == BINARY and not sample and x86.has_calls(residue):
        x86.to_addresses(residue)
        profile = profile._replace(filters_calls=True)
    counts = list(map(operator.add, histogram(residue), histogram(sample)))
    if sum(counts) < SHORTEST_WITH_OWN_TREE:
        return profile
    return profile._replace(
        tree=own_tree(model, counts, model.spec["alignment"], model.spec["decisions_per_tree_byte"])
    )


def in_codes(data: bytes, dictionary: Dictionary | None = None) -> bytes | None:
    """Return the word codes, unless the data is no text or has too few known words."""
    if dictionary and is_record(data, dictionary):  # which goes the way of its dictionary
        if not remembered(dictionary, "is English", lambda: bool(in_codes(dictionary.data))):
            return None
        coded = words.standard().shorten(data)
        return bytes(coded.view) if len(coded) <= len(data) else None
    counts = kinds.histogram_without_padding(data)
    if not (sum(counts) and kinds.is_text(counts) and kinds.kind_of_text(counts) in words_method.KINDS):
        return None
    coded = words.standard().shorten(data)
    return bytes(coded.view) if 100 * (len(data) - len(coded)) >= SAVED_PERCENT * sum(counts) else None


def encode_codes(
    most_bits: int,
    size: int,
    codes: bytes,
    dictionary: Dictionary | None,
    progress: Progress | None,
    is_quick: bool,
) -> Encoded | None:
    meter = Meter(progress, size, len(codes))
    encoded = encode(
        words_method.ENGINE, most_bits, codes, words.in_word_codes(dictionary), meter.advance, is_quick
    )
    return encoded and words_method.METHODS[WORDS].encode(size, size - len(codes), encoded)
