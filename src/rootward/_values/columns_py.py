"""Whole columns of values, in pure Python, where a column is always a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._columns.reading import as_list

if TYPE_CHECKING:
    from .._base.lazy import Array
    from .._columns.reading import Cells
    from .storage import Storage


def encoded(storage: Storage, values: Cells) -> Any:
    return list(map(storage.encode, as_list(values)))


def scaled(storage: Storage, unscaled: Array, zeros: int) -> Any:
    """Rows of a low and a high word, each times `10**zeros`."""
    factor = 10**zeros
    words = zip(unscaled[:, 0].tolist(), unscaled[:, 1].view(np.int64).tolist(), strict=True)
    return [(high << 64 | low) * factor for low, high in words]


def floats(storage: Storage, column: Any) -> Array:
    return np.array(list(map(storage.decode, storage.unpack(column))), np.float64)


def residuals(storage: Storage, values: Any, a: Array, b: Array, claims: Any, rows: Array) -> Any:
    """Per statement, claimed less implied; the identity where the flag in `rows` is false."""
    combine, invert, identity = storage.combine, storage.invert, storage.identity
    known, claimed = storage.unpack(values), storage.unpack(claims)
    found = [identity] * len(rows)
    for row, x, y in zip(
        rows.nonzero()[0].tolist(), a[rows].tolist(), b[rows].tolist(), strict=True
    ):
        undone = identity if x == y else combine(invert(known[y]), known[x])
        found[row] = storage.canonical(combine(undone, claimed[row]))
    return found
