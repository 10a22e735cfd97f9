"""docs/methods/textbook.md: exact binary context-tree weighting. Python's floats are binary64."""

from tests.reference.coder import Decoder, Known

S = 2.0**200


class Node:
    def __init__(self, counts):
        self.counts = list(counts)

    def estimate(self):
        n0, n1 = self.counts
        return (n1 + 0.5) / ((n0 + n1) + 1)


class Leaf(Node):
    def __init__(self, context):
        super().__init__([0, 0])
        self.context = context


class Fork(Node):
    def __init__(self, depth, context, below):
        """Part a new leaf for the context from the node `below`."""
        super().__init__(below.counts)
        self.depth = depth
        self.children = [below, Leaf(context)] if context >> depth & 1 else [Leaf(context), below]
        self.ratio, self.exponent = 1.0, 0
        if isinstance(below, Fork):
            m = 2.0 ** (below.depth - depth)
            self.set((below.ratio * m) / (below.ratio * (m - 1) + 1), min(below.exponent, 0))

    def set(self, r, e):
        if r > S * S or (e < 0 and r > 1 / S):
            r, e = r / S, e + 1
        elif r < 1 / (S * S) or (e > 0 and r < S):
            r, e = r * S, e - 1
        self.ratio, self.exponent = r, e


class Tree:
    def __init__(self, depth):
        self.depth = depth
        self.context = 0
        self.root = Leaf(0)

    def walk(self):
        forks, node = [], self.root
        while isinstance(node, Fork):
            forks.append(node)
            node = node.children[self.context >> node.depth & 1]
        return forks, node

    def find_leaf(self):
        """The forks from the root down, and the context's leaf, which is made if it is missing."""
        forks, leaf = self.walk()
        difference = leaf.context ^ self.context
        if not difference:
            return forks, leaf
        d = (difference & -difference).bit_length() - 1
        below = next((fork for fork in forks if fork.depth > d), leaf)
        parent = next((fork for fork in reversed(forks) if fork.depth < d), None)
        if parent:
            parent.children[self.context >> parent.depth & 1] = Fork(d, self.context, below)
        else:
            self.root = Fork(d, self.context, below)
        return self.walk()

    def next_bit(self, coder):
        forks, leaf = self.find_leaf()

        w, kept = leaf.estimate(), []
        for i, fork in reversed(list(enumerate(forks))):
            above = forks[i - 1].depth if i else -1
            odds = fork.ratio * (2.0 ** (fork.depth - above) - 1)
            own, child = fork.estimate(), w
            kept.append((fork, own, child))
            w = (odds * own + child) / (odds + 1)

        bit = coder.decode(min(max(int(w * 2**32), 1), 2**32 - 1))

        leaf.counts[bit] += 1
        for fork, own, child in kept:
            fork.counts[bit] += 1
            fork.set(fork.ratio * (own / child if bit else (1 - own) / (1 - child)), fork.exponent)
        self.context = (2 * self.context + bit) % 2**self.depth
        return bit


def bits_of(data):
    return [byte >> shift & 1 for byte in data for shift in range(8)]


def decode(depth, payload, size, dictionary):
    tree = Tree(depth)
    known = Known(bits_of(dictionary))
    for _ in range(8 * len(dictionary)):
        tree.next_bit(known)
    coder = Decoder(payload)
    return bytes(sum(tree.next_bit(coder) << shift for shift in range(8)) for _ in range(size))
