"""The output of `ctwzip list`."""

from ctwzip.files.channel import Channel
from ctwzip.files.outputs import STDOUT_NAME
from ctwzip.pipeline.summary import Summary
from ctwzip.sizes import format_need
from ctwzip.tables import table

_HEADINGS = ("compressed", "original", "ratio", "blocks", "memory", "method", "name")
_TEXT_COLUMNS = (5, 6)


class Listing:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._archives: list[tuple[str, Summary]] = []

    def add(self, name: str, summary: Summary) -> None:
        self._archives.append((name, summary))

    def finish(self) -> None:
        text = self._json() if self._as_json else self._table()
        Channel(1, STDOUT_NAME).write(text.encode())

    def _json(self) -> str:
        import json

        entries = [
            {"name": name, **summary._asdict(), "ratio": _ratio(summary)} for name, summary in self._archives
        ]
        return json.dumps(entries, indent=2) + "\n"

    def _table(self) -> str:
        if not self._archives:
            return ""
        archives = self._archives
        if len(archives) > 1:
            archives = [*archives, ("(total)", _total([summary for _, summary in archives]))]
        rows = [_HEADINGS, *(_row(*archive) for archive in archives)]
        return "".join(f"{line}\n" for line in table(rows, left=_TEXT_COLUMNS))


def _ratio(summary: Summary) -> float | None:
    return summary.compressed_size / summary.original_size if summary.original_size else None


def _row(name: str, summary: Summary) -> tuple[str, ...]:
    ratio = _ratio(summary)
    dictionaries = [f"dictionary {name}" for name in summary.dictionaries]
    recovery = [f"recovery {summary.recovery:g}%"] * bool(summary.recovery)
    return (
        str(summary.compressed_size),
        str(summary.original_size),
        "-" if ratio is None else f"{ratio:.3f}",
        str(summary.blocks),
        format_need(summary.memory_needed),
        "; ".join([*summary.methods, *dictionaries, *recovery]),
        name,
    )


def _total(summaries: list[Summary]) -> Summary:
    return Summary(
        compressed_size=sum(summary.compressed_size for summary in summaries),
        original_size=sum(summary.original_size for summary in summaries),
        streams=sum(summary.streams for summary in summaries),
        blocks=sum(summary.blocks for summary in summaries),
        methods=[],
        memory_needed=max(summary.memory_needed for summary in summaries),
        dictionaries=[],
        recovery=0,
    )
