"""Choose which of a block's copies to make. A model does better with some repeats left in."""

import math

from ctwzip.layers.copies.finder import Finder
from ctwzip.layers.copies.listing import CopyList
from ctwzip.methods import Context, Dictionary
from ctwzip.pipeline.block import priming
from ctwzip.pipeline.block.draft import Draft
from ctwzip.pipeline.block.payload import Sections
from ctwzip.policy.plan import Plan

_ALWAYS_COPIED = 4096  # bytes; a method has its own means for a shorter repeat, and knows its records
_MAX_PERCENT_OF_BLOCK = 125  # that a method is given for the sake of that


def take_out_copies(plan: Plan, draft: Draft, context: Context) -> tuple[Draft, bytes, Sections, Context]:
    """Return the draft with its final copies, the new bytes, the sections so far, and the context."""
    plain, dictionary = draft.plain, context.dictionary
    copies = search(plain, plan.shortest_copy, dictionary) if draft.copies is None else draft.copies
    if copies:
        copies = copies.without(_left_to_models(plan, plain, copies, context))
    if copies and plan.models_arrays and not _keep_records_whole(plain, copies, context):
        context = Context(dictionary)
    excerpt = priming.choose_excerpt(dictionary, copies, len(plain)) if dictionary else None
    sections = Sections(draft.segments, excerpt)
    if copies:
        sizes = [len(plain), len(dictionary.data) if dictionary else 0, *(link.size for link in draft.links)]
        sections, plain = (
            sections._replace(links=draft.links, copies=copies.pack(sizes)),
            copies.new_bytes(plain),
        )
    context = context._replace(dictionary=priming.primer_of(dictionary, excerpt, copies))
    return draft._replace(copies=copies), plain, sections, context


def search(plain: bytes, shortest: int, dictionary: Dictionary | None) -> CopyList:
    """Find the copies of a block that has no window."""
    if not shortest:
        return CopyList()
    finder: Finder[None] = Finder(len(plain), len(plain), shortest, priming.indexed(dictionary))
    finder.search(plain)
    return finder.close(plain).copies


def _left_to_models(plan: Plan, plain: bytes, copies: CopyList, context: Context) -> set[int]:
    lengths = copies.lengths
    short = {number for number in copies.dispensable() if lengths[number] < _ALWAYS_COPIED}
    new_size = len(plain) - sum(lengths) + sum(lengths[number] for number in short)
    if 100 * new_size <= _MAX_PERCENT_OF_BLOCK * plan.block_size:
        return short
    if not plan.models_arrays:
        return set()
    from ctwzip.layers import arrays

    return {
        number
        for array in arrays.declared(plain, context)
        for number in copies.within(array)
        if number in short
    }


def _keep_records_whole(plain: bytes, copies: CopyList, context: Context) -> bool:
    """Shorten copies to whole records, so that columns stay aligned. Return whether all of them are."""
    if context.item_type is None:
        from ctwzip.methods.engine.survey import classify

        unit = (classify(plain).record_length if any(copies.notes) else 0) or 1
    else:
        item_size = int("".join(filter(str.isdigit, context.item_type.partition("[")[0])) or 1)
        unit = item_size * (context.shape[-1] if len(context.shape) > 1 else 1) or 1
        unit = unit if 2 * unit <= _ALWAYS_COPIED * item_size else item_size
    lengths = copies.lengths
    for number in copies.dispensable() if unit > 1 else ():
        if lengths[number] > unit:
            lengths[number] -= lengths[number] % unit
    return math.gcd(*lengths) % unit == 0
