"""The translation between a caller's symbols and the numbers 0 to k - 1 that are used inside."""

from collections.abc import Hashable, Iterable, Set
from typing import Any, TypeAlias

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Integers, Symbols

SizeOrLabels: TypeAlias = int | Iterable[Hashable]
Labels: TypeAlias = tuple[Any, ...]


class Alphabet:
    """Given a size, the symbols are their own numbers. Given labels, each is numbered by its place."""

    def __init__(self, k: SizeOrLabels) -> None:
        self.labels: Labels | None = None
        if isinstance(k, Iterable) and getattr(k, "shape", None) != ():
            given: Any = k
            labels = sorted(given) if isinstance(k, Set) else given  # a set's order differs between runs
            self.labels = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
            self._numbers = {label: number for number, label in enumerate(self.labels)}
            if len(self._numbers) < len(self.labels):
                raise ValueError("the labels of an alphabet must differ; set(sequence) gives each once")
            k = len(self.labels)
        self.k = checks.alphabet_size(k)  # type: ignore[arg-type]

    def number(self, symbol: Any) -> int:
        if self.labels is None:
            return checks.symbol(symbol, self.k)
        if symbol not in self._numbers:
            listed = ", ".join(map(repr, self.labels[:8])) + (", ..." if self.k > 8 else "")
            raise ValueError(f"{symbol!r} is not in the alphabet: {listed}")
        return self._numbers[symbol]

    def numbers(self, sequence: Symbols, name: str = "the sequence") -> Integers:
        if self.labels is None:
            return checks.symbols(sequence, self.k, name)
        numbers: list[int] = []
        try:
            numbers.extend(map(self.number, sequence))
        except ValueError as error:
            raise ValueError(f"at position {len(numbers)} of {name}: {error}") from None
        return np.array(numbers, np.int64)

    def initial_context(self, past: Symbols | None, length: int, filler: int = 0) -> Integers:
        """Return the last `length` symbols of `past`, oldest first, with `filler` for those that it lacks."""
        numbers = self.numbers(() if past is None else past, "past")
        return np.concatenate([np.full(length, filler, np.int64), numbers])[len(numbers) :].copy()

    def history(self, past: Symbols | None, length: int, sequence: Symbols) -> Integers:
        """Return `length` symbols of context, and then the sequence."""
        return np.concatenate([self.initial_context(past, length), self.numbers(sequence)])

    def label(self, number: int) -> Any:
        return number if self.labels is None else self.labels[number]

    def spell(self, numbers: Iterable[int]) -> Labels:
        return tuple(numbers if self.labels is None else map(self.labels.__getitem__, numbers))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alphabet) and (self.k, self.labels) == (other.k, other.labels)
