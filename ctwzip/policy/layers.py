"""What the layers within a block take out of it. Each has a function here, which may choose nothing."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ctwzip.container.steps import ARRAYS, PHOTOGRAPHS, Step
from ctwzip.layers.base import Hint
from ctwzip.native.chunked import Progress
from ctwzip.policy import arrays, photographs
from ctwzip.policy.plan import Plan

# Its fourth argument tells whether there is memory for a step.
Chooser: TypeAlias = Callable[[Plan, bytes, Sequence[Hint], Callable[[Step], bool], Progress | None], Any]

CHOOSERS: dict[int, Chooser] = {PHOTOGRAPHS: photographs.choose, ARRAYS: arrays.choose}
