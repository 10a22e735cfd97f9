"""The layer of arrays alone, against a rival that costs no time."""

from unittest import mock

from ctwzip.api.options import resolve_encoding
from ctwzip.container.steps import ARRAYS, Step
from ctwzip.layers.arrays.layer import Arrays
from ctwzip.layers.base import Hint
from ctwzip.methods import Encoded
from ctwzip.policy import arrays as policy


def hints_of(data, items):
    return [Hint(0, len(data), items)] if items else []


def split(data, rival, items=None, progress=None):
    """`rival` tells the length of the method's code for a sample."""
    plan, _ = resolve_encoding({})
    with mock.patch.object(
        policy.methods, "encode", lambda recipe, sample, *_: Encoded(recipe, bytes(rival(sample)), 0)
    ):
        return Arrays.split(
            data, policy.choose(plan, data, hints_of(data, items), lambda _: True, progress), progress
        )


def checked(side, size):
    return Arrays(Step(ARRAYS, size, 0, 0), side, None)


def rest_size(side, size):
    return checked(side, size).step.rest_size


def join(side, rest, size, progress=None):
    return checked(side, size).join(rest, {}, progress)
