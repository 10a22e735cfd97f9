"""What a terminal sees of the work on one input."""

from ctwzip import methods
from ctwzip.cli.compress.request import Request
from ctwzip.cli.messages import on_terminal
from ctwzip.cli.progress import ProgressBar
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.methods import Recipe
from ctwzip.streams.decoder import Decoder
from ctwzip.streams.options import Settings


class Feedback:
    """`total` is how many bytes `progress` will hear of, if that is known."""

    def __init__(self, request: Request, settings: Settings, name: str, total: int | None) -> None:
        self._settings = settings
        self._said_compiling = False
        self._interactive = on_terminal() and not request.quiet
        self._bar = ProgressBar(name, total)
        self.progress = self._bar.advance if self._interactive else None

    def say(self, line: str, prefix: str = "ctwzip: ") -> None:
        self._bar.say(line, prefix)

    def close(self) -> None:
        self._bar.close()

    def decoder(self, source: Source) -> Decoder:
        return Decoder(Reader(source), self._settings, progress=self.progress, announce=self.load_kernel)

    def load_kernel(self, recipe: Recipe, decoding: bool = True) -> None:
        """Kernels load themselves when first used; loading one early lets us explain a slow first run."""
        if self._interactive and self._settings.executor is None:
            methods.prepare(recipe, decoding, on_compile=self._explain_compiling)

    def _explain_compiling(self) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            self._bar.say("compiling the model for this machine; later runs start at once")
