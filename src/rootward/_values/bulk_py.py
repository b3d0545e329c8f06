"""Whole columns of values, in pure Python, where a column is always a list."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from .._base.lazy import Array, np, reading
from .._base.protocols import ColumnValues


class AnyStorage(Protocol):
    """What this module needs of a storage. `storage.py` says what each member does."""

    identity: Any
    combine: Callable[[Any, Any], Any]
    invert: Callable[[Any], Any]

    def canonical(self, stored: Any) -> Any: ...
    def encode(self, value: Any) -> Any: ...
    def decode(self, stored: Any) -> Any: ...
    def unpack(self, column: Any) -> list[Any]: ...


def encoded(storage: AnyStorage, values: ColumnValues) -> Any:
    return list(map(storage.encode, reading.as_list(values)))


def scaled(storage: AnyStorage, unscaled: Array, zeros: int) -> Any:
    """Make a column from rows of a low and a high word, each times `10**zeros`."""
    factor = 10**zeros
    words = zip(unscaled[:, 0].tolist(), unscaled[:, 1].view(np.int64).tolist(), strict=True)
    return [(high << 64 | low) * factor for low, high in words]


def floats(storage: AnyStorage, column: Any) -> Array:
    return np.array(list(map(storage.decode, storage.unpack(column))), np.float64)


def residuals(
    storage: AnyStorage, values: Any, a: Array, b: Array, claims: Any, rows: Array
) -> Any:
    """Give each statement's claimed less implied value; the identity where `rows` is false."""
    combine, invert, identity = storage.combine, storage.invert, storage.identity
    known, claimed = storage.unpack(values), storage.unpack(claims)
    found = [identity] * len(rows)
    for row, x, y in zip(
        rows.nonzero()[0].tolist(), a[rows].tolist(), b[rows].tolist(), strict=True
    ):
        undone = identity if x == y else combine(invert(known[y]), known[x])
        found[row] = storage.canonical(combine(undone, claimed[row]))
    return found
