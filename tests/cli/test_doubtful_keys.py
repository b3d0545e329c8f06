"""Keys and rows that would otherwise be misread without a word."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from commands import advised, audit, refusal, sets_of
from table_writers import parquet, workbook

COMMANDS = [("components", "--columns", "a,b"), ("audit", "--group", "real")]


@pytest.mark.parametrize("call", COMMANDS)
def test_ids_that_pandas_saved_as_floats(command, call):
    name, *options = call
    frame = pd.DataFrame({"a": [1, 2, 3, 1], "b": [2, 3, None, 3], "d": [1, 1, 1, 2]})
    message = refusal(command, name, frame.to_csv(index=False), *options, "--drop-invalid")
    assert "both '2' and '2.0' are keys" in message
    mended = frame.astype({"b": "Int64"}).to_csv(index=False)
    status, out, err = command(name, mended, *options, "--drop-invalid")
    assert status == 0
    assert "in 1 set" in out + err


@pytest.mark.parametrize("table", ["2,2.0,1\n2.0,2.1,1", "1.0,2.0,1\n2.0,3,1"])
def test_other_keys_may_end_in_point_zero(command, table):
    assert audit(command, table)["elements"] == 3


@pytest.mark.parametrize("call", COMMANDS)
def test_keys_that_look_alike_or_missing_are_pointed_out(command, call):
    name, *options = call
    status, out, err = command(
        name, "a,b,d\nAnn Lee,NULL,1\nbo,NULL,2\nann lee,cy,3", *options, "--missing", ""
    )
    assert status == 0
    assert "    'Ann Lee' and 'ann lee'\n" in out + err
    assert "not as missing values: 'NULL'." in out + err


def test_a_comment_that_is_a_statement_but_for_a_typo(command):
    table = "a,b,d\nA,B,1\n#3 well,A,1.o\nB,C,2"
    assert ":3: this line starts with #" in refusal(command, "audit", table, "--group", "real")
    assert audit(command, table, "--comments", "#")["statements"] == 2
    assert audit(command, table.replace("1.o", "later"))["statements"] == 2


def in_each_format(rows):
    header = ["a", "b", "d"]
    text = "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    return text, workbook(One=[header, *rows]), parquet(**columns)


@pytest.mark.slow
@pytest.mark.parametrize(
    "gap", ["NULL", "nan", "NA", "\\N", "<NA>", *"-?.—\u061f", "-" * 20, "NONE", "none", "--"]
)
def test_a_key_that_spells_a_missing_value(command, gap):
    columns = "--columns", "a,b"
    for table in in_each_format([["cy", "di", 1], ["ann", gap, 1], ["bo", gap, 2]]):
        assert "--missing" in refusal(command, "audit", table, "--group", "int")
        message = refusal(command, "components", table, *columns)
        missing = advised(message, "--missing")
        assert "2 rows" in message and missing == ["--missing", gap]
        assert sets_of(command, table, *columns, *missing, "--drop-invalid") == [["cy", "di"]]
        assert sets_of(command, table, *columns, "--missing", "")[1] == ["ann", gap, "bo"]
        assert "is a missing value" in refusal(command, "components", table, *columns, *missing)


@pytest.mark.parametrize("key", ["Nan", "nonet", "-1", "?a", "é", "北", "\u0667", *"€£$¥₹฿"])
def test_a_key_with_a_letter_a_digit_or_a_currency_symbol_is_a_key(command, key):
    assert sets_of(command, f"ann,{key}\nbo,{key}") == [["ann", key, "bo"]]


@pytest.mark.parametrize("call", COMMANDS)
@pytest.mark.parametrize("unknown", [["NO_MATCH"], ["NO_MATCH", "tbd"]])
def test_a_key_in_far_more_rows_than_any_other_is_named(command, call, unknown):
    name, *options = call
    table = "a,b,d\n" + "".join(f"k{x},k{x // 3},1\n" for x in range(1, 300))
    assert "frequent" not in "".join(command(name, table, *options)[1:])
    table += "".join(f"{key}{x},{key},1\n" for key in unknown for x in range(200))
    [note] = re.findall("Far more frequent.*", "".join(command(name, table, *options)[1:]))
    assert all(f"'{key}'" in note for key in unknown) and " 200 rows" in note
    advice = note.partition("give ")[2].removesuffix(".").split()
    assert re.search(
        "300 (keys|elements) in 1 set", "".join(command(name, table, *options, *advice)[1:])
    )


@pytest.mark.parametrize("period", [2, 3, 100])
def test_a_frequent_key_is_found_in_a_sample_of_a_long_table(command, period):
    rows = np.arange(300_000)
    table = pd.DataFrame({"a": rows, "b": np.where(rows % period, rows + 10**6, -1)}).to_parquet()
    err = command("components", table, "--output", "o.parquet").err
    [count] = re.findall("'-1', in about ([0-9,]+) rows", err)
    assert int(count.replace(",", "")) == pytest.approx(len(rows) / period, rel=0.1)


def test_in_one_row_it_joins_nothing_and_is_a_key(command):
    assert sets_of(command, "ann,NA\nann,bo") == [["ann", "NA", "bo"]]
    assert "--missing NULL" in refusal(command, "components", "ann,NULL\nbo,NULL")


def test_any_cell_can_be_declared_missing(command):
    table = parquet(a=[1, 2, 3], b=[-1, -1, 4])
    assert sets_of(command, table, "--missing", "-1", "--drop-invalid") == [["3", "4"]]
    options = "--missing", "-999", "--missing", "?", "--drop-invalid"
    report = audit(command, "a,b,1\na,b,-999\n?,b,2\na,b,1", *options)
    assert (report["statements"], report["invalid"], report["conflicts"]) == (2, 2, 0)


@pytest.mark.parametrize("odd", ["x", "2.5"])
def test_an_odd_key_does_not_hide_ids_saved_as_floats(command, odd):
    table = f"id1,id2\n1,2.0\n2,3.0\n4,{odd}"
    assert "both '2' and '2.0'" in refusal(command, "components", table, "--header")


@pytest.mark.parametrize(
    "table",
    [
        *(
            f"a,b,d\n1,2,1\n3,{key},1"
            for key in ("1.2345678901234568e+18", "1.23457E+15", "1.2345678901234568E18")
        ),
        "a,b,d\n1,2,1\n3,9007199254740992.0,1",
        "a;b;d\n1;2;1\n3;1,23457E+15;1",
        parquet(a=[1, 3], b=[2.0, 2.0**53], d=[1, 1]),
        parquet(a=[1, 3], b=pa.array([2.0, 2.0**24], pa.float32()), d=[1, 1]),
        workbook(One=[["a", "b", "d"], [1, 2, 1], [3, 1234567890123456789, 1]]),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("call", COMMANDS)
def test_long_ids_that_went_through_floats(command, call, table):
    message = refusal(command, call[0], table, *call[1:])
    assert "float" in message and "save the ids again" in message


def test_long_ids_that_are_whole_stay_apart(command):
    keys = [str(2**53 - 1), str(2**63), str(2**63 + 1), "1e15", "12E345"]
    assert sets_of(command, "".join(f"7,{key}\n" for key in keys)) == [["7", *keys]]
    assert sets_of(command, parquet(a=[7], b=[2.0**53 - 1])) == [["7", keys[0]]]


def test_values_of_by_that_look_alike_are_pointed_out(command):
    table = "day,a,b,d\nMon,x,y,1\nmon,x,y,2\ntue,x,y,3"
    out = command("audit", table, "--group", "int", "--by", "day").out
    assert "values of --by differ only in case or spacing" in out and "'Mon' and 'mon'\n" in out
    assert "These keys" not in out
