"""What the suffix sorter's Python and its kernel agree on. It imports no numba."""

from enum import IntEnum, auto

OVERREAD = 64  # symbols after a text that a pass may read, and ignores


class Pass(IntEnum):
    COUNT = auto()
    SCATTER_VALLEYS = auto()
    INDUCE_FALLING = auto()
    GATHER_VALLEYS = auto()
    MEASURE_VALLEYS = auto()
    NAME_VALLEYS = auto()
    LIST_NAMES = auto()
    LIST_VALLEYS = auto()
    LOCATE_VALLEYS = auto()
    SPREAD_VALLEYS = auto()
    INDUCE_RISING = auto()


FORWARD = {Pass.COUNT, Pass.INDUCE_FALLING, Pass.NAME_VALLEYS, Pass.LOCATE_VALLEYS}
