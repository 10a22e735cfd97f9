"""A table gives the same column however it was saved, or a message that names the cause."""

import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest

from ctwzip import sequences
from ctwzip.sequences import SequenceError

FILES = Path(__file__).parent / "files"
CASES = [
    (name, case)
    for name, cases in json.loads((FILES / "expected.json").read_text())["files"].items()
    for case in cases
]
RANDOM = random.Random(0)
STATES = RANDOM.choices(["deep sleep", "wake", "REM"], k=40)
DOSES = RANDOM.choices(["0.5", "1", "2.25"], k=40)
ROWS = [
    ["time", "state", "dose"],
    *([f"2024-01-01 10:{n:02}", *row] for n, row in enumerate(zip(STATES, DOSES, strict=True))),
]


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def read(text, name="", **options):
    file = io.BytesIO(text.encode())
    file.name = name
    return sequences.read(file, **options)


@pytest.mark.parametrize(
    ("name", "case"), CASES, ids=[" ".join([name, *case["options"]]) for name, case in CASES]
)
def test_files_as_people_save_them(name, case):
    words = [word.removeprefix("--") for word in case["options"]]
    options = {"pool": True} if words == ["pool"] else dict(zip(words[::2], words[1::2], strict=True))
    options |= {"bins": int(options["bins"])} if "bins" in options else {}
    if "refuse" in case:
        with pytest.raises(SequenceError) as caught:
            sequences.read(FILES / name, **options)
        assert [word for word in case["message_names"] if word not in str(caught.value)] == []
    else:
        found = sequences.read(FILES / name, **options)
        assert (found.alphabet, np.bincount(found.symbols).tolist()) == (case["alphabet"], case["counts"])
        assert (found.labels[:5], found.lengths) == (case["starts"], case.get("lengths", [case["length"]]))


SAVINGS = {
    "plain": written(),
    "semicolons and decimal commas": written(delimiter=";").replace(".", ","),
    "quoted decimal commas": written([[cell.replace(".", ",") for cell in row] for row in ROWS]),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "spaces": written(delimiter=" "),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "padded": written(quoting=csv.QUOTE_ALL).replace(",", " , "),
    "a title": "Night 3, left side\n\n" + written(),
    "a title as wide as the table": "Night 3,,\nRoom,4,\n,,\n" + written(),
    "a title with commas": "Night 3, left side, by hand\n\n" + written(),
    "Excel's hint": "sep=;\n" + written(delimiter=";"),
    "comments": "# made by a logger\n# version 2\n" + written(),
    "numpy's header": "# " + written(),
    "units": written([ROWS[0], ["(UTC)", "", "mg"], *ROWS[1:]]),
    "empty rows": written([*ROWS[:9], [], ["", "", ""], *ROWS[9:], ["", "", ""]]),
    "trailing separators": written([[*row, "", ""] for row in ROWS]),
    "joined files": written([*ROWS[:20], ROWS[0], *ROWS[20:]]),
    "a column of rare notes": written([[*ROWS[0], "note"], [*ROWS[1], "woke,\nthen slept"], *ROWS[2:]]),
    "other capitals": written([["Time", " STATE ", "Dose"], *ROWS[1:]]),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_way_of_saving_changes_nothing(saving):
    text = SAVINGS[saving]
    for column, labels in [("state", STATES), (2, STATES), ("dose", DOSES), (3, DOSES)]:
        assert read(text, column=column).labels == labels
    with pytest.raises(SequenceError, match=r"(?i)state.*dose.*--column"):
        read(text)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (written([row[1:2] for row in ROWS]), STATES),
        (written([row[1:2] for row in ROWS], quoting=csv.QUOTE_ALL), STATES),
        (written([[row[1], ""] for row in ROWS]), STATES),
        ("Night 3\n\n" + written([row[1:2] for row in ROWS]), STATES),
        (written([row[2:] for row in ROWS]), DOSES),
        ('"x"\n' + "".join(f'"{n}" "{state}"\n' for n, state in enumerate(STATES, 1)), STATES),
        ("x,\n" + "".join(f"{state},{n}\n" for n, state in enumerate(STATES)), STATES),
        ("0\n" + "\n".join("abba" * 9), list("abba" * 9)),
        ("\n".join("a##a" * 9), list("a##a" * 9)),
        ("up\n---\n# 1\n" * 9, ["up", "---", "# 1"] * 9),
        ("'up'\n'down'\n" * 9, ["up", "down"] * 9),
        ("x\n" + "\n".join("0110" * 9), list("0110" * 9)),
        ("\n".join(DOSES).replace(".", ","), DOSES),
    ],
    ids=range(13),
)
def test_a_single_column_needs_no_option(text, labels):
    assert read(text, "column.csv").labels == labels


def test_the_user_has_the_last_word_on_the_header():
    assert read("0,1\n" + "0,1\n1,1\n" * 5, column=1, header=True).labels == ["1"] * 10
    assert read("start\n" + "a1\nb2\n" * 9, header=False).labels[0] == "start"
    assert read("start\n" + "a1\nb2\n" * 9, "x.csv").column == "start"
    assert read("0,1,1\n1,0,1\n" * 2, symbols="tokens").labels == list("011101011101")
    assert read("1,5\n2,5\n" * 3, symbols="lines").labels == ["1.5", "2.5"] * 3


@pytest.mark.parametrize(
    "text", ["0 1\n1 1\n0 0\n" * 4, "A\tC\nG\tT\nA\tA\n" * 4, "walk 1\nrun 2\nrun 1\n" * 4, "1,5\n2,5\n" * 3]
)
def test_columns_without_a_header_are_never_interleaved(text):
    with pytest.raises(SequenceError, match="2 columns and no header"):
        read(text)
    assert len(read(text, column=2).labels) == text.count("\n")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (written() + "x,wake,1,5\n", {"column": "dose"}, "line 42 does not fit.* 4"),
        (written() + "Total\n", {"column": "dose"}, "line 42 does not fit the 3 columns"),
        (written().replace("10:07,", '10:07,"'), {"column": "dose"}, "line 9 .* quote left open"),
        (written([["a", "a", "b"], *ROWS[1:]]), {"column": "a"}, "2 columns are named 'a'"),
        (written(), {"column": 4}, "no columns are named '4'"),
        (written(), {"column": "state", "bins": 2}, "line 2 .* plain numbers"),
        (written(), {"column": "dose", "bins": 50}, "too few for 50 bins"),
        (written(), {"column": "dose", "symbols": "bytes"}, "not for --symbols bytes"),
        ("x;y\n" + "1,200;a\n3,400;b\n" * 5, {"column": "x", "bins": 2}, "line 2 has '1,200'.*--decimal"),
        (",x\n0,a\n1,b\n2,a\n", {"column": 1}, "only row labels"),
        ("x,y\n", {"column": "x"}, "no symbols"),
        ("\1\2\3\4", {"column": 1}, "not text"),
        ("\n".join(f"{n % 40}.5" for n in range(400)), {}, "measurements.*--bins"),
    ],
    ids=range(13),
)
def test_refusals(text, options, message):
    with pytest.raises(SequenceError, match=message):
        read(text, **options)


def test_bins():
    text = "x\n3\n-1\nNA\n0.5\n0.5\n7\n2\n"
    thirds = read(text, bins=3, ambiguous="drop")
    assert (thirds.edges, thirds.labels) == ([0.5, 2], list("200021"))
    assert read(text, bins=[0, 2.5], ambiguous="keep").labels == ["2", "0", "NA", "1", "1", "2", "1"]
    assert "only 2 of 4 bins" in read("1 1 1 1 1 2", bins=4).notes[0]
    assert read(" ".join(map(str, range(12))), bins=12).alphabet == list(map(str, range(12)))


def test_groups_gather_their_rows_in_order():
    found = read("who,did\nb,x\na,y\nb,y\nNA,x\na,NA\nb,z\nc,NA\n", group="who", ambiguous="drop")
    assert [(part.names[0], "".join(part.labels)) for part in found.parts()] == [("b", "xyz"), ("a", "y")]


def test_columns_stay_in_step():
    file = io.BytesIO(b"x,y\nup,0.1\nNA,0.2\ndown,\nup,0.4\ndown,0.3\nup,0.0\n")
    x, y = sequences.read_columns(file, bins=2, ambiguous="drop")
    assert (x.column, x.labels, y.labels) == ("x", ["up", "up", "down", "up"], list("0110"))
    with pytest.raises(SequenceError, match=r"line 3 has '.0\.2.'.* plain numbers"):
        sequences.read_columns(io.BytesIO(b"x,y\n" + b"up,0.1\ndown,(0.2)\n" * 5), bins=2)


def test_only_row_labels_as_r_writes_them_may_lack_a_heading():
    rows = "".join(f"{n},{state},{dose}\n" for n, (state, dose) in enumerate(zip(STATES, DOSES, strict=True)))
    assert read("id,state,\n" + rows, column="state").labels == STATES
    assert read(("state,dose\n" + rows).replace(",", "\t"), column="state").labels == STATES
    with pytest.raises(SequenceError, match="line 1 has 2 of 3 headings"):  # or a decimal comma cut a cell
        read("state,dose\n" + rows, column="state")


def test_a_heading_may_be_a_number():
    assert read("2019,2020\n" + "0,1\n1,2\n" * 9, column=2020).labels == ["1", "2"] * 9


def test_numbers_that_differ_in_writing_may_be_labels():
    assert read("v\n" + "1.1\n1.10\n2.0\n2\n" * 9).alphabet == ["1.1", "1.10", "2"]


def test_positions_and_labels_are_those_of_the_rows():
    text = "day,who,x\nd0,a,1\nd1,b,2\nd2,a,-999.0\nd3,a,NA\nd4,b,1\nd5,a,2\n"
    found = read(text, column="x", label="day", missing=[-999], ambiguous="restart")
    assert (found.positions.tolist(), found.runs) == ([0, 1, 4, 5], [2, 2])
    assert found[1:].row_labels.tolist() == ["d1", "d4", "d5"]
    groups = read(text, group="who", label="day", missing=["-999"], ambiguous="drop")
    assert (groups.positions.tolist(), groups.row_labels.tolist()) == ([0, 3, 0, 1], ["d0", "d5", "d1", "d4"])
