"""The report of `predict`."""

from typing import TYPE_CHECKING, Any

from ctwzip.sequences.model import Model
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import WORD_FORMS, Sequence
from ctwzip.tables import printable, table
from ctwzip.theory.checks import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ForecastReport(Findings):
    """Without a `sequence`, the forecast follows the data that the model was fitted to."""

    def __init__(
        self, name: str, sequence: Sequence | None, model: Model, steps: int, simulated: int, seed: int
    ) -> None:
        self.name, self._sequence, self._model = name, sequence, model
        known = model.ctw.k
        self._rows: Floats = model.predict(steps, after=sequence)
        self._new_labels = list(model.ctw.alphabet[known:])
        self._simulation, self._seed = model.simulate(simulated, seed=seed), seed

    def lines(self) -> list[str]:
        sequence, model, names = self._sequence, self._model, display.labels(self._model.ctw)
        lines = [*display.heading(self.name, sequence)] if sequence else [printable(self.name)]
        lines += [display.model(model.options, names[0]), *display.new_labels(self._new_labels), ""]
        if sequence and (len(sequence.lengths) > 1 or sequence.row_labels is not None):
            part = f" of {sequence.names[-1]}" * (len(sequence.lengths) > 1)
            lines.append(printable(f"After {display.place(sequence, -1)}{part}:"))
        rows = [
            [str(step), *display.chances(dict(enumerate(row)), names)]
            for step, row in enumerate(self._rows, 1)
        ]
        lines += table(
            [["step", *display.chance_headings(names)], *rows],
            left={1} if len(names) > display.MAX_COLUMNS else (),
        )
        if self._simulation:
            spelt = dict(
                zip(
                    model.ctw.alphabet, names if model.form in WORD_FORMS else model.ctw.alphabet, strict=True
                )
            )
            text = (" " if model.form in WORD_FORMS else "").join(map(spelt.__getitem__, self._simulation))
            lines += ["", f"One way that it could go on, with the seed {self._seed}:", printable(text)]
        return lines

    def facts(self) -> dict[str, Any]:
        facts = display.facts(self.name, self._sequence) if self._sequence else {"file": self.name}
        facts |= {"alphabet": list(self._model.ctw.alphabet), **self._model.options._asdict()}
        facts |= {"edges": self._model.edges} if self._model.edges else {}
        facts |= {"new_symbols": self._new_labels} if self._new_labels else {}
        simulation = {"seed": self._seed, "simulation": self._simulation} if self._simulation else {}
        return facts | {"probabilities": self._rows.tolist(), **simulation}

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_forecast

        return draw_forecast(self._rows, display.labels(self._model.ctw, display.SHORT_LABEL))
