"""Doing as each message says, and then as the next says, ends in the right answer or a refusal.

Where a message offers a choice, the user knows what the file means: each case lists the options
that would be untrue of it. Every other option that a message names is tried, in every order.
"""

import json
import re
import shlex
from pathlib import Path

import pytest
from commands import csv_rows
from table_writers import parquet, stale_workbook, workbook

FLAGS = "drop-invalid|header|no-header|keys-header|no-keys-header|matrix|two-sided"
VALUES = "skip|missing|decimal|comments|encoding|delimiter|columns|tolerance|at-most|score|sheet"
OFFER = re.compile(
    rf"""(?:--missing (?:'[^']*'|\S+) )+--drop-invalid|--(?:{FLAGS})\b|"""
    rf"""--(?:{VALUES})(?: ('[^']*'|[.,](?=\s)|\S*[^\s,;:.]))?"""
)
LITERAL = re.compile(r"'.*'|[.,]|[0-9][0-9,.%]*|cp1252|utf-16-le|space|tab")


def offers(message, blanks):
    """Each option that a message names. One that lacks its value takes it from `blanks`."""
    for found in OFFER.finditer(message.partition("(in the table of --keys")[0]):
        option = found[0].split()[0]
        if (
            not re.fullmatch(f"--({VALUES})", option)
            or found[0].endswith("--drop-invalid")
            or LITERAL.fullmatch(found[1] or "")
        ):
            yield shlex.split(found[0])
        else:
            yield from ([option, value] for value in blanks.get(option, []))


def endings(command, name, content, options, untrue, blanks):
    """The outputs of all the runs that following the messages leads to, and that succeed."""
    waiting, tried, outputs = [frozenset()], set(), []
    while waiting:
        if (taken := waiting.pop()) in tried:
            continue
        tried.add(taken)
        status, out, err = command(name, content, *options, *(w for it in taken for w in it))
        if status != 2:
            outputs.append(out)
        for offer in offers(err, blanks) if status == 2 or "look rounded" in err else ():
            if not {offer[0], " ".join(offer)} & set(untrue):
                waiting.append(
                    frozenset([*(it for it in taken if it[0] != offer[0]), tuple(offer)])
                )
    return outputs


CD_HIT = ">Cluster 0\n0\t90aa, >p1... *\n1\t88aa, >p2... at 97.00%\n>Cluster 1\n0\t70aa, >p3... *\n"
NAMES = ["--no-header", "--skip"]  # for a table with a header and no title
DATA = ["--header", "--skip"]  # for one with neither
CHAIN = [["ann", "bo", "cy"]]
PAIRS = {
    "a header": ("l,r\nann,bo\nbo,cy", ["--no-header"], CHAIN),
    "no header": ("ann,bo\ncy,di", DATA, [["ann", "bo"], ["cy", "di"]]),
    "a wide table": ("l,r,note\nann,bo,x\nbo,cy,y", ["--no-header"], CHAIN),
    "a header as a comment": ("#a\tb\tw\nann\tbo\t1\nbo\tcy\t1", ["--comments "], CHAIN),
    "a key like a comment": ("1,2\n#3,2", ["--comments #"], [["1", "2", "#3"]]),
    "placeholders": ("a,b\nx,-\ny,-\nz,--\nw,--\nann,bo\nbo,cy", [*NAMES, "--missing "], CHAIN),
    "padded placeholders": (
        parquet(a=["x", "y", "ann", "bo"], b=[" ", " ", "bo", "cy"]),
        ["--missing "],
        CHAIN,
    ),
    "gaps": ("ann,bo\nx,\nbo,cy", DATA, CHAIN),
    "a size line": ("3 2\n10 20\n20 30", ["--no-header"], [["10", "20", "30"]]),
    "a code page": ("l,r\nRené,bo".encode("cp1252"), NAMES, [["René", "bo"]]),
    "two code pages": ("é,b\n".encode() + "é,c\nb,c".encode("cp1252"), DATA, None),
    "UTF-16": ("ann,bo\nbo,cy".encode("utf-16-le"), DATA, CHAIN),
    "two separators": ("a;b,c\nd;b,c", ["--delimiter ,", *DATA], [["a", "b,c", "d"]]),
    "clusters of CD-HIT": (CD_HIT, [], None),
    "more of them": (CD_HIT + ">Cluster 2\n0\t60aa, >p4... *\n", [], None),
    "sections": ("[mon]\nann,bo\nbo,cy\n[tue]\nann,di\n", [], None),
    "a matrix": (",x,y,z\nx,0,1,5\ny,1,0,4\nz,5,4,0", [], None),
}
BLANKS = {"--delimiter": ["tab", ",", ";"], "--columns": ["1,2"]}


@pytest.mark.parametrize("case", PAIRS)
def test_components(command, case):
    content, untrue, right = PAIRS[case]
    outputs = endings(command, "components", content, [], untrue, BLANKS)
    assert bool(outputs) == bool(right), outputs
    for out in outputs:
        sets = {}
        for key, label, _ in csv_rows(out)[1:]:
            sets.setdefault(label, []).append(key)
        assert list(sets.values()) == right


@pytest.mark.parametrize(
    ("keys", "untrue", "right"),
    [
        ("person\ncy", ["--no-keys-header"], ["cy", "1", "2"]),
        ("di\ncy", ["--keys-header"], ["di", "cy", "1", "2"]),
        ("person\nSmith, John\nSmith, Jane", ["--no-keys-header"], None),
        (",id\n0,cy\n1,di", [], None),
    ],
)
def test_lists_of_keys(command, keys, untrue, right):
    Path("keys").write_text(keys)
    outputs = endings(command, "components", "1\t2", ["--keys", "keys"], untrue, BLANKS)
    assert {tuple(row[0] for row in csv_rows(out)[1:]) for out in outputs} == (
        {tuple(right)} if right else set()
    )


WRONG = "x,y,1\ny,z,2\nx,z,4\n"
ROWS = [["a", "b", "d"], ["x", "y", 1], ["y", "z", 2]]
STATEMENTS = {  # Each has three statements, of which one is wrong.
    "a title": (f"Levels, March 3, 2024\nfrom,to,d\n{WRONG}", ["--drop-invalid"]),
    "a header like a key": (f"x,y,d\n{WRONG}", []),
    "a wide table": ("a,b,d,note\n" + WRONG.replace("\n", ",ok\n"), []),
    "labels as R writes them": (
        '"a" "b" "d"\n"1" x y 1\n"2" y z 2\n"3" x z 4',
        ["--columns 1,2,3"],
    ),
    "a bad number": (f"{WRONG}x,z,n/a", []),
    "decimal commas": ("x;y;1,000\ny;z;2,000\nx;z;4", ["--decimal ."]),
    "a size line": ("3 3 3\n1 2 1\n2 3 2\n1 3 4", ["--no-header"]),
    "a matrix": (",x,y,z\nx,,1,4\ny,,,2\nz,,,", ["--columns"]),
    "an error in a cell": (workbook(One=[*ROWS, ["x", "z", 4], ["x", "z", "#REF!"]]), []),
    "no rounding": ("a,b,d\nX,Y,10.0001\nY,Z,20.0002\nX,Z,30.1003", []),
}


@pytest.mark.parametrize("case", STATEMENTS)
def test_audit(command, case):
    content, untrue = STATEMENTS[case]
    options, blanks = (
        ["--group", "real", "--json"],
        {"--columns": ["1,2,3", "2,3,4"][: 1 + ("R" in case)]},
    )
    reports = list(map(json.loads, endings(command, "audit", content, options, untrue, blanks)))
    assert {(report["statements"], report["conflicts"]) for report in reports} == {(3, 1)}


def test_formulas_that_were_never_calculated_lead_to_no_verdict(command):
    book = stale_workbook([*ROWS, ["x", "z", "=C2+C3+1"]])
    assert not endings(command, "audit", book, ["--group", "real"], [], {})
