"""The ways in which a column's or a table's values reach a call.

Each function gives None for values that it cannot hold exactly, or if its library is absent.
"""

import array
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq


def _of(kinds, hold):
    """For values of these types alone."""
    return lambda values: hold(values) if set(map(type, values)) <= set(kinds) else None


def _with(library, hold):
    return lambda *given: hold(import_module(library), *given) if find_spec(library) else None


def _as(dtype):
    """A NumPy array of this type, if that changes no value."""

    def hold(values):
        with np.errstate(all="ignore"):
            narrow = np.array(values).astype(dtype)
        return narrow if narrow.tolist() == values else None

    return _of([int] if np.dtype(dtype).kind in "iu" else [float], hold)


def _in_chunks(values):
    """Uneven ones, of which one is empty and none starts at the start of its memory."""
    whole = pa.array(values[:1] + values)[1:]
    return pa.chunked_array([whole[:1], whole[:0], whole[1:4], whole[4:]])


_PLAIN, _TYPED = [int, float, str], [int, float, str, Decimal]

COLUMNS = {
    "a tuple": tuple,
    "an iterator": iter,
    "an array.array": _of([int], lambda values: array.array("q", values)),
    "NumPy's scalars": _of(_PLAIN, lambda values: list(np.array(values))),
    "a NumPy array": _of([*_PLAIN, tuple], np.array),
    "a strided array": _of(_PLAIN, lambda values: np.repeat(values[::-1], 2)[::-2]),
    "an array of objects": lambda values: np.fromiter(values, object),
    "a masked array": _of(_PLAIN, np.ma.array),
    **{f"an array of {dtype}": _as(dtype) for dtype in ("i1", ">i4", "u8", "f4", ">f8")},
    "a pandas series": lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    "a pandas index": _of(_PLAIN, pd.Index),
    "a frame of one column": _of(_PLAIN, lambda values: pd.DataFrame({"x": values})),
    "a nullable series": _of(_PLAIN, lambda values: pd.Series(pd.array(values))),
    "a pandas categorical": _of(_PLAIN, lambda values: pd.Series(values, dtype="category")),
    "an Arrow array": _of(_TYPED, pa.array),
    "Arrow chunks": _of(_TYPED, _in_chunks),
    "an Arrow dictionary": _of(_PLAIN, lambda values: _in_chunks(values).dictionary_encode()),
    "Arrow's string views": _of([str], lambda values: pa.array(values, pa.string_view())),
    "a polars series": _of(_TYPED, _with("polars", lambda pl, values: pl.Series(values))),
    "a polars categorical": _of(
        [str], _with("polars", lambda pl, values: pl.Series(values, dtype=pl.Categorical))
    ),
    "a labelled array": _of(
        _PLAIN, _with("xarray", lambda xr, values: xr.DataArray(values, [range(len(values))]))
    ),
}


def _from_arrow(hold):
    """With the columns in another order, and one more among them."""

    def held(columns, folder):
        if not all(type(x) in _TYPED or x is None for values in columns.values() for x in values):
            return None
        table = pa.table(dict(reversed(columns.items())))
        return hold(table.add_column(1, "note", pa.array([[0.5]] * len(table))), folder)

    return held


def _reader(table, _):
    batches = table.to_batches(max_chunksize=5)
    return pa.RecordBatchReader.from_batches(table.schema, iter([batches[0][:0], *batches]))


def _folder(table, folder):
    pq.write_table(table[:2], folder / "0.parquet")
    pq.write_table(table[2:], folder / "1.parquet", row_group_size=7)
    return ds.dataset(folder)


def _dask_frame(dd, table, _):
    return dd.from_pandas(table.to_pandas(types_mapper=pd.ArrowDtype), npartitions=3)


TABLES = {
    "a dict": lambda columns, _: columns,
    "a pandas frame": lambda columns, _: pd.DataFrame(columns).rename(index=str),
    "an Arrow table": _from_arrow(lambda table, _: table),
    "a reader": _from_arrow(_reader),
    "a folder of Parquet": _from_arrow(_folder),
    "a polars frame": _from_arrow(_with("polars", lambda pl, table, _: pl.DataFrame(table))),
    "a lazy frame": _from_arrow(_with("polars", lambda pl, table, _: pl.DataFrame(table).lazy())),
    "a DuckDB query": _from_arrow(
        _with("duckdb", lambda duckdb, table, _: duckdb.connect().from_arrow(table))
    ),
    "a Dask frame": _from_arrow(_with("dask.dataframe", _dask_frame)),
}
