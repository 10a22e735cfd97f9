"""All that the models remember, as one structure, so that one register reaches it."""

import numpy as np

from ctwzip.coding.checkpoint import CHECKPOINTS
from ctwzip.methods.sorting.kernels.layout import FREQUENT, INPUTS, STATE_BYTES, VALUES, Job
from ctwzip.native.jit import BYTES, group, structs

SYMBOLS = 32  # of every estimator
NOBODY = VALUES - 1  # stands for a byte before the first run

NODES = 1 + SYMBOLS - FREQUENT  # the root, and one for the rare bytes in each eighth of the values
GROUP, MAX_EXPERTS = 4, 8
ESTIMATORS_OF_NODE = GROUP - 1 + VALUES
BANK, BANKS = NODES * ESTIMATORS_OF_NODE, 3  # a bank has the estimators of one group of experts
LENGTH_CONTEXTS = 11 * 16
FIRST_FOR_LENGTHS = BANK  # strength 1 has no experts from there on
ESTIMATORS = BANKS * BANK

STATES = structs(
    STATE_BYTES,
    # Vectors come first, where they are aligned.
    bounds=(np.uint16, 3 * SYMBOLS),  # the distribution at hand, between two rows of zeros
    estimators=(np.uint16, ESTIMATORS * SYMBOLS),
    inputs=(np.float32, INPUTS),
    weights=(np.float32, NODES * MAX_EXPERTS),
    mixing_weights=(np.int32, NODES * MAX_EXPERTS),
    row=np.int64,  # where the next run starts
    runs=np.int64,
    recent=(np.int64, 3),  # the latest runs' distinct bytes, newest first
    quick_trend=np.int64,  # of the logarithms of run lengths
    slow_trend=np.int64,
    # Strength 1 does not use these. Costs are logarithms too.
    spent=np.int64,
    spent_until=(np.int64, VALUES),  # the end of each byte's latest run
    answer_cost=np.int64,  # of the latest question
    cost_trend=np.int64,  # of the runs' bytes
    opening_hint=np.int64,  # what the latest run found at its first row
    question_errors=(np.int64, 2),
    link=(np.int32, VALUES),  # the row that each byte's next occurrence leads to
    link_end=(np.int32, VALUES),
    end=(np.int32, VALUES),  # these three describe each byte's latest run
    length=(np.int32, VALUES),
    gap=(np.int32, VALUES),
    byte_cost_trend=(np.int32, VALUES),
    byte_errors=(np.int32, VALUES),
    linked_errors=(np.int32, VALUES),
    pair_errors=(np.int32, 2 * VALUES * VALUES),
    # All strengths use these.
    rates=(np.int32, ESTIMATORS),
    node=(np.int32, VALUES),  # where each byte is a leaf,
    symbol=(np.int32, VALUES),  # and which
    latest_run=(np.int32, VALUES),
    byte_quick_trend=(np.int32, VALUES),
    byte_slow_trend=(np.int32, VALUES),
    roots=(np.int32, 128),
)
JOB = group(Job(column=BYTES, payload=BYTES, checkpoint=CHECKPOINTS, state=STATES, frequent=BYTES))
