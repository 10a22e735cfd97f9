"""A file as a sequence of numbered symbols."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ctwzip.cli.sequences import text as texts
from ctwzip.cli.sequences.guess import guess_form, may_be_wrapped_digits
from ctwzip.cli.sequences.text import SequenceError
from ctwzip.theory.checks import Integers

MAX_LENGTH = 1 << 25  # in bytes and in symbols; the analysis keeps several numbers for each


@dataclass(frozen=True)
class Sequence:
    form: str
    alphabet: list[str]  # the symbols' names; only those that occur, but for bits
    symbols: Integers
    data: bytes  # the sequence without its layout, for the compressor
    parts: str | list[str] = ""  # the characters, with line feeds, or the tokens
    notes: list[str] = field(default_factory=list)  # what the user may not have meant

    def pieces(self) -> Iterator[tuple[str, int]]:
        """Yield the sequence as text: each piece, and the number of symbols in it."""
        if self.form in ("bytes", "bits"):
            for character in self.data.decode("utf-8", "surrogateescape"):
                size = len(character.encode("utf-8", "surrogateescape"))
                yield character, size * (8 if self.form == "bits" else 1)
        for part in self.parts:
            yield part, int(part != "\n")
            if self.form == "tokens":
                yield " ", 0


def read_sequence(data: bytes, form: str, ambiguous: str, record: str | None) -> Sequence:
    if len(data) * (8 if form == "bits" else 1) > MAX_LENGTH:
        raise SequenceError(f"too long: the limit is {MAX_LENGTH:,} bytes or bits; try a part, with head -c")
    text = "" if form in ("bytes", "bits") else texts.decode(data)
    guessed = form == "auto"
    if guessed:
        form = "fasta" if record is not None else guess_form(text)
    if form in ("chars", "tokens"):
        texts.check_decoded(text)
    match form:
        case "bytes":
            sequence = _bytes(data)
        case "bits":
            sequence = _bits(data)
        case "tokens":
            sequence = _tokens(texts.tokens(text, ambiguous))
        case "chars":
            sequence = _characters(form, texts.characters(text, ambiguous))
        case _:
            sequence = _characters(form, texts.fasta(text, ambiguous, record))
    if not len(sequence.symbols):
        raise SequenceError("it holds no symbols")
    if form in ("chars", "tokens") and re.match(r"\s*>", text):
        return replace(sequence, notes=["the '>' line counts as symbols; --symbols fasta skips a header"])
    if guessed and form == "tokens" and may_be_wrapped_digits(text):
        return replace(sequence, notes=["each line counts as one symbol; --symbols chars reads each digit"])
    return sequence


def _bytes(data: bytes) -> Sequence:
    values, symbols = _number(np.frombuffer(data, np.uint8))
    names = [chr(value) if 32 <= value < 127 else f"\\x{value:02x}" for value in values]
    return Sequence("bytes", names, symbols, data)


def _bits(data: bytes) -> Sequence:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(np.int64)
    digits = re.fullmatch(rb"(\xef\xbb\xbf)?[01\s]+", data)
    notes = ["each 0 or 1 in this text counts as 8 bits; --symbols chars reads it as one"] if digits else []
    return Sequence("bits", ["0", "1"], bits, data, notes=notes)


def _characters(form: str, text: str) -> Sequence:
    bare = text.replace("\n", "")
    values, symbols = _number(np.frombuffer(bare.encode("utf-32-le"), "<u4"))
    return Sequence(form, list(map(chr, values)), symbols, bare.encode(), text.strip("\n"))


def _tokens(tokens: list[str]) -> Sequence:
    alphabet = sorted(set(tokens))
    if all(map(texts.NUMBER.fullmatch, alphabet)):
        alphabet.sort(key=float)
    number = {token: index for index, token in enumerate(alphabet)}
    symbols = np.array([number[token] for token in tokens], np.int64)
    once = np.flatnonzero(np.bincount(symbols) == 1).tolist()
    heading = len(tokens) > 1 and once == [symbols[0]]
    notes = (
        [f"the first token, {tokens[0]!r}, never recurs: if it is a heading, remove it"] if heading else []
    )
    return Sequence("tokens", alphabet, symbols, " ".join(tokens).encode(), tokens, notes)


def _number(values: np.typing.NDArray[np.unsignedinteger]) -> tuple[list[int], Integers]:
    """Return the distinct values in order, and each value's place among them."""
    present = np.bincount(values) > 0
    return np.flatnonzero(present).tolist(), (present.cumsum() - 1)[values]
