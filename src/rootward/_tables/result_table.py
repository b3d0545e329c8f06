"""Named columns that pandas, polars, pyarrow and DuckDB take as a table, and notebooks show."""

from html import escape
from typing import Any, NamedTuple, TypeAlias

from .._base.arrays import object_array
from .._base.errors import brief
from .._base.lazy import Array, np
from .._base.pickles import Stored, expect, loading, state_of
from . import exporting
from .known import KnownKeys

_SHOWN_ROWS = 10  # as many as pandas and polars show of a long table


class Keys(NamedTuple):
    """A column of keys, by their numbers. Pickles of formats 1 and 2 name this class."""

    known: KnownKeys
    numbers: Array


class Choices(NamedTuple):
    """A column in which each row picks one of a few values. Those pickles name this too."""

    options: list[Any]
    places: Array


# An array holds numbers, booleans or objects. One of two dimensions has a vector in each row.
ResultColumn: TypeAlias = Array | Keys | Choices


class ResultTable(Stored):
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

    def __init__(self, columns: dict[str, ResultColumn]) -> None:
        self.__core__ = columns

    def __len__(self) -> int:
        return _length(next(iter(self.__core__.values())))

    def __repr__(self) -> str:
        return f"<table of {len(self)} rows: {', '.join(self.__core__)}>"

    def __getstate__(self) -> dict[str, Any]:
        known = list({x.known: None for x in self.__core__.values() if isinstance(x, Keys)})
        columns = {name: _exported(column, known) for name, column in self.__core__.items()}
        return state_of(self, {"keys": [keys.export() for keys in known], "columns": columns})

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            known = list(map(KnownKeys.restored, state["keys"]))
            columns = {name: _restored(x, known) for name, x in state["columns"].items()}
            expect(len(set(map(_length, columns.values()))) == 1, "the columns differ in length")
            self.__core__ = columns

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
    lines = [f"<p>{escape(summary)}</p>"]
    if len(shown):
        columns = [_cells(column, shown) for column in table.__core__.values()]
        header = "".join(f"<th>{escape(name)}</th>" for name in table.__core__)
        lines += ["<table>", f"<thead><tr>{header}</tr></thead>", "<tbody>"]
        for row in zip(*columns, strict=True):
            cells = "".join(f"<td>{escape(_text(cell))}</td>" for cell in row)
            lines.append(f"<tr>{cells}</tr>")
        lines += ["</tbody>", "</table>"]
    if left_out := len(rows) - len(shown):
        lines.append(f"<p>and {left_out:,} more</p>")
    # The classes keep Jupyter's MathJax from reading a key with dollar signs as a formula.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *lines, "</div>"])


def _exported(column: ResultColumn, known: list[KnownKeys]) -> dict[str, Any]:
    """Describe a column in Python's own types, since NumPy 1 cannot load an array of NumPy 2."""
    if isinstance(column, Keys):
        return {**_exported(column.numbers, known), "keys": known.index(column.known)}
    if isinstance(column, Choices):
        return {**_exported(column.places, known), "options": column.options}
    cells = column.ravel().tolist() if column.dtype == object else column.tobytes()
    return {"type": column.dtype.str, "shape": column.shape, "cells": cells}


def _restored(fields: dict[str, Any], known: list[KnownKeys]) -> ResultColumn:
    cells, kind = fields["cells"], np.dtype(fields["type"])
    array = object_array(cells) if kind.kind == "O" else np.frombuffer(cells, kind)
    array = array.reshape(fields["shape"])
    if "keys" not in fields and "options" not in fields:
        return array
    values = known[fields["keys"]] if "keys" in fields else fields["options"]
    expect(((array >= 0) & (array < len(values))).all(), "a place is out of range")
    return Keys(values, array) if isinstance(values, KnownKeys) else Choices(values, array)


def _length(column: ResultColumn) -> int:
    return len(column[1] if isinstance(column, Keys | Choices) else column)


def _cells(column: ResultColumn, rows: Array) -> list[Any]:
    """List a column's values in these rows."""
    if isinstance(column, Keys):
        return column.known.tolist(column.numbers[rows])
    if isinstance(column, Choices):
        return [column.options[place] for place in column.places[rows].tolist()]
    return list(column[rows].tolist())


def _text(cell: Any) -> str:
    """Word one cell for a notebook."""
    if cell is None:
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else brief(cell)
