"""Keys and rows that would otherwise be misread without a word."""

import pandas as pd
import pytest
from commands import audit, refusal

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
    status, out, err = command(name, "a,b,d\nAnn Lee,NULL,1\nbo,NULL,2\nann lee,cy,3", *options)
    assert status == 0
    assert "    'Ann Lee' and 'ann lee'\n" in out + err
    assert "not as missing values: 'NULL'." in out + err


def test_a_comment_that_is_a_statement_but_for_a_typo(command):
    table = "a,b,d\nA,B,1\n#3 well,A,1.o\nB,C,2"
    assert ":3: this line starts with #" in refusal(command, "audit", table, "--group", "real")
    assert audit(command, table, "--comments", "#")["statements"] == 2
    assert audit(command, table.replace("1.o", "later"))["statements"] == 2
