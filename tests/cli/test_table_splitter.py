"""The quick paths for rows and numbers, against the csv module, Decimal and the full grammar."""

import csv
import io
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

DELIMITERS = st.sampled_from(",;\t| ")
LETTERS = 'ab1"""",,;;\t\t||   #\r\x1c\0é\u00a0\u2003\u2019\u3000\u1680\x85中'


def texts_of(offsets, data):
    return [bytes(data[start:end]).decode() for start, end in pairwise(offsets)]


@settings(max_examples=200)
@given(
    cells=st.lists(st.text(LETTERS.replace("\r", "\n"), max_size=5), min_size=2, max_size=4),
    delimiter=DELIMITERS,
)
def test_what_the_csv_module_writes_is_read_back(rw, cells, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    lines = iter(file.getvalue().split("\n"))
    assert rw.cli.tables.cells.split(next(lines), delimiter, lines) == [c.strip() for c in cells]


@settings(max_examples=400)
@given(
    pieces=st.lists(st.text(LETTERS, max_size=2) | st.sampled_from(["a", '"b"', '"c""d"', "e"])),
    delimiter=DELIMITERS,
    columns=st.sampled_from([(0, 1), (1, 0), (2, 0, 1)]),
    most=st.sampled_from([0, 3]),
    width=st.sampled_from([0, 0, 3]),
)
def test_a_row_taken_in_bulk_is_what_the_grammar_gives(rw, pieces, delimiter, columns, most, width):
    tables, line = rw.cli.tables, delimiter.join(pieces)
    rows = tables.plain.Rows(columns, delimiter, most, "#")
    block = f"\n{line}\n".encode()
    reached = rows.take(block, 0, 7, width)
    lines, gathered = rows.release()
    if not len(lines):
        assert reached == ((1, 8) if line else (2, 9))
        return
    cells = tables.cells.split(line, delimiter)
    assert (reached, list(lines)) == ((len(block), 9), [8])
    assert [texts_of(*column) for column in gathered] == [[cells[place]] for place in columns]
    assert all(cells[place] for place in columns) and not line.lstrip().startswith("#")
    assert width in (0, len(cells)) and not any(cells[most or len(cells) :])


def test_ordinary_rows_are_taken_in_bulk(rw):
    block = 'a,b,1\n "c, d" ,é,2,,\n\n中,"f",3,"say ""hi"""\n'.encode()
    rows = rw.cli.tables.plain.Rows((0, 1), ",", 0, "#")
    assert rows.take(block, 0, 1, 0) == (len(block), 5)
    rows.add(9, ["x", "y"])
    assert len(rows) == 4
    lines, (a, _) = rows.release()
    assert (list(lines), texts_of(*a), len(rows)) == ([1, 2, 4, 9], ["a", "c, d", "中", "x"], 0)


NUMERALS = st.text("0011923456789+-..,eE \0", max_size=8) | st.from_regex(
    r"[-+]?(0|92233720368547758|[0-9]{1,19})[0-9]{0,2}([.,][0-9]{1,20})?([eE]-?[0-9]{1,4})?",
    fullmatch=True,
)


@settings(max_examples=120)
@given(texts=st.lists(NUMERALS, max_size=5))
def test_numbers_read_in_bulk_are_exact(rw, texts):
    offsets = np.array([0, *accumulate(map(len, texts))])
    found = list(zip(*rw.cli.tables.plain.decimals(offsets, "".join(texts).encode()), strict=True))
    assert found == [rw.cli.tables.plain_py._decimal(text.encode()) for text in texts]
    for text, (mantissa, exponent, shape) in zip(texts, found, strict=True):
        if shape != rw.cli.tables.numerals.Shape.UNUSUAL:
            assert mantissa * Fraction(10) ** exponent == Decimal(text.replace(",", "."))
