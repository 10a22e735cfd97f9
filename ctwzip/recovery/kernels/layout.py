"""What the kernels and their callers agree on."""

ORDER = 65535  # of the field's multiplicative group. Row i of the data has the point ORDER - i
VECTOR_SIZE = 64  # bytes. In memory, each shard is padded to a multiple of it
