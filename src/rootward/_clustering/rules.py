"""The rules that a user gives to `cluster`, checked and turned into arrays."""

from collections.abc import KeysView, Set
from enum import IntEnum
from operator import index
from typing import Any, NamedTuple

from .._base.errors import MAX_ELEMENTS, at_row, brief, in_column
from .._base.lazy import Array, np
from .._columns import reading
from .._columns.queries import refuse_queries
from .._keys.numbering import check_can_match, codes, key_column
from .._tables.known import KnownKeys


class SetRules(NamedTuple):
    """What no set may hold. All arrays are int32, and a rule that was not given is an empty one."""

    apart: Array  # a row for each pair of elements that must stay apart
    one_per: Array  # per element, the number of its value, or -1
    agree: Array  # the same
    max_size: int


class Cause(IntEnum):
    """Why a row was overruled. A cause of 0 or more is the believed row that says "differ".

    Pickles hold these numbers, so they never change. `why` gives the names, in lower case.
    """

    SAME = -1  # It says "differ", and its keys were together.
    APART = -2
    ONE_PER = -3
    AGREE = -4
    MAX_SIZE = -5


def check_beside_keys(keys: Any, **columns: Any) -> None:
    """Check, before anything is read, that these columns can line up with `keys`."""
    for name, column in columns.items():
        if column is not None:
            if keys is None:
                raise ValueError(f"`{name}` is a column beside `keys`, which was not given")
            if isinstance(keys, Set) and not isinstance(keys, KeysView):
                raise TypeError(f"a set has no order, so `{name}` cannot stand beside it as `keys`")
            refuse_queries((keys, column))


def checked_size(name: str, size: Any) -> int:
    """Check a user's limit on a number of elements. None becomes one that nothing reaches."""
    if size is None:
        return MAX_ELEMENTS
    if reading.strict_index(size) < 1:
        raise ValueError(f"{name} must be 1 or more, not {brief(size)}")
    return min(index(size), MAX_ELEMENTS)


def read_together(known: KnownKeys, together: Any) -> Array:
    """Read `together` as a row for each pair of elements. New keys join `known`."""
    n_known = len(known)
    pairs = _read_pairs(known, "together", together, add=True)
    # Ids that were read back as another type would all be new keys, and confirm nothing.
    for column, ends in zip(together or (), pairs.T, strict=False):
        if not isinstance(column, list | tuple) and len(ends) and 0 < n_known <= ends.min():
            key, *others = known.tolist(np.array([ends[0], 0, n_known - 1]))
            check_can_match("together", key, others)
    return pairs


def read_apart(known: KnownKeys, apart: Any) -> Array:
    """Read `apart` as a row for each pair of elements."""
    pairs = _read_pairs(known, "apart", apart, add=False)
    if (is_same := pairs[:, 0] == pairs[:, 1]).any():
        row = int(is_same.argmax())
        key, _ = known.tolist(pairs[row])
        with in_column("apart"):
            raise at_row(row, ValueError(f"the key {brief(key)} cannot be apart from itself"))
    return pairs


def _read_pairs(known: KnownKeys, name: str, columns: Any, *, add: bool) -> Array:
    if columns is None:
        return np.empty((0, 2), np.int32)
    # A list of two pairs would pass for two columns, so only a tuple will do.
    if not isinstance(columns, tuple) or len(columns) != 2:
        raise TypeError(f"`{name}` must be a tuple of two columns of keys, as in {name}=(x, y)")
    refuse_queries(columns)
    with in_column(name):
        return np.stack(known.numbers_of(*columns, add=add), axis=1)


def read_values(known: KnownKeys, listed: Array, name: str, column: Any) -> Array:
    """Number each element's value in a column beside the `listed` keys, or give it -1."""
    if column is None:
        return np.empty(0, np.int32)
    with in_column(name):
        read = key_column(column)
        reading.check_lengths([listed, read])
        _, values = codes(read)
        rows = np.flatnonzero(values >= 0)
        value_of = np.full(len(known), -1, np.int32)
        value_of[listed[rows[::-1]]] = values[rows[::-1]]  # In reverse, so that the first stays.
        if (differs := value_of[listed[rows]] != values[rows]).any():
            row = int(rows[differs.argmax()])
            (key,) = known.tolist(listed[row : row + 1])
            raise at_row(row, ValueError(f"the key {brief(key)} is given a second value"))
    return value_of
