"""Compares ctwzip with other compressors: `python run.py bench`."""

from pathlib import Path

import click

from benchmarks.harness import compressors, inputs, options
from benchmarks.harness.report import print_report
from benchmarks.harness.results import Results, measure
from corpus.published import CORPORA, FOLDER_VARIABLE

_TITLES = {"calgary": "Calgary-14", "large": "bible.txt + world192.txt"}
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def _check_outputs(json_path: Path | None, plot_path: Path | None) -> None:
    """Refuse now what would otherwise fail after minutes of measuring."""
    for path in (json_path, plot_path):
        if path and not path.parent.is_dir():
            raise click.UsageError(f"{str(path.parent)!r} is not a folder")
    if plot_path and plot_path.suffix not in (".png", ".svg", ".pdf"):
        raise click.UsageError("--plot takes a name that ends in .png, .svg or .pdf")


def _compressors(choices: tuple[str, ...]) -> list[compressors.Compressor]:
    if choices:
        return list(dict.fromkeys(each for choice in choices for each in compressors.choose(choice)))
    if missing := [each.name for each in compressors.STANDARD if not each.is_installed()]:
        click.echo(f"Not installed, so left out: {', '.join(missing)}", err=True)
    return [each for each in compressors.STANDARD if each.name not in missing]


@click.command()
@click.argument("source", default="calgary")
@click.option(
    "-c",
    "--compressor",
    "choices",
    multiple=True,
    metavar="NAME",
    help="Measure only this; may be repeated. A program (zpaq), one setting ('zpaq -m4'), "
    "or ctwzip with any options ('ctwzip --model textbook').",
)
@options.repeats(3)
@click.option(
    "--sizes-only", is_flag=True, help="Time nothing, use all cores, restore only ctwzip's archives."
)
@click.option(
    "--corpus",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help=f"The folder with the published files. By default ${FOLDER_VARIABLE}, ../shared/data or a download.",
)
@click.option("--json", "json_path", type=_OUTPUT, help="Write every figure to this file.")
@click.option("--plot", "plot_path", type=_OUTPUT, help="Draw size against time in this PNG, SVG or PDF.")
@click.option(
    "--load",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Measure nothing, and show what an earlier --json wrote.",
)
def main(
    source: str,
    choices: tuple[str, ...],
    repeats: int,
    sizes_only: bool,
    corpus: Path | None,
    json_path: Path | None,
    plot_path: Path | None,
    load: Path | None,
) -> None:
    """Print size, bits/byte, speed both ways and peak memory, per file and in total, as Markdown.

    SOURCE is calgary (the default), large, or any folder or file. The other benchmarks are startup, easy,
    fast, long_files, photographs, recovery, threads, scaling, blocks, dictionary, cluster and theory_speed:
    see `python run.py bench NAME --help`.
    """
    _check_outputs(json_path, plot_path)
    results = Results.load(load) if load else None
    if plot_path and (results.repeats == 0 if results else sizes_only):
        raise click.UsageError("--plot needs times, which --sizes-only does not take")
    if results is None:
        files = inputs.published(source, corpus) if source in CORPORA else inputs.files_at(Path(source))
        title = _TITLES.get(source) or Path(source).resolve().name
        results = measure(title, _compressors(choices), files, 0 if sizes_only else repeats)
    print_report(results)
    if json_path:
        results.save(json_path)
    if plot_path:
        from benchmarks.harness.plot import draw  # matplotlib takes a second to import

        draw(results, plot_path)


if __name__ == "__main__":
    main()
