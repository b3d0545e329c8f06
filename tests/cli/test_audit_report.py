"""What `audit` finds, and how it says so."""

import json
import random
import re
from itertools import combinations
from pathlib import Path

import planted
import pytest
from commands import audit

LEVELS = """\
from,to,offset
start,gate,5
start,shed,2
# resurveyed
gate,tank,5
shed,gate,3
start,tank,11
"""


def test_the_report(command):
    status, out, _ = command("audit", f"Levels\n{LEVELS}tank,well,-1.5", "--group", "real")
    assert status == 1
    assert out == (
        "1 row to change:\n\n"
        "in:8: says tank = start + 11, but should say + 10 (off by 1)\n"
        "    line 3: gate = start + 5\n"
        "    line 6: tank = gate + 5\n"
        "    A tie with line 6: that row could be the wrong one instead.\n\n"
        "in: each row says to = from + offset\n"
        "    columns 1 (from), 2 (to) and 3 (offset), split by commas\n"
        "    line 1 taken for a title\n"
        "    line 2 taken for the header\n"
        "    1 comment line skipped\n\n"
        "6 statements: 4 new, 1 redundant, 1 conflict. 5 elements in 1 set.\n"
        "This is proved the fewest rows to change: 1 loop fails.\n"
        "1 row is on no loop, and so unchecked:\n"
        "    line 9: well = tank - 1.5\n"
    )


@pytest.mark.parametrize(
    ("group", "numbers", "implied"),
    [
        ("int", "2 -5 3.0", "-3"),
        ("mod:7", "5 -1 5", "4"),
        ("xor", "6 3 9", "5"),
        ("sign", "0.5 -10 +", "-1"),
        ("ratio", "2.5 1/3 1", "5/6"),
        ("real", "0.1 0.2 0.30000000000000004", "0.3"),
    ],
)
def test_each_group(command, group, numbers, implied):
    x, y, z = numbers.split()
    status, out, _ = command("audit", f"a,b,{x}\nb,c,{y}\na,c,{z}", "--group", group, "--json")
    assert (status, json.loads(out)["details"][0]["implied"]) == (1, implied)
    assert command("audit", f"a,b,{x}\nb,c,{y}\na,c,{implied}", "--group", group).status == 0


@pytest.mark.parametrize(
    ("group", "table", "tolerance", "conflicts"),
    [
        ("real", "a,b,1\nb,c,0.1\na,c,1.13", "0.01", 0),
        ("real", "a,b,1\nb,c,0.1\na,c,1.1301", "0.01", 1),
        ("ratio", "a,b,1\nb,c,0.1\na,c,0.1029", "1%", 0),
        ("ratio", "a,b,1\nb,c,0.1\na,c,0.1032", "1 %", 1),
        ("real", "a,b,1700000000000000000\na,b,1700000000000000100\nx,y,1/3", "1", 1),
        ("real", "a,b,1.0\na,b,1.1\nx,y,1/2", "0.1", 0),
        ("real", "a,b,0e999\na,b,0.1", "0.1", 0),
    ],
)
def test_the_tolerance_is_each_rows_own(command, group, table, tolerance, conflicts):
    assert audit(command, table, "--tolerance", tolerance, group=group)["conflicts"] == conflicts


@pytest.mark.parametrize("wrong", [0, 1, 28, 29, 200, 434])
@pytest.mark.parametrize("shuffled", [False, True])
def test_the_mistyped_cross_rate_is_the_only_one_accused(command, wrong, shuffled):
    draw = random.Random(wrong)
    worth, pairs = [draw.uniform(0.01, 100) for _ in range(30)], list(combinations(range(30), 2))
    if shuffled:
        draw.shuffle(pairs)
    rows = [
        f"C{a},C{b},{worth[b] / worth[a] * (1.1 if row == wrong else 1):.8g}"
        for row, (a, b) in enumerate(pairs)
    ]
    options = "--group", "ratio", "--tolerance", "1e-5", "--json"
    report = json.loads(command("audit", "\n".join(rows), *options).out)
    assert report["suspects"][0]["line"] == wrong + 1
    assert [(each["line"], each["rivals"]) for each in report["details"]] == [(wrong + 1, [])]
    a, b = pairs[wrong]
    assert float(report["details"][0]["implied"]) == pytest.approx(worth[b] / worth[a], rel=1e-6)


def test_long_chains_and_many_conflicts_say_what_was_cut(command):
    table = "".join(f"k{x},k{x + 1},1\n" for x in range(100)) + "k0,k100,0\nk0,k100,1\nk0,k100,2"
    _, out, _ = command("audit", table, "--group", "int", "--limit", "1", "--graph", "loops.dot")
    assert "80 more rows" in out and "2 more rows not shown" in out
    assert 'label="80 more rows"' in Path("loops.dot").read_text()
    report = json.loads(command("audit", table, "--group", "int", "--json").out)
    assert report["details"][0]["because"] == list(range(1, 101))


def test_the_limit_bounds_the_json(command):
    chain = "".join(f"k{x},k{x + 1},1\n" for x in range(5000))
    table = chain + "k0,k5000,0\n"
    report = audit(command, table)
    assert len(json.dumps(report)) < 2500 and report["truncated"]
    assert report["details"][0]["because"] == report["details"][0]["rivals"] == [*range(1, 101)]
    report = audit(command, table, "--limit", "5001")
    assert report["details"][0]["because"] == [*range(1, 5001)] and not report["truncated"]


def test_rows_come_largest_error_first(command):
    table = "a,b,8\n" * 9 + "a,b,9\na,b,0.08\na,b,80\na,b,-7\n"
    for group, lines in ("real", [12, 13, 11, 10]), ("ratio", [13, 11, 12, 10]):
        assert [each["line"] for each in audit(command, table, group=group)["details"]] == lines
    out = command("audit", table, "--group", "ratio", "--limit", "3").out
    for part in "(the wrong sign)", "(100 times too small)", "(10 times too large)", "1 more row ":
        assert part in out
    assert "A tie" not in out and "in:10:" not in out


def test_the_limit_governs_every_list(command):
    loop = "".join(f"k{x},k{x + 1},1\n" for x in range(8)) + "k0,k8,0\n"
    table = loop + "".join(f"p{x},P{x},1\n" for x in range(6))
    out = command("audit", table, "--group", "int", "--limit", "4").out
    assert "A tie with lines 1-4 and 4 more:" in out and out.count("... and 2 more") == 2
    assert "'p3' and 'P3'" in out and "line 13: P3" in out and "P4" not in out
    assert "A tie with lines 1-8:" in command("audit", table, "--group", "int").out
    report = audit(command, table, "--limit", "4")
    assert (report["unchecked"], report["truncated"]) == ([10, 11, 12, 13], True)
    assert not audit(command, table)["truncated"]


def test_the_json_counts(command):
    report = audit(command, f"{LEVELS}x,y,1\nstart,shed,2\n")
    assert report.pop("details")[0]["rivals"] == [5]
    assert report == {
        "statements": 7,
        "new": 4,
        "redundant": 2,
        "conflicts": 1,
        "at_least": 1,
        "elements": 6,
        "sets": 2,
        "skipped_lines": 2,
        "unchecked": [8],
        "truncated": False,
        "suspects": [{"line": 5, "score": 1}, {"line": 7, "score": 1}],
    }


def test_a_repair_that_is_not_proved_says_so(command):
    """Of four mutual enemies, two pairs must be friends; but any two triangles share a row."""
    table = "".join(f"{a},{b},-1\n" for a, b in combinations("abcd", 2))
    out = command("audit", table, "--group", "sign").out
    assert out.startswith("2 rows to change:")
    assert "not proved the fewest: 1 loop fails, so at least 1 must change" in out


def test_signs_are_put_in_words(command):
    out = command("audit", "5,7,+\n7,12,0.5\n12,5,−", "--group", "sign").out
    assert "says 12 and 5 are on opposite sides, but should say the same side" in out


@pytest.mark.parametrize(("key", "other"), [("c", "C"), ("New  York", "new york"), ("É", "é")])
def test_a_mistyped_key_is_shown(command, key, other):
    table = f"A,B,1\nB,{other},2\nA,{other},3\nA,{key},9"
    status, out, _ = command("audit", table, "--group", "real")
    assert status == 0
    assert f"only in case or spacing, and count as different:\n    {other!r} and {key!r}" in out
    assert out.endswith(f"unchecked:\n    line 4: {key} = A + 9\n")


@pytest.mark.parametrize(
    ("group", "table", "left"),
    [
        ("ratio", "USD,EUR,0.9217\nEUR,USD,1.085", 0),
        ("real", "a,b,0.33\nb,c,0.33\na,c,0.67", 0),
        ("real", "a,b,0.1\nb,c,0.2\na,c,0.30000000000000004", 0),
        ("real", "a,b,5.001\na,b,5.002\na,b,5.003\na,b,50.02", 1),
        ("real", "a,b,400.001\na,b,400.002\na,b,400.003\na,b,401.002", 1),
    ],
)
def test_the_suggested_tolerance_works(command, group, table, left):
    out = command("audit", table, "--group", group).out
    assert "/" not in out
    [tolerance] = re.findall(r"look rounded.*--tolerance (\S+),", out)
    assert audit(command, table, "--tolerance", tolerance, group=group)["conflicts"] == left


COARSE = "".join(f"P,Q,{number}\n" for number in ["1000.01", "1000.02"] * 4)


@pytest.mark.parametrize(
    ("group", "table"),
    [
        ("real", "a,b,1000\na,b,1001"),
        ("real", "a,b,5.25\na,b,52.5"),
        *(
            ("real", "X,Y,{}\nY,Z,{}\nX,Z,{}".format(*numbers.split()))
            for numbers in (
                "10.0001 20.0002 30.1003",
                "10.0001 20.0002 30.0013",
                "10.0000 20.0000 30.1000",
                "10 20 30.1003",
                "1000000.0001 2000000.0002 3000000.1003",
                "0.1 0.2 0.4",
            )
        ),
        ("ratio", "X,Y,1.0001\nY,Z,2.0002\nX,Z,2.0104"),
        ("real", f"{COARSE}X,Y,0.100001\nX,Y,0.101001"),
    ],
)
def test_a_blunder_gets_no_tolerance(command, group, table):
    assert "--tolerance" not in command("audit", table, "--group", group).out


@pytest.mark.parametrize("rows", [300, pytest.param(21_000, marks=pytest.mark.slow)])
def test_the_suggested_tolerance_is_at_most_a_last_digit(command, rows):
    draw = random.Random(0)
    truth = [draw.uniform(0, 100) for _ in range(rows)]
    pairs = [(key, key - key % 3 + (key + 1) % 3) for key in range(rows)]  # triangles
    table = "".join(f"k{a},k{b},{truth[b] - truth[a]:.4f}\n" for a, b in pairs)
    table += "x,y,1.0001\nx,y,1.0002\nx,y,1.0101\n"
    [tolerance] = re.findall(r"--tolerance (\S+),", command("audit", table, "--group", "real").out)
    assert float(tolerance) <= 0.0001
    assert [row["line"] for row in audit(command, table, "--tolerance", tolerance)["details"]] == [
        rows + 3
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_suggested_tolerance_leaves_just_the_typos(command, seed):
    rates = planted.exchange_rates(seed)
    table = "".join(f"{a},{b},{d}\n" for a, b, d in zip(rates.a, rates.b, rates.d, strict=True))
    [tolerance] = re.findall(r"--tolerance (\S+),", command("audit", table, "--group", "ratio").out)
    report = audit(command, table, "--tolerance", tolerance, group="ratio")
    assert {row["line"] - 1 for row in report["details"]} == set(rates.faulty.nonzero()[0])


def test_a_long_fraction_is_shown_to_where_it_differs(command):
    out = command("audit", "a,b,9217/10007\na,b,0.92105526", "--group", "ratio").out
    assert "should say * about 0.9210552613" in out  # 0.92105526131707...
