"""Text that is no table: a symbol a line, a run of characters, a list of tokens, or prose."""

import re
from collections import Counter
from collections.abc import Callable

from ctwzip.sequences.residues import is_nucleotides
from ctwzip.sequences.sequence import SequenceError, stray_line
from ctwzip.sequences.sources import Lines

# A token, quoted or bare, and what ends it.
FIELD = r"""[^\S\t]*+(?:(["'])(.{1,200}?)\1(?![^\s,;])|(%s))(?:[^\S\t]*+(?:[,;]\t?|\t|$)%s)"""
WORD = re.compile(FIELD % (r"[^\s,;]*", r"|(?=\s)"))
LABEL = re.compile(FIELD % (r"(?:[^\S\t]*+[^\s,;]++)*+", ""))
COMMENT = re.compile(r"\s*#+ +(?=\S)")
RULE = re.compile(r"[-=+:| ]*(----|-- --|-- ?\|)[-=+:| ]*")  # below the headings
NUMERAL = re.compile(r"0|[1-9]\d{0,8}|[-+\u2212]\d++|[-+\u2212]?\d*+([.,]\d++){1,2}([eE][-+]?\d+)?")
MAX_TOKENS, MAX_TOKEN_LENGTH, MAX_LABEL_WORDS = 1000, 40, 6  # more is prose
MIN_WRAP_WIDTH, MAX_WRAP_WIDTH = 10, 132
FULL_LINE = 0.7  # of the longest, in a list that was wrapped
FEW_CHARACTERS, MANY_CHARACTERS = 5, 64


def without_comments(lines: Lines, wanted: list[str]) -> Lines:
    """One just above the data may be numpy's header. Further down, data may look like a comment."""
    top = next((at for at, line in enumerate(lines) if line and line.strip() and not COMMENT.match(line)), 0)
    counts = Counter(line for line in lines if line and "#" in line and COMMENT.match(line))
    dropped = {line for line, count in counts.items() if count == 1 and not re.search("[,;|\t]", line)}
    dropped.update(line for line in lines[top : top + 2] if line and RULE.fullmatch(line))
    above = COMMENT.sub("", lines[top - 1] or "") if top else ""
    is_header = any(name in re.split(r"[\s,;|]+", above) and not name.isdecimal() for name in wanted)
    is_header |= any(0 < above.count(sign) == str(lines[top]).count(sign) for sign in ",;|\t")
    head: Lines = [*[None] * (top - 1), above if is_header else None][:top]
    return head + [None if line in dropped else line for line in lines[top:]]


def guess_form(lines: Lines) -> str:
    """Return "lines" for a symbol a line, "chars", "tokens", or "bytes" for prose."""
    texts = [text for text in map(str.strip, filter(None, lines)) if text]
    if not texts or _is_wrapped(texts):
        return "chars"
    if is_nucleotides(" ".join(texts)):
        return _joined(lines, "chars", len)
    if len(texts) > 1 and _is_column(texts):
        return "lines"
    if 2 * sum(len(text) for text in texts if not re.search(r"[\s,;]", text)) > sum(map(len, texts)):
        return "chars"
    words = [word for text in texts for word in tokens(text, WORD)]
    if is_vocabulary(words) or _are_numerals(words):
        return _joined(lines, "tokens", lambda line: len(tokens(line, WORD)))
    counts = Counter("".join(words))
    commonest = sum(count for _, count in counts.most_common(FEW_CHARACTERS))
    if 100 < counts.total() < max(commonest / 0.8, sum(map(counts.__getitem__, "0123456789")) / 0.4):
        raise SequenceError("it is not plainly prose, a table or a list: use --symbols or --skip-lines")
    return "bytes"


def _joined(lines: Lines, form: str, count: Callable[[str], int]) -> str:
    """Return the form, unless lines that end early show a title, or a sequence on each line."""
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line and line.strip()]
    longest = max((line for _, line in filled), key=len)
    width, most = FULL_LINE * len(longest), FULL_LINE * count(longest)
    short = [number for number, line in filled[:-1] if len(line) < width and count(line) < most]
    if (
        short
        and len(longest) >= MIN_WRAP_WIDTH
        and (short[0] == filled[0][0] or 3 * len(short) > len(filled))
    ):
        raise stray_line(
            short[0], f"ends early, as a title or a separate sequence might: --symbols {form} joins all lines"
        )
    return form


def _is_column(texts: list[str]) -> bool:
    """Whether each line is a number or a label, rather than a list of them."""
    usual, longest = re.sub('^".*"$', "quoted", Counter(texts).most_common(1)[0][0]), max(map(len, texts))
    words = usual.split()
    are_codes = len(words) > 1 and all(len(word) == 1 or word.isdigit() for word in words)
    is_label = len(usual) <= MAX_TOKEN_LENGTH and len(words) <= MAX_LABEL_WORDS and not are_codes
    if longest > max(MAX_TOKEN_LENGTH, len("".join(texts)) / 2):  # one string, and its title
        return False
    are_labels = is_label and not re.search("[,;\t]", usual) and mostly_repeat(texts)
    return longest <= 2 or are_labels or _are_numerals(texts)


def _is_wrapped(texts: list[str]) -> bool:
    """Lines of one width, in which a few characters combine freely, are pieces of a string."""
    width, characters = len(texts[0]), len(set().union(*set(texts)))
    is_even = width > 1 and characters < FEW_CHARACTERS and all(len(text) == width for text in texts[:-1])
    combine = width >= MIN_WRAP_WIDTH or len(set(texts)) >= characters**2
    if not (is_even and combine) or re.search(r"[\s,;.]", texts[0]):
        return False
    if len(texts[-1]) == width < MIN_WRAP_WIDTH and len(texts) > 1:
        raise SequenceError(f"{texts[0]!r} may be one symbol or several: say --symbols tokens or chars")
    return True


def _are_numerals(texts: list[str]) -> bool:
    numerals = sum(count for text, count in Counter(texts).items() if NUMERAL.fullmatch(text))
    return 3 * numerals > 2 * len(texts)


def mostly_repeat(texts: list[str]) -> bool:
    return 2 * sum(len(text) for text, count in Counter(texts).items() if count == 1) < sum(map(len, texts))


def is_vocabulary(words: list[str]) -> bool:
    kinds, longest = len(set(words)), max(map(len, words), default=0)
    return kinds <= MAX_TOKENS and (longest <= 2 or (3 * kinds <= len(words) and longest <= MAX_TOKEN_LENGTH))


def check_wrapped(lines: Lines) -> None:
    """Refuse a line that is not part of one string, cut to a width. Text in a large alphabet is prose."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    sizes = Counter(len(line) for _, line in filled)
    width = max(sizes, key=lambda size: size * sizes[size], default=0)
    for number, line in filled if len(set().union(*filter(None, lines))) < MANY_CHARACTERS else ():
        may_be_short = number == filled[-1][0] and (sizes[width] > 1 or width <= MAX_WRAP_WIDTH)
        if re.search(r"[\s,;]", line) or len(line) > width or (len(line) < width and not may_be_short):
            ways = "--symbols chars joins all lines, --symbols lines makes each a symbol"
            raise stray_line(number, f"({line[:20]!r}) is no piece of the string in the other lines: {ways}")


def tokens(line: str, pattern: re.Pattern[str]) -> list[str]:
    """Split at commas, semicolons and tabs, and for a WORD at spaces too; but not within quotes."""
    return [quoted or bare for _, quoted, bare in pattern.findall(line.strip().rstrip(",; \t"))][:-1]
