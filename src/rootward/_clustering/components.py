"""The connected components of pairs of keys."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, SupportsIndex, TypeVar, overload

from .._base.lazy import Array, np
from .._base.pickles import Stored, expect, loading, state_of
from .._base.protocols import Column, ColumnNames, Table
from .._connected import connected
from .._keys import KeyIndex
from .._keys.numbering import FieldNames
from .._tables.known import KnownKeys, PairReader, from_list, number_short_lists
from .labelling import Labelling, stable_ids

_Result = TypeVar("_Result")


@overload
def components(
    a: Column, b: Column, *, keys: Column | Table | None = None, data: None = None
) -> Components: ...
@overload
def components(
    a: ColumnNames, b: ColumnNames, *, keys: Column | Table | None = None, data: Table
) -> Components: ...
def components(a: Any, b: Any, *, keys: Any = None, data: Any = None) -> Components:
    """Find the connected components of pairs of keys, in near-linear time.

    Parameters
    ----------
    a, b : column
        One pair of keys a row. With `data`, a column's name, or a list of names for a composite
        key.
    keys : column, optional
        Keys that come first, so that those in no pair get a set too. A set's first key is its
        representative. A key may be repeated. This is a column even with `data`; for composite
        keys, a table with a column for each field.
    data : table, optional
        A pandas, polars or Arrow table, a dict of columns, or a query such as a DuckDB relation, a
        lazy frame, a data set or a reader of record batches. It is read once, a batch at a time, so
        the call needs memory for the keys alone.

    Returns
    -------
    Components

    Raises
    ------
    TypeError
        If a key is missing, if `a` or `b` is a query that has not run, or if `keys` is a column of
        a type that no pair could hold, such as text beside numbers.
    KeyError
        If `data` has no such column.
    ValueError
        If the columns differ in length, or `keys` has the fields of `a` or `b` in another order.

    Notes
    -----
    It takes O((n + k) log n) time at worst for n keys and k pairs, and in practice a constant time
    for each. A call that lasts over a second reports its progress to the logger `rootward`.

    Examples
    --------
    >>> found = components(["ann", "cy"], ["bo", "di"], keys=["eve", "di"])
    >>> found.keys, found.labels.tolist()
    (['eve', 'di', 'ann', 'bo', 'cy'], [0, 1, 2, 2, 1])
    >>> components("left", "right", data={"left": [1, 2], "right": [2, 3]})
    <Components: 3 keys, 1 sets>
    """
    if data is None and (numbered := number_short_lists(a, b, keys)):
        known, a, b = numbered
        return Components(known, connected.of_pairs(len(known), a, b))
    graph = connected.GrowingGraph()
    known, _ = PairReader(data, a, b, keys=keys).read(graph.link)
    return Components(known, graph.labels())


class Components(Stored):
    """Keys and their sets at one moment, from `components` or a keyed class.

    It never changes, and can be pickled and shared between threads. It is also a table of `key`,
    `set` and `representative`, which polars, pyarrow, pandas and DuckDB take.

    Examples
    --------
    >>> import pyarrow
    >>> pyarrow.table(components([7], [3], keys=[5])).to_pydict()
    {'key': [5, 7, 3], 'set': [0, 1, 1], 'representative': [5, 7, 7]}
    """

    __module__ = "rootward"
    __slots__ = ("__core__", "__weakref__")
    __core__: Labelling

    def __init__(self, keys: KnownKeys, labels: Array) -> None:
        self.__core__ = Labelling(keys, labels)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} keys, {self.n_sets} sets>"

    def __len__(self) -> int:
        return len(self.__core__.labels)

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.export())

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__ = Labelling.restored(state)

    @property
    def keys(self) -> list[Any]:
        """The keys in order of first appearance: `keys`, then `a[0]`, `b[0]`, `a[1]` and so on.

        The list is made when it is first read, in O(n).
        """
        return handed_out(self, "keys", self.__core__.keys.tolist)

    @property
    def labels(self) -> Array:
        """Per key, its set. Sets are numbered by their first key, which is their representative."""
        return handed_out(self, "labels", lambda: self.__core__.labels.astype(np.int64))

    @property
    def sizes(self) -> Array:
        """Per set, its number of keys."""
        return handed_out(self, "sizes", self.__core__.sizes)

    @property
    def n_sets(self) -> int:
        """The number of sets."""
        return self.__core__.n_sets

    def labels_of(self, column: Column) -> Array:
        """Find the set of each key in a column, in constant time a row.

        Parameters
        ----------
        column : column of keys

        Returns
        -------
        ndarray of int64

        Raises
        ------
        KeyError
            If a key is unknown. The message names its row.
        ValueError
            If the column has the fields of the pairs' composite keys in another order.

        Examples
        --------
        >>> components(["ann", "cy"], ["bo", "di"]).labels_of(["di", "ann"]).tolist()
        [1, 0]
        """
        (numbers,) = self.__core__.keys.numbers_of(column)
        labels: Array = self.__core__.labels[numbers].astype(np.int64, copy=False)
        return labels

    def representatives_of(self, column: Column) -> Array:
        """Find the representative of each key in a column: the first key of its set.

        It takes O(k log k) for k rows.

        Parameters
        ----------
        column : column of keys

        Returns
        -------
        ndarray
            Of int64 if they are all such integers, and otherwise of objects.

        Raises
        ------
        KeyError
            If a key is unknown. The message names its row.
        ValueError
            If the column has the fields of the pairs' composite keys in another order.

        Examples
        --------
        >>> components(["ann", "cy"], ["bo", "di"]).representatives_of(["di", "ann"]).tolist()
        ['cy', 'ann']
        """
        core = self.__core__
        return core.keys.array(core.first_keys[Components.labels_of(self, column)])

    def members(self, key: Hashable) -> list[Any]:
        """List the keys in one set.

        The first call sorts all the keys by set. After that, a call costs the size of its set.

        Parameters
        ----------
        key : hashable
            Any key of the set.

        Returns
        -------
        list
            In the order of `keys`.

        Raises
        ------
        KeyError
            If the key is unknown.

        Examples
        --------
        >>> components(["ann", "cy"], ["bo", "di"]).members("di")
        ['cy', 'di']
        """
        core = self.__core__
        return core.keys.tolist(core.members.of(core.labels[core.keys.number_of(key)]))

    def stable_ids(
        self, old_keys: Column, old_ids: Column, next_id: SupportsIndex
    ) -> tuple[Array, int]:
        """Give each set an id, which is the one that it had in an earlier run wherever it can be.

        Pairs of an old id and a set are matched by the most keys in common, then the lower id, then
        the set's least key. Each id and each set is matched at most once. The other sets get new
        ids in the order of their least keys, and an id that has gone is never used again. So the
        order of the rows and of `keys` changes no id. It takes O(n log n).

        Keys are ordered as for the ties of `cluster`, and those of different kinds, such as numbers
        and text, kind by kind. Only keys that have no order go by their first appearance.

        Parameters
        ----------
        old_keys, old_ids : column
            The earlier run's keys, and the integer id of each. Keys that are gone are ignored. Both
            are empty in the first run.
        next_id : int
            The lowest id that was never used.

        Returns
        -------
        ids : ndarray of int64
            Per key, in the order of `keys`, the id of its set.
        next_id : int
            To be stored for the next run.

        Raises
        ------
        ValueError
            If an old id is `next_id` or more, or an old key has two ids.
        TypeError
            If an old key or id is missing, or the old keys are of a type that could match none of
            these.

        Examples
        --------
        >>> today = components(["ann", "cy"], ["bo", "di"])
        >>> ids, next_id = today.stable_ids(["cy", "gone"], [7, 8], 9)
        >>> ids.tolist(), next_id
        ([9, 9, 7, 7], 10)
        """
        return stable_ids(self.__core__, old_keys, old_ids, next_id)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.__core__.table().__arrow_c_stream__()


def of_labelled_keys(keys: KeyIndex, labels: Array) -> Components:
    """Make the result of a keyed class's `components`, from a copy of its index."""
    return Components(KnownKeys(keys), labels)


def handed_out(result: Components, name: str, make: Callable[[], _Result]) -> _Result:
    """Make a member of a result when it is first read.

    The user may change it, so nothing else reads it.
    """
    made = result.__core__.handed_out
    member: _Result = made[name] if name in made else made.setdefault(name, make())
    return member


def _restore(
    keys: list[Any], labels: Any, example: Any = None, names: FieldNames = None
) -> Components:
    """Make a `Components` of format 1 or 2, whose pickles name this function."""
    expect(len(keys) == len(labels), "the keys do not match the labels")
    return Components(from_list(keys, example, names), np.asarray(labels, np.int64))
