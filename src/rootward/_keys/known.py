"""The keys of a finished result."""

from collections.abc import Iterator, Mapping, Set
from threading import RLock
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _keys
from .._base.errors import in_column
from .._base.lazy import Array
from .._columns.results import integer_array, object_array
from .column_types import FieldNames, check_can_match, example_key, field_names
from .columns import key_collection, key_column, numbers

if TYPE_CHECKING:
    from .index_py import KeyIndex


class KnownKeys:
    """An index that gains no more keys, and that threads may share.

    `example` matters only if there are no keys: it has the type that they would have had.
    """

    def __init__(self, index: "KeyIndex", example: Any = None, names: FieldNames = None) -> None:
        self.index, self.names = index, names
        self.example = None if len(index) else example
        self.lock = RLock()  # Even a look-up may build a part of the index.

    def __len__(self) -> int:
        return len(self.index)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_list, (self.tolist(), self.example, self.names)

    def export(self) -> dict[str, Any]:
        """The keys as fields of a result's pickle."""
        return {"keys": self.tolist(), "example": self.example, "names": self.names}

    @staticmethod
    def restored(state: dict[str, Any]) -> "KnownKeys":
        return from_list(state["keys"], state["example"], state["names"])

    def tolist(self, chosen: Array | None = None) -> list[Any]:
        """All the keys, or those with the chosen numbers."""
        with self.lock:
            if chosen is None:
                return self.index.keys()
            return list(map(self.index.key, chosen.tolist()))

    def array(self, chosen: Array) -> Array:
        """The keys with these numbers: int64 if all are such integers, and otherwise objects."""
        distinct, places = np.unique(chosen, return_inverse=True)
        keys = self.tolist(distinct)
        are_integers = set(map(type, keys)) <= {int}
        return (integer_array(keys) if are_integers else object_array(keys))[places]

    def packed(self, chosen: Array) -> tuple[str, list[Any]] | None:
        with self.lock:
            return self.index.packed(np.ascontiguousarray(chosen, np.int64))

    def number_of(self, key: Any) -> int:
        with self.lock:
            number = self.index.get(key)
        if number < 0:
            raise KeyError(key)
        return number

    def numbers_of(self, *columns: Any) -> list[Array]:
        """For users' columns. An unknown key is a `KeyError` that names its row."""
        read = list(map(key_column, columns))
        with self.lock:
            return numbers(self.index, read, add=False)


def from_list(keys: list[Any], example: Any = None, names: FieldNames = None) -> KnownKeys:
    """Pickles name this function."""
    index = _keys.index.KeyIndex()
    for key in keys:
        index.number(key)
    if len(index) != len(keys):
        raise ValueError("a key is there twice")
    return KnownKeys(index, example, names)


def number_pairs(a: Any, b: Any, keys: Any = None) -> tuple[KnownKeys, Array, Array, Array]:
    """Number a user's `keys`, and then the pairs row by row.

    Returns the keys, and the numbers of the columns `a`, `b` and `keys`.
    """
    index = _keys.index.KeyIndex()
    with in_column("keys"):
        first = key_collection(() if keys is None else keys)
        (listed,) = numbers(index, [first], add=True)
    ends = [key_column(a), key_column(b)]
    count = len(index)
    a, b = numbers(index, ends, add=True)
    is_typed = not isinstance(keys, list | tuple | Set | Mapping | Iterator)
    if is_typed and count and len(a) and min(a.min(), b.min()) >= count:
        check_can_match("keys", index.key(0), [index.key(a[0]), index.key(b[0])])
    columns = [first, *ends]
    example = None if len(index) else example_key(columns)
    return KnownKeys(index, example, field_names(columns)), a, b, listed
