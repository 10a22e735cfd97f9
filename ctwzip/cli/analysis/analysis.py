"""The way from the options of an analysis command to its outputs."""

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

from ctwzip.cli.messages import FAILURES, explain, on_terminal, say
from ctwzip.cli.progress import ProgressBar
from ctwzip.cli.signals import run_guarded
from ctwzip.errors import CTWError
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD, STDIN_NAME
from ctwzip.files.outputs import STDOUT_NAME, open_output
from ctwzip.native import loader

if TYPE_CHECKING:
    from ctwzip.sequences import Model, Sequence
    from ctwzip.sequences.model import ModelOptions
    from ctwzip.sequences.reports.base import Findings
    from ctwzip.theory.trees.prior import Alpha, Stop

IMAGE_FORMATS = ("png", "svg", "pdf")
RECORD_FORMS = ("auto", "fasta", "fastq")
MAX_NAMED_FILES = 3
MAX_NOTES = 8
PROGRESS_STEPS = 10_000


@dataclass(kw_only=True)
class Analysis:
    files: tuple[str, ...]
    columns: tuple[str, ...]
    reading: dict[str, Any]  # the keywords of `sequences.read`
    as_json: bool
    plot: str | None
    force: bool
    depth: int | None = None
    stop: "Stop | None" = None
    past: str | None = None
    alpha: "Alpha | None" = None
    saved: str | None = None
    train: tuple[str, ...] = ()
    save: str | None = None
    html: str | None = None
    forecasts: str | None = None
    column_count: int = 1
    _targets: dict[str, Channel] = field(default_factory=dict)
    _done: float = 0.0

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Analysis":
        own = {name: value for name, value in given.items() if name in cls.__annotations__}
        return cls(**own, reading={name: value for name, value in given.items() if name not in own})

    def __post_init__(self) -> None:
        self._check_reading()
        if self.plot is not None and self._image_format not in IMAGE_FORMATS:
            raise click.UsageError(f"the name after --plot must end in .{', .'.join(IMAGE_FORMATS)}")
        options: dict[str, str] = {}
        for option, path in self._outputs.items():
            if path == STANDARD:
                raise click.UsageError(
                    f"--{option} needs a file's name, since the table goes to standard output"
                )
            if (other := options.setdefault(os.path.realpath(path), option)) != option:
                raise click.UsageError(f"--{other} and --{option} name the same file")
        self._bar = ProgressBar(self.name, PROGRESS_STEPS, in_bytes=False)
        self.progress = self._advance if on_terminal() else None

    def _check_reading(self) -> None:
        if len(self.files) > 1 and not self.reading["pool"]:
            raise click.UsageError(f"{len(self.files)} files were given; --pool reads several into one model")
        if [*self.files, *self.train].count(STANDARD) > 1:
            raise click.UsageError("standard input can be read only once")
        if len(self.columns) not in (0, self.column_count):
            raise click.UsageError(f"give --column {'twice' if self.column_count > 1 else 'once'}")
        if self.reading["record"] is not None and (form := self.reading["symbols"]) not in RECORD_FORMS:
            raise click.UsageError(f"--record is for FASTA and FASTQ, not for --symbols {form}")
        fitting = self.depth, self.stop, self.past, self.alpha, self.reading["bins"], self.save
        if self.saved is not None and any(each is not None for each in fitting):
            raise click.UsageError(
                "--model is already fitted, so it takes no --depth, --stop, --past, --alpha, --bins or --save"
            )

    @property
    def name(self) -> str:
        names = [STDIN_NAME if file == STANDARD else file for file in self.files or [str(self.saved)]]
        return (
            ", ".join(names) if len(names) <= MAX_NAMED_FILES else f"{names[0]} and {len(names) - 1:,} more"
        )

    @property
    def _image_format(self) -> str:
        return os.path.splitext(self.plot or "")[1][1:].lower() or "png"

    @property
    def _outputs(self) -> dict[str, str]:
        paths = {"plot": self.plot, "html": self.html, "save": self.save, "forecasts": self.forecasts}
        return {option: path for option, path in paths.items() if path is not None}

    def read(self, files: Iterable[str] | None = None, **changes: Any) -> "Sequence":
        return self.read_columns(files, **changes)[0]

    def read_columns(self, files: Iterable[str] | None = None, **changes: Any) -> list["Sequence"]:
        from ctwzip import sequences

        sources: list[Any] = [
            Channel(0, STDIN_NAME) if file == STANDARD else file for file in files or self.files
        ]
        options = self.reading | changes
        if self.column_count > 1:
            found = sequences.read_columns(sources, self.columns, **options)
        else:
            found = [sequences.read(sources, column=next(iter(self.columns), None), **options)]
        first = sources[0] if isinstance(sources[0], str) else STDIN_NAME
        for note in [note for each in found for note in each.notes][:MAX_NOTES]:
            self._bar.say(f"{first}: note: {note}" if len(sources) == 1 else f"note: {note}")
        return found

    def read_for(self, model: "Model") -> "Sequence":
        """Read the files as the model's own data were read."""
        is_binary = self.reading["symbols"] == "auto" and model.form in ("bytes", "bits")
        return self.read(symbols=model.form if is_binary else self.reading["symbols"], bins=model.edges)

    def model_options(self, k: int, usual_stop: float = 0.5) -> "ModelOptions":
        from ctwzip.sequences.model import ModelOptions, default_depth

        depth = default_depth(k) if self.depth is None else self.depth
        return ModelOptions(
            depth, usual_stop if self.stop is None else self.stop, self.past or "none", self.alpha
        )

    def load(self) -> "Model":
        from ctwzip.sequences import Model

        try:
            return Model.load(str(self.saved))
        except CTWError as error:
            raise Refusal(str(error), self.saved) from None

    def fit(self, sequence: "Sequence", share: float = 1.0) -> "Model":
        """Fit the model, which is this share of the work, and save it if asked."""
        from ctwzip.sequences import Model
        from ctwzip.theory.checks import share_of

        options = self.model_options(len(sequence.alphabet))._asdict()
        model = Model.fit(sequence, **options, progress=share_of(self.progress, share))
        if self.save is not None:
            model.save(saved := io.BytesIO())
            self.write("save", saved.getvalue())
        return model

    def write(self, option: str, data: bytes) -> None:
        self._targets[option].write(data)

    def run(self, work: Callable[[], "Findings"]) -> None:
        """Do `work`, show its report, and exit. Whatever can be refused is refused before it."""

        def attempt() -> int:
            try:
                with contextlib.closing(self._bar):
                    report = self._run(work)
                encoding, output = getattr(sys.stdout, "encoding", "utf-8"), Channel(1, STDOUT_NAME)
                for text in report.json() if self.as_json else ["\n".join([*report.lines(), ""])]:
                    output.write(text.encode(encoding, "backslashreplace"))
            except BrokenPipeError:
                raise
            except FAILURES as error:
                say(explain(error, self.name))
                return 1
            return 0

        raise click.exceptions.Exit(run_guarded(attempt))

    def _run(self, work: Callable[[], "Findings"]) -> "Findings":
        from ctwzip.integrations.extras import needs_extra

        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on small matrices, more only wait for each other
        if self.plot is not None:
            with needs_extra("plot"):
                importlib.import_module("matplotlib")
        inputs = []
        for path in (*self.files, *self.train, *filter(None, [self.saved])):
            if path != STANDARD and os.path.isdir(path):
                raise Refusal("is a directory", path)
            inputs.append(os.stat(0 if path == STANDARD else path))
        with contextlib.ExitStack() as stack:
            for option, path in self._outputs.items():
                opening = open_output(
                    path, inputs, named=True, force=self.force, durable=False, metadata=None
                )
                self._targets[option] = stack.enter_context(opening)
            loader.announce = self._bar.say if on_terminal() else lambda _: None
            report = work()
            if self.plot is not None:
                self.write("plot", report.image(self._image_format))
        return report

    def _advance(self, share: float) -> None:
        before, self._done = self._done, min(self._done + share, 1)
        self._bar.advance(int(self._done * PROGRESS_STEPS) - int(before * PROGRESS_STEPS))
