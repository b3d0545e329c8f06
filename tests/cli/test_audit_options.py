"""`audit` with weights, several coordinates, --by and several files."""

import random
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from commands import audit, csv_rows, refusal
from table_writers import parquet


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("w,a,b,d\n1,x,y,5\n1.5,x,y,5\n3,x,y,9", ["--weights", "w"]),
        ("title\nx y 5 1\nx y 5 1,5\nx y 9 3", ["--weights", "4"]),
        (
            parquet(a=[*"qxxx"], b=[*"ryyy"], d=[0, 5, 5, 9], w=[1, 1, 1.5, 3]),
            ["--weights", "w", "--columns", "a,b,d"],
        ),
    ],
    ids=["named", "by place", "Parquet"],
)
def test_the_lightest_rows_are_changed(command, content, options):
    report = audit(command, content, *options)
    assert [(each["line"], each["implied"]) for each in report["details"]] == [(2, "9"), (3, "9")]
    assert (report["cost"], report["at_least"]) == (2.5, 2.5)
    assert [each["line"] for each in report["suspects"]] == [2, 3, 4]
    out = command("audit", content, "--group", "real", *options).out
    assert "weigh 2.5, which is proved the least" in out


@pytest.mark.parametrize("seed", range(4))
def test_weights_against_every_split_in_two(command, seed):
    draw = random.Random(seed)
    rows = [(a, b, draw.choice([1, -1]), draw.randint(1, 9)) for a, b in combinations(range(5), 2)]
    least = min(
        sum(w for a, b, sign, w in rows if ((sides >> a ^ sides >> b) & 1) != (sign < 0))
        for sides in range(32)
    )
    table = "a,b,s,w\n" + "".join(f"{a},{b},{sign},{w}\n" for a, b, sign, w in rows)
    assert audit(command, table, "--weights", "w", group="sign")["cost"] == least


@pytest.mark.parametrize("weight", ["0", "-1", "1e999", "heavy", ""])
def test_a_bad_weight_is_an_invalid_row(command, weight):
    table = f"a,b,d,w\nx,y,1,1\nx,y,2,{weight}"
    assert refusal(command, "audit", table, "--group", "int", "--weights", "w").startswith("in:3:")
    assert audit(command, table, "--weights", "w", "--drop-invalid")["invalid"] == 1


def test_weights_whose_sum_is_no_float(command):
    table = "x,y,1,1e308\nx,y,2,1e308"
    message = refusal(command, "audit", table, "--group", "int", "--weights", "4")
    assert message.startswith("in: the weights add up")


@pytest.mark.parametrize(
    ("group", "x", "y", "options"),
    [
        ("int", "1", "-2", []),
        ("real", "0.1", "-0.25", []),
        ("real", "1/3", "100000000000000000000.5", []),
        ("real", "0.1", "-0.25", ["--tolerance", "0.01"]),
        ("real", "0.1", "1700000000000000001", ["--tolerance", "0.01"]),
    ],
)
def test_several_coordinates(command, group, x, y, options):
    step = [Fraction(x), Fraction(y)]
    twice = ",".join(str(2 * each) for each in step)
    table = f"a,b,dx,dy\np,q,{x},{y}\nq,r,{x},{y}\np,r,{twice}\np,r,{2 * step[0]},7"
    options = "--columns", "a,b,dx,dy", *options
    [detail] = audit(command, table, *options, group=group)["details"]
    assert (detail["line"], detail["claimed"][1]) == (5, "7")
    assert list(map(Fraction, detail["implied"])) == [2 * each for each in step]
    files = "--values", "v.csv", "--corrected", "c.csv", "--graph", "g.dot"
    assert "says r = p + (" in command("audit", table, "--group", group, *options, *files).out
    header, *values = csv_rows(Path("v.csv").read_text())
    assert header == ["key", "set", "value1", "value2"]
    assert [list(map(Fraction, row[2:])) for row in values] == [
        [n * each for each in step] for n in range(3)
    ]
    header, row = csv_rows(Path("c.csv").read_text())
    assert header[3:] == ["claimed1", "claimed2", "corrected1", "corrected2"]
    assert row[3:] == detail["claimed"] + detail["implied"]


RATES = "day,a,b,r\nmon,USD,EUR,2\ntue,USD,EUR,4\nmon,EUR,USD,0.5\ntue,EUR,USD,0.25\n"


def test_each_day_is_checked_on_its_own(command):
    assert audit(command, RATES, "--columns", "a,b,r", group="ratio")["conflicts"] == 2
    report = audit(command, RATES, "--by", "day", group="ratio")
    assert (report["conflicts"], report["elements"], report["sets"]) == (0, 4, 2)
    table = RATES + "tue,USD,EUR,2\n"
    [detail] = audit(command, table, "--by", "1", group="ratio")["details"]
    assert (detail["line"], detail["by"], detail["implied"]) == (6, "tue", "4")
    files = "--values", "-", "--corrected", "c.csv", "--graph", "g.dot"
    _, out, err = command("audit", table, "--group", "ratio", "--by", "day", *files)
    assert "in:6: for tue, says EUR = USD * 2, but should say * 4" in err
    assert out == (
        'by,key,set,value\n"mon","USD",0,1\n"mon","EUR",0,2\n"tue","USD",1,1\n"tue","EUR",1,4\n'
    )
    assert csv_rows(Path("c.csv").read_text())[1] == ["6", "tue", "USD", "EUR", "2", "4"]
    assert r"EUR\ntue" in Path("g.dot").read_text()


def test_reports_name_the_file_with_the_line(command):
    Path("one").write_text("a,b,d\np,q,1\nq,r,1\nr,s,1\n")
    Path("two").write_text("a,b,d\np,r,5\n")
    options = "one", "two", "--group", "int", "--corrected", "c.csv"
    out = command("audit", None, *options).out
    for part in "two:2: says r = p + 5", "    one:3: r = q + 1", "tie with lines 2 and 3 of one":
        assert part in out
    assert csv_rows(Path("c.csv").read_text()) == [
        ["file", "line", "a", "b", "claimed", "corrected"],
        ["two", "2", "p", "r", "5", "2"],
    ]
    report = audit(command, None, "one", "two")
    [detail] = report["details"]
    assert (detail["file"], detail["line"]) == ("two", 2)
    assert detail["because"] == [{"file": "one", "line": 2}, {"file": "one", "line": 3}]
    assert report["unchecked"] == [{"file": "one", "line": 4}]
    assert report["suspects"][-1] == {"file": "two", "line": 2, "score": 1}


def test_raw_keys(command):
    options = "=a,@b,1", "--group", "int", "--values", "-"
    _, out, err = command("audit", *options)
    assert '"\'=a"' in out and "2 keys got an apostrophe" in err
    _, out, err = command("audit", *options, "--raw")
    assert '"=a"' in out and "apostrophe" not in err


@pytest.mark.parametrize(
    "options",
    [
        "real --sigma auto --tolerance 1",
        "real --sigma auto --weights w",
        "real --sigma auto --graph g.dot",
        "int --sigma 1",
        "real --sigma 0",
        "real --sigma 1%",
        "real --fix A=1",
        "real --period 360",
        "real --sigma 1 --period 0",
        "ratio --sigma 1 --period 360",
        "ratio --sigma 1 --fix A=0",
        "real --sigma 1 --fix A",
        "real --sigma 1 --fix A=1 --fix A=2",
        "real --sigma 1 --fix A=1,5",
        "real --sigma 1 --fix A=1 --columns 1,2,3,4",
        "ratio --columns 1,2,3,4",
        "mod:5 --columns 1,2,3,4",
        "real --matrix --by day",
        "real --matrix --sigma sd",
        "real --weights 0",
    ],
)
def test_options_that_do_not_go_together_are_refused_before_reading(command, options):
    message = refusal(command, "audit", None, "absent", "--group", *options.split())
    assert message.startswith("rootward audit: ")


def test_rows_are_checked_among_those_that_agree_in_every_by(command):
    table = "site,day,a,b,d\nn,mon,x,y,1\nn,tue,x,y,2\ns,mon,x,y,3\ns,tue,x,y,4\ns,tue,x,y,5"
    options = "--by", "site", "--by", "day"
    report = audit(command, table, *options, "--values", "v", "--corrected", "c", "--graph", "g")
    assert [(each["line"], each["by"]) for each in report["details"]] == [(6, ["s", "tue"])]
    header, *rows = csv_rows(Path("v").read_text())
    assert (header, rows[3]) == (["by1", "by2", "key", "set", "value"], ["n", "tue", "y", "1", "2"])
    assert csv_rows(Path("c").read_text())[1] == ["6", "s", "tue", "x", "y", "5", "4"]
    assert "in:6: for s, tue, says" in command("audit", table, "--group", "int", *options).out
    audit(command, table, *options, "--sigma", "1", "--fix", "x=10", "--values", "v")
    assert [row[4] for row in csv_rows(Path("v").read_text())[2::2]] == ["11", "12", "13", "14.5"]


@pytest.mark.parametrize(
    "words",
    [
        "components --score p --score q",
        "components --output a --out=b",
        "components --limit 20 --limit 20",
        "components --header --no-header",
        "audit --group int --group real",
        "audit --group real --sigma 1 --sigma 2",
        "checkers --limit 1 --limit 2",
    ],
)
def test_an_option_of_one_value_is_not_taken_twice(command, words):
    name, *options = words.split()
    assert "is given twice" in refusal(command, name, None, "absent", *options)
