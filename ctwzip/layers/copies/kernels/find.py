"""Find copies: look anchors up, extend a hit both ways, and then follow its source across edits.

A *diagonal* is a place in a source minus the position in the block that it is copied to.
"""

from typing import NamedTuple

import numpy as np

from ctwzip.layers.copies.kernels.anchors import gather_anchors, insert, look_up, may_be_noise
from ctwzip.layers.copies.kernels.layout import (
    BATCH,
    DICTIONARY,
    LOOK_AHEAD,
    PARSE_BYTES,
    SOURCE_BITS,
    STRIPE,
    Search,
    Tables,
)
from ctwzip.layers.copies.kernels.structs import COPIES
from ctwzip.layers.copies.kernels.words import WORD, agree_backwards, agree_forwards, bytes_at
from ctwzip.native.jit import BYTES, LONGS, NUMBER, Entry, Struct, group, kernel, structs
from ctwzip.native.memory import load_word

# What copied bytes would cost otherwise: almost nothing if the model has SEEN them, as much as any
# new bytes if they are UNSEEN, and eight bits each if they are NOISE.
SEEN, UNSEEN, NOISE = range(3)
SHORTEST_UNSEEN, SHORTEST_NOISE = 32, 2
SHORTEST_SHIFTED = 4  # of the many shifts that are tried, some match fewer bytes by chance
# A copy from an earlier block makes a seek decode that block, so a chain of them must be worth it.
SHORTEST_UNSEEN_CHAIN, SHORTEST_NOISE_CHAIN = 4096, 64
CHAIN_GAP = 2048  # a copy that begins this near the last one's end belongs to its chain
NEW_DIAGONAL_COST = 6  # in bytes copied
LONGEST_EDIT, LONGEST_SHIFT = 256, 24  # beyond these, an anchor must find the source again
BYTES_PER_FAILED_CHAIN = 512  # bounds the time spent on chains that come to nothing
NOISE_SAMPLE, MAX_REPEATS_IN_NOISE = 128, 40  # uniform bytes have 27 on average

PARSES = structs(
    PARSE_BYTES,
    copied=np.int64,  # bytes
    borrows_from=np.int64,  # one more than the position of the first borrowed byte, or 0
    stripe=np.int64,  # the next to look at
    count=np.int64,  # of the copies found in this call
    free=np.int64,  # where the last copy ends
    following=np.int64,  # whether its source has yet to be tried again
    kind=np.int64,
    source=np.int64,
    diagonal=np.int64,
    hinted_source=np.int64,  # of the latest anchor that the last copy covered
    hinted_diagonal=np.int64,
    left_source=np.int64,  # that was copied from before the last copy's, up to `left_place`
    left_place=np.int64,
    rejected_to=np.int64,  # where the latest match that was too short ends
    next_chain=np.int64,  # the position from which another chain may be tried
)


class Match(NamedTuple):
    source: int
    diagonal: int
    start: int
    end: int


@kernel
def extend(search: Search, source: int, diagonal: int, position: int, free: int) -> Match:
    """Return the longest match through `position` that begins at or after `free`. It may be empty."""
    other, place = bytes_at(search.sources, source), position + diagonal
    if not 0 <= place < len(other) or (source == search.number and diagonal >= 0):
        return Match(source, diagonal, position, position)
    start = position - agree_backwards(search.data, position, other, place, position - free)
    return Match(source, diagonal, start, position + agree_forwards(search.data, position, other, place))


@kernel
def resume(search: Search, source: int, diagonal: int, free: int, shortest: int, shifts: int) -> Match:
    """Find the match that follows an edit at `free`. An edit may move the diagonal by up to `shifts`."""
    data, other = search.data, bytes_at(search.sources, source)
    mask, position = (1 << 8 * shortest) - 1 if shortest < WORD else -1, free
    while position < min(free + LONGEST_EDIT, len(data) - WORD):
        word, gap = load_word(data, position), position - free
        reach = shifts if gap & gap - 1 == 0 else 0  # shifts are tried at gaps of 0, 1, 2, 4, ...
        for attempt in range(2 * reach + 1):
            place = position + diagonal + (attempt >> 1 ^ -(attempt & 1))  # 0, -1, 1, -2, ...
            if 0 <= place <= len(other) - WORD and (load_word(other, place) ^ word) & mask == 0:
                match = extend(search, source, place - position, position, free)
                if match.end - match.start >= max(shortest, SHORTEST_SHIFTED if attempt else 0):
                    return match
        position += 1
    return Match(source, diagonal, free, free)


@kernel
def is_noise(search: Search, position: int) -> bool:
    start, seen, repeats = min(position, len(search.data) - NOISE_SAMPLE), search.seen_values, 0
    if start < 0:
        return False
    for value in range(256):
        seen[value] = 0
    for byte in search.data[start : start + NOISE_SAMPLE]:
        repeats, seen[byte] = repeats + seen[byte], 1
    return repeats <= MAX_REPEATS_IN_NOISE


@kernel
def kind_of_source(search: Search, parse: Struct, source: int, place: int) -> int:
    if source == search.number:
        return UNSEEN if parse.borrows_from and search.is_borrowed[np.uint64(place)] else SEEN
    return SEEN if source <= DICTIONARY else UNSEEN


@kernel
def shortest_of(search: Search, kind: int) -> int:
    return int(
        search.shortest_seen if kind == SEEN else SHORTEST_UNSEEN if kind == UNSEEN else SHORTEST_NOISE
    )


@kernel
def begins_chain(search: Search, parse: Struct, match: Match, kind: int) -> bool:
    """Whether the match and those that follow it across edits are long enough together."""
    total, wanted = match.end - match.start, SHORTEST_NOISE_CHAIN if kind == NOISE else SHORTEST_UNSEEN_CHAIN
    if total < wanted and match.end >= parse.next_chain:
        end = match.end
        while total < wanted and match.end > match.start:
            match = resume(
                search, match.source, match.diagonal, match.end, shortest_of(search, kind), LONGEST_SHIFT
            )
            total += match.end - match.start
        if total < wanted:
            parse.next_chain = max(end + BYTES_PER_FAILED_CHAIN, match.end)
    return total >= wanted


@kernel
def judge(search: Search, parse: Struct, match: Match, anchor: int) -> int:
    """Return the kind of a match that is worth a copy, or -1."""
    length = match.end - match.start
    noisy = may_be_noise(load_word(search.data, anchor)) and is_noise(search, match.start)
    kind = NOISE if noisy else kind_of_source(search, parse, match.source, anchor + match.diagonal)
    if kind == SEEN:
        return kind if length >= search.shortest_seen else -1
    is_near = match.source == search.number or match.source <= DICTIONARY
    goes_on = parse.free > 0 and parse.kind != SEEN and match.start - parse.free < CHAIN_GAP
    if (is_near or (goes_on and match.source == parse.source)) and length >= 2 * SHORTEST_UNSEEN:
        return kind
    return kind if begins_chain(search, parse, match, kind) else -1


@kernel
def mark_borrowed(search: Search, parse: Struct, match: Match) -> bool:
    """Note which of the match's bytes come from earlier blocks, and return whether any do."""
    marks, any_borrowed = search.is_borrowed, 0
    if match.source != search.number and match.source > DICTIONARY:
        parse.borrows_from = parse.borrows_from or match.start + 1
        marks[match.start : match.end] = 1
        return True
    if match.source == search.number and parse.borrows_from:
        for position in range(match.start, match.end):
            mark = marks[np.uint64(position)] = marks[np.uint64(position + match.diagonal)]
            any_borrowed |= mark
    return any_borrowed != 0


@kernel
def take(search: Search, parse: Struct, match: Match, kind: int) -> None:
    copy = search.copies[parse.count]
    copy.start, copy.length = match.start, match.end - match.start
    copy.source, copy.place = match.source, match.start + match.diagonal
    copy.note = not mark_borrowed(search, parse, match) and kind == SEEN and match.source == search.number
    if match.source != parse.source:
        parse.left_source, parse.left_place = parse.source, parse.free + parse.diagonal
    parse.source, parse.diagonal, parse.kind = match.source, match.diagonal, kind
    parse.count, parse.copied = parse.count + 1, parse.copied + copy.length
    parse.free, parse.following = match.end, True


@kernel
def follow(search: Search, parse: Struct) -> None:
    """Take the best of the ways in which the last copy may go on, if any does."""
    free, shortest = parse.free, shortest_of(search, parse.kind)
    if parse.kind == NOISE and not is_noise(search, free):
        parse.kind = kind_of_source(search, parse, parse.source, free + parse.diagonal - 1)
        shortest = shortest_of(search, parse.kind)
    best, best_gain = Match(0, 0, 0, 0), 0
    for way in range(4):
        source, diagonal = parse.source, parse.diagonal
        if way == 1:  # a later version may agree for longer
            source, diagonal = parse.hinted_source, parse.hinted_diagonal
        elif way == 2:  # the own bytes of a block go on where it borrowed
            source, diagonal = parse.left_source, parse.left_place - free
        elif way == 3:  # and in the next block, where they end
            source, diagonal = (source + 1) % (1 << SOURCE_BITS), -free
        if way == 0 or (way == 1 and (source, diagonal) != (parse.source, parse.diagonal)):
            match = resume(search, source, diagonal, free, shortest, 0 if way else LONGEST_SHIFT)
        else:
            match = extend(search, source, diagonal, free, free)
        gain = match.end - match.start - (NEW_DIAGONAL_COST + match.start - free if way else 0)
        if gain > best_gain and match.end - match.start >= shortest:
            best, best_gain = match, gain
    parse.following = False
    if best_gain:
        take(search, parse, best, parse.kind)


@kernel
def candidate(search: Search, parse: Struct, way: int, anchor: int, key: int) -> tuple[int, int]:
    """Return a source and a place there that may match the anchor. -1 is no source."""
    tables = search.tables
    if way == 0:
        return parse.source if 0 <= anchor - parse.free < CHAIN_GAP else -1, anchor + parse.diagonal
    if way == 1:
        return look_up(tables.dictionary, key) if len(tables.dictionary) else (-1, 0)
    if way == 2:
        return look_up(tables.window, key)
    return look_up(tables.borrowed, key) if parse.borrows_from else (-1, 0)


@kernel
def visit(search: Search, parse: Struct, anchor: int, key: int) -> None:
    """Take the longest match through an anchor that pays, and enter the anchor."""
    tables, best, best_kind = search.tables, Match(0, 0, 0, 0), -1
    is_open = anchor >= max(parse.free, parse.rejected_to)
    if is_open and load_word(search.data, anchor) == load_word(search.data, anchor + WORD):
        run = extend(search, search.number, -WORD, anchor + WORD, parse.free)
        if run.end - run.start >= search.shortest_seen:  # a run needs no other block, though many have one
            best, best_kind, is_open = run, SEEN, False
    for way in range(4):
        source, place = candidate(search, parse, way, anchor, key)
        if source >= 0 and is_open:
            match = extend(search, source, place - anchor, anchor, parse.free)
            if match.end - match.start >= max(best.end - best.start, WORD):
                kind = judge(search, parse, match, anchor)
                parse.rejected_to = max(parse.rejected_to, match.end)
                if kind >= 0:
                    best, best_kind = match, kind
        elif source >= 0:
            parse.hinted_source, parse.hinted_diagonal = source, place - anchor
    if best_kind >= 0:
        take(search, parse, best, best_kind)
    # Borrowed bytes will not stay in the window, and must not displace the anchors of their source.
    insert(tables.borrowed if parse.borrows_from else tables.window, key, search.number, anchor)


@kernel
def find(search: Search, stop: int) -> int:
    """Go on until `stop`, or until the list could overflow. Return the number of copies put into it."""
    parse, size = search.parse[0], len(search.data)
    parse.count = 0
    while parse.stripe < stop and parse.count + BATCH * STRIPE <= len(search.copies):
        count, parse.stripe = gather_anchors(search.data, parse.stripe, search.tables.window, search.anchors)
        is_last = parse.stripe >= size - LOOK_AHEAD
        for number in range(count + 1):
            position = search.anchors[2 * number] if number < count else size if is_last else parse.stripe
            while parse.following and parse.free <= position and parse.free < size:
                follow(search, parse)
            if number < count:
                visit(search, parse, position, search.anchors[2 * number + 1])
        if is_last:
            break
    return int(parse.count)


def finder() -> Entry:
    tables = group(Tables(LONGS, LONGS, LONGS))
    search = Search(BYTES, BYTES, NUMBER, LONGS, tables, NUMBER, PARSES, LONGS, BYTES, COPIES)
    return Entry(find, (group(search), NUMBER))
