import gzip
import io
import random
from pathlib import Path

import networkx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import csv_rows, refusal, sets_of
from table_writers import parquet, workbook

PAIRS = "ann,bo\ndi,ed\ncy,bo\n"
SETS = [["ann", "0", "ann"], ["bo", "0", "ann"], ["di", "1", "di"], ["ed", "1", "di"]]
SETS.append(["cy", "0", "ann"])


def table_of(command, content, *options):
    status, out, err = command("components", content, *options)
    assert status == 0, err
    header, *rows = csv_rows(out)
    assert header == ["key", "set", "representative"]
    return rows


@pytest.mark.parametrize(
    ("content", "options"),
    [
        *((PAIRS.replace(",", delimiter), []) for delimiter in (",", ";", "\t", "|", "  ", ", ")),
        (f"left,right\n{PAIRS}", ["--header"]),
        (f"left,right\n{PAIRS}", ["--columns", "LEFT,right"]),
        (f"Matches\n\nleft,right\n{PAIRS}", ["--header"]),
        (f"Matches, March\nleft,right\n{PAIRS}", ["--skip", "1", "--header"]),
        (f"Matches, March\nleft,right\n{PAIRS}", ["--columns", "left,right"]),
        (f"Matches in March\n{PAIRS}", []),
        (f"# From\tTo\n{PAIRS}".replace(",", "\t"), []),
        (PAIRS.replace("\n", ",0.9\n"), ["--columns", "1,2"]),
        (PAIRS + "fay,\n,gus\nhal\n", ["--drop-invalid"]),
        (PAIRS.replace("\n", ',"a note,\non two lines"\n'), ["--columns", "1,2"]),
    ],
)
def test_forms_give_the_clean_result(command, content, options):
    assert table_of(command, content, *options) == SETS


@pytest.mark.parametrize(
    ("content", "options", "keys"),
    [
        ("1 2\n3 4", [], "1 2 3 4"),
        ("1,2\na,b", [], "1 2 a b"),
        ("source,target\n1,2\n3,12345678901234567890123", [], "1 2 3 12345678901234567890123"),
        ("a,1\n2,1", [], "a 1 2"),
        pytest.param("a,1\n" + "2,3\n" * 500 + "1,2", [], "a 1 2 3", id="a late recurrence"),
        ("a,b\nc,d", ["--no-header"], "a b c d"),
        ("1,2\n3,4", ["--header"], "3 4"),
        ("007,7\n7,-7", [], "007 7 -7"),
    ],
)
def test_the_first_row(command, content, options, keys):
    assert [row[0] for row in table_of(command, content, *options)] == keys.split()


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("left,right\nann,bo\nbo,cy", 1, "--header or --no-header"),
        ("AB-17,5\n1,2\n3,4", 1, "--header or --no-header"),
        ("a,b", 1, "--header or --no-header"),
        ("a,b\n-,-\n1,2", 1, "--header or --no-header"),
        ("1;2\n3;\n4;", 2, "column 2 is empty"),
        ("a,b\n" + "1,2\n" * 500 + "x,1", 1, "--header or --no-header"),
        ("New York,Rome,5\nRome,Oslo,3", 1, "--columns A,B,"),
        ("a;b,c\nb;a,c", 1, "--delimiter"),
        (f"{PAIRS}fay,\n,gus", 4, "column 2 is empty; 2 rows are invalid"),
        (f"{PAIRS}a,b,c", 4, "3 cells"),
        (f"ann\n{PAIRS}", 1, "short"),
        (f"{PAIRS}#tag,ann", 4, "--comments"),
        ("ann\nbo", 1, "1 column"),
        ("", 1, "no pairs"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(command, content, line, message):
    err = refusal(command, "components", content)
    assert err.startswith(f"in:{line}: ") and message in err


def test_keys_may_hold_spaces(command):
    rows = table_of(command, "New York,Rome\nLos Angeles,Rome")
    assert [row[0] for row in rows] == ["New York", "Rome", "Los Angeles"]


def test_many_batches_agree_with_networkx(rw, command, monkeypatch):
    monkeypatch.setattr(rw.cli.tables.text, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(rw.cli.output, "BATCH_ROWS", 77)
    draw = random.Random(0)
    pairs = [(f"k{draw.randrange(3000)}", f"k{draw.randrange(3000)}") for _ in range(1500)]
    pairs = [
        ("first", "second"),
        *pairs,
        ("k1", "second"),
    ]  # Only the last shows the first is data.
    graph = networkx.Graph(pairs)
    order = {key: place for place, key in enumerate(graph)}
    sets = sorted(networkx.connected_components(graph), key=lambda keys: min(map(order.get, keys)))
    expected = {
        key: [key, str(label), min(keys, key=order.get)]
        for label, keys in enumerate(sets)
        for key in keys
    }
    rows = table_of(command, "".join(f"{a},{b}\n" for a, b in pairs))
    assert rows == [expected[key] for key in graph]


def test_the_reading_and_the_counts_go_to_standard_error(command):
    status, out, err = command(
        "components", f"l,r\n{PAIRS}x,", "--header", "--drop-invalid", "--output", "o"
    )
    assert (status, out, csv_rows(Path("o").read_text())[1:]) == (0, "", SETS)
    for part in "split by commas", "line 1 taken for the header", "1 invalid row left out":
        assert part in err
    assert err.endswith("3 pairs: 5 keys in 2 sets, the largest of 3 keys.\n")


def test_keys_stay_text(command):
    rows = table_of(command, '=1+1,-42\n-42,"a""\nb"\n+1.5,-1+1\n\'x,@y')
    assert [row[0] for row in rows] == ["'=1+1", "-42", 'a"\nb', "+1.5", "'-1+1", "''x", "'@y"]
    assert rows[1][2] == "'=1+1"


@pytest.mark.parametrize(
    ("a", "b", "keys"),
    [
        (["x", "=z"], ["y", "y"], ["x", "y", "=z"]),
        ([2**62, 2**62 + 1], pa.array([1, 1], pa.int8()), [2**62, 1, 2**62 + 1]),
        (pa.array([2**64 - 1, 5], pa.uint64()), [-1, -1], [str(2**64 - 1), "-1", "5"]),
        (pa.array(["x", "1"]).dictionary_encode(), [1, 2], ["x", "1", "2"]),
    ],
)
def test_parquet_to_parquet(command, a, b, keys):
    file = io.BytesIO()
    pq.write_table(pa.table({"a": a, "b": b}), file)
    assert command("components", file.getvalue(), "--output", "out.parquet").status == 0
    expected = {"key": keys, "set": [0] * 3, "representative": keys[:1] * 3}
    assert pq.read_table("out.parquet").to_pydict() == expected


@pytest.mark.parametrize("target", ["in", "out.xlsx", "absent/out.csv"])
def test_what_cannot_be_written_is_refused_first(command, target):
    assert refusal(command, "components", PAIRS, "--output", target).startswith(f"{target}: ")
    assert Path("in").read_text() == PAIRS


def test_integers_stay_integers_inside_gzip(command):
    assert (
        command("components", gzip.compress(parquet(a=[1], b=[2])), "--output", "o.parquet")[0] == 0
    )
    assert pq.read_table("o.parquet")["key"].to_pylist() == [1, 2]


def test_raw_keys(command):
    table = "=a,@b\n=a,-7\n"
    assert "2 keys got an apostrophe" in command("components", table).err
    assert sets_of(command, table, "--raw") == [["=a", "@b", "-7"]]
    assert "apostrophe" not in command("components", table, "--raw").err


def test_a_repeated_header_is_skipped_and_counted(command):
    table = "left,right\nann,anne\nleft,right\nbo,beau\n"
    for options in ["--header"], ["--columns", "left,right"]:
        assert sets_of(command, table, *options) == [["ann", "anne"], ["bo", "beau"]]
        assert "1 repeated header skipped" in command("components", table, *options).err
    # It might as well be a pair that is there twice.
    assert "--header or --no-header" in refusal(command, "components", table)
    assert len(sets_of(command, table, "--no-header")) == 3
    numbers = "id1,id2\n1,2\n" * 3000
    assert sets_of(command, numbers) == [["1", "2"]]
    assert "2,999 repeated headers" in command("components", numbers).err


def test_a_pair_of_numbers_is_no_repeated_header(command):
    assert sets_of(command, "0,1\n5,6\n0,1", "--header") == [["5", "6"], ["0", "1"]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("left,right\n", ["--header"]),
        ("left;right\n", ["--columns", "left,right", "--two-sided"]),
        ("left,right,p\n", ["--score", "p"]),
        (workbook(One=[["left", "right"]]), ["--header", "--one-to-one"]),
        (parquet(a=pa.array([], pa.int64()), b=pa.array([], pa.int64())), []),
        (parquet(a=pa.array([], pa.string()), b=pa.array([], pa.string())), ["--max-size", "3"]),
    ],
    ids=range(6),
)
def test_a_header_and_no_rows_is_an_empty_result(command, content, options):
    status, out, err = command("components", content, *options)
    assert status == 0 and err.endswith("0 pairs: 0 keys in 0 sets.\n")
    [header] = csv_rows(out)
    assert command("components", content, *options, "--output", "o.parquet").status == 0
    assert pq.read_table("o.parquet").to_pydict() == {name: [] for name in header}


def test_dropping_every_pair_is_no_empty_result(command):
    assert "is empty" in refusal(command, "components", "l,r\nann,", "--header", "--drop-invalid")


def test_a_key_that_can_call_nothing_gets_no_apostrophe(command):
    keys = ["-Nx3aB", "-", "--a_b-", "-é7"]
    assert sets_of(command, "".join(f"0,{key}\n" for key in keys)) == [["0", *keys]]
    assert sets_of(command, "0,-a(1)\n0,-a b\n0,+a") == [["0", "'-a(1)", "'-a b", "'+a"]]


@pytest.mark.slow
@pytest.mark.parametrize("odd", ["x", "007", "-7", "+7", "0x7", str(2**63), "\u0667"])
@pytest.mark.parametrize("options", [[], ["--max-size", "99"], ["--two-sided"]])
def test_integers_may_give_way_to_other_keys(rw, command, monkeypatch, odd, options):
    monkeypatch.setattr(rw.cli.tables.text, "BLOCK_BYTES", 8)
    table = f"7,1\n7,2\n3,4\n5,{odd}\n5,6\n3,0\n"
    expected = [["7", "1", "2"], ["3", "4", "0"], ["5", odd, "6"]]
    assert sets_of(command, table, "--raw", *options) == expected
    assert command("components", "1,2", "--output", "o.parquet").status == 0
    assert pq.read_table("o.parquet")["key"].to_pylist() == ["1", "2"]
