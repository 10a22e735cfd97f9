"""docs/methods/engine.md, "The decision tree"."""

from dataclasses import dataclass, field

from tests.reference.fields import require


def varint(fields):
    return fields.varint(longest=5, shortest_form=False)


@dataclass
class Inner:
    number: int
    children: list = field(default_factory=list)  # each an Inner, or a leaf's byte
    slot: int = 0
    cell: int = 0


class DecisionTree:
    def __init__(self, fields, order):
        present = read_present(fields, order)
        count = 2 * len(present) - 1
        packed = fields.integer((count + 7) // 8)
        self.shape = [packed >> i & 1 for i in range(count)]
        self.leaves = iter(present)
        self.inner_nodes = 0
        self.paths = {}  # the decisions that lead to each byte
        require(sum(self.shape) == len(present) - 1, "the tree has the wrong number of inner nodes")
        self.root = self.read_node(())
        require(not self.shape, "the tree ends early")
        self.group_into_slots()

    def read_node(self, path):
        require(len(path) <= 32, "the tree is too deep")
        if not self.shape.pop(0):
            byte = next(self.leaves)
            self.paths[byte] = path
            return byte
        node = Inner(self.inner_nodes)
        self.inner_nodes += 1
        node.children = [self.read_node((*path, bit)) for bit in (0, 1)]
        return node

    def group_into_slots(self):
        roots = [self.root]
        for slot, root in enumerate(roots):
            queue = [root]
            for cell, node in enumerate(queue, start=1):
                if cell <= 15:
                    node.slot, node.cell = slot, cell
                    queue += [child for child in node.children if isinstance(child, Inner)]
                else:
                    roots.append(node)


def read_present(fields, order):
    counts = []
    while sum(counts) < 256:
        counts.append(varint(fields))
    require(sum(counts) == 256 and all(counts[1:]), "the counts of the tree's bytes are wrong")
    is_present = [turn % 2 for turn, count in enumerate(counts) for _ in range(count)]
    present = [byte for byte, flag in zip(order, is_present, strict=True) if flag]
    require(len(present) >= 2, "the tree has fewer than two bytes")
    return present
