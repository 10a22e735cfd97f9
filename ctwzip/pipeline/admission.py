"""What a block's header tells of the work on it, and whether that is allowed."""

from ctwzip import layers, methods
from ctwzip.container.records import Coding
from ctwzip.container.steps import COPIES
from ctwzip.dictionary import Dictionary, largest_primer
from ctwzip.errors import DictionaryError
from ctwzip.methods import Recipe
from ctwzip.runtime.settings import DEFAULT_WINDOW, Settings, admit

_DEFLATE_EXPANSION = 1032  # the most that deflate allows; our encoder opens no stream that comes near it


def recipe_of(coding: Coding) -> Recipe:
    return Recipe(coding.method, coding.parameter)


def reach_of(coding: Coding) -> int:
    """The bytes of earlier blocks that must be at hand."""
    return coding.sharing.reach if coding.sharing else 0


def new_size_of(coding: Coding) -> int:
    return [coding.size, *(step.rest_size for step in coding.steps if step.layer <= COPIES)][-1]


def hidden_work(coding: Coding) -> int:
    """The bytes to be decoded beyond what a block's size can explain. A limit on output counts them too."""
    return max([0, *(step.rest_size - _DEFLATE_EXPANSION * coding.size for step in coding.steps)])


def memory_needed(coding: Coding, dictionary: Dictionary | None = None) -> int:
    """The one figure for a block's memory in either direction, apart from the window."""
    rest_size = coding.steps[-1].rest_size if coding.steps else coding.size
    method_memory = methods.memory_needed(recipe_of(coding), rest_size, largest_primer(dictionary))
    return layers.memory_needed(coding.steps, method_memory, is_borrowing=bool(reach_of(coding)))


def admit_memory(coding: Coding, dictionary: Dictionary | None, memlimit: int | None) -> int:
    """Return the memory that a block needs, or refuse it. Without a limit, the usual window comes on top."""
    need = memory_needed(coding, dictionary)
    admit(need + max(reach_of(coding) - DEFAULT_WINDOW * (memlimit is None), 0), memlimit)
    return need


def admit_block(coding: Coding, settings: Settings) -> int:
    """Return the memory that decoding needs beside the window, or say why the block cannot be decoded."""
    methods.method_of(recipe_of(coding))
    if coding.dictionary is None:
        return admit_memory(coding, None, settings.memlimit)
    name = coding.dictionary.hex()
    if settings.dictionary is None:
        raise DictionaryError(f"a dictionary is needed: the one whose SHA-256 begins with {name}")
    if settings.dictionary.id != coding.dictionary:
        given = settings.dictionary.id.hex()
        raise DictionaryError(f"wrong dictionary: its SHA-256 must begin with {name}, not {given}")
    return admit_memory(coding, settings.dictionary, settings.memlimit)
