"""Tables that are not text: gzip, workbooks and Parquet."""

import bz2
import gzip
import io
import lzma
import sys
from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from commands import audit, csv_rows, refusal
from table_writers import archive, open_document, parquet, stale_workbook, workbook

ROWS = [["start", 7, 0.1], [7, "tank", 0.2], ["start", "tank", 1e-05]]
HEADER = ["from", "to", "offset"]
TEXT = b"from,to,offset\nstart,7,0.1\n7,tank,0.2\nstart,tank,0.00001\n"


KEYS = {"a": ["start", "7", "start"], "b": ["7", "tank", "tank"]}
OFFSETS = [0.1, 0.2, 1e-05]


@pytest.mark.parametrize(
    ("make", "options", "last"),
    [
        (lambda: gzip.compress(TEXT), [], 4),
        (lambda: gzip.compress(TEXT[:20]) + gzip.compress(TEXT[20:]), [], 4),
        (lambda: workbook(One=[HEADER, *ROWS]), [], 4),
        (lambda: workbook(One=ROWS), ["--decimal", ","], 3),
        (lambda: workbook(One=[["Levels"], [], HEADER, *ROWS], Two=[[1]]), [], 6),
        (lambda: workbook(One=[[], *([None, *row] for row in [HEADER, *ROWS])]), [], 5),
        (lambda: workbook(Notes=[["hello"]], Two=ROWS), ["--sheet", "two"], 3),
        (lambda: workbook(One=[["x", "y", 1], ["# note"], *ROWS]), ["--skip", "1"], 5),
        (lambda: open_document([HEADER, *ROWS]), [], 4),
        (lambda: parquet(**KEYS, d=OFFSETS), [], 3),
        (lambda: parquet(**KEYS, d=OFFSETS), ["--decimal", ","], 3),
        (lambda: parquet(**KEYS, d=pa.array(OFFSETS, pa.float32())), [], 3),
        (lambda: parquet(**KEYS, d=[Decimal(str(d)) for d in OFFSETS]), [], 3),
        (lambda: parquet(**KEYS, d=pa.array(["0,1", " 0,2", "1e-5"]).dictionary_encode()), [], 3),
        (lambda: parquet(d=OFFSETS, note=[[1], [], None], **KEYS), ["--columns", "A,b,1"], 3),
        (lambda: parquet(**KEYS, d=OFFSETS, __index_level_0__=[4, 5, 9]), [], 3),
        (lambda: gzip.compress(parquet(**KEYS, d=OFFSETS)), [], 3),
    ],
)
def test_formats_give_the_clean_result(command, make, options, last):
    report = audit(command, make(), *options)
    loop = [last - 2, last - 1]
    detail = {"a": "start", "b": "tank", "claimed": "0.00001", "implied": "0.3"}
    assert report["details"] == [{"line": last, **detail, "because": loop, "rivals": loop}]
    assert (report["statements"], report["elements"]) == (3, 3)


def test_keys_that_have_types_are_written_as_people_see_them(command):
    rows = [[7.0, 1e15], [date(2024, 3, 1), 2.5], [True, "7"]]
    keys = [row[0] for row in csv_rows(command("components", workbook(One=rows)).out)[1:]]
    assert keys == ["7", f"1{'0' * 15}", "2024-03-01", "2.5", "TRUE"]
    found = command("components", parquet(a=[1.0, 2.5], b=[3, 1]))
    assert [row[:2] for row in csv_rows(found.out)[1:]] == [["1", "0"], ["3", "0"], ["2.5", "0"]]


def test_a_typed_number_is_never_taken_for_thousands(command):
    sheet = workbook(One=[["a", "b", 1.234], ["a", "b", "1.234,5"]])
    assert "--decimal" in refusal(command, "audit", sheet, "--group", "real")
    [detail] = audit(command, sheet, "--decimal", ",")["details"]
    assert (detail["implied"], detail["claimed"]) == ("1.234", "1234.5")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["#REF!"] * 3, "A5 holds the error '#REF!'"),
        (["start", "tank", "#DIV/0!"], "C5 holds the error '#DIV/0!'"),
        (["=A2", "=B3", "=C2+C3+1"], "A5 holds a formula with no saved result"),
    ],
)
@pytest.mark.parametrize("below", [[], [ROWS[0]]])
def test_a_broken_cell_is_not_taken_for_an_empty_one(command, row, cause, below):
    book = workbook(Notes=[["#N/A"]], Data=[HEADER, *ROWS, row, *below])
    options = "--sheet", "Data"
    assert f":5: the cell {cause}" in refusal(command, "audit", book, "--group", "real", *options)
    report = audit(command, book, *options, "--drop-invalid")
    assert (report["statements"], report["invalid"]) == (3 + len(below), 1)


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#BLOCKED!"])
def test_errors_that_calamine_may_not_know(command, error):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in *ROWS, ["start", "tank", error]:
        book.active.append(row)
    book.active["C4"].data_type = "e"
    book.save(file)
    message = refusal(command, "audit", file.getvalue(), "--group", "real")
    assert message.startswith(f"in:4: the cell C4 holds the error '{error}'")
    assert audit(command, file.getvalue(), "--drop-invalid")["statements"] == 3


def test_a_stored_zero_is_no_result_if_the_workbook_asks_to_be_calculated(command):
    rows = [["a", "b", "=1+1"], ["b", "a", "=0-3"]]
    message = refusal(command, "audit", stale_workbook(rows), "--group", "real")
    assert message.startswith("in:1: the cell C1 holds a formula with no saved result")
    assert audit(command, stale_workbook(rows, flag=b"0"))["conflicts"] == 0
    assert audit(command, stale_workbook(rows, result=b"2"))["conflicts"] == 1
    matrix = stale_workbook([[None, "A", "B"], ["A", 0, "=1+1"], ["B", -2, 0]])
    assert audit(command, matrix, "--matrix", "--drop-invalid")["statements"] == 3


@pytest.mark.parametrize("name", [["audit", "--group", "int"], ["components"]], ids=lambda n: n[0])
def test_tables_need_their_extra(command, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install ".[tables]"' in refusal(command, name[0], TEXT, *name[1:])


def test_a_broken_cell_counts_only_where_it_is_read(command):
    book = workbook(One=[[*HEADER, "note"], *([*row, "#N/A"] for row in ROWS)])
    assert audit(command, book, "--columns", "1,2,3")["statements"] == 3
    matrix = workbook(One=[[None, "A", "B"], ["A", 0, "=1+1"], ["B", -1, 0]])
    assert ":2: the cell C2" in refusal(command, "audit", matrix, "--group", "real", "--matrix")


def test_missing_values_in_parquet(command):
    table = parquet(a=["x", None, "y", "", "x"], b=["y"] * 5, d=[1, 1, float("nan"), 1, 2])
    err = refusal(command, "audit", table, "--group", "int")
    assert err.startswith("in:2: column 'a' has no value; 3 rows are invalid")
    assert audit(command, table, "--drop-invalid")["details"][0]["line"] == 5
    assert audit(command, table, "--skip", "4")["statements"] == 1


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (lambda: lzma.compress(TEXT), [], "xz, which is not read; unpack it"),
        (lambda: bz2.compress(TEXT), [], "bzip2"),
        (lambda: b"%PDF-1.4\n", [], "PDF"),
        (lambda: b'{"a": "x", "b": "y"}\n' * 3, [], "JSON"),
        (lambda: b"<!DOCTYPE html><table>", [], "HTML"),
        (lambda: archive(table=TEXT), [], "unpack it"),
        (lambda: gzip.compress(TEXT)[:-9], [], "cannot unpack"),
        (lambda: workbook(One=ROWS)[:-99], [], "no workbook that can be read"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), [], "no workbook that can be read"),
        (lambda: workbook(One=ROWS, Two=[]), ["--sheet", "x"], "has 'One' and 'Two'"),
        (lambda: workbook(One=[]), [], "there are no"),
        (
            lambda: workbook(Cover=[["Hello"]], Data=ROWS),
            [],
            "--sheet picks another, such as 'Data'",
        ),
        (lambda: parquet(**KEYS)[:-9], [], "cannot read this as Parquet"),
        (lambda: parquet(a=[1]), [], "has 1 column;"),
        (lambda: parquet(**KEYS, c=OFFSETS, d=OFFSETS), [], "--columns"),
    ],
)
@pytest.mark.parametrize("name", [["audit", "--group", "int"], ["components"]], ids=lambda n: n[0])
def test_what_is_not_read_is_named(command, name, make, options, message):
    assert message in refusal(command, name[0], make(), *name[1:], *options)


def test_only_workbooks_need_the_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert '".[audit]"' in refusal(command, "audit", workbook(One=ROWS), "--group", "real")
    for content in TEXT, parquet(**KEYS, d=OFFSETS):
        assert audit(command, content)["conflicts"] == 1
