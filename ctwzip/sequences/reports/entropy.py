"""The report of `entropy`."""

from typing import TYPE_CHECKING, Any

from ctwzip import theory
from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.base import Findings
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import table
from ctwzip.theory.checks import Progress, share_of
from ctwzip.theory.numerics import BIT, by_appearance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FITTING = 0.1  # a rough share of the time


class EntropyReport(Findings):
    def __init__(
        self,
        name: str,
        sequence: Sequence,
        options: ModelOptions,
        *,
        draws: int,
        level: float,
        seed: int,
        progress: Progress | None,
    ) -> None:
        settings, k = options.settings(sequence), len(sequence.alphabet)
        self.name, self._sequence, self._level = name, sequence, level
        self._options = options._replace(alpha=settings.alpha)
        # Then a seed gives the same draws however the labels are spelt.
        symbols = sequence.symbols if settings.padded else by_appearance(sequence.symbols)
        model, loss = settings.fit(k, symbols, sequence.runs, share_of(progress, FITTING))
        self._loss_rate, progress = loss / options.predicted(sequence), share_of(progress, 1 - FITTING)
        self._found = theory.entropy_posterior(
            model, draws, alpha=settings.alpha, seed=seed, progress=progress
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
            f"{display.model(self._options, display.labels(self._sequence)[0])}: {len(found.draws):,} draws",
            "",
            *table(rows, left={0}),
        ]

    def facts(self) -> dict[str, Any]:
        found = self._found
        facts = display.facts(self.name, self._sequence, self._options) | {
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
