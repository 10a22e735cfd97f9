"""What the kernels and their Python callers agree on. It imports neither numba nor numpy."""

from typing import NamedTuple

WINDOW = 1 << 15  # the furthest that a match reaches
MIN_MATCH, MAX_MATCH = 3, 258
SLACK = 16  # bytes that must follow a buffer's contents, because kernels read and write whole words

# What a stream is wrapped in. A resumed stream has nothing before it.
BARE, GZIP, ZLIB, ZIP = range(4)
SIGNATURE_BYTES = 33  # a signature is looked for only where this many bytes remain
CHANCE_BYTES, CHANCE_OUTPUT = 256, 4096  # a signature that occurs by chance leads to a fault within these

# How a search or an inflation ends. STARVED wants more input, FULL more room for output.
NOTHING, COMPLETE, STARVED, FULL, BROKEN = range(5)

# A script describes a stream in 32-bit words. Each block is a head, then its tokens; one last word holds
# the bits that fill the stream's last byte. These are the fields of a head:
FINAL, KIND, SIZE, PADDING = range(4)  # SIZE counts tokens, or a stored block's bytes
SHORT_HEAD = 4  # the fields below are there only in dynamic blocks
LITERAL_CODES, DISTANCE_CODES, RUN_CODES, RUN_COUNT, RUN_CODE_LENGTHS = range(4, 9)
RUNS = RUN_CODE_LENGTHS + 19
LONGEST_HEAD = RUNS + 320
STORED, FIXED, DYNAMIC = range(3)

TABLE_BYTES = 3 << 14
STATE_BYTES = 9 << 16


class Report(NamedTuple):
    """What the inflater found. Positions that end in `_bit` count bits from the start of the data."""

    wrapper: int
    signature: int  # where the wrapper starts, or where the search goes on if nothing was found
    start: int  # of the deflate stream
    stop_bit: int  # where the first element that was not read starts
    tail_bit: int  # where the last token or stored byte ends
    head_bit: int  # where the head of the block at `stop_bit` starts
    body_bit: int  # and where it ends; equal to `head_bit` between blocks
    stored_left: int  # bytes of that block still to come, if it is a stored one
    plain_size: int
    script_size: int  # in words
    match_bits: int  # bits that were spent on matches
    farthest: int  # of their distances


class Settings(NamedTuple):
    """How an encoder is thought to choose its tokens. The first four are zlib's terms."""

    good: int  # after a match this long, the search at the next byte gets a quarter of the tries
    lazy: int  # a match this long is taken at once; a greedy encoder hashes no longer match's inside
    nice: int  # a match this long ends the search
    tries: int
    greedy: int
    shortest: int  # match that is taken
    hash_width: int  # in bytes
    hash_bits: int
    reach: int  # the greatest distance
    first_hashed: int  # zlib never matches the stream's first byte
    block_tokens: int
    forgets_at_flush: int


class Standing(NamedTuple):
    """The first fields of the corrector's state, which Python sets and reads. The settings follow them."""

    decoding: int
    cut: int  # the stream goes on after these plain bytes
    size: int  # of the plain bytes
    max_misses: int  # a call returns early once there are this many
    position: int  # in the plain bytes
    misses: int  # tokens that were not predicted
    code_size: int
    output_bit: int


# What a call of the corrector returns.
GOING, DONE, INVALID = range(3)
