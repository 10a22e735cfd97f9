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
from ctwzip.files.channel import Channel
from ctwzip.files.errors import Refusal
from ctwzip.files.inputs import STANDARD, STDIN_NAME
from ctwzip.files.outputs import STDOUT_NAME, open_output
from ctwzip.native import loader

if TYPE_CHECKING:
    from ctwzip.sequences import Model, Sequence
    from ctwzip.sequences.reports.base import Report
    from ctwzip.theory.trees.prior import Stop

IMAGE_FORMATS = ("png", "svg", "pdf")
MAX_NAMED_FILES = 3
MAX_NOTES = 8
PROGRESS_STEPS = 10_000


@dataclass(kw_only=True)
class Job:
    files: tuple[str, ...]
    symbols: str
    columns: tuple[str, ...]
    header: bool | None
    bins: int | list[float] | None
    record: str | None
    pool: bool
    group: str | None
    ambiguous: str
    encoding: str | None
    as_json: bool
    plot: str | None
    force: bool
    depth: int | None = None
    stop: "Stop | None" = None
    past: str | None = None
    save: str | None = None
    html: str | None = None
    forecasts: str | None = None
    other_inputs: tuple[str, ...] = ()
    column_count: int = 1
    _targets: dict[str, Channel] = field(default_factory=dict)
    _done: float = 0.0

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
        if len(self.files) > 1 and not self.pool:
            raise click.UsageError(f"{len(self.files)} files were given; --pool reads several into one model")
        if [*self.files, *self.other_inputs].count(STANDARD) > 1:
            raise click.UsageError("standard input can be read only once")
        if len(self.columns) not in (0, self.column_count):
            raise click.UsageError(f"give --column {'twice' if self.column_count > 1 else 'once'}")
        if self.record is not None and self.symbols not in ("auto", "fasta", "fastq"):
            raise click.UsageError(f"--record is for FASTA and FASTQ, not for --symbols {self.symbols}")

    @property
    def name(self) -> str:
        names = [STDIN_NAME if file == STANDARD else file for file in self.files]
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

        sources = [Channel(0, STDIN_NAME) if file == STANDARD else file for file in files or self.files]
        options = {
            name: getattr(self, name) for name in sequences.reading.ReadingOptions.__annotations__
        } | changes
        if self.column_count > 1:
            found = sequences.read_columns(sources, self.columns, **options)
        else:
            found = [sequences.read(sources, column=next(iter(self.columns), None), **options)]
        first = sources[0] if isinstance(sources[0], str) else STDIN_NAME
        for note in [note for each in found for note in each.notes][:MAX_NOTES]:
            self._bar.say(f"{first}: note: {note}" if len(sources) == 1 else f"note: {note}")
        return found

    def settings(self, k: int) -> tuple[int, "Stop", str]:
        """The depth, stop and past for an alphabet of this size."""
        from ctwzip.sequences.model import default_depth

        depth = default_depth(k) if self.depth is None else self.depth
        return depth, 0.5 if self.stop is None else self.stop, self.past or "zeros"

    def fit(self, sequence: "Sequence", share: float = 1.0) -> "Model":
        """Fit the model, which is this share of the work, and save it if asked."""
        from ctwzip.sequences.model import Model, share_of

        depth, stop, past = self.settings(len(sequence.alphabet))
        model = Model.fit(sequence, depth, stop=stop, past=past, progress=share_of(self.progress, share))
        if self.save is not None:
            model.save(saved := io.BytesIO())
            self.write("save", saved.getvalue())
        return model

    def write(self, option: str, data: bytes) -> None:
        self._targets[option].write(data)

    def run(self, work: Callable[[], "Report"]) -> None:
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

    def _run(self, work: Callable[[], "Report"]) -> "Report":
        from ctwzip.integrations.extras import needs_extra

        if self.plot is not None:
            with needs_extra("plot"):
                importlib.import_module("matplotlib")
        inputs = []
        for path in (*self.files, *self.other_inputs):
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
