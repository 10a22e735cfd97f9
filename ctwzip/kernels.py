"""Every kernel. Building the package compiles them all, and a checkout compiles each set when it needs it.

A kernel is named by the function that makes its `Entry`. In each set, the slowest to compile come first.
"""

from ctwzip.native import KernelSet

SETS: list[KernelSet] = []


def _for(purpose: str) -> KernelSet:
    SETS.append(KernelSet(purpose))
    return SETS[-1]


_ENGINE, _SORTING = "ctwzip.methods.engine.kernels", "ctwzip.methods.sorting.kernels"
_ARRAYS = "ctwzip.layers.arrays.kernels"
_COPIES, _DEFLATE = "ctwzip.layers.copies.kernels", "ctwzip.layers.deflate.kernels"
_TRANSFORMS, _WORDS = "ctwzip.transforms.kernels", "ctwzip.transforms.words.kernels"

_set = _for("the default level")
ENGINES = {(8, 1, 4): _set.add(f"{_ENGINE}.engine", "engine", 8, 1, 4)}
FIND_COPIES = _set.add(f"{_COPIES}.find", "finder")
SHORTEN_WORDS, RESTORE_WORDS, INDEX_WORDS = (
    _set.add(_WORDS, name) for name in ("shortener", "restorer", "indexer")
)
FIND_PIECES = _set.add(f"{_TRANSFORMS}.repeats", "repeats")
SCREEN_STREAMS = _set.add(f"{_DEFLATE}.wrappers", "screen")
FIND_SIGNATURE = _set.add(f"{_TRANSFORMS}.signatures", "finder")
FIND_BASE64 = _set.add("ctwzip.layers.base64.kernels.runs", "finder")
COUNT_BYTES = _set.add(f"{_TRANSFORMS}.histogram", "counter")

for _shape, _purpose in {
    (4, 1, 4): "long prose",
    (6, 0, 0): "the method fast",
    (32, 2, 8): "the method strong",
}.items():
    ENGINES[_shape] = _for(_purpose).add(f"{_ENGINE}.engine", "engine", *_shape)

_set = _for("repeated data")
CODE_COPIES = _set.add(f"{_COPIES}.listing", "list_coder")
INDEX_ANCHORS = _set.add(f"{_COPIES}.anchors", "indexer")
EXCHANGE, REPEAT, BORROW, MARK, KEEP = (
    _set.add(f"{_COPIES}.apply", name) for name in ("exchanger", "repeater", "borrower", "marker", "keeper")
)

_set = _for("binary data")
FIELD_PRICES, BYTE_GAPS, BYTE_PRICE = (
    _set.add(f"{_ARRAYS}.survey", name) for name in ("field_prices", "byte_gaps", "byte_price")
)
LAGS = _set.add("ctwzip.policy.kernels.lags", "lags")
CONVERT_CALLS, GAIN_OF_CALLS = (_set.add(f"{_TRANSFORMS}.x86", name) for name in ("converter", "gain"))

_set = _for("numbers")
CODE_ARRAY = _set.add(f"{_ARRAYS}.model", "model")
FIT_FORM = _set.add(f"{_ARRAYS}.ranges", "fitter")
MEND_ITEMS = _set.add(f"{_ARRAYS}.misfits", "mender")
ROW_MISSES = _set.add(f"{_ARRAYS}.survey", "row_misses")

_set = _for("the high levels")
CODE_FOREST = [
    kernels.add("ctwzip.methods.forest.kernels.loop", "loop", is_slim)
    for is_slim, kernels in enumerate((_set, _for("tables and logs")))
]
WIDEN_NETWORK = _set.add("ctwzip.methods.forest.kernels.network", "widener")

_set = _for("sorting")
CODE_PLAIN_COLUMN = [_set.add(f"{_SORTING}.plain", "plain", decoding) for decoding in (0, 1)]
SORT_SUFFIXES = {size: _set.add(f"{_TRANSFORMS}.suffixes", "passes", size) for size in (1, 4)}
READ_COLUMN, UNDO_COLUMN = (
    _set.add(f"{_TRANSFORMS}.burrows_wheeler", name) for name in ("forward", "backward")
)
EASE = _set.add("ctwzip.policy.kernels.ease", "ease")
TRANSLATE = _set.add(f"{_SORTING}.alphabet", "translator")
CODE_LINKED_COLUMN = {
    units: _for(purpose).add(f"{_SORTING}.linked", "linked", units)
    for units, purpose in {8: "levels 2 and 3", 32: "sorting at strengths 2 and 3"}.items()
}

_set = _for("deflate streams")
CORRECT = _set.add(f"{_DEFLATE}.corrector", "corrector")
INFLATE = _set.add(f"{_DEFLATE}.search", "reader")
FILTER_ROWS = _set.add("ctwzip.layers.png.kernels.filters", "converter")

_set = _for("recovery records")
_RECOVERY = "ctwzip.recovery.kernels"
ABSORB_STRIPES, EVALUATE_SUMS = (_set.add(f"{_RECOVERY}.sums", name) for name in ("absorber", "evaluator"))
CHECK_SHARDS = _set.add(f"{_RECOVERY}.checks", "checker")
FILL_FIELD = _set.add(f"{_RECOVERY}.field", "tables")

_set = _for("mending")
LOCATE_ERRORS, SOLVE_ERRORS = (_set.add(f"{_RECOVERY}.solving", name) for name in ("locator", "solver"))

_set, _JPEG = _for("photographs"), "ctwzip.layers.jpeg"
CODE_COEFFICIENTS = [
    kernels.add(f"{_JPEG}.kernels.blocks", "band_coder", strength)
    for strength, kernels in enumerate((_set, _for("photographs at the high levels")))
]
CODE_BAND = [_set.add(f"{_JPEG}.kernels.scans", "band_coder", is_writing) for is_writing in (0, 1)]

CODE_TEXTBOOK = _for("the textbook model").add("ctwzip.methods.textbook.kernels.ctw", "textbook")

_set = _for("context trees")
THEORY = {
    name: _set.add("ctwzip.theory.kernels.entries", name)
    for name in ("learn", "forecast", "replay", "predict", "spread", "copy", "rebuild", "rehash", "code")
}
