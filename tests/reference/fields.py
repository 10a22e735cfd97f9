"""Reading the fields of a record or a payload."""


def require(condition, rule):
    if not condition:
        raise ValueError(rule)


class Fields:
    """Bytes, taken from the front."""

    def __init__(self, data):
        self.data = data
        self.position = 0

    @property
    def left(self):
        return len(self.data) - self.position

    def take(self, count):
        require(count <= self.left, "a field passes the end")
        self.position += count
        return self.data[self.position - count : self.position]

    def rest(self):
        return self.take(self.left)

    def integer(self, size):
        return int.from_bytes(self.take(size), "little")

    def short(self):
        """A varint within a payload."""
        return self.varint(longest=5, shortest_form=False)

    def number(self):
        """As the tables of layers have them."""
        return self.varint(longest=9, shortest_form=False)

    def table(self, count, width):
        require(count <= 2**15, "a table is too long")
        return [[self.number() for _ in range(width)] for _ in range(count)]

    def varint(self, longest, shortest_form):
        value = 0
        for place in range(longest):
            byte = self.integer(1)
            value |= (byte & 127) << 7 * place
            if byte < 128:
                require(byte or not place or not shortest_form, "a varint is not in its shortest form")
                return value
        raise ValueError("a varint is too long")
