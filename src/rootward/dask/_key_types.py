"""The user's two columns, as keys of one Arrow type."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

from .._base.errors import brief
from .._base.lazy import pa, pc

ArrowKeys: TypeAlias = Any  # an Arrow array

TEXT = pa.large_string()
_PANDAS_TYPES = {TEXT: pd.StringDtype("pyarrow")}


def key_type_of(pairs: Any) -> Any:
    """Choose int64, uint64 or text for the keys.

    The rows are read only where the declared types leave it open.
    """
    declared = {_declared_type(dtype) for dtype in pairs.dtypes}
    if len(declared) == 1 and None not in declared:
        return declared.pop()
    seen = pairs.map_partitions(_survey, meta={"fact": "object", "detail": "object"}).compute()
    holder = dict(reversed(list(seen.itertuples(index=False))))
    if "unusable" in holder:
        raise TypeError(holder["unusable"])
    if "text" in holder and "integers" in holder:
        raise TypeError(
            f"column {holder['text']} holds text but column {holder['integers']} holds integers; "
            "convert one with astype()"
        )
    if "negative" in holder and "huge" in holder:
        raise TypeError(
            f"column {holder['negative']} holds negative keys and column {holder['huge']} holds "
            "keys of 2**63 or more, which no one integer type does; convert both with astype(str)"
        )
    return pa.uint64() if "huge" in holder else pa.int64() if "integers" in holder else TEXT


def own_type_of(pairs: Any) -> Any:
    """Find the columns' pandas type, if they share one. The result gets it, so that they merge."""
    own, *others = set(pairs.dtypes)
    return None if others or _declared_type(own) is None else own


def read_keys(
    pairs: Any, key_type: Any, own_type: Any, partition: int
) -> tuple[ArrowKeys, ArrowKeys]:
    """Read the two columns of a partition. One column stands for both.

    Dask declares a frame's types from its first file or partition, and the others may differ.
    """
    columns = []
    for name, column in pairs.items():
        where = f"column {brief(name)}, partition {partition}"
        _check_present(column, where)
        keys = _as_keys(column, where) if len(column) else pa.array([], key_type)
        if pa.types.is_integer(keys.type) != pa.types.is_integer(key_type):
            raise TypeError(f"{where}: {column.dtype} is not the kind that the frame declares")
        if pa.types.is_integer(key_type) and len(keys):
            _check_range(keys, key_type.to_pandas_dtype() if own_type is None else own_type, where)
        columns.append(keys.cast(key_type))
    return columns[0], columns[-1]


def as_arrow(column: Any) -> ArrowKeys:
    array = pa.array(column, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def as_pandas(table: Any) -> Any:
    return table.to_pandas(types_mapper=_PANDAS_TYPES.get, split_blocks=True, use_threads=False)


def _declared_type(dtype: Any) -> Any:
    """Give the keys' Arrow type for a pandas type, or None if only the rows can tell."""
    if pd.api.types.is_integer_dtype(dtype):
        return pa.uint64() if dtype.kind == "u" and dtype.itemsize == 8 else pa.int64()
    is_text = pd.api.types.is_string_dtype(dtype) and not pd.api.types.is_object_dtype(dtype)
    return TEXT if is_text else None


def _survey(pairs: Any, partition_info: Any = None) -> Any:
    """List what the columns hold: each fact with its column's name, or with what is wrong."""
    seen = []
    for name, column in pairs.items() if len(pairs) else ():
        where = f"column {brief(name)}, partition {partition_info['number']}"
        _check_present(column, where)
        try:
            keys = _as_keys(column, where)
        except TypeError as error:  # A gap in any partition would be the better explanation.
            seen.append(("unusable", str(error)))
            continue
        facts = {"text": True}
        if pa.types.is_integer(keys.type):
            low, high = pc.min_max(keys).as_py().values()
            facts = {"integers": True, "negative": low < 0, "huge": high >= 2**63}
        seen += [(fact, brief(name)) for fact, holds in facts.items() if holds]
    return pd.DataFrame(seen, columns=["fact", "detail"])


def _check_present(column: Any, where: str) -> None:
    """Refuse a missing key.

    This comes first, since a gap is what turns a pandas column of integers into floats.
    """
    if (missing := column.isna().to_numpy()).any():
        raise TypeError(f"{where}, row {missing.argmax()}: the key is missing")


def _check_range(keys: ArrowKeys, declared: Any, where: str) -> None:
    """Refuse an integer key that does not fit the declared type."""
    limits = np.iinfo(getattr(declared, "numpy_dtype", declared))
    for key in pc.min_max(keys).as_py().values():
        if not limits.min <= key <= limits.max:
            raise TypeError(
                f"{where}: the key {key} does not fit {limits.dtype}, the type that the frame "
                "declares; give all its files one type, or convert the column with astype()"
            )


def _as_keys(column: Any, where: str) -> ArrowKeys:
    try:
        keys = as_arrow(column)
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError(f"{where}: keys must be all 64-bit integers or all text: {error}") from None
    if pa.types.is_dictionary(keys.type):
        keys = keys.dictionary_decode()
    if not (pa.types.is_integer(keys.type) or keys.type in (pa.string(), pa.string_view(), TEXT)):
        raise TypeError(f"{where}: keys must be integers or text, not {keys.type}")
    return keys
