"""What is not plainly one thing stops, and the option that the message names gives the clean result."""

import io
import random
import re
import textwrap

import pytest

from ctwzip import sequences
from ctwzip.sequences import SequenceError

RANDOM = random.Random(1)
SIZE = 200
WORDS, DIGITS = RANDOM.choices(["fog", "rain", "sun"], k=SIZE), RANDOM.choices("0123", k=SIZE)
COUNTS = [RANDOM.randrange(800, 1300) for _ in range(SIZE)]
DAYS = [f"2020-{1 + n // 28:02}-{1 + n % 28:02}" for n in range(SIZE)]
STRING = "".join(DIGITS)


def rows(*columns, separator=","):
    return [separator.join(map(str, cells)) for cells in zip(*columns, strict=True)]


TABLE = ["day,sky,n", *rows(DAYS, WORDS, DIGITS)]


def read(lines, name="x.txt", **options):
    file = io.BytesIO("".join(f"{line}\n" for line in lines).encode())
    file.name = name
    return sequences.read(file, **options)


def assert_stops(lines, line, way_on, **options):
    with pytest.raises(SequenceError, match=rf"line {line}\b.*{re.escape(way_on)}"):
        read(lines, **options)


def assert_is_stray(lines, stray, at, **options):
    spoilt = [*lines[:at], stray, *lines[at:]]
    assert_stops(spoilt, at + 1, f"--skip-lines {at + 1}", **options)
    assert read(spoilt, skip_lines=[at + 1], **options).labels == read(lines, **options).labels


@pytest.mark.parametrize("column", ["sky", "n"])
@pytest.mark.parametrize("at", [90, SIZE + 1])
@pytest.mark.parametrize(
    "row", ["Total,,450", ",sun,1", "Summa,sun,2", "n = 200", "Source: x,,", "2020-09-01,2"]
)
def test_rows_that_are_no_data(row, at, column):
    assert_is_stray(TABLE, row, at, column=column, label="day", ambiguous="drop")


def test_subtotals_and_a_total_at_the_top():
    assert_stops(
        [*TABLE[:50], "Week,sun,2", *TABLE[50:99], "Week,sun,3", *TABLE[99:]], 51, "--skip", column="n"
    )
    assert_is_stray(["day,n", *rows(DAYS, COUNTS)], f"Total,{sum(COUNTS)}", 1, column="n", bins=3)


def test_a_first_row_with_an_id_is_no_row_of_units():
    lines = ["id,n", *rows((f"P{n}" for n in range(SIZE)), ["failed", *DIGITS[1:]])]
    assert_stops(lines, 2, "--ambiguous", column="n")


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    assert_stops([*TABLE[:50], '1,"sun,2', *TABLE[50:60], '1,sun",2', *TABLE[60:]], 51, "--as-is", column="n")
    assert len(read([*TABLE, '2020-09-01,"sun,', 'later fog",2'], column="n").labels) == SIZE + 1


def test_a_question_mark_among_words_stops_however_common():
    assert_stops([word.replace("fog", "?") for word in ["sun", "fog", *WORDS]], 2, "--missing")


def test_totals_with_no_index_beside_them():
    assert_is_stray(["sky,n", *rows(WORDS, DIGITS)], "All,3", SIZE + 1, column="n")
    assert_is_stray(["n", *COUNTS], sum(COUNTS), SIZE + 1, bins=3)


@pytest.mark.parametrize("title", ["Song 1", "pewee", "0", "data:", "1327", "x,y"])
def test_titles_and_footers_of_plain_sequences(title):
    for lines in ([STRING], textwrap.wrap(STRING, 50), [" ".join(WORDS)]):
        assert_is_stray(lines, title, 0)
    for lines in ([STRING], [" ".join(WORDS)], WORDS):
        assert_is_stray(lines, title, len(lines))


@pytest.mark.parametrize(
    "lines", [["# pewee", STRING], [f'"{STRING}"'], ['"","x"', f'"1","{STRING}"'], ["A title", *DIGITS]]
)
def test_what_is_plainly_around_a_sequence_is_left_out(lines):
    assert read(lines, "x.csv").labels == DIGITS


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (WORDS, each)
        for each in ["?", "-", "n.a.", "unknown", "rian", "12", "rain?", "Total", "x", "sun\0", "TBD"]
    ]
    + [(WORDS, "sun later")]
    + [(DIGITS, each) for each in ["-999", "99", "2.5", "77", "-1"]],
)
def test_stray_cells(cells, stray):
    lines = ["day,x", *rows(DAYS, [*cells[:50], stray, *cells[51:]])]
    assert_stops(lines, 52, "--missing", column="x")
    assert_stops(lines, 52, "--as-is", column="x", ambiguous="drop")  # which is no leave to drop it
    assert read(lines, column="x", as_is=True).labels[50] == stray
    assert read(lines, column="x", missing=[stray], ambiguous="drop").labels == cells[:50] + cells[51:]


@pytest.mark.parametrize("cell", ["#VALUE!", "#DIV/0!", "#NAME?", "Err:502", ""])
def test_errors_and_empty_lines_in_a_column_are_missing(cell):
    lines = ["sky", *WORDS[:50], cell, *WORDS[50:]]
    assert_stops(lines, 52, "--ambiguous", name="x.csv")
    assert read(lines, "x.csv", ambiguous="drop").positions[49:51].tolist() == [49, 51]


def test_an_empty_row_is_missing_unless_an_index_goes_on():
    assert_stops(
        ["a,b", *rows(WORDS, DIGITS)[:9], ",", *rows(WORDS, DIGITS)[9:]], 11, "--ambiguous", column=1
    )
    assert read([*TABLE[:9], ",,", "", *TABLE[9:]], column="n").positions.tolist() == list(range(SIZE))


def test_stray_characters_and_codes_among_measurements():
    assert_stops([f"{STRING}?{STRING}"], 1, "--missing")
    assert read([f"{STRING}?1"], missing="?", ambiguous="restart").runs == [SIZE, 1]
    assert_stops(["n", *COUNTS[:9], -999, *COUNTS[9:]], 11, "--missing", bins=3)


@pytest.mark.parametrize("twin", ["RAIN", "rain.", "\uff52ain"])
def test_other_spellings(twin):
    lines = [*WORDS[:50], twin, *WORDS[50:]]
    assert_stops(lines, 51, "--merge-spellings")
    assert read(lines, merge_spellings=True).labels == [*WORDS[:50], "rain", *WORDS[50:]]


@pytest.mark.parametrize(
    ("first", "body", "options"),
    [
        ("2019,2020", rows(COUNTS, DIGITS), {"column": 2}),
        ("0,1,2", rows(DIGITS, DIGITS, DIGITS), {"column": 2}),
        ("1,2", rows(COUNTS, DIGITS), {"column": 2}),
        ("id,3", rows(range(SIZE), DIGITS), {"column": 2}),
        ("0", DIGITS, {"name": "x.csv"}),
        ("hail", WORDS, {}),
    ],
)
def test_a_first_row_that_may_be_a_header(first, body, options):
    assert_stops([first, *body], 1, "--header or --no-header", **options)
    assert len(read([first, *body], header=True, **options).labels) == SIZE
    assert len(read([first, *body], header=False, as_is=True, **options).labels) == SIZE + 1


@pytest.mark.parametrize(("sign", "decimal"), [(".", "comma"), (",", "point")])
def test_thousands(sign, decimal):
    lines = ["day;n", *rows(DAYS, (f"{count:,}".replace(",", sign) for count in COUNTS), separator=";")]
    first = 2 + next(at for at, count in enumerate(COUNTS) if count > 999)
    assert_stops(lines, first, "--decimal", column="n", bins=3)
    assert read(lines, column="n", bins=3, decimal=decimal).edges == read(COUNTS, bins=3).edges
    plain = [f"{line}{',' if decimal == 'comma' else '.'}0" for line in lines[1:]]  # both signs show
    assert read(plain, column=2, bins=3).edges == read(COUNTS, bins=3).edges


@pytest.mark.parametrize(
    "lines",
    [
        textwrap.wrap(STRING, 2),
        [STRING[:50], STRING[50:130], STRING[130:]],
        [f"song: {STRING}"],
        [" ".join(textwrap.wrap(STRING * 2, 10))],
    ],
    ids=range(4),
)
def test_layouts_that_could_be_several_things(lines):
    with pytest.raises(SequenceError, match="--symbols"):
        read(lines)


@pytest.mark.parametrize(
    "labels",
    [
        RANDOM.choices(["W", "1", "2", "3", "R"], k=SIZE),
        RANDOM.choices(["Wake", "N1", "N2", "N3", "REM"], [1, 3, 9, 3, 1], k=SIZE),
        RANDOM.choices(["-1", "0", "1"], k=SIZE),
        RANDOM.choices(["/", "/cart", "/item?id=1"], k=SIZE),
        RANDOM.choices("+-", k=SIZE),
        [f"w{int(RANDOM.paretovariate(0.7))}" for _ in range(SIZE)],
        [*(str(RANDOM.randrange(10, 30)) for _ in range(SIZE)), "9"],
        [*WORDS[:50], "hail", *WORDS[50:]],
    ],
    ids=range(8),
)
def test_sound_columns_raise_no_doubt(labels):
    assert read(labels).labels == read(["x", *labels], column="x").labels == labels


@pytest.mark.parametrize("mark", ["None", "?", "."])
def test_a_placeholder_among_numbers_is_missing_however_common(mark):
    cells = [digit.replace("0", mark) for digit in ["1", "0", *DIGITS]]
    assert_stops(["n", *cells], 3, "--ambiguous", column="n")


@pytest.mark.parametrize("row", ["2020-03 Total,sun,1", "Mean of 2020,sun,1", "2020-09-01,Total,1"])
def test_a_total_that_has_figures_beside_it(row):
    assert_is_stray(TABLE, row, SIZE + 1, column="n")
    if "sun" in row:
        assert_is_stray(TABLE, row, 90, column="n")


def test_average_may_be_a_level():
    levels = [word if n % 20 else "average" for n, word in enumerate(WORDS)]
    assert read(["level,n", *rows(levels, DIGITS)], column="n").labels == DIGITS


@pytest.mark.parametrize("separator", [" ", ","])
def test_many_short_rows_are_not_shifted(separator):
    cells = [
        [day, *[digit] * bool(n % 4), "7"] for n, (day, digit) in enumerate(zip(DAYS, DIGITS, strict=True))
    ]
    assert_stops(list(map(separator.join, [["day", "a", "b"], *cells[1:]])), 5, "--as-is", column="a")


def test_a_heading_of_two_words_shifts_no_column():
    assert_stops(
        ["time (s) a b", *rows(range(SIZE), DIGITS, COUNTS, separator=" ")], 2, "--as-is", column="a"
    )


def test_a_first_row_of_words_is_not_taken_for_units():
    lines = ["id,n", *rows((f"P{n}" for n in range(SIZE)), COUNTS)]
    assert_is_stray(lines, "control,failed", 1, column="n", bins=2)


@pytest.mark.parametrize("first", ["?", "<0.5", "lost"])
def test_a_missing_first_value_is_no_heading(first):
    options = {"bins": 2, "missing": ["lost"]}
    assert_stops([first, *COUNTS], 1, "--ambiguous", **options)
    assert read([first, *COUNTS], ambiguous="drop", **options).positions[0] == 1


def test_a_year_above_a_single_column():
    counts = [2 * count for count in COUNTS]
    assert_stops(["2019", *counts], 1, "--header or --no-header", bins=2)
    assert len(read(range(1990, 2020), bins=2).labels) == 30


@pytest.mark.parametrize("code", ["-32768", "1e30"])
def test_a_recurring_value_out_of_all_scale(code):
    lines = ["n", *COUNTS[:9], code, *COUNTS[9:], code, 900]
    assert_stops(lines, 11, "--missing", bins=3)
    assert len(read(lines, bins=3, missing=[code], ambiguous="drop").labels) == SIZE + 1


@pytest.mark.parametrize("mark", ["#NV", "#N/D", "#\u00a1VALOR!", "\\N", "(blank)"])
def test_marks_of_missing_values_stop_however_common(mark):
    assert_stops([word.replace("fog", mark) for word in ["sun", "fog", *WORDS]], 2, "--")


@pytest.mark.parametrize(
    ("symbols", "joint", "form"), [(["fog", "sun"], ",", "tokens"), ("ACGT", "", "chars")]
)
def test_a_sequence_on_each_line_is_not_joined_unasked(symbols, joint, form):
    sizes = [20, 8, 30, 12, 5, 17, 25, 9]
    lines = [joint.join(random.Random(size).choices(symbols, k=size)) for size in sizes]
    assert_stops(lines, 1, f"--symbols {form}")
    assert read(lines, symbols=form).lengths == [sum(sizes)]


def test_a_title_made_of_the_symbols():
    assert_is_stray([" ".join(DIGITS)], "0 1 2 3", 0)
    assert read(textwrap.wrap(" ".join(WORDS), 30)).labels == WORDS


def test_a_log_may_begin_and_end_with_rare_events_but_not_be_cut_short():
    events = ["start", *WORDS[2:], "stop"]
    lines = ["time,event", *rows((n / 2 for n in range(SIZE)), events)]
    assert read(lines, column="event").labels == events
    assert_stops([*lines, "100.0,ra"], SIZE + 2, "cut short", column="event")


def test_an_emoji_is_one_symbol():
    sun, cloud = "\u2600", "\u2601"
    assert read([f"{sun}\ufe0f{cloud}\ufe0f" * 20]).labels == [sun, cloud] * 20
