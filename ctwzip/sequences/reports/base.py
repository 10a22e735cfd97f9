"""What every report offers."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Findings(ABC):
    """Making one does the work. Each way of showing the result is then paid for only if it is used."""

    name: str

    @abstractmethod
    def lines(self) -> list[str]: ...

    @abstractmethod
    def facts(self) -> dict[str, Any]: ...

    @abstractmethod
    def figure(self) -> "Figure": ...

    def json(self) -> Iterator[str]:
        yield json.dumps(self.facts(), indent=2, allow_nan=False) + "\n"

    def image(self, image_format: str) -> bytes:
        from ctwzip.sequences.figures.canvas import render

        return render(self.figure, self.name, image_format)
