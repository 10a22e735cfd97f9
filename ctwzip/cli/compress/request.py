"""What the user asked for, in either spelling."""

import os
from typing import Literal, NamedTuple, TypeAlias

import click

from ctwzip.files.inputs import STANDARD

Action: TypeAlias = Literal["compress", "decompress", "test", "list", "repair", "unpack"]
SUFFIX = ".ctw"


class Request(NamedTuple):
    action: Action
    files: tuple[str, ...]
    output: str | None = None
    stdout: bool = False
    force: bool = False
    keep: bool = False
    rm: bool = False
    recursive: bool = False
    quiet: bool = False
    verbose: bool = False
    level: int | None = None
    extreme: bool = False
    model: Literal["default", "textbook"] | None = None
    depth: int | None = None
    block_size: int | None = None
    memory: int | None = None
    independent: bool = False
    long: int | None = None
    recompress: bool | None = None
    recovery: float | None = None
    verify: bool = False
    dictionary: str | None = None
    threads: int | None = None
    memlimit: int | None = None
    scheduler: str | None = None
    span: range | None = None
    salvage: bool = False
    quick: bool = False
    json: bool = False
    members: bool = False
    suffix: str = SUFFIX
    max_output: int | None = None
    synchronous: bool = False

    @property
    def removes(self) -> bool:
        return self.rm and not self.keep

    @property
    def writes(self) -> bool:
        return self.action in ("compress", "decompress")

    @property
    def runs_models(self) -> bool:
        return self.members or (self.action != "list" and not self.quick)

    def follows_link(self, path: str) -> bool:
        return self.force or not self.writes or self.chosen_output(path) == STANDARD

    def suffix_of(self, path: str) -> str | None:
        """The suffix that marks an archive's name. As in gzip, the usual one counts beside that of -S."""
        name = os.path.basename(path)
        return next(
            (suffix for suffix in (self.suffix, SUFFIX) if name.endswith(suffix) and name != suffix), None
        )

    def check(self) -> None:
        """Refuse what cannot be meant. Tuning is let through everywhere, because tar only adds -d."""
        named, partial = self.output is not None, self.salvage or self.span is not None
        for wrong, message in (
            (named and self.stdout, "-o and -c exclude each other"),
            (named and (len(self.files) > 1 or self.recursive), "-o takes one input; -c joins several"),
            (self.output == "", "-o needs a name"),
            (
                not self.suffix or os.path.basename(self.suffix) != self.suffix,
                "-S needs a suffix, with no slash",
            ),
            (
                self.action in ("test", "list") and (named or self.rm),
                "-o and --rm need an output; -t and -l make none",
            ),
            (partial and self.action != "decompress", "--salvage and --range need -d"),
            (partial and self.removes, "--rm cannot go with --salvage or --range, which restore only a part"),
            (self.salvage and self.span is not None, "--salvage and --range exclude each other"),
            (self.quick and self.action != "test", "--quick needs -t"),
            (self.json and self.action != "list", "--json needs -l"),
            (self.members and self.action != "list", "--members needs -l"),
            (self.independent and self.long is not None, "--independent and --long exclude each other"),
            (self.depth is not None and self.model != "textbook", "--depth needs --model textbook"),
        ):
            if wrong:
                raise click.UsageError(message)

    def chosen_output(self, path: str) -> str | None:
        """The output for an input, unless it is to be named after it."""
        if self.output is not None:
            return self.output
        return STANDARD if self.stdout or path == STANDARD or self.span is not None else None
