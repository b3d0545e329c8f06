"""The connected components of pairs of keys."""

from __future__ import annotations

from threading import RLock
from typing import TYPE_CHECKING, Any

from . import _keys
from .union_find import UnionFind

if TYPE_CHECKING:
    from ._columns.results import Array
    from ._keys.index_py import KeyIndex


class _Clustering:
    def __init__(self, index: KeyIndex, labels: Array, example: int | str | None) -> None:
        self.index, self.labels = index, labels
        self.example = example  # If there are no keys, one of the type that they would have had.
        self.n_sets = int(labels.max(initial=-1)) + 1
        self.lock = RLock()
        self.handed_out: dict[str, Any] = {}  # The user may change these, so nothing reads them.


class Components:
    """Keys and their sets at one moment, from `components` or a keyed class.

    It is also a table of `key`, `set` and `representative`, which polars, pyarrow and pandas take.
    """

    __slots__ = ("__core__", "__weakref__")

    def __init__(self, index: KeyIndex, labels: Array, example: int | str | None = None) -> None:
        self.__core__ = _Clustering(index, labels, example)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} keys, {self.n_sets} sets>"

    def __len__(self) -> int:
        return len(self.__core__.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        core = self.__core__
        example = () if core.example is None else (core.example,)
        with core.lock:
            return _restore, (core.index.keys(), core.labels, *example)

    @property
    def keys(self) -> list[Any]:
        """The keys, in order of first appearance. O(n) when first read."""
        core = self.__core__
        with core.lock:
            if "keys" not in core.handed_out:
                core.handed_out["keys"] = core.index.keys()
        keys: list[Any] = core.handed_out["keys"]
        return keys

    @property
    def labels(self) -> Array:
        """Per key, its set. Sets are numbered by their first key."""
        core = self.__core__
        if "labels" not in core.handed_out:
            core.handed_out["labels"] = core.labels.copy()
        labels: Array = core.handed_out["labels"]
        return labels

    @property
    def sizes(self) -> Array:
        """Per set, its number of keys."""
        import numpy as np

        core = self.__core__
        if "sizes" not in core.handed_out:
            core.handed_out["sizes"] = np.bincount(core.labels).astype(np.int64, copy=False)
        sizes: Array = core.handed_out["sizes"]
        return sizes

    @property
    def n_sets(self) -> int:
        """The number of sets."""
        return self.__core__.n_sets

    def labels_of(self, column: Any) -> Array:
        """The set of each key in a column. An unknown key is a `KeyError` that names its row."""
        from ._keys.columns import key_column, numbers

        core, keys = self.__core__, key_column(column)
        with core.lock:
            (found,) = numbers(core.index, [keys], add=False)
        labels: Array = core.labels[found]
        return labels

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from ._keys.export import table_stream

        core = self.__core__
        with core.lock:
            return table_stream(core.index, core.labels, core.example)


def components(a: Any, b: Any, *, keys: Any = None) -> Components:
    """The connected components of the pairs in two columns of keys. Near-linear time.

    `keys` is a column of keys that come first, so that those in no pair get a set too.

    >>> found = components(["ann", "cy"], ["bo", "di"], keys=["eve", "di"])
    >>> found.keys, found.labels.tolist()
    (['eve', 'di', 'ann', 'bo', 'cy'], [0, 1, 2, 2, 1])
    """
    from ._keys.columns import key_collection, key_column, numbers

    index, first = _keys.index.KeyIndex(), []
    if keys is not None:
        try:
            numbers(index, first := [key_collection(keys)], add=True)
        except TypeError as error:
            error.add_note("in the column `keys`")
            raise
    pairs = numbers(index, ends := [key_column(a), key_column(b)], add=True)
    sets = UnionFind(len(index))
    sets.union_many(*pairs)
    examples = (column.example for column in first + ends if column.example is not None)
    return Components(index, sets.labels(), None if len(index) else next(examples, None))


def _restore(keys: list[Any], labels: Array, example: int | str | None = None) -> Components:
    """Pickles name this function."""
    index = _keys.index.KeyIndex()
    for key in keys:
        index.number(key)
    if len(index) != len(labels):
        raise ValueError("the keys do not match the labels")
    return Components(index, labels, None if keys else example)
