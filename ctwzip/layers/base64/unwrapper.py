"""Read bytes that are spelt as text, in lines of any one length and ending, and spell them again."""

import base64
import binascii
import contextlib
import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_rows, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import FIND_BASE64
from ctwzip.layers.base import Hint
from ctwzip.layers.base64.kernels.layout import SHORTEST
from ctwzip.layers.unwrapping.base import ASCII85, BASE64, Note, Opening, Resumption, Unwrapper
from ctwzip.transforms.signatures import Signatures

GAIN = 0.01  # a model spends so much more on a character than the bits that it holds
LONGEST_SEPARATOR, LONGEST_SPELLING = 64, 8
SEPARATOR = re.compile(rb"""(?:\\[nrt]|&#x?[0-9ADad]{1,2};|[\s"',]){1,%d}""" % (LONGEST_SEPARATOR // 2))
SHORTEST_FIRST_LINE = 32  # a shorter one is a word before the text, unless the next line is indented
ARMOUR = b"-----"  # around the names in PEM
FIRST_LINES = 4  # that are tried as the start
FEWEST_CHARACTERS = 48  # different ones. Genes and proteins have fewer
MOST_SMALL_LETTERS = 0.75  # base64 has about 0.4, and words without their spaces have more


class Style(NamedTuple):
    first: int  # characters in the first line
    width: int  # and in each other; 0 if there is no other
    separator: bytes = b""
    plus: bytes = b"+"  # how base64's last two characters are spelt
    slash: bytes = b"/"

    def lay_out(self, text: bytes) -> bytes:
        lines = [text]
        if self.width:
            lines = [
                text[: self.first],
                *(text[at : at + self.width] for at in range(self.first, len(text), self.width)),
            ]
        text = b"\0".join(lines)  # no alphabet has it
        if (self.plus, self.slash) != (b"+", b"/"):
            spelt = {b"\0": self.separator, b"+": self.plus, b"/": self.slash}
            return re.sub(rb"[\0+/]", lambda found: spelt[found[0]], text)
        return text.replace(b"\0", self.separator)


class Spelling(Unwrapper):
    """What the two have in common. The state of a resumption is its Style."""

    id: int
    whole_groups: re.Pattern[bytes]
    separator = SEPARATOR

    def character(self, style: Style) -> bytes:
        """Return a regular expression."""
        raise NotImplementedError

    def encode(self, content: bytes) -> bytes:
        raise NotImplementedError

    def decode(self, text: bytes) -> bytes:
        raise NotImplementedError

    def open_from(
        self, data: bytes, at: int, style: Style, carried: int, limit: int, goes_on: bool
    ) -> Opening:
        one, between = self.character(style), re.escape(style.separator)
        lines = b"%b{%d}(?:%b%b{%d})*+(?:%b%b{1,%d})?|%b{0,%d}" % (
            one, style.first, between, one, style.width, between, one, style.width, one, style.first
        )  # fmt: skip
        horizon = min(at + limit * 5 // 4, len(data))
        found = re.compile(lines if style.width else one + b"*+").match(data, at, horizon)
        assert found is not None
        is_cut = horizon - found.end() < len(style.separator) + LONGEST_SPELLING and (
            goes_on or horizon < len(data)
        )
        text = found[0].replace(style.separator, b"").replace(style.plus, b"+").replace(style.slash, b"/")
        whole = self.whole_groups.match(text)
        assert whole is not None
        for characters in [whole[0]] if is_cut else [text, whole[0]]:  # a last group may have bits to spare
            with contextlib.suppress(ValueError):
                content = self.decode(characters)
                if data.startswith(restored := style.lay_out(self.encode(content)), at):
                    break
        else:
            return Opening(found.end())
        end = at + len(restored)
        record = pack_rows([(carried, *style[:2])]) + b"".join(
            pack_varint(len(each)) + each for each in style[2:]
        )
        if not is_cut:
            return Opening(end, at, end, content, record)
        left = style.first - len(characters)  # in the line that is cut
        style = style._replace(first=left if left >= 0 else left % (style.width or 1))
        following = Resumption(self.id, style, data[end:horizon])
        return Opening(horizon, at, end, content, record, is_cut=True, following=following)

    def style_at(self, data: bytes, at: int, style: Style) -> tuple[Style, int]:
        """Measure the first two lines. Return where the second begins, too."""
        line = re.compile(self.character(style) + b"{0,65536}+")

        def measure(start: int) -> tuple[int, int]:
            found = line.match(data, start)
            assert found is not None
            return len(found[0].replace(style.plus, b"+").replace(style.slash, b"/")), found.end()

        first, end = measure(at)
        if not (separator := self.separator.match(data, end)) or len(separator[0]) > LONGEST_SEPARATOR:
            return style, end + 1
        width, end = measure(separator.end())
        width = width if data.startswith(separator[0], end) and width else first if width else 0
        return style._replace(
            first=first, width=width, separator=separator[0]
        ) if width else style, separator.end()

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        return Note(opening.facts, GAIN * len(original), is_file=not hints)

    def restore(self, content: bytes, record: FieldReader) -> tuple[Iterable[bytes], int]:
        carry, first, width = record.varint(), record.varint(), record.varint()
        style = Style(first, width, *(bytes(record.take(record.varint())) for _ in range(3)))
        text = self.encode(content)
        breaks = len(range(first, len(text), width)) if width else 0
        longer = text.count(b"+") * (len(style.plus) - 1) + text.count(b"/") * (len(style.slash) - 1)
        if len(text) + longer + breaks * len(style.separator) > self.room or (width and not style.separator):
            raise CorruptError("spelt bytes restore to more than their size allows")
        return [style.lay_out(text)], carry


class Base64(Spelling):
    id, whole_groups = BASE64, re.compile(rb"(?:.{4096})*+(?:....)*+", re.DOTALL)
    SPELLINGS = ((b"+", b"/"), (b"-", b"_"), (b"+", b"\\/"), (b"\\u002B", b"/"))
    RUN = re.compile(rb"[-\w+/\\\r\n]*+")

    def find(self, data: bytes, at: int) -> int:
        return FIND_BASE64(data, at)

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        if resumption.state:
            return self.open_from(data, at, resumption.state, len(resumption.carry), limit, goes_on)
        if (armour := data.rfind(ARMOUR, at, at + LONGEST_SEPARATOR)) >= 0:
            at = armour + len(ARMOUR)
        run = self.RUN.match(data, at, at + SHORTEST)
        assert run is not None
        sample = data[at : at + SHORTEST].partition(ARMOUR)[0]
        plus, slash = max(
            self.SPELLINGS, key=lambda pair: sum(sample.count(each) * len(each) for each in pair)
        )
        for _ in range(FIRST_LINES):
            style, second = self.style_at(data, at, Style(0, 0, b"", plus, slash))
            is_folded = style.separator.endswith((b" ", b"\t"))
            if style.first >= min(style.width, 1 if is_folded else SHORTEST_FIRST_LINE):
                opening = self.open_from(data, at, style, 0, limit, goes_on)
                text = data[at : opening.end : (opening.end - at) // 4096 | 1] if opening.end > at else b""
                if len(text) >= SHORTEST and _looks_spelt(text):
                    return opening
                if len(text) >= SHORTEST or opening.is_cut:
                    return Opening(opening.stop, is_cut=len(text) < SHORTEST)
            if (at := second) >= run.end():
                return Opening(run.end())
        run = self.RUN.match(data, at)
        return Opening(run.end() if run else at)

    def character(self, style: Style) -> bytes:
        spelt = re.escape(style.plus), re.escape(style.slash)
        return (
            b"[A-Za-z0-9%b%b]" if len(style.plus + style.slash) == 2 else b"(?:[A-Za-z0-9]|%b|%b)"
        ) % spelt

    def encode(self, content: bytes) -> bytes:
        return binascii.b2a_base64(content, newline=False).rstrip(b"=")

    def decode(self, text: bytes) -> bytes:
        return binascii.a2b_base64(text + b"==")


class Ascii85(Spelling):
    """It is looked for where PDF or PostScript names it."""

    id, whole_groups = ASCII85, re.compile(rb"(?:z|.....)*+", re.DOTALL)
    separator = re.compile(rb"\s{1,32}")
    NAME = Signatures(b"I85D")
    START = re.compile(rb"(?:(?<=[\r\n])(?!<~)|(?<=<~))[!-uz]{40}")

    def find(self, data: bytes, at: int) -> int:
        return self.NAME.find(data, at)

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        if resumption.state:
            return self.open_from(data, at, resumption.state, len(resumption.carry), limit, goes_on)
        if not (start := self.START.search(data, at, at + 1024)):
            return Opening(at + 512, is_cut=goes_on and at + 1024 > len(data))
        return self.open_from(
            data, start.start(), self.style_at(data, start.start(), Style(0, 0))[0], 0, limit, goes_on
        )

    def character(self, style: Style) -> bytes:
        return b"[!-uz]"

    def encode(self, content: bytes) -> bytes:
        return base64.a85encode(content)

    def decode(self, text: bytes) -> bytes:
        return base64.a85decode(text)


def _looks_spelt(text: bytes) -> bool:
    small = len(text) - len(text.translate(None, string.ascii_lowercase.encode()))
    return len(set(text)) >= FEWEST_CHARACTERS and small <= MOST_SMALL_LETTERS * len(text)
