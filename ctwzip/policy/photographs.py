"""Which photographs are opened, and with which model."""

from collections.abc import Sequence

from ctwzip.layers.base import Hint, Scans


def files(hints: Sequence[Hint]) -> list[list[Hint]]:
    """Gather the pieces of each JPEG file that begins among the hints."""
    found: list[list[Hint]] = []
    is_open = False
    for hint in hints:
        if isinstance(hint.content, Scans):
            if not hint.content.resumes:
                found.append([hint])
            elif is_open:
                found[-1].append(hint)
            is_open = hint.content.goes_on and (is_open or not hint.content.resumes)
    return found
