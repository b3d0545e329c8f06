"""The paths that read rows and numbers in bulk, against other writers and `Decimal`."""

import csv
import io
import re
from decimal import Decimal
from fractions import Fraction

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
    tables = rw.cli.tables
    hints = tables.hints.Hints(encoding="utf-8")
    grid = tables.text.TextGrid(None, io.BytesIO(text.encode()).read, hints)
    assert [tuple(row.cells) for row in tables.grid.rows_of(grid.blocks(delimiter))] == rows


@given(cells=st.lists(st.text("ab\0é中", max_size=3), max_size=6))
def test_a_column_gives_its_cells_back(rw, cells):
    column = rw.cli.tables.columns.Texts.of(cells)
    assert [cell for part in column.parts() for cell in part] == cells
    assert column.among(["a", "é"]).tolist() == [cell in ("a", "é") for cell in cells]


NUMERALS = st.text("0011923456789+-..,eE \0", max_size=8) | st.from_regex(
    r"[-+]?(0|92233720368547758|[0-9]{1,19})[0-9]{0,2}([.,][0-9]{1,20})?([eE]-?[0-9]{1,4})?",
    fullmatch=True,
)
THREE_PLACES = ["1.000", "-999,999", "0.123", "012.345", "1234.567", "1.234e0", "+10,000"]
ORDINARY = re.compile(r"[-+]?[0-9]{1,9}([.,][0-9]{1,9})?([eE][-+]?[0-9]{1,3})?")
MAY_GROUP = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@settings(max_examples=120)
@given(texts=st.lists(NUMERALS | st.sampled_from(THREE_PLACES), max_size=5))
def test_numbers_read_in_bulk_are_exact(rw, texts):
    tables = rw.cli.tables
    shapes = tables.decimals.Shape
    found = tables.decimals.read_decimals(tables.columns.Texts.of(texts))
    floats = tables.numerals.Numbers(*found[:2]).floats()
    for text, mantissa, exponent, shape, nearest in zip(
        texts, *(part.tolist() for part in found), floats, strict=True
    ):
        if shape == shapes.UNUSUAL:
            assert not ORDINARY.fullmatch(text)
            continue
        assert mantissa * Fraction(10) ** exponent == Decimal(text.replace(",", "."))
        assert nearest == float(text.replace(",", "."))
        mark = "COMMA" if "," in text else "POINT" if "." in text else "NO_MARK"
        assert shapes(shape).name == mark + "_OR_THOUSANDS" * bool(MAY_GROUP.fullmatch(text))
