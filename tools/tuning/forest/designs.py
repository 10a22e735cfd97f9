"""What the forest's models and networks look at, and how fast they learn. Their weights are trained.

A tree is its terms from the root down, each `feature:mask`. Trees fill groups of 16 lanes exactly.
An expert is a term and a cue.
"""

from typing import NamedTuple

from ctwzip.methods.forest.kernels.layout import Rates
from tools.tuning.seeds import TEXT_ORDER


class NetworkDesign(NamedTuple):
    row_bits: int
    order: bytes
    alignment: int  # of its decision tree, as in `tree.design`
    embeddings: list[str]
    word_codes: bool = False  # whether it reads text in those


class Design(NamedTuple):
    network: str | None
    contexts: list[str]
    experts: list[str]
    matches: list[int]
    samples: list[str]  # of the mixed set's tuning half: files that the network was not trained on
    rates: dict[str, float] = {}  # noqa: RUF012  # where they differ from RATES


# Features that recall the block's own past are left out: the trees know those, and the network gains by not.
NETWORKS = {
    "text": NetworkDesign(16, TEXT_ORDER, 0, [
        "recent:ff recent:ff00 recent:ff0000", "recent:ff00", "recent:ff0000", "recent:ff000000",
        "word last_word", "last_word", "word_before", "third_word", "gap", "shape:3ff", "kinds:fff", "margin",
        "field:ffff0000", "brackets:ff openers:ff", "sentence",
    ], word_codes=True),
    "binary": NetworkDesign(15, bytes(range(256)), 10, [
        "recent:ff recent:ff00 recent:ff0000", "recent:ff00 recent:ff0000", "recent:ff0000 recent:ff000000",
        "recent:ff000000", "older:ff", "older:ff00", "older:ff0000", "older:ff000000", "oldest:ff000000",
        "position:3 recent:ff", "position:7",
    ]),
}  # fmt: skip

# For a model of 16 lanes. Those of the base and of the experts are divided among more.
RATES = Rates(
    pseudo_count=0.06, first_pseudo_count=0.07, discount=0.08, patience=2, inherit=0.28,
    first_weight=0.5, keep=0.995, share=0.002, beyond=0.47, residual_keep=0.9, residual_gain=16,
    weighted_scale=1, lean_scale=3, residual_scale=0.09,
    base_rate=0.0008, base_boost=0.0008, expert_rate=0.0016, expert_boost=0.008,
    final_rate=0.002, final_boost=0.004, fading=0.02, trust_rate=0.05,
    embedding_rate=0.015, embedding_fading=0.01, hidden_rate=0.0005, output_rate=0.0005, teamwork=0.7,
    negligible_to_nodes=0.004, negligible_to_weights=0.002, negligible_to_network=0.05,
)  # fmt: skip
# Only the outputs of the network learn. Letting its layers learn from surprises alone would mislead them.
QUICK = {"negligible_to_nodes": 0.008, "negligible_to_weights": 0.008, "negligible_to_network": 1e9}
RESTLESS = {"discount": 0.25, "inherit": 0.47}  # the statistics of programs change often
# Tables are steady, and often so predictable that small errors are all there is to learn from.
STEADY = {
    "discount": 0.05, "first_weight": 0.85, "beyond": 0.2, "keep": 0.9994, "share": 0.001, "base_rate": 0.002,
    "expert_rate": 0.003, "negligible_to_nodes": 0.003, "negligible_to_weights": 0.002,
}  # fmt: skip

ORDERS = "recent:ff recent:ff00 recent:ff0000 recent:ff000000 older:ff older:ffff00"
PROSE_16 = [
    "recent:ff recent:ff00 recent:ff0000 recent:ff000000 older:ffff", "word last_word word_before",
    "pair_followers:ffff", "guess:ffff", "kinds:ffffff", "column:ffff above:ff", "token outer", "field:ffff",
]  # fmt: skip
TEXT_32 = [
    ORDERS, "word last_word word_before", "word next_word", "pair_followers:ffff", "guess:ffff",
    "kinds:ffffff", "column:ffff above:ff",
    "none", "followers:ffff followers:ffff0000", "word_followers:ffff", "triple_followers:ffffff",
    "token outer", "field:ffff recent:ff", "aligned:ff00ff", "brackets:ff indents:ffff", "word line_word",
    "word word_before",
]  # fmt: skip
TEXT_64 = [
    *TEXT_32, "folded:ffffff folded:ff000000 folded_older:ffff folded_older:ffff0000", "token last_token",
    "aligned:ff000000 cell last_cell", "sounds:3ffff sounds", "recent:ff00 kinds:fff",
    "last_word recent:ffff", "pair_followers", "field:ffff0000 word", "openers:ffff indents:ffff",
    "word gap third_word", "word topic", "guess:ffff0000 recent:ff", "margin shape:ff", "recent:ffff00",
    "older oldest",
]  # fmt: skip
TEXT_EXPERTS = [
    "none node", "guess:ff00ff00 votes", "kinds:ff depth", "word none", "recent:ffff00 none",
    "field:ffff none", "last_word none", "shape:ff seen", "recent:ff depth", "none network",
    "aligned:ff0000 votes", "pair_followers:ffff none", "margin none", "outer none", "sounds:fff none",
]  # fmt: skip
TABLE_16 = [
    "none recent:ff recent:ff00 recent:ff0000 recent:ff000000", "aligned:ff0f00ff cell",
    "openers:ff00 column recent:ff", "aligned:ff000000 cell last_cell", "guess:ffff", "bases:3fffff",
    "kinds:ffffff",
]  # fmt: skip
TABLE_EXPERTS = [
    "none node", "guess:ff00ff00 votes", "aligned:ff0f0000 none", "column none", "kinds:fff depth",
    "recent:ff none", "cell none", "openers:ff00 seen", "aligned:ff depth", "recent:ffff00 none",
]  # fmt: skip
TABLE_32 = [
    "field:ff recent:ff recent:ff00 recent:ff0000 recent:ff000000 older:ff",
    "column:ffff above:ff above:ff00 recent:ff", "aligned:ff0f00ff cell", "above:ffff trend:ff0000",
    "guess:ffff above:ff", "aligned:ff000000 cell last_cell", "aligned:ff0100ff", "kinds:fffff oldest:ffff",
    "older:ff trend:ff00", "above:ffff older:ffff0000", "pair_followers:ffff", "bases:3fffff",
    "older:ffff0000 above:ff", "openers:ff00 column",
]  # fmt: skip
BINARY_32 = [
    "none recent:ff recent:ff00 recent:ff0000 recent:ff000000 older:ffff", "recent:ff00 recent:ff0000",
    "recent:ff0000 recent:ff000000", "recent:ff0000ff", "guess:ffff recent:ff", "followers:ffff",
    "pair_followers:ffff", "word", "column:ffff above:ff", "above:ffff recent:ff",
    "position:3 recent:ff000000 older:ff000000", "recent:ff00ff", "recent:f0f0f0 older:f0f0",
    "pair_followers:ff00", "followers", "older:ffff", "triple_followers:ffffff", "kinds:ffff", "trend:ff",
]  # fmt: skip
BINARY_64 = [
    *BINARY_32, "above:ff above:ff0000 above:ff000000 recent:ff above:ff00", "trend:fc column:3",
    "trend:ff00 column:3", "trend:ff0000 recent:f000", "trend:ff000000", "above:f0f0f0 recent:f0",
    "recent older", "older:ff", "older:ff00", "older:ff0000", "older:ff000000 oldest:ff000000",
    "position:7 recent:ff", "pair_followers", "guess:ffff0000", "column:ffff recent:ff", "token",
    "followers:ff00", "bases:ffffff", "recent:ffff0000 older:ffff",
]  # fmt: skip
BINARY_EXPERTS = [
    "none node", "guess:ff00ff00 votes", "recent:ff depth", "recent:ff00 none", "position:3 seen",
    "kinds:fff none", "recent:ff0000 none", "recent:ff000000 none", "column:ffff none", "above:ff depth",
    "recent:ffff none", "none network", "older:ff none", "position:3 node", "pair_followers:ff00 none",
]  # fmt: skip

PROSE = ["prose-bash.1", "prose-git-howto.txt"]
TEXT = [
    "log-services.log",
    "xml-mime.xml",
    "json-twitter.json",
    "source-http2.go",
    "source-stdlib.py",
    *PROSE,
]
WIDE = ["utf16-german.txt", "utf8-japanese.txt", "utf8-russian.txt"]
TABLES = [
    "dna-e-coli.fa", "json-canada.json", "table-earth-rotation.txt", "table-fly-intervals.bed",
    "csv-health-insurance.csv", "csv-generated-meter.csv", "log-generated.log", "csv-oui.csv",
]  # fmt: skip
BINARY = ["numbers-geoid.f32", "image-aerial.gray", "exe-arm64-libm", "exe-x86-64-bash"]

DESIGNS = {
    "lines-table": Design(None, TABLE_16, TABLE_EXPERTS[:4], [6, 12], TABLES, STEADY),
    "best-prose": Design("text", PROSE_16, TEXT_EXPERTS[:3], [4, 8], PROSE, QUICK),
    "best-text": Design("text", TEXT_32, TEXT_EXPERTS[:3], [4, 8], TEXT, QUICK),
    "best-wide": Design(None, TEXT_32, TEXT_EXPERTS[:7], [4, 7, 12], WIDE),
    "best-table": Design(None, TABLE_32, TABLE_EXPERTS[:7], [4, 7, 12], TABLES, STEADY),
    "best-binary": Design("binary", BINARY_32, BINARY_EXPERTS[:6], [3, 5, 12], BINARY, QUICK | RESTLESS),
    "extreme-text": Design("text", TEXT_64, TEXT_EXPERTS[:7], [3, 6, 12], TEXT),
    "extreme-wide": Design(None, TEXT_64, TEXT_EXPERTS, [4, 6, 9, 12], WIDE),
    "extreme-table": Design(None, TABLE_32 + TEXT_32, TABLE_EXPERTS, [4, 6, 9, 12], TABLES, STEADY),
    "extreme-binary": Design("binary", BINARY_64, BINARY_EXPERTS, [3, 4, 6, 12], BINARY, RESTLESS),
}
