import csv
import json
import os
import random
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest

LEVELS = "from,to,offset\nstart,gate,5\nstart,shed,2\n# resurveyed\ngate,tank,5\nstart,tank,11\n"


def test_the_report(command):
    status, out, _ = command("audit", f"Levels\n{LEVELS}", "--group", "real")
    assert status == 1
    assert out.startswith("in: each row says to = from + offset\n")
    for part in (
        "line 1 taken for a title\n    line 2 taken for the header\n    1 comment line skipped",
        "in:7: says tank = start + 11, but earlier rows give + 10\n"
        "    line 3: gate = start + 5\n    line 6: tank = gate + 5\n",
        "Any row of a loop may be the wrong one",
        "4 statements: 3 new, 0 redundant, 1 conflict. 4 elements in 1 set.",
        "The largest residual is 1, at line 7.",
    ):
        assert part in out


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
    ("group", "last", "status"),
    [("real", "1.11", 0), ("real", "1.1101", 1), ("ratio", "0.1009", 0), ("ratio", "0.1011", 1)],
)
def test_tolerance(command, group, last, status):
    table = f"a,b,1\nb,c,0.1\na,c,{last}"
    assert command("audit", table, "--group", group, "--tolerance", "0.01").status == status


@pytest.mark.parametrize("wrong", [0, 1, 28, 29, 200, 434])
@pytest.mark.parametrize("shuffled", [False, True])
def test_the_mistyped_cross_rate_heads_the_suspects(command, wrong, shuffled):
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
    if wrong == 0 and not shuffled:
        assert (report["conflicts"], len(report["details"]), report["truncated"]) == (28, 20, True)


def test_long_chains_and_many_conflicts_say_what_was_cut(command):
    table = "".join(f"k{x},k{x + 1},1\n" for x in range(100)) + "k0,k100,0\n" * 3
    _, out, _ = command("audit", table, "--group", "int", "--limit", "1", "--graph", "loops.dot")
    assert "80 more rows" in out and "2 more conflicts not shown" in out
    assert 'label="80 more rows"' in Path("loops.dot").read_text()
    report = json.loads(command("audit", table, "--group", "int", "--json").out)
    assert report["details"][0]["because"] == list(range(1, 101))


def test_values(command):
    command("audit", "a,b,0.50\nc,d,-2\nb,e,1e2", "--group", "real", "--values", "out.csv")
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header == ["key", "set", "value"]
    assert [(key, int(label), Fraction(value)) for key, label, value in rows] == [
        *(("a", 0, 0), ("b", 0, 0.5), ("c", 1, 0), ("d", 1, -2), ("e", 0, 100.5))
    ]


def test_keys_stay_text_wherever_they_are_written(command):
    table = '=1+1,"\x1b[2J""<b>&lt;\\N\u202e",1\n' * 2 + "@x,=1+1,1\n@x,=1+1,2\n"
    table = table.replace(",1\n", ",5\n", 1)
    _, out, _ = command("audit", table, "--group", "int", "--values", "v.csv", "--graph", "g.dot")
    assert "\\x1b[2J" in out and out.replace("\n", "").isprintable()
    keys = [row[0] for row in csv.reader(Path("v.csv").read_text("utf-8").splitlines())]
    assert (keys[1], keys[3]) == ("'=1+1", "'@x")
    graph = Path("g.dot").read_text()
    assert r'[label="\\x1b[2J\"<b>&amp;lt;\\N\\u202e"]' in graph
    assert graph.count("color=red, f") == 2


def test_values_on_a_terminal_hold_no_escape_sequence(command, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert (
        '"\\x1b[2J",0,1\n' in command("audit", "a,\x1b[2J,1", "--group", "int", "--values", "-").out
    )


@pytest.mark.parametrize("target", ["in", "./in", "link", "absent/out", "."])
def test_the_input_is_never_overwritten(command, target):
    os.symlink("in", "link")
    status, out, err = command("audit", LEVELS, "--group", "int", "--values", target)
    assert (status, out, Path("in").read_text()) == (2, "", LEVELS)
    assert err.startswith(f"{target}: ")


def test_files_are_replaced_whole_or_not_at_all(rw, command, monkeypatch):
    def interrupted(findings):
        yield "digraph"
        raise KeyboardInterrupt

    Path("v.csv").write_text("old")
    Path("v.csv").chmod(0o640)
    options = "--group", "int", "--values", "v.csv", "--graph", "g.dot"
    with monkeypatch.context() as patch:
        patch.setattr(rw.cli.audit.exports, "loops_dot", interrupted)
        assert command("audit", LEVELS, *options).status == 130
    assert (sorted(os.listdir()), Path("v.csv").read_text()) == (["in", "v.csv"], "old")
    assert command("audit", LEVELS, *options).status == 1
    assert sorted(os.listdir()) == ["g.dot", "in", "v.csv"]
    assert Path("v.csv").stat().st_mode & 0o777 == 0o640
