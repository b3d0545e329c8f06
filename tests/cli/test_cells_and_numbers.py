"""The paths that read rows and numbers in bulk, against other writers and `Decimal`."""

import csv
import io
import math
import re
from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CELLS = st.text('ab1""",;\t|  \n\0é\u2019中', max_size=4).map(lambda cell: f"x{cell}y")


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t|"),
    padding=st.sampled_from(["", " ", "  "]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_the_csv_module_writes_is_read_back(rw, rows, delimiter, padding, quoting):
    def written(cell):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerow([cell])
        text = file.getvalue().removesuffix("\r\n")
        return text if "\n" in cell else padding + text + padding

    text = "".join(delimiter.join(map(written, row)) + "\n" for row in rows)
    grid = grid_of(rw, text)
    assert [tuple(row.cells) for row in grid.rows(delimiter)] == rows


def grid_of(rw, text):
    tables = rw.cli.tables
    options = tables.options.TableOptions(encoding="utf-8")
    return tables.text.TextGrid(SimpleNamespace(name="in"), io.BytesIO(text.encode()).read, options)


PIECES = [
    "a",
    "é",
    "7",
    '"',
    '""',
    '"a"',
    '"a,b"',
    '" a  b"',
    '"a"" b"',
    " ",
    "\t",
    ",",
    ",",
    "\n",
    "#",
    "\0",
    "\u00a0",
]
LINES = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@pytest.mark.slow
@settings(max_examples=400)
@given(
    lines=st.lists(LINES | st.tuples(LINES, LINES).map(",".join), max_size=6),
    delimiter=st.sampled_from(",\t "),
    width=st.integers(1, 3),
)
def test_rows_taken_in_bulk_are_as_the_csv_module_splits_them(rw, lines, delimiter, width):
    text = "\n".join(lines).replace(",", delimiter)
    regular = rw.cli.tables.grid.RegularRow(width, tuple(range(width)), range(0), "7")

    def in_bulk():
        for batch, others in grid_of(rw, text).blocks(delimiter, regular):
            columns = [column.to_pylist() for column in batch.columns]
            for line, *cells in zip(batch.lines.tolist(), *columns, strict=True):
                yield line, cells, width, False, ""
            yield from map(facts, others)

    def facts(row):
        return row.line, row.cells, row.width, row.is_comment, row.fault

    def outcome(rows):
        try:
            return sorted(row for row in rows if row[1])
        except rw.cli.messages.InputError as error:
            return str(error)

    assert outcome(in_bulk()) == outcome(map(facts, grid_of(rw, text).rows(delimiter)))


@pytest.mark.parametrize(
    "line",
    [
        f'{" " * 500}"a"{" " * 500},"b"',
        "a,b",
        '"a","b"',
        ' "a" , "b"',
        "a , b",
        "a   b",
        '"a"  "b c"',
        "a\tb",
        '6" pipe,b',
    ],
)
def test_common_forms_are_taken_in_bulk(rw, line):
    delimiter = next(each for each in ",\t " if each in line)
    regular = rw.cli.tables.grid.RegularRow(2, (0, 1), range(0), "")
    text = f"{line}\n\n# note\n{line}\nshort\n{line}\n"
    [(batch, others)] = grid_of(rw, text).blocks(delimiter, regular)
    assert (batch.lines.tolist(), [row.line for row in others]) == ([1, 4, 6], [3, 5])


NUMERALS = st.text("0011923456789+-..eE \0", max_size=8).map(str.strip) | st.from_regex(
    r"[-+]?(0|92233720368547758|[0-9]{1,19})[0-9]{0,2}(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?",
    fullmatch=True,
)
DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")


@pytest.mark.slow
@settings(max_examples=200)
@given(texts=st.lists(NUMERALS, min_size=1, max_size=5), mark=st.sampled_from(".,"))
def test_numbers_read_in_bulk_are_exact(rw, texts, mark):
    tables, refused, no_floats = rw.cli.tables, {}, {}
    cells = tables.cells.text_cells(text.replace(".", mark) for text in texts)
    numbers = tables.numerals.read_exactly(cells, mark, refused.__setitem__)
    floats = tables.numerals.read_floats(cells, mark, no_floats.__setitem__)
    for row, text in enumerate(texts):
        if DECIMAL.fullmatch(text):
            assert row not in refused and numbers[row] == Decimal(text)
            assert row in no_floats if math.isinf(float(text)) else floats[row] == float(text)
        elif not re.search(" [0-9]{3}|[eE][-+]?[0-9]{4}", text):  # Those may be numbers too.
            assert row in refused and row in no_floats
    if (column := numbers.decimal128()) is not None:
        assert column.to_pylist() == numbers.fractions()
