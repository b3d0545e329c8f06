"""Every way in which the same keys can be held in a column."""

import numpy as np
import pandas as pd
import pyarrow as pa

try:
    import polars as pl
except ModuleNotFoundError:  # It has no build for free-threaded Python.
    pl = None

ARROW_UUID = pa.uuid() if hasattr(pa, "uuid") else None  # from pyarrow 18 on


def chunked(array):
    return pa.chunked_array([array[:1], array[:0], array[1:3], array[3:]])


def sliced(values, kind):
    return pa.array([None] * 9 + values + [None], kind)[9:-1]


def dictionary(values, kind):
    """With its entries in another order, and an unused null among them."""
    entries = [None, *sorted(set(values), reverse=True)]
    places = {value: place for place, value in enumerate(entries)}
    codes = pa.array([places[value] for value in values], pa.int32())
    return chunked(pa.DictionaryArray.from_arrays(codes, pa.array(entries, kind)))


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)


ANY_FORMS = {
    "list": list,
    "iterator": iter,
    "objects": lambda values: np.fromiter(values, object, len(values)),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
}
INTEGER_FORMS = {
    **ANY_FORMS,
    "int64": lambda values: np.array(values, np.int64),
    "numpy scalars": lambda values: list(np.array(values, np.int64)),
    "big-endian": lambda values: np.array(values, ">i8"),
    "reversed": lambda values: np.array(values[::-1], np.int64)[::-1],
    "unaligned": lambda values: unaligned(np.array(values, np.int64)),
    "pandas": lambda values: pd.Series(values, index=range(5, 5 + len(values)), dtype="int64"),
    "pandas index": lambda values: pd.Index(values, dtype="int64"),
    "pandas nullable": lambda values: pd.array(values, dtype="Int64"),
    "pandas arrow": lambda values: pd.Series(values, dtype="int64[pyarrow]"),
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "pandas frame": lambda values: pd.DataFrame({"id": values}),
    "arrow chunked": lambda values: chunked(pa.array(values, pa.int64())),
    "arrow sliced": lambda values: sliced(values, pa.int64()),
    "arrow dictionary": lambda values: dictionary(values, pa.int64()),
    "arrow decimal": lambda values: sliced(values, pa.decimal128(38, 0)),
}
TEXT_FORMS = {
    **ANY_FORMS,
    "numpy": lambda values: np.array(values, str),
    "numpy big-endian": lambda values: np.array(values, ">U60"),
    "numpy scalars": lambda values: list(np.array(values, str)),
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas python": lambda values: pd.array(values, dtype="string[python]"),
    "pandas arrow": lambda values: pd.Series(values, dtype="string[pyarrow]"),
    "pandas categorical": pd.Categorical,
    "arrow chunked": lambda values: chunked(pa.array(values, pa.string())),
    "arrow large": lambda values: sliced(values, pa.large_string()),
    "arrow view": lambda values: sliced(values, pa.string_view()),
    "arrow dictionary": lambda values: dictionary(values, pa.string()),
    "arrow dictionary of views": lambda values: dictionary(values, pa.string_view()),
    "arrow table": lambda values: pa.table({"id": sliced(values, pa.string())}),
}
if hasattr(np, "strings"):
    TEXT_FORMS["numpy variable"] = lambda values: np.array(values, "T")
if pl:
    INTEGER_FORMS["polars"] = lambda values: pl.Series(values, dtype=pl.Int64)
    INTEGER_FORMS["polars 128"] = lambda values: pl.Series(values, dtype=pl.Int128)
    TEXT_FORMS["polars"] = lambda values: pl.Series(["skipped", *values])[1:]
    TEXT_FORMS["polars categorical"] = lambda values: pl.Series(values, dtype=pl.Categorical)
    TEXT_FORMS["polars objects"] = lambda values: pl.Series(values, dtype=pl.Object)
