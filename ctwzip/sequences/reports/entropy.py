"""The report of `entropy`."""

from typing import TYPE_CHECKING, Any

from ctwzip import theory
from ctwzip.sequences.model import Model, context_only, share_of
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Report
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import table
from ctwzip.theory.checks import Progress
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.prior import Stop

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FITTING = 0.1  # a rough share of the time


class EntropyReport(Report):
    def __init__(
        self,
        name: str,
        sequence: Sequence,
        settings: tuple[int, Stop, str],
        *,
        draws: int,
        level: float,
        seed: int,
        progress: Progress | None,
    ) -> None:
        self.name, self._sequence, self._settings, self._level = name, sequence, settings, level
        depth, stop, past = settings
        model = Model.fit(sequence, depth, stop=stop, past=past, progress=share_of(progress, FITTING))
        self._loss_rate = model.log_loss / display.predicted(sequence, context_only(sequence, depth, past))
        self._found = theory.entropy_posterior(
            model.ctw, draws, seed=seed, progress=share_of(progress, 1 - FITTING)
        )

    def lines(self) -> list[str]:
        found, (low, high) = self._found, self._found.interval(self._level)

        def row(title: str, *nats: float) -> list[str]:
            return [title, *(" to ".join(f"{each / unit:.4f}" for each in nats) for unit in (BIT, 1))]

        rows = [
            ["entropy rate, a symbol", "bits", "nats"],
            row("posterior mean", found.mean),
            row("standard deviation", found.standard_deviation),
            row(f"{self._level * 100:g}% interval", low, high),
            row("CTW's own log loss", self._loss_rate),
        ]
        return [
            *display.heading(self.name, self._sequence),
            f"{display.model(self._settings, display.labels(self._sequence))}: {len(found.draws):,} draws",
            "",
            *table(rows, left={0}),
        ]

    def facts(self) -> dict[str, Any]:
        found = self._found
        facts = display.facts(self.name, self._sequence, self._settings) | {
            "draws": len(found.draws),
            "level": self._level,
        }
        for name, unit in [("nats", 1), ("bits", BIT)]:
            facts[f"entropy_rate_{name}"] = found.mean / unit
            facts[f"standard_deviation_{name}"] = found.standard_deviation / unit
            facts[f"interval_{name}"] = [end / unit for end in found.interval(self._level)]
        return facts | {"bits_per_symbol": self._loss_rate / BIT}

    def figure(self) -> "Figure":
        from ctwzip.sequences.figures.inference import draw_entropy

        low, high = self._found.interval(self._level)
        return draw_entropy(self._found.draws / BIT, (low / BIT, high / BIT), self._level)
