"""Code a block, through the layers that pay and then its method.

It is a pure function, which any executor can run.
"""

from typing import NamedTuple

from ctwzip import layers, methods
from ctwzip.coding.varint import pack_varint
from ctwzip.container.records import Coding
from ctwzip.container.steps import COPIES, UNWRAPPING, Step
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError, CTWError
from ctwzip.layers.base import Split, hints_after
from ctwzip.layers.copies.dictionary import Extended
from ctwzip.native.chunked import Progress, silenced
from ctwzip.pipeline.block_decoder import Undecoded, decode_with
from ctwzip.pipeline.draft import Draft
from ctwzip.policy import methods as choice
from ctwzip.policy.layers import CHOOSERS
from ctwzip.policy.plan import Plan, recipe_for

_STEP_SIZE = 6  # about, in a header


class CodedBlock(NamedTuple):
    coding: Coding
    payload: bytes
    log_loss: float  # bits
    streams: int = 0  # of deflate, that were opened

    @property
    def cost(self) -> int:
        return len(self.payload) + _STEP_SIZE * len(self.coding.steps)


def encode_block(
    plan: Plan, draft: Draft, dictionary: Dictionary | None, verify: bool, progress: Progress | None = None
) -> CodedBlock:
    """Progress is counted in the draft's plain bytes."""
    coded, size = _encode(plan, draft, dictionary, progress), len(draft.original)
    if draft.closed is not None:
        coded = min(
            _encode(plan, draft.closed, dictionary, silenced(progress)), coded, key=lambda block: block.cost
        )
    if coded.cost > size and draft.sharing is None and dictionary is None:  # no block depends on its layers
        coded = CodedBlock(Coding(methods.STORED, 0, size, draft.checksum, None), draft.original, 8.0 * size)
    if verify:
        _verify(Undecoded(coded.coding, coded.payload, dictionary, 0), draft, progress)
    return coded


def _encode(plan: Plan, draft: Draft, dictionary: Dictionary | None, progress: Progress | None) -> CodedBlock:
    data, hints, steps, splits = draft.original, draft.hints, list[Step](), list[Split]()
    is_borrowing, copying = bool(draft.sharing and draft.sharing.reach), draft.copying

    def fits(method_memory: int, *more: Step) -> bool:
        return layers.memory_needed([*steps, *more], method_memory, is_borrowing) <= draft.memory

    made = {UNWRAPPING: draft.segments and (draft.segments, draft.plain), COPIES: copying}
    for layer in layers.LAYERS:
        if layer in CHOOSERS:
            made[layer] = CHOOSERS[layer](plan, data, hints, lambda step: fits(2 * step.size, step), progress)
        if made.get(layer) and (split := layers.layer_of(layer).split(data, made[layer], progress)):
            steps.append(Step(layer, len(data), len(split.rest), split.extent))
            splits.append(split._replace(rest=b"", taken=()))
            data, hints = split.rest, hints_after(hints, split.taken)

    primer = (
        Extended(dictionary, copying.streams).primer(copying.excerpt, copying.copies)
        if copying
        else dictionary
    )
    recipe = recipe_for(plan, len(data), len(draft.plain), copying, primer, dictionary, fits)
    recipe, code, log_loss = choice.encode(recipe, data, primer, progress, plan.level)
    name = None if dictionary is None else dictionary.id
    coding = Coding(*recipe, len(draft.original), draft.checksum, name, tuple(steps), draft.sharing)
    payload = b"".join(
        [*(part for split in splits for part in (pack_varint(len(split.side)), split.side)), code]
    )
    return CodedBlock(coding, payload, log_loss + sum(split.log_loss for split in splits), draft.streams)


def _verify(block: Undecoded, draft: Draft, progress: Progress | None) -> None:
    """Compare the bytes themselves.

    A CRC is blind to a change that a gzip member's own CRC, made anew, cancels.
    """
    try:
        data = decode_with(block, dict(enumerate(draft.sources)), progress)
    except CorruptError:
        data = None
    if data != draft.original:
        raise CTWError("verification failed: a block does not decode to its input")
