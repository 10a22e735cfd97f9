"""`ctwzip` itself: a subcommand if the first argument names one, and otherwise gzip's spelling."""

import importlib
import os
from typing import Any

import click

from ctwzip.cli.compress import options
from ctwzip.cli.compress.commands import perform
from ctwzip.cli.compress.request import Action, Request
from ctwzip.cli.compress.unsupported import UNSUPPORTED
from ctwzip.cli.messages import FAILURES, explain, say
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.version import __version__

# Each is imported only when it runs, so the summaries for --help stand here.
SUBCOMMANDS = {
    "compress": ("compress.commands:compress", "Compress files."),
    "decompress": ("compress.commands:decompress", "Restore files."),
    "test": ("compress.commands:test", "Verify archives."),
    "list": ("compress.commands:list_", "Show what archives hold."),
    "repair": ("compress.repair:repair", "Mend damaged archives, or add recovery records."),
    "pack": ("folders.pack:pack", "Pack files and folders into one compressed tar."),
    "unpack": ("folders.unpack:unpack", "Restore the files in a compressed tar, or some of them."),
    "analyze": ("analysis.commands:analyze", "Compare predictors' log loss and regret on a file."),
    "tree": ("analysis.commands:tree", "Show the most probable context trees of a file."),
    "predict": ("analysis.commands:predict", "Give the probabilities of the next symbols."),
    "segment": ("analysis.commands:segment", "Find where the source of a sequence changes."),
    "entropy": ("analysis.commands:entropy", "Estimate the entropy rate, with its interval."),
    "score": ("analysis.commands:score", "Score held-out data, and find its most surprising stretches."),
    "directed": ("analysis.commands:directed", "Estimate the directed information between two columns."),
    "distance": ("analysis.commands:distance", "Show the compression distances between files."),
}


class Root(click.Command):
    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        extra["help_option_names"] = ["-h", "--help"]
        if args and args[0] in SUBCOMMANDS:
            module, name = SUBCOMMANDS[args[0]][0].split(":")
            command: click.Command = getattr(importlib.import_module(f"ctwzip.cli.{module}"), name)
            return command.make_context(f"{info_name} {args[0]}", args[1:], parent, **extra)
        if args and not extra.get("resilient_parsing"):
            _catch_misspelling(args[0])
        return super().make_context(info_name, args, parent, **extra)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        surely_files = args[args.index("--") :] if "--" in args else []
        rest = super().parse_args(ctx, args)
        for word in () if ctx.resilient_parsing else ctx.params["files"][:1]:
            if word in SUBCOMMANDS and word not in surely_files:
                ctx.fail(
                    f"the command '{word}' must come before the options; a file of that name is ./{word}"
                )
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        return super().invoke(ctx) if ctx.command is self else ctx.command.invoke(ctx)

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "[COMMAND] [OPTIONS] [FILES]...")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in SUBCOMMANDS.items()])
        super().format_options(ctx, formatter)


def _catch_misspelling(word: str) -> None:
    """Stop before the other arguments are compressed as if the word were only a missing file."""
    if word.isalpha() and not os.path.lexists(word):
        import difflib

        for name in difflib.get_close_matches(word.lower(), SUBCOMMANDS, n=1, cutoff=0.7):
            raise click.UsageError(f"{word}: no such file or command. Did you mean '{name}'?")


def _complete(ctx: click.Context, _: click.Parameter, incomplete: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    items = [CompletionItem(incomplete, type="file")]
    if not any(value for name, value in ctx.params.items() if name != "suffix"):  # which has a default
        items += [
            CompletionItem(name, help=summary)
            for name, (_, summary) in SUBCOMMANDS.items()
            if name.startswith(incomplete)
        ]
    return items


def _act_as_gzip(decompress: bool, test: bool, listing: bool, **given: Any) -> None:
    action: Action = "list" if listing else "test" if test else "decompress" if decompress else "compress"
    perform(Request(action, **given))


root = click.version_option(__version__, "-V", "--version", message="ctwzip %(version)s")(
    Root(
        "ctwzip",
        callback=_act_as_gzip,
        params=[
            click.Argument(["files"], nargs=-1, type=PATH, shell_complete=_complete),
            click.Option(
                ["-d/-z", "--decompress/--compress", "--uncompress"],
                help="Decompress, or compress as by default.",
            ),
            flag("-t", "--test", help="Test archives."),
            flag("-l", "--list", "listing", help="List archives."),
            *options.WRITING,
            options.NAMING,
            *options.COMMON,
            *options.COMPRESSING,
            options.RECOVERY,
            *options.CODING,
            *options.DECOMPRESSING,
            options.MAX_OUTPUT,
            options.QUICK,
            options.MEMBERS,
            options.JSON,
        ],
        help="Compress or restore files by context-tree weighting.\n\n"
        "Without a command it acts as gzip does, but keeps its input. "
        "With no file, or with -, it goes from standard input to standard output.",
        epilog=examples(
            "ctwzip book1                   write book1.ctw",
            "ctwzip -d book1.ctw            restore book1",
            "ctwzip -dc book1.ctw | less    read it",
            "ctwzip pack project            write project.tar.ctw",
            "ctwzip compress --help         help on a command",
        ),
    )
)


def run() -> int:
    """Return the exit status. Every error is one line."""
    try:
        status = root.main(prog_name="ctwzip", standalone_mode=False)
    except click.UsageError as error:
        cause = error.format_message()
        if isinstance(error, click.NoSuchOption) and error.option_name in UNSUPPORTED:
            cause = f"{error.option_name} is not supported: {UNSUPPORTED[error.option_name]}"
        command = "ctwzip" if error.ctx is None else error.ctx.command_path
        say(f"{cause if cause.endswith(('.', '?', ')')) else cause + '.'} See '{command} --help'.")
        return error.exit_code
    except click.ClickException as error:
        say(error.format_message())
        return error.exit_code
    except FAILURES as error:
        say(explain(error))
        return 1
    return status if isinstance(status, int) else 0
