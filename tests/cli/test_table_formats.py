"""Tables that are not plain rows of text: gzip, workbooks, Parquet, matrices, Matrix Market."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from datetime import date
from decimal import Decimal
from fractions import Fraction

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import audit, csv_rows, refusal

ROWS = [["start", 7, 0.1], [7, "tank", 0.2], ["start", "tank", 1e-05]]
HEADER = ["from", "to", "offset"]
TEXT = b"from,to,offset\nstart,7,0.1\n7,tank,0.2\nstart,tank,0.00001\n"


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=2)
    return file.getvalue()


def archive(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file.getvalue()


def open_document(rows):
    def tag(name, inside, attributes=""):
        return f"<{name} {attributes}>{inside}</{name}>"

    def cell(value):
        kind = 'string"' if isinstance(value, str) else f'float" office:value="{value}"'
        return tag("table:table-cell", tag("text:p", value), f'office:value-type="{kind}')

    body = "".join(tag("table:table-row", "".join(map(cell, row))) for row in rows)
    content = tag("office:spreadsheet", tag("table:table", body, 'table:name="One"'))
    files = {"META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content}
    return archive(mimetype="application/vnd.oasis.opendocument.spreadsheet", **files)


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
    rows = [[7.0, 1e22], [date(2024, 3, 1), 2.5], [True, "7"]]
    keys = [row[0] for row in csv_rows(command("components", workbook(One=rows)).out)[1:]]
    assert keys == ["7", f"1{'0' * 22}", "2024-03-01", "2.5", "TRUE"]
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


def test_only_workbooks_and_parquet_need_the_extra(command, monkeypatch):
    files = workbook(One=ROWS), parquet(**KEYS, d=OFFSETS)
    for module in "python_calamine", "pyarrow", "pyarrow.parquet":
        monkeypatch.setitem(sys.modules, module, None)
    for content in files:
        assert "'.[audit]'" in refusal(command, "audit", content, "--group", "real")
    assert "'.[audit]'" in refusal(command, "components", "1,2", "--output", "out.parquet")
    assert audit(command, TEXT)["conflicts"] == 1


ABC, NUMBERS = "a b c", "1 2 3"


@pytest.mark.parametrize(
    ("content", "options", "keys"),
    [
        ("1 2 8\n0.5 1 4\n0.125 0.25 1", [], NUMBERS),
        ("1 2 8\n0,5 1 4\n1/8 0,25 1", [], NUMBERS),
        ("1;2;8;;\n0,5;1;4;;\n\n0,125;0,25;1;;\n;;;;", [], NUMBERS),
        (",2,8\n,,4\n,,", [], NUMBERS),
        (",,\n0.5,,\n0.125,0.25,", [], NUMBERS),
        ("Rates\n\n# note\n1,2,8\n0.5,1,4\n0.125,0.25,1", [], NUMBERS),
        (",a,b,c\na,1,2,8\nb,0.5,1,4\nc,0.125,0.25,1", [], ABC),
        ("Rates,,,\nunit,a,b,c\na,,2,8\nb,,,4\nc,,,", [], ABC),
        (",,a,b,c\n,a,1,2,8\n,b,,1,4", [], ABC),
        ("  a b c\na 1 2 8\nb 0.5 1 4\nc 0.125 0.25 1", [], ABC),
        ("a,b,c\na,1,2,8\nb,,1,4\nc,,,", [], ABC),
        ("a,b,c\n1,2,8\n0.5,1,4\n0.125,0.25,1", [], ABC),
        ("a,1,2,8\nb,0.5,1,4\nc,0.125,0.25,1", [], ABC),
        ("from,b,c\na,2,8\nb,1,4", [], ABC),
        (",7,8,9\n7,1,2,8\n8,0.5,1,4\n9,0.125,0.25,1", [], "7 8 9"),
        ("id,7,8,9\n7,,2,8\n8,,,4", [], "7 8 9"),
        ("7,8,9\n1,2,8\n0.5,1,4\n0.125,0.25,1", ["--header"], "7 8 9"),
        (",a,b,c\na,-,2,8\nb,n/a,-,4", ["--drop-invalid"], ABC),
        (workbook(One=[[None, "a", "b", "c"], ["a", 1, 2, 8], ["b", 0.5, 1, 4]]), [], ABC),
    ],
    ids=lambda value: repr(value)[:30] if isinstance(value, str) else "",
)
def test_matrices(command, content, options, keys):
    found = command("audit", content, "--group", "ratio", "--matrix", "--values", "-", *options)
    assert found.status == 0, found.err
    values = {key: Fraction(value) for key, _, value in csv_rows(found.out)[1:]}
    assert sorted(values) == keys.split()
    assert [values[key] / values[keys[0]] for key in keys.split()] == [1, 2, 8]


@pytest.mark.parametrize(
    "content",
    [
        "1 2 10\n0.5 1 4\n0.1 0.25 1",
        "1 2 3\n2 1 4\n3 4 1",
        "1,2,3,4\n" * 4,
        ",a,b\na,1,2\nb,3,1",
        "unit,a,b,c\na,1,2,10\nb,0.5,1,4\nc,0.1,0.25,1",
    ],
)
def test_a_matrix_is_not_read_as_rows_unasked(command, content):
    err = refusal(command, "audit", content, "--group", "ratio")
    assert "--matrix" in err and "--columns" in err
    assert audit(command, content, "--matrix", group="ratio")["conflicts"]


def test_a_row_of_totals_is_pointed_out(command):
    out = command("audit", ",a,b\na,0,2\nb,-2,0\nTotal,-2,2", "--group", "int", "--matrix").out
    assert "1 label on one side only, such as 'Total'" in out


def test_three_statements_about_numbered_keys_are_no_matrix(command):
    assert audit(command, "1 2 5\n2 3 7\n1 3 12")["statements"] == 3


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("1,2,3\n4,1,5", 1, "must be square"),
        ("1 2 3\n1 4\n1", 2, "spaces cannot show an empty cell"),
        (",a,b\na,1,2\nb,3,4,5", 3, "3 values"),
        (",a,b\na,1,x\nb,3,1", 2, "'x' is not a number; 1 cell is invalid"),
        (",a,b\na,1,2\n,3,1", 3, "has no label"),
        (",1,2\n1,,3\n2,3,", 1, "--header or --no-header"),
        (",a,#b\na,1,2\n#b,3,1", 3, "--comments"),
        ("Rates\n,,", 1, "no statements"),
    ],
)
def test_bad_matrices(command, content, line, message):
    err = refusal(command, "audit", content, "--group", "ratio", "--matrix")
    assert err.startswith(f"in:{line}: ") and message in err


BANNER = "%%MatrixMarket matrix coordinate integer general\n"


def test_matrix_market(command):
    table = f"{BANNER}% id: 15\n3 3 2\n1 2 5\n% 1 1 1\n2 3 7\n"
    report = audit(command, table, group="int")
    assert (report["statements"], report["conflicts"], report["unchecked"]) == (2, 0, [4, 6])
    for content in table, f"{BANNER.replace('integer', 'pattern')}4 4 2\n1 2\n2 3\n":
        assert [row[0] for row in csv_rows(command("components", content).out)[1:]] == list("123")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{BANNER}2 3 1\n1 3 5", "--skip 2"),
        (BANNER, "size line"),
        (f"{BANNER}3 3 3\n1 2 5\n2 3 7", "promises 3 entries, but there are 2"),
        (f"{BANNER.replace('coordinate', 'array')}1 1\n5", "coordinate form"),
    ],
)
def test_bad_matrix_market(command, content, message):
    assert message in refusal(command, "audit", content, "--group", "int")
