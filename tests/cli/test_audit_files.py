"""The files that `audit` writes."""

import csv
import json
import os
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from commands import csv_rows, refusal

LEVELS = "from,to,offset\nstart,gate,5\ngate,tank,5\nstart,tank,11\n"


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
    monkeypatch.setattr("sys.stdout.buffer.isatty", lambda: True)
    assert (
        '"\\x1b[2J",0,1\n' in command("audit", "a,\x1b[2J,1", "--group", "int", "--values", "-").out
    )


@pytest.mark.parametrize("target", ["in", "./in", "link", "absent/out", "."])
def test_the_input_is_never_overwritten(command, target):
    if target == "link":
        with suppress(OSError):  # Windows lets only some users make one.
            os.symlink("in", "link")
        if not os.path.islink("link"):
            pytest.skip("needs symbolic links")
    status, out, err = command("audit", LEVELS, "--group", "int", "--values", target)
    assert (status, out, Path("in").read_text()) == (2, "", LEVELS)
    assert err.startswith(f"{target}: ")


def test_files_are_replaced_whole_or_not_at_all(rw, command, monkeypatch):
    def interrupted(findings):
        yield "digraph"
        raise KeyboardInterrupt

    Path("v.csv").write_text("old")
    Path("v.csv").chmod(0o640)
    mode = Path("v.csv").stat().st_mode  # as much of it as the system keeps
    options = "--group", "int", "--values", "v.csv", "--graph", "g.dot"
    with monkeypatch.context() as patch:
        patch.setattr(rw.cli.audit.exports, "loops_dot", interrupted)
        assert command("audit", LEVELS, *options).status == 130
    assert (sorted(os.listdir()), Path("v.csv").read_text()) == (["in", "v.csv"], "old")
    assert command("audit", LEVELS, *options).status == 1
    assert sorted(os.listdir()) == ["g.dot", "in", "v.csv"]
    assert Path("v.csv").stat().st_mode == mode


def test_a_file_that_may_not_be_written_is_kept(command, monkeypatch):
    Path("v.csv").write_text("old")
    Path("v.csv").chmod(0o444)
    if os.access("v.csv", os.W_OK):  # The superuser may write anything.
        monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    assert "Permission" in refusal(command, "audit", LEVELS, "--group", "int", "--values", "v.csv")
    assert Path("v.csv").read_text() == "old"


@pytest.mark.parametrize("target", ["-", "out"])
def test_two_outputs_cannot_share_a_file(command, target):
    options = "--group", "int", "--values", target, "--corrected", target
    assert "--values and --corrected name the same" in refusal(command, "audit", LEVELS, *options)


def test_standard_output_holds_one_output_alone(command):
    status, out, err = command("audit", LEVELS, "--group", "int", "--corrected", "-")
    header = ["line", "a", "b", "claimed", "corrected"]
    assert (status, csv_rows(out)) == (1, [header, ["4", "start", "tank", "11", "10"]])
    assert "1 row to change" in err
    _, out, err = command("audit", LEVELS, "--group", "int", "--values", "-", "--json")
    assert (len(csv_rows(out)), json.loads(err)["conflicts"]) == (4, 1)


def test_corrections_are_not_limited(command):
    table = "-1,=b,0\n" * 40 + "".join(f"-1,=b,{x}\n" for x in range(1, 31))
    out = command("audit", table, "--group", "int", "--corrected", "-", "--limit", "2").out
    assert csv_rows(out)[1:] == [[str(40 + x), "-1", "'=b", str(x), "0"] for x in range(1, 31)]


def test_values_do_not_rest_on_the_wrong_row(command):
    table = "USD,EUR,9.2\nUSD,GBP,0.8\nGBP,EUR,1.15\nUSD,CHF,0.88\nCHF,EUR,1.04545"
    _, out, err = command(
        "audit", table, "--group", "ratio", "--tolerance", "0.001", "--values", "-"
    )
    assert "1 row to change" in err and "in:1: says EUR = USD * 9.2" in err
    assert float(csv_rows(out)[2][2]) == pytest.approx(0.92, rel=1e-5)


@pytest.mark.parametrize(
    ("number", "tolerance"),
    [("1700000000.123456", "0.00001"), ("1.23456789", "1"), ("0.3", "1e-15"), ("-0.00002", "0.01")],
)
def test_values_keep_their_digits(command, number, tolerance):
    options = "--group", "real", "--tolerance", tolerance, "--values", "-"
    assert csv_rows(command("audit", f"a,b,{number}\nx,y,1/3", *options).out)[2][2] == number


def test_values_too_large_for_floats_are_still_within_the_tolerance(command):
    """Times in nanoseconds. The first two rows agree, and their fit lies halfway."""
    base = 1_700_000_000_000_000_000
    table = f"a,b,{base + 101}\na,b,{base + 102}\na,b,{base}\nx,y,1/3"
    _, out, err = command("audit", table, "--group", "real", "--tolerance", "1", "--values", "-")
    assert csv_rows(out)[2] == ["b", "0", f"{base + 101}.5"]
    assert f"should say + {base + 101}.5 (off by 101.5)" in err
