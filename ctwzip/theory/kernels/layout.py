"""The records and constants that the kernels share with their callers.

A node of the trie stands for a string that has occurred, such as xyz, z being the most recent symbol.
It is both a context, whose parent in the context tree is yz, and the record of how often z has followed
xy. So one look-up at each depth finds a count for this step and a context for the next.
"""

import numpy as np

LINKS = 4  # enough for bits and DNA, and for most long contexts of any alphabet
NODE = np.dtype(
    [
        ("links", np.int32, LINKS),  # at a % LINKS, the node of xyza for the first such a to come
        ("odds", np.float64),  # times BIG^scale: stop P_kt over (1 - stop) prod(children's P_w)
        ("count", np.int64),  # how often z has followed the context xy
        ("total", np.int64),  # how many symbols have followed the context xyz
        ("scale", np.int32),
        ("newest", np.int32),  # z
        ("prefix", np.int32),  # the node of xy
        ("oldest", np.int32),  # x
        ("parent", np.int32),  # the node of yz
        ("length", np.int32),
    ]
)
COUNTER = np.dtype(  # what `replay` keeps of a node
    [
        ("odds", np.float64),
        ("count", np.int32),
        ("total", np.int32),
        ("scale", np.int32),
        ("last_pass", np.int32),
    ]
)
HEADER = np.dtype(
    [
        ("k", np.int64),
        ("depth", np.int64),
        ("size", np.int64),  # nodes in use
        ("hashed", np.int64),  # slots in use
        ("known", np.int64),  # symbols of context so far, up to `depth`
        ("prior_odds", np.float64),
        ("prior_scale", np.int64),
        ("alpha", np.float64),  # what the estimator adds to each count
    ]
)
ROOT = 0  # the empty string; it extends no other, so a search returns it for "not found"
START = -1  # stands for each symbol before a sequence began: part of contexts, but never predicted
RESTART = -2  # in a list of symbols: another sequence begins, and the next `depth` symbols are its past
BIG = 2.0**256

START_ENCODER, ENCODE, FINISH, START_DECODER, DECODE = range(5)  # what the coder's entry is to do

COPIES = 8  # places that `follow_copies` may be copying from at one time
FIDELITIES = (1.0, 0.99, 0.9, 0.6)  # the chances that a symbol of a copy is copied, and not drawn afresh
