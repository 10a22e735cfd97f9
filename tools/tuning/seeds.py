"""The models that tuning starts from: contexts chosen by reasoning, and round numbers."""

from typing import Any, TypeAlias

from ctwzip.methods.engine import model
from ctwzip.methods.engine.kernels.layout import HISTORY_STATES
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.models import WEIGHT_UNIT

Spec: TypeAlias = dict[str, Any]

# Like bytes are neighbours: white space, punctuation, digits, then letters by how they sound.
LETTERS = b"aeoiuy" + b"hlrn" + b"dts" + b"mwfcpbg" + b"kvjxqz"
PRINTABLE = b" \n\r\t,.;:!?\"')]}>([{<-_/=*+&|#$%@\\^`~0123456789" + LETTERS.upper() + LETTERS
TEXT_ORDER = bytes(byte for byte in range(128) if byte not in PRINTABLE) + PRINTABLE + bytes(range(128, 256))

# A tree is its terms from the root down, each `feature:mask`.
ORDERS_1_TO_4 = "recent:ff recent:ff00 recent:ff0000 recent:ff000000"
ORDERS_0_TO_4 = f"none:0 {ORDERS_1_TO_4}"
WORDS = "word:ffffffff last_word:ffffffff"
COLUMNS = "column:ffff above:ff above:ff00"
EVERY_STRONG_MODEL = [
    "followers:ffff followers:ff0000", "pair_followers:ffff pair_followers:ffff0000",
    "guess:ffff recent:ff", "recent:ff00 recent:ff0000",
]  # fmt: skip
STRONG_TEXT = [
    f"{WORDS} word_before:ffffffff", "word:ffffffff word_before:ffffffff", "last_word:ffffffff recent:ff",
    "column:ffff above:ff recent:ff", "field:ffff recent:ff", "brackets:ff word:ffffffff",
    "kinds:ffff kinds:ffff0000", "field:ffff0000", *EVERY_STRONG_MODEL,
]  # fmt: skip
TREES = {
    ("fast", model.TEXT): [f"{ORDERS_0_TO_4} older:ffff"],
    ("fast", model.WIDE_TEXT): [f"{ORDERS_1_TO_4} older:ffff older:ffff0000"],
    ("fast", model.BINARY): [f"{ORDERS_0_TO_4} older:ffff"],
    ("fast", model.NUMBERS): ["none:0 recent:ff000000 recent:ff00 recent:ff older:ff000000 recent:ff0000"],
    ("default", model.TEXT): [f"{ORDERS_0_TO_4} older:ffff", WORDS],
    ("default", model.WIDE_TEXT): [f"{ORDERS_1_TO_4} older:ffff older:ffff0000", WORDS],
    ("default", model.BINARY): [f"{ORDERS_0_TO_4} older:ffff", "above:ff", "followers:ffffff"],
    ("default", model.NUMBERS): [
        f"{COLUMNS} recent:ff", "recent:ff recent:ff00", "trend:fe00", "trend:ff0000",
    ],
    ("words", model.TEXT): [f"{ORDERS_0_TO_4} older:ffff", "word:ffffffff", "kinds:ffffffff"],
    ("words", model.PROSE): ["recent:ffff recent:ff0000 recent:ff000000", "word:ffffffff"],
    ("strong", model.TEXT): [f"{ORDERS_0_TO_4} older:ff older:ffff00", *STRONG_TEXT],
    ("strong", model.WIDE_TEXT): [f"{ORDERS_0_TO_4} older:ffff oldest:ff", *STRONG_TEXT],
    ("strong", model.BINARY): [
        f"{ORDERS_0_TO_4} older:ffff", WORDS, COLUMNS, "recent:ff0000 recent:ff000000",
        "recent:ff000000 older:ff000000", "recent:ff recent:ff0000", "recent:f0f0f0 older:f0f0",
        "kinds:ffff word:ffffffff", "recent:ff0000ff", "older:ff", "field:ff0000", *EVERY_STRONG_MODEL,
    ],
    ("strong", model.NUMBERS): [
        ORDERS_0_TO_4, f"{COLUMNS} recent:ff", "above:ff above:ff0000 recent:ff above:ff00",
        "above:f0f0 recent:f0", "trend:fe00 column:3", "trend:ff column:3", "trend:ff0000 recent:f000",
        "trend:ff000000", "column:3 recent:ff", *EVERY_STRONG_MODEL,
    ],
}  # fmt: skip
MATCHES = {"default": [6], "words": [5], "strong": [5, 12]}
SELECTORS = {
    "default": "recent:ff",
    "words": "recent:ff",
    "strong": "recent:ff kinds:fff recent:ff00 column:3",
}
ALIGNMENT = {("strong", model.BINARY): 10, ("strong", model.NUMBERS): 10}
# A faster level gives more bytes to a tree that saves decisions.
DECISIONS_PER_TREE_BYTE = {"fast": 500, "default": 1000, "words": 1000, "strong": 2000}
# Errors below this are not learnt from, which saves time. The less predictable the data, the less it costs.
FAST_NEGLIGIBLE = {model.PROSE: 1 / 32, model.TEXT: 1 / 64}


def terms(text: str) -> list[list[str]]:
    return [term.split(":") for term in text.split()]


def counted_lanes(contexts: list[Any]) -> list[str]:
    """The first selector counts the seen nodes in the first tree, and those in up to 27 other lanes."""
    first, lanes = len(contexts[0]), sum(map(len, contexts))
    return [f"{(1 << first) - 1:x}", f"{(1 << min(lanes - first, 27)) - 1 << first:x}"]


def _first_map() -> list[int]:
    """A history starts out predicting its own share of ones."""
    shares = [(h.bit_count() - 1 + 0.3) / (h.bit_length() - 1 + 0.6) for h in range(1, HISTORY_STATES)]
    return [round(share / model.PROBABILITY_UNIT) for share in [0.5, *shares]]


def _mixing(family: str, contexts: list[Any], lanes: int) -> Spec:
    selectors, weight = terms(SELECTORS[family]), round(0.6 / lanes / WEIGHT_UNIT)
    count = 2 + len(MATCHES[family]) + len(selectors)
    row = [weight] * 2 * lanes
    row[0], row[lanes] = round(0.2 / WEIGHT_UNIT), 0
    input_rates = [[1.0] * lanes, [1.0] * lanes]
    input_rates[0][1 : 1 + len(MATCHES[family])] = [3.0] * len(MATCHES[family])
    return {
        "matches": MATCHES[family],
        "mixer": {
            "counted_lanes": counted_lanes(contexts),
            "selectors": selectors,
            "selector_rates": [[0.016 / count / lanes, 0.06 / count / lanes, 0.02] for _ in range(count)],
            "input_rates": input_rates,
        },
        "first_maps": [_first_map()] * lanes,
        "first_weights": {str(a + 9 * b): row for b in range(min(max(lanes - 3, 2), 28)) for a in range(9)},
    }


def seed(family: str, kind: str, counts: list[int]) -> Spec:
    """`counts` is a histogram of typical data, for the model's own decision tree."""
    negligible = [1 / 256, 1 / 1024] if family in MATCHES else [FAST_NEGLIGIBLE.get(kind, 1 / 128)]
    own_trees = TREES.get((family, kind))
    kind = model.TEXT if kind in (model.PROSE, model.DIGITS) else kind  # their samples part them
    contexts = [terms(text) for text in own_trees or TREES[family, kind]]
    lanes, mixed = sum(map(len, contexts)), family in MATCHES
    order = TEXT_ORDER if kind == model.TEXT else bytes(range(256))
    weights = [count + sum(counts) // 20000 + 1 for count in counts] if kind == model.TEXT else [1] * 256
    rates = {
        "pseudo_count": 0.06, "first_pseudo_count": 0.12, "discount": 0.4, "patience": 2.0,
        "inherit": 0.8 if mixed else 0.3, "first_weight": 0.5, "keep": 0.995, "share": 0.001, "beyond": 0.2,
        **({"map_rate": 0.005} if mixed else {}),
    }  # fmt: skip
    return {
        "order": order.hex(),
        "tree": tree.design(weights, order, 0).hex(),
        "alignment": ALIGNMENT.get((family, kind), 0),
        "decisions_per_tree_byte": DECISIONS_PER_TREE_BYTE[family],
        "contexts": contexts,
        "negligible": negligible,
        "rates": {name: [value] * lanes for name, value in rates.items()},
        **(_mixing(family, contexts, lanes) if mixed else {}),
    }
