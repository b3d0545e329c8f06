"""The work of `link_rows`. The rows that share a value are a bucket, and join its first row."""

from typing import Any

import numpy as np

from .._base.errors import in_column
from .._base.lazy import Array
from .._columns.reading import check_lengths
from .._columns.results import first_places
from .._columns.tables import columns_named
from .._keys.columns import KeyColumn, codes, key_column
from .labelling import labels_from_pairs
from .rules import checked_size


def labels_by_shared_values(data: Any, columns: Any, max_bucket: Any) -> Array:
    limit = checked_size("max_bucket", max_bucket)
    names = [columns] if isinstance(columns, str) else list(columns)
    if not names:
        raise ValueError("`columns` names no column")
    read = list(map(key_column, columns_named(data, names)))
    check_lengths(read)
    a, b = [], []
    for name, column in zip(names, read, strict=True):
        with in_column(name):
            bucket_of_row, is_blank = _buckets(column)
        rows = np.flatnonzero(bucket_of_row >= 0)
        buckets = bucket_of_row[rows]
        first_rows = rows[first_places(buckets)]
        sizes = np.bincount(buckets)
        joins = ((sizes > 1) & (sizes <= limit))[buckets] & ~is_blank[rows]
        a.append(first_rows[buckets[joins]])
        b.append(rows[joins])
    return labels_from_pairs(len(read[0]), np.concatenate(a), np.concatenate(b))


def _buckets(column: KeyColumn) -> tuple[Array, Array]:
    """Per row: its value's number, or -1 if missing; and whether it is, or has, empty text."""
    index, buckets = codes(column)
    blanks = [index.get(""), index.get(b"")]
    if len(index) and isinstance(index.key(0), tuple):
        blanks += [number for number, value in enumerate(index.keys()) if _is_blank(value)]
    is_blank = np.zeros(len(index) + 1, np.bool_)  # The last is for -1.
    is_blank[blanks] = True
    return buckets, is_blank[buckets]


def _is_blank(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_blank, value))
    return isinstance(value, str | bytes) and not value
