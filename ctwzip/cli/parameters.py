"""What every command builds its options and its help from."""

import re
from typing import Any

import click

from ctwzip.pipeline.decoder import NO_END
from ctwzip.sizes import format_size


class Size(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """Bytes, with an optional K, M, G or T. These are powers of 1024, however they are spelt."""

    name = "size"

    def __init__(self, lowest: int = 1, highest: int = NO_END) -> None:
        self._lowest, self._highest = lowest, highest

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"(\d{1,20})(\.\d{1,20})? ?(?:([kmgt])i?)?b?", str(value).lower(), re.ASCII)
        if match is None or (match[2] and not match[3]):
            self.fail(f"'{value}' is not a size such as 4096, 64K, 16M or 1.5G.", param, ctx)
        unit = 1 << 10 * " kmgt".index(match[3] or " ")
        size = int(match[1]) * unit + int(float(match[2] or 0) * unit)
        if size < self._lowest:
            self.fail(f"the least allowed is {format_size(self._lowest)}.", param, ctx)
        if size > self._highest:
            self.fail(f"the most allowed is {format_size(self._highest)}.", param, ctx)
        return size


def flag(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


PATH = click.Path(readable=False)  # for completion only: a bad file must not stop the others
