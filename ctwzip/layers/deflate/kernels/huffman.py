"""Huffman's code lengths, with ties and the limit on length settled as zlib and gzip settle them."""

from ctwzip.native.jit import Array, Struct, kernel

# A heap's entry is frequency << 20 | height << 10 | node. The node's number takes no part in comparisons.
ROOT = 1
NODE_BITS, HEIGHT_BITS = 10, 10
NODE_MASK, HEIGHT_MASK = (1 << NODE_BITS) - 1, (1 << HEIGHT_BITS) - 1


@kernel
def heap_entry(frequency: int, height: int, node: int) -> int:
    return (frequency << HEIGHT_BITS | height) << NODE_BITS | node


@kernel
def sift_down(heap: Array, size: int, at: int) -> None:
    """The heap's root is at 1. An entry stays above its equals, and of two equal children the right rises."""
    entry = heap[at]
    while 2 * at <= size:
        child = 2 * at
        child += child < size and heap[child + 1] >> NODE_BITS <= heap[child] >> NODE_BITS
        if entry >> NODE_BITS <= heap[child] >> NODE_BITS:
            break
        heap[at], at = heap[child], child
    heap[at] = entry


@kernel
def fill_heap(heap: Array, frequencies: Array) -> int:
    """Enter the symbols that occur, and others until there are two. Return their number."""
    size, highest = 0, -1
    for symbol in range(len(frequencies)):
        if frequencies[symbol]:
            size, highest = size + 1, symbol
            heap[size] = heap_entry(frequencies[symbol], 0, symbol)
    while size < 2:
        symbol = highest + 1 if highest < 2 else 0
        size, highest = size + 1, max(highest, symbol)
        heap[size] = heap_entry(1, 0, symbol)
    for at in range(size // 2, 0, -1):
        sift_down(heap, size, at)
    return size


@kernel
def merge_nodes(state: Struct, size: int, node: int) -> int:
    """Join the two rarest nodes into `node`, and so on up to the root. List the others as they are taken."""
    heap, taken = state.heap, 0
    while size > 1:
        first, heap[1], size = heap[1], heap[size], size - 1
        sift_down(heap, size, ROOT)
        second, frequency, height = heap[1], 0, 0
        for entry in (first, second):
            state.merged[taken], state.parents[entry & NODE_MASK], taken = entry & NODE_MASK, node, taken + 1
            frequency += entry >> (NODE_BITS + HEIGHT_BITS)
            height = max(height, (entry >> NODE_BITS & HEIGHT_MASK) + 1)
        heap[1] = heap_entry(frequency, height, node)
        sift_down(heap, size, ROOT)
        state.depths[node], node = 0, node + 1
    return taken


@kernel
def guess_lengths(state: Struct, frequencies: Array, longest: int, lengths: Array) -> int:
    """Fill `lengths`, and return how many there are up to the last that is not zero."""
    symbols, per_length = len(frequencies), state.per_length
    taken = merge_nodes(state, fill_heap(state.heap, frequencies), symbols)
    for symbol in range(symbols):
        lengths[symbol] = 0
    for length in range(longest + 1):
        per_length[length] = 0
    too_deep, used = 0, 0
    for index in range(taken - 1, -1, -1):
        node = state.merged[index]
        depth = state.depths[state.parents[node]] + 1
        state.depths[node], too_deep = min(depth, longest), too_deep + (depth > longest)
        if node < symbols:
            lengths[node], used = state.depths[node], max(used, node + 1)
            per_length[lengths[node]] += 1
    if too_deep == 0:
        return used
    for _ in range(too_deep // 2):  # a leaf moves one down, and one of the deepest becomes its sibling
        length = longest - 1
        while per_length[length] == 0:
            length -= 1
        per_length[length] -= 1
        per_length[length + 1] += 2
        per_length[longest] -= 1
    length = longest
    for node in state.merged[:taken]:  # the rarest symbols get the longest codes
        if node < symbols:
            while per_length[length] == 0:
                length -= 1
            lengths[node] = length
            per_length[length] -= 1
    return used
