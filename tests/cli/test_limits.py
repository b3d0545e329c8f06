"""Small files that would unpack or spread to a great size, under caps on memory and time."""

import gzip
import io
import zipfile

import openpyxl
import pytest
from commands import audit
from limits import CAP_MEMORY, needs_a_memory_cap
from table_writers import archive, workbook

ROWS = [["a", "b", 1], ["a", "b", 2]]


def sheet_with(place, **cell):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    for name, value in cell.items():
        setattr(book.active[place], name, value)
    book.save(file)
    return file.getvalue()


def repeated_cell():
    cell = '<table:table-cell office:value-type="float" office:value="1" {}="9000"/>'
    row = '<table:table-row table:number-rows-repeated="9000">{}</table:table-row>'
    table = row.format(cell.format("table:number-columns-repeated"))
    return archive(**{"content.xml": f"<table:table>{table}</table:table>"})


def declaring_a_great_size():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr("xl/sharedStrings.xml", "")
        packed.infolist()[0].file_size = 3 * 10**9
    return file.getvalue()


def five_gigabytes():
    return gzip.compress(workbook(One=ROWS)) + gzip.compress(bytes(10**7)) * 500


BLANK = b"\n" * 30_000_000


@pytest.mark.slow
@needs_a_memory_cap
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sheet_with("Z1048576", value=" "), "row 1,048,576 and column 26"),
        (lambda: sheet_with("XFD1048576", value=1), "row 1,048,576 and column 16,384"),
        (repeated_cell, "row 9,000 and column 9,000"),
        (declaring_a_great_size, "over 2,000,000,000 bytes"),
        (five_gigabytes, "over 250,000,000 bytes"),
        (lambda: b"a,b,1\n" + BLANK + b"a,b,2\n", "in:30000002: says"),
        (lambda: BLANK + b"a,b,1\na,b,2\n", "in:30000002: says"),
    ],
    ids=["space", "corner", "repeats", "zip", "gzip", "blank lines", "blank start"],
)
def test_a_quick_answer_or_a_quick_refusal(python, tmp_path, make, message):
    (tmp_path / "in").write_bytes(make())
    megabytes = 1000 if make is five_gigabytes else 400  # Some allocators copy a buffer to grow it.
    program = f"""{CAP_MEMORY}
import sys, rootward.cli.audit, python_calamine
sys.stderr = sys.stdout
cap({megabytes})
resource.setrlimit(resource.RLIMIT_CPU, (8, 8))
rootward.cli.main(["audit", {str(tmp_path / "in")!r}, "--group", "int"])
"""
    assert message in python(program)


def test_a_far_cell_with_only_a_format_is_no_cell(command):
    assert audit(command, sheet_with("Z1048576", number_format="0.00"))["statements"] == 2
