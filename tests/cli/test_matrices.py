"""Matrices, as grids of cells and in Matrix Market's coordinate form."""

import io
from fractions import Fraction

import pytest
import scipy.io
import scipy.sparse
from commands import advised, audit, csv_rows, refusal, sets_of
from scipy.sparse.csgraph import connected_components
from table_writers import open_document, workbook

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
    for content in table, f"{BANNER.replace('integer', 'pattern')}3 3 2\n1 2\n2 3\n":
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_matrix_market_with_a_byte_order_mark(command, encoding):
    table = f"{BANNER}3 3 2\n1 2 5\n2 3 7\n"
    assert audit(command, table.encode(encoding)) == audit(command, table)


@pytest.mark.parametrize("entry", ["0 9", "1 3", "-1 2", "01 2", "1.0 2", "1e0 2", "a 2"])
def test_an_entry_outside_the_matrix(command, entry):
    table = f"{BANNER}2 2 2\n1 2 5\n{entry} 5\n"
    for call in ["components"], ["audit", "--group", "int"]:
        message = refusal(command, call[0], table, *call[1:])
        assert message.startswith("in:4: ") and "are 1 to 2" in message


def test_every_declared_vertex_is_listed(command):
    assert sets_of(command, f"{BANNER}4 4 1\n2 1 1\n") == [["1", "2"], ["3"], ["4"]]
    assert sets_of(command, f"{BANNER}2 2 0\n") == [["1"], ["2"]]
    message = refusal(command, "components", f"{BANNER}2000000000 2000000000 1\n2 1 1\n")
    assert "over 250,000,000 vertices" in message


@pytest.mark.parametrize("options", [[], ["--max-size", "60"]])
def test_a_matrix_from_scipy_gets_scipys_labels(command, options):
    matrix, file = scipy.sparse.random(60, 60, density=0.01, random_state=0), io.BytesIO()
    scipy.io.mmwrite(file, matrix)
    rows = csv_rows(command("components", file.getvalue(), *options).out)[1:]
    labels = connected_components(matrix, directed=False)[1]
    assert [row[:2] for row in rows] == [[str(n), str(label)] for n, label in enumerate(labels, 1)]


def test_a_matrix_that_is_not_square_has_two_sides(command):
    table = f"{BANNER}2 3 1\n1 1 5\n"
    assert "--two-sided" in refusal(command, "components", table)
    rows = csv_rows(command("components", table, "--two-sided").out)[1:]
    assert [side + key + label for key, label, _, side, _ in rows] == [
        *("A10", "A21", "B10", "B22", "B33")
    ]


def test_a_symmetric_matrix_is_said_not_to_be_mirrored(command):
    table = f"{BANNER}2 2 1\n2 1 5\n"
    assert "mirrored" not in command("audit", table, "--group", "int").out
    symmetric = table.replace("general", "symmetric")
    assert "nothing was mirrored" in command("audit", symmetric, "--group", "int").out
    assert "half of its entries" in refusal(command, "components", symmetric, "--two-sided")


TABBED = ["x\ta\tb\tc\td", "a\t0\t100\t300\t700", "b\t-100\t0\t200\t600"]
TABBED += ["c\t-300\t-200\t0\t400", "d\t-700\t-600\t-400\t0"]


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("row", range(5))
@pytest.mark.parametrize("options", [[], ["--drop-invalid"]])
def test_one_space_among_a_matrixs_tabs(command, row, place, options):
    cells = TABBED[row].split("\t")
    cells[place : place + 2] = [" ".join(cells[place : place + 2])]
    table = "\n".join([*TABBED[:row], "\t".join(cells), *TABBED[row + 1 :]])
    message = refusal(command, "audit", table, "--group", "int", "--matrix", *options)
    assert message.startswith(f"in:{row + 1}: ") and "--drop-invalid" not in message
    report = audit(command, table, "--matrix", *advised(message, "--delimiter"))
    assert (report["statements"], report["elements"], report["conflicts"]) == (16, 4, 0)


def test_labels_with_spaces_are_no_joined_cells(command):
    table = "\tSite 1\tSite 2\tSite 3\nSite 1\t0\nSite 2\t-1\t0\nSite 3\t-3\t-2\t0"
    assert audit(command, table, "--matrix")["elements"] == 3


def test_grouped_thousands_in_a_short_row(command):
    table = "\ta\tb\tc\na\t0\nb\t1 000\t0\nc\t3 000\t2 000\t0"
    assert "--delimiter tab" in refusal(command, "audit", table, "--group", "int", "--matrix")
    report = audit(command, table, "--matrix", "--delimiter", "tab")
    assert (report["statements"], report["conflicts"]) == (6, 0)


def test_a_missing_value_in_a_matrix_says_nothing(command):
    report = audit(command, ",NA,EU\nNA,0,NA\nEU,5,0", "--matrix", "--missing", "NA")
    assert (report["statements"], report["elements"]) == (3, 2)


def test_a_format_that_hides_errors_is_no_matrix(command):
    sheet = open_document([["x", "a", "b"], ["a", 0, 1], ["b", -1, 0]])
    assert "save it as .xlsx" in refusal(command, "audit", sheet, "--group", "int", "--matrix")


@pytest.mark.parametrize("start", ["%", "% ", " %%"])
def test_a_banner_with_one_percent_sign(command, start):
    entries = "3 3 2\n1 2 5\n2 3 7\n"
    assert audit(command, start + BANNER[2:] + entries) == audit(command, BANNER + entries)


def test_both_sides_count_towards_the_limit(command):
    message = refusal(command, "components", f"{BANNER}200000000 200000001 1\n1 1 1", "--two-sided")
    assert "over 250,000,000 vertices" in message
