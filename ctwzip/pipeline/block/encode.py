"""Code a block: through the layers that pay, and then its method."""

from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.records import Coding
from ctwzip.errors import CorruptError, CTWError
from ctwzip.methods import MAX_PRIMER_SIZE, Context, Progress, Recipe
from ctwzip.native.chunked import silenced
from ctwzip.pipeline.block import payload
from ctwzip.pipeline.block.decode import Undecoded, decode_with
from ctwzip.pipeline.block.draft import Draft
from ctwzip.policy.plan import Plan

_SHORTEST_SEARCHED = 256  # in less, copies would rarely make up for their header
_LAYERS_HEADER_SIZE = 10  # about
_SLOWDOWN_OF_BEST = 3


class CodedBlock(NamedTuple):
    coding: Coding
    payload: bytes
    log_loss: float  # bits
    streams: int = 0  # of deflate, that were opened

    @property
    def cost(self) -> int:
        return len(self.payload) + _LAYERS_HEADER_SIZE * (self.coding.layers is not None)


def encode_block(
    plan: Plan, draft: Draft, context: Context, verify: bool, progress: Progress | None = None
) -> CodedBlock:
    """Progress is counted in the draft's plain bytes."""
    coded = _encode(plan, draft, context, progress)
    if draft.sharing is None:  # nothing depends on its plain bytes, so it may do without its layers
        if draft.closed is not None:
            closed = _encode(plan, Draft.of(draft.closed), context, silenced(progress))
            coded = min(closed, coded, key=lambda block: block.cost)
        elif coded.cost > draft.size == len(draft.plain) and not (draft.segments or context.dictionary):
            coded = CodedBlock(
                Coding(methods.STORED, 0, draft.size, draft.checksum, None), draft.plain, 8.0 * draft.size
            )
    if verify:
        _verify(coded, draft, context, progress)
    return coded


def _encode(plan: Plan, draft: Draft, context: Context, progress: Progress | None) -> CodedBlock:
    dictionary, new, sections = context.dictionary, draft.plain, payload.Sections(draft.segments)
    if draft.segments:
        context = Context(dictionary)  # the plain bytes are not the caller's array
    is_large = dictionary is not None and len(dictionary.data) > MAX_PRIMER_SIZE
    if (
        is_large
        or draft.copies
        or (plan.shortest_copy and draft.copies is None and len(new) >= _SHORTEST_SEARCHED)
    ):
        from ctwzip.pipeline.block.copying import take_out_copies

        draft, new, sections, context = take_out_copies(plan, draft, context)
    if progress:
        progress(len(draft.plain) - len(new))
    log_loss = 8.0 * len(sections.copies)
    if plan.models_arrays:
        from ctwzip.layers import arrays

        def rival(sample: bytes) -> int:
            return len(methods.encode(plan.recipe, sample, progress=silenced(progress)).payload)

        if split := arrays.split(new, context, rival, progress):
            new, sections, log_loss = (
                split.rest,
                sections._replace(arrays=split.side),
                log_loss + split.log_loss,
            )
    recipe, code, loss = methods.encode(
        _recipe_for(plan, draft, sections, len(new), context), new, context, progress
    )
    name = None if dictionary is None else dictionary.id
    coding = Coding(*recipe, draft.size, draft.checksum, name, draft.layers(sections.parts))
    return CodedBlock(coding, payload.pack(sections._replace(code=code)), log_loss + loss, draft.streams)


def _recipe_for(plan: Plan, draft: Draft, sections: payload.Sections, size: int, context: Context) -> Recipe:
    """A patch leaves so little to model that a stronger method takes no longer than the level promises."""
    is_patch = sections.excerpt is not None and sections.excerpt.longest_gap
    modelled = size + (len(context.dictionary.data) if context.dictionary else 0)
    if is_patch and plan.recipe.method == methods.LINES and _SLOWDOWN_OF_BEST * modelled <= len(draft.plain):
        return plan.recipe._replace(method=methods.BEST)
    return plan.recipe


def _verify(coded: CodedBlock, draft: Draft, context: Context, progress: Progress | None) -> None:
    block = Undecoded(coded.coding, coded.payload, context.dictionary, 0)
    try:
        data = decode_with(block, dict(enumerate(draft.sources)), progress)
    except CorruptError:
        data = None
    # Each opened segment has been restored and compared already, and decoding has checked the whole.
    if data is None or (not draft.segments and data != draft.plain):
        raise CTWError("verification failed: a block does not decode to its input")
