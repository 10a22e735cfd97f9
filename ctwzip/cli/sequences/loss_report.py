"""What `analyze` prints and writes."""

from functools import partial
from typing import Any

import ctwzip
from ctwzip import methods
from ctwzip.cli.sequences import display
from ctwzip.cli.sequences.comparison import BIT, Comparison, Row
from ctwzip.cli.sequences.job import Job, Results, load_kernel
from ctwzip.cli.sequences.page import shaded_page
from ctwzip.cli.sequences.reading import Sequence
from ctwzip.streams.levels import DEFAULT_LEVEL, LEVELS
from ctwzip.tables import printable

COMPRESSOR = f"ctwzip -{DEFAULT_LEVEL}"


def report(job: Job, sequence: Sequence, orders: list[int]) -> Results:
    k, length = len(sequence.alphabet), len(sequence.symbols)
    depth = job.depth_for(k)
    comparison = Comparison(sequence.symbols, k, orders, depth)
    load_kernel(partial(methods.prepare, LEVELS[DEFAULT_LEVEL].recipe, False))
    size = len(ctwzip.compress(sequence.data, level=DEFAULT_LEVEL))
    files = {}
    if job.plot is not None:
        from ctwzip.cli.sequences.plots import draw_comparison

        real = (f"{COMPRESSOR}, whole file", 8 * size / length)
        files[job.plot] = draw_comparison(printable(job.name), comparison, real, job.image_format)
    if job.html is not None:
        summary = (
            f"{length:,} symbols, read as {display.FORMS[sequence.form]}. Under CTW of depth {depth} they "
            f"cost {comparison.ctw_costs.mean():.3f} bits each. The darker a character, the more it cost."
        )
        files[job.html] = shaded_page(job.name, summary, sequence.pieces(), comparison.ctw_costs).encode()
    show = _json if job.as_json else _table
    return Results(show(job.name, sequence, comparison.rows, size), files)


def _table(name: str, sequence: Sequence, rows: list[Row], size: int) -> str:
    def loss_cells(bits: float) -> list[str]:
        return [f"{bits:,.1f}", f"{bits / len(sequence.symbols):.4f}"]

    cells = [["predictor", "log loss", "bits/symbol", "regret", "bound", "against the best"]]
    cells += [
        [row.name, *loss_cells(row.loss[-1]), f"{row.regret[-1]:z,.1f}", f"{row.bound[-1]:,.1f}", row.against]
        for row in rows
    ]
    cells.append([COMPRESSOR, *loss_cells(8 * size), "", "", ""])
    ending = (
        f"All in bits. {COMPRESSOR} really packs the sequence's {len(sequence.data):,} bytes into {size:,}."
    )
    return "\n".join(
        [*display.heading(name, sequence), "", *display.table(cells, left={0, 5}), "", ending, ""]
    )


def _json(name: str, sequence: Sequence, rows: list[Row], size: int) -> str:
    length = len(sequence.symbols)
    predictors: list[dict[str, Any]] = [
        {
            "name": row.name,
            "log_loss_nats": row.loss[-1] * BIT,
            "log_loss_bits": row.loss[-1],
            "bits_per_symbol": row.loss[-1] / length,
            "regret_bits": row.regret[-1],
            "bound_bits": row.bound[-1],
            "against": row.against,
        }
        for row in rows
    ]
    compressor = {
        "level": DEFAULT_LEVEL,
        "input_bytes": len(sequence.data),
        "bytes": size,
        "bits_per_symbol": 8 * size / length,
    }
    return display.as_json(name, sequence, {"predictors": predictors, "compressor": compressor})
