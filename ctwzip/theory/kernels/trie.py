"""Finding a node from its prefix and newest symbol: by the prefix's link, or else in a hash table."""

from typing import NamedTuple

import numpy as np

from ctwzip.native.jit import Array, kernel, prefetch
from ctwzip.theory.kernels.layout import LINKS, ROOT, START

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
TAG_BITS = 31
NUMBER_MASK = (1 << 32) - 1


class TrieArrays(NamedTuple):
    header: Array  # one record
    nodes: Array
    slots: Array  # a tag above a node's 32-bit number, or zero; a power of two of them, at most half full
    path: Array  # the nodes of the current context, from the root down
    next_path: Array  # those of its strings with the new symbol added; one longer, for the deepest count


@kernel
def tag_of(prefix: int, symbol: int) -> int:
    return int(np.int64(np.uint64(prefix << 32 | symbol) * GOLDEN_RATIO >> np.uint64(64 - TAG_BITS)))


@kernel
def home_of(tag: int, slots: Array) -> int:
    """Homes rise with their tags, so moving to a larger table goes through memory in order."""
    return tag * len(slots) >> TAG_BITS


@kernel
def slot_of(trie: TrieArrays, prefix: int, symbol: int) -> int:
    """Return the node's slot, or the free one where it belongs."""
    tag = tag_of(prefix, symbol)
    slot = home_of(tag, trie.slots)
    while trie.slots[slot]:
        if trie.slots[slot] >> 32 == tag:
            node = trie.nodes[trie.slots[slot] & NUMBER_MASK]
            if node.prefix == prefix and node.newest == symbol:
                break
        slot = (slot + 1) & (len(trie.slots) - 1)
    return slot


@kernel
def find(trie: TrieArrays, prefix: int, symbol: int) -> int:
    """Return the node, or ROOT if there is none."""
    linked: int = trie.nodes[prefix].links[symbol % LINKS]
    if linked == ROOT or trie.header[0].k < LINKS or trie.nodes[linked].newest == symbol:
        return linked
    return int(trie.slots[slot_of(trie, prefix, symbol)] & NUMBER_MASK)


@kernel
def add(trie: TrieArrays, prefix: int, symbol: int, parent: int) -> int:
    header, shorter = trie.header[0], trie.nodes[prefix]
    number: int = header.size
    header.size += 1
    if shorter.links[symbol % LINKS] == ROOT:
        shorter.links[symbol % LINKS] = number
    else:
        trie.slots[slot_of(trie, prefix, symbol)] = tag_of(prefix, symbol) << 32 | number
        header.hashed += 1
    node = trie.nodes[number]
    node.prefix, node.newest, node.parent, node.length = prefix, symbol, parent, shorter.length + 1
    node.oldest = symbol if prefix == ROOT else shorter.oldest
    node.odds, node.scale = header.prior_odds, header.prior_scale
    return number


@kernel
def has_room(trie: TrieArrays) -> bool:
    """Whether a whole new path would fit."""
    header = trie.header[0]
    needed = header.depth + 1
    return bool(header.size + needed <= len(trie.nodes) and 2 * (header.hashed + needed) <= len(trie.slots))


@kernel
def extend_path(trie: TrieArrays, symbol: int) -> None:
    """Fill `next_path`, adding the strings that are new."""
    for depth in range(trie.header[0].known + 1):
        node = find(trie, trie.path[depth], symbol)
        if node == ROOT:
            node = add(trie, trie.path[depth], symbol, trie.next_path[depth])
        trie.next_path[depth + 1] = node


@kernel
def advance(trie: TrieArrays) -> None:
    for depth in range(trie.header[0].known + 1):
        trie.path[depth] = trie.next_path[depth]


@kernel
def follow(trie: TrieArrays, symbol: int) -> None:
    """Move `path` on without adding a string. It then ends at the longest context that has occurred."""
    header = trie.header[0]
    header.known = min(header.known + 1, header.depth)
    for depth in range(header.known, 0, -1):
        trie.path[depth] = find(trie, trie.path[depth - 1], symbol)
        if trie.path[depth] == ROOT:
            header.known = depth - 1


@kernel
def add_strings(trie: TrieArrays, prefixes: Array, symbols: Array) -> int:
    """Add strings from a file while there is room. Return how many, or -1 at one that cannot come next."""
    header = trie.header[0]
    for index in range(len(prefixes)):
        if not has_room(trie):
            return index
        prefix, symbol = prefixes[index], symbols[index]
        if not (0 <= prefix < header.size and START <= symbol < header.k):
            return -1
        if symbol == START and prefix != ROOT and trie.nodes[prefix].newest != START:
            return -1
        parent = ROOT if prefix == ROOT else find(trie, trie.nodes[prefix].parent, symbol)
        is_orphan = prefix != ROOT and parent == ROOT
        if is_orphan or trie.nodes[prefix].length > header.depth or find(trie, prefix, symbol) != ROOT:
            return -1
        add(trie, prefix, symbol, parent)
    return len(prefixes)


@kernel
def look_ahead(trie: TrieArrays, symbol: int) -> None:
    """Start to fetch the nodes that `symbol` leads to from `next_path`: the deep ones are seldom in cache."""
    for depth in range(trie.header[0].known + 1):
        prefetch(trie.nodes, trie.nodes[trie.next_path[depth]].links[symbol % LINKS])


@kernel
def move_slots(old: Array, new: Array) -> int:
    for index in range(len(old)):
        if old[index]:
            slot = home_of(old[index] >> 32, new)
            while new[slot]:
                slot = (slot + 1) & (len(new) - 1)
            new[slot] = old[index]
    return 0
