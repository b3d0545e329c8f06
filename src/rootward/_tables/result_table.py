"""Named columns that pandas, polars, pyarrow and DuckDB take as a table, and notebooks show."""

from html import escape
from typing import Any, NamedTuple, TypeAlias

from .._base.errors import brief
from .._base.lazy import Array, np
from . import exporting
from .known import KnownKeys

_SHOWN_ROWS = 10  # as many as pandas and polars show of a long table


class Keys(NamedTuple):
    """A column of keys, by their numbers. Pickles name this class."""

    known: KnownKeys
    numbers: Array


class Choices(NamedTuple):
    """A column in which each row picks one of a few values. Pickles name this class."""

    options: list[Any]
    places: Array


# An array holds numbers, booleans or objects. One of two dimensions has a vector in each row.
Column: TypeAlias = Array | Keys | Choices


class ResultTable:
    """A table of results, such as `by_row`.

    Hand it to `polars.DataFrame`, `pyarrow.table` or `pandas.DataFrame.from_arrow`, or name it in
    a DuckDB query. Each of them gets memory of its own, through the Arrow PyCapsule interface.

    Examples
    --------
    >>> import pyarrow, rootward
    >>> table = rootward.solve_keyed(["a"], ["b"], [5]).repair().by_key
    >>> pyarrow.table(table).to_pydict()
    {'key': ['a', 'b'], 'set': [0, 0], 'value': [0, 5]}
    """

    __module__ = "rootward"

    def __init__(self, columns: dict[str, Column]) -> None:
        self.__core__ = columns

    def __len__(self) -> int:
        return _length(next(iter(self.__core__.values())))

    def __repr__(self) -> str:
        return f"<table of {len(self)} rows: {', '.join(self.__core__)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return ResultTable, (self.__core__,)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        fields = {}
        for name, column in self.__core__.items():
            if isinstance(column, Keys):
                fields[name] = exporting.from_keys(column.known, column.numbers)
            elif isinstance(column, Choices):
                fields[name] = exporting.from_objects(column.options, column.places.tolist())
            else:
                fields[name] = exporting.from_array(column)
        return exporting.stream_of(fields)

    def _repr_html_(self) -> str:
        return html_of(self, f"{len(self):,} rows", np.arange(len(self)))


def html_of(table: ResultTable, summary: str, rows: Array) -> str:
    """Show the summary over the first few of these rows. All text is escaped."""
    shown = rows[:_SHOWN_ROWS]
    cells = {name: _cells(column, shown) for name, column in table.__core__.items()}
    return _html_table(summary, cells, left_out=len(rows) - len(shown))


def _length(column: Column) -> int:
    return len(column[1] if isinstance(column, Keys | Choices) else column)


def _cells(column: Column, rows: Array) -> list[Any]:
    if isinstance(column, Keys):
        return column.known.tolist(column.numbers[rows])
    if isinstance(column, Choices):
        return [column.options[place] for place in column.places[rows].tolist()]
    return list(column[rows].tolist())


def _html_table(summary: str, columns: dict[str, list[Any]], left_out: int) -> str:
    lines = [f"<p>{escape(summary)}</p>"]
    rows = list(zip(*columns.values(), strict=True))
    if rows:
        header = "".join(f"<th>{escape(name)}</th>" for name in columns)
        body = ("".join(f"<td>{escape(_text(cell))}</td>" for cell in row) for row in rows)
        lines += ["<table>", f"<thead><tr>{header}</tr></thead>", "<tbody>"]
        lines += [f"<tr>{cells}</tr>" for cells in body]
        lines += ["</tbody>", "</table>"]
    if left_out:
        lines.append(f"<p>and {left_out:,} more</p>")
    # The classes keep Jupyter's MathJax from reading a key with dollar signs as a formula.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *lines, "</div>"])


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else brief(cell)
