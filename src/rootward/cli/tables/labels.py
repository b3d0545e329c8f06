"""Which cells of a matrix are labels, and whether a table is a matrix at all."""

from typing import NamedTuple

from ..source import Source
from ..wording import many
from .cells import Row
from .grid import SAMPLE_ROWS
from .hints import Hints
from .numerals import looks_numeric


class Labelled(NamedTuple):
    columns: list[str]
    keys: list[str]  # of the rows
    rows: list[Row]  # without their labels
    header: Row | None
    description: str


def looks_like_matrix(rows: list[Row], diagonals: tuple[str, ...]) -> bool:
    """From a table's first rows, which may have a title."""
    rows = [row for row in rows if len(row.cells) > 1]
    if len(rows) < 2 or not all(_all_numeric(row.cells[1:]) for row in rows[1:]):
        return False
    top, sides = rows[0].cells, _sides(rows[1:])
    if not _mostly_numeric(top[1:]) or not top[0]:
        shared = len(set(sides) & set(top))
        if len(set(sides)) == len(sides) and shared > max(1, len(sides) / 2):
            return True
    size = max(len(row.cells) for row in rows)
    if size > 3:
        return abs(len(rows) - size) <= 1 or size >= len(rows) == SAMPLE_ROWS
    if (len(rows), size) != (3, 3) or not all(_all_numeric(row.cells) for row in rows):
        return False
    # Three statements about numbered keys are square too.
    has_fraction = any(mark in cell for row in rows for cell in row.cells[:2] for mark in ".,/")
    diagonal = {_plain(_cell(row, place)) for place, row in enumerate(rows)}
    return has_fraction or (len(diagonal) == 1 and diagonal <= {"", *diagonals})


def labelled(source: Source, rows: list[Row], hints: Hints) -> Labelled:
    """`rows` may include some whose cells are all empty, though not only those."""
    filled = [row for row in rows if row.cells]
    if not all(_all_numeric(row.cells) for row in filled):  # A sheet may have a margin.
        filled = _without_first(filled, min(row.indent for row in filled))
    top, *below = filled
    if _has_header(source, top, below, hints):
        return _below_header(top, below)
    if _mostly_numeric(_sides(filled)):
        rows = _square(source, rows, filled)
        keys = [str(number) for number in range(1, len(rows) + 1)]
        return Labelled(keys, keys, rows, None, "with keys that count from 1")
    keys, rows = _sides(filled), _without_first(filled, 1)
    if len(rows) != max(row.width for row in rows):
        _check_square(source, rows, max(len(row.cells) for row in rows))
    return Labelled(keys, keys, rows, None, "with labels in the first column")


def _has_header(source: Source, top: Row, below: list[Row], hints: Hints) -> bool:
    if hints.header is not None:
        return hints.header
    corner, sides = top.cells[0], _sides(below)
    labels = [cell for cell in top.cells[1:] if cell]
    if 2 * sum(map(looks_numeric, labels)) < len(labels):
        return True
    if not labels or len(set(labels)) < len(labels) or not _mostly_numeric(sides):
        return False
    # Labels that are numbers show in the corner, and by coming again down the side.
    has_diagonal = any(_cell(row, place) for place, row in enumerate(below, 1))
    is_mirrored = sorted(sides) == sorted(labels)
    lacks_corner = sorted(sides) == sorted(top.cells) and all(r.width > top.width for r in below)
    if (
        lacks_corner
        or not _mostly_numeric([corner])
        or (is_mirrored and has_diagonal and not corner)
    ):
        return True
    if (is_mirrored and _plain(corner) not in hints.diagonals) or (has_diagonal and not corner):
        cause = "this line may hold the columns' labels, or the first row's values"
        raise source.error(top.line, f"{cause}; give --header or --no-header")
    return False


def _below_header(top: Row, rows: list[Row]) -> Labelled:
    sides, where = _sides(rows), f"with labels in line {top.line}"
    size = max((len(row.cells) for row in rows), default=0)
    if top.cells[0] and _mostly_numeric(sides) and size <= len(rows) == len(top.cells):
        return Labelled(top.cells, top.cells, rows, top, where)
    # R writes no corner cell, and between spaces an empty one cannot be seen.
    is_narrow = any(row.width > top.width for row in rows) and top.cells[0] in sides
    lacks_corner = top.cells[0] and (is_narrow or all(len(r.cells) > top.width for r in rows))
    columns = top.cells if lacks_corner else top.cells[1:]
    return Labelled(columns, sides, _without_first(rows, 1), top, f"{where} and the first column")


def _square(source: Source, rows: list[Row], filled: list[Row]) -> list[Row]:
    """With no labels, a row of empty cells may be padding, or a key of which nothing is said."""
    width = max(row.width for row in filled)
    if width in (len(filled), len(rows)):
        return filled if len(filled) == width else rows
    has_corner = rows[0].cells and rows[0].cells[0]
    _check_square(source, filled, max(len(row.cells) for row in filled) if has_corner else width)
    return filled


def _check_square(source: Source, rows: list[Row], size: int) -> None:
    if len(rows) != size:
        raise source.error(
            rows[0].line,
            f"a matrix must be square unless both its sides have labels, and this one has "
            f"{many(len(rows), 'row')} of {many(size, 'value')}; "
            "give --header if this line holds labels, or --skip for a preamble",
        )


def _without_first(rows: list[Row], count: int) -> list[Row]:
    return [row._replace(cells=row.cells[count:], width=row.width - count) for row in rows]


def _sides(rows: list[Row]) -> list[str]:
    return [row.cells[0] for row in rows]


def _all_numeric(cells: list[str]) -> bool:
    return all(looks_numeric(cell) for cell in cells if cell)


def _mostly_numeric(cells: list[str]) -> bool:
    """Most of them, as some may be marked missing."""
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(looks_numeric, filled)) >= len(filled)


def _cell(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _plain(number: str) -> str:
    """`1.00` as `1`."""
    whole, _, decimals = number.replace(",", ".").partition(".")
    return number if decimals.strip("0") else whole
