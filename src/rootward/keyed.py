"""Sets of hashable keys, with or without relations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from . import _columns, _forest
from ._base.backend import share_docstrings
from ._forest import calls
from ._forest.partition import Joining, Partition, Relating, Step, ask, explain, grouped
from ._values.storage import NOTHING
from .groups import INT, Group, storage_of

if TYPE_CHECKING:
    from ._base.lazy import Array
    from ._forest.core_py import Core
    from .clusters import Components

share_docstrings(f"{_forest.__name__}.keyed")

_LONGEST_RUN = 4096  # keys fetched at once while iterating


class _KeyedPartition(Partition):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        """The keys that are there now, in order of insertion."""
        return _keys_below(self.__core__, len(self))

    def add_many(self, keys: Any) -> None:
        """Add the keys that are new, in order, each as a set of its own.

        Parameters
        ----------
        keys : column, set or dict

        Raises
        ------
        TypeError
            If a key is missing or has no hash. The message names the row, and nothing has changed.

        Examples
        --------
        >>> people = KeyedUnionFind()
        >>> people.add_many(["bo", "ann", "bo"])
        >>> list(people)
        ['bo', 'ann']
        """
        from ._keys.columns import key_collection

        def nothing_more(core: Core, elements: Array) -> None:
            """`change` adds the new keys before its action, and that is all there is to do."""

        self.__core__.run(_forest.batches.change, nothing_more, [key_collection(keys)])

    def explain(self, a: Hashable, b: Hashable) -> list[Step]:
        """The accepted statements or pairs that chain `a` to `b`.

        Parameters
        ----------
        a, b : hashable

        Returns
        -------
        list of Step

        Raises
        ------
        Unrelated
            If nothing relates them.
        RuntimeError
            If the object was made without `record=True`.
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> people = KeyedUnionFind(record=True)
        >>> _ = people.union("bo", "cy")
        >>> people.explain("cy", "bo")
        [Step(row=0, a='cy', b='bo', d=None)]
        """
        return self.__core__.run(explain, a, b)

    def sets(self) -> list[list[Any]]:
        """All the sets, in linear time.

        Returns
        -------
        list of lists of keys
            The sets and their keys are in order of insertion.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.sets()
        [['ann'], ['bo', 'cy']]
        """
        return self.__core__.run(lambda core: grouped(core.engine.labels(), core.keys.keys()))

    def labels(self) -> dict[Any, int]:
        """Each key's set, in linear time.

        Returns
        -------
        dict
            For each key, its set's place in `sets()`.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.labels()
        {'ann': 0, 'bo': 1, 'cy': 1}
        """
        keys, labels = self.__core__.run(lambda core: (core.keys.keys(), core.engine.labels()))
        return dict(zip(keys, labels, strict=True))

    def components(self) -> Components:
        """The keys and their sets at this moment, which later changes leave alone.

        Returns
        -------
        Components

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.components().members("cy")
        ['bo', 'cy']
        """
        from ._keys.known import KnownKeys
        from .clusters import Components

        keys, labels = self.__core__.run(lambda core: (core.keys.copy(), core.engine.labels()))
        return Components(KnownKeys(keys), _columns.results.integer_array(labels))

    def find_many(self, a: Any) -> Array:
        """`find` for each key of a column.

        Parameters
        ----------
        a : column of keys

        Returns
        -------
        ndarray of objects

        Raises
        ------
        KeyError
            If a key is unknown. The message names the row.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.find_many(["cy", "ann"]).tolist()
        ['bo', 'ann']
        """
        return _columns.results.object_array(
            ask(
                self.__core__, lambda core, a: list(map(core.keys.key, core.engine.find_rows(a))), a
            )
        )


class KeyedUnionFind(_forest.keyed.KeyedSets, Joining, _KeyedPartition):
    """Disjoint sets of hashable keys, which are equal as in a dict. A union adds new keys.

    Parameters
    ----------
    keys : column, set or dict
        Keys to start with, each in a set of its own.
    record : bool
        Whether to keep the pairs that merged two sets, for `explain`.

    Raises
    ------
    TypeError
        If a key is missing, such as None or NaN, or has no hash.

    Examples
    --------
    >>> people = KeyedUnionFind(["ann"])
    >>> people.union("bo", "cy"), people.sets()
    (True, [['ann'], ['bo', 'cy']])
    """

    def __init__(self, keys: Any = (), *, record: bool = False) -> None:
        self.__core__.start(0, NOTHING, bool(record))
        if type(keys) is not tuple or keys:  # With no keys, NumPy need not be imported.
            _KeyedPartition.add_many(self, keys)

    def union_by(self, keys: Any, buckets: Any) -> Array:
        """Join the keys whose rows share a bucket in this call. Buckets do not become keys.

        Parameters
        ----------
        keys : column of keys
        buckets : column
            Any hashable values, such as e-mail addresses or the hashes of a MinHash band.

        Returns
        -------
        ndarray of bool
            Per row, the result of a `union` of its bucket's first key and its own.

        Raises
        ------
        TypeError
            If a key or a bucket is missing. The message names the row, and nothing has changed.

        Examples
        --------
        >>> people = KeyedUnionFind()
        >>> _ = people.union_by(["ann", "bo", "cy"], ["a@x.org", "b@x.org", "a@x.org"])
        >>> people.sets()
        [['ann', 'cy'], ['bo']]
        """
        ends, leaders = _forest.batches.read_buckets(self.__core__, keys, buckets)
        return _columns.results.flag_array(
            self.__core__.run(
                _forest.batches.change, lambda core, a: core.engine.union_rows(a[leaders], a), ends
            )
        )


class KeyedRelations(_forest.keyed.KeyedOffsets, Relating, _KeyedPartition):
    """Statements `value[b] = value[a] + d` about hashable keys. A statement adds new keys.

    Parameters
    ----------
    group : Group
        What `d` is: `Int()` by default, or `Mod`, `Xor`, `Vector`, `Real`, `Ratio` or your own.
    record : bool
        Whether to keep the accepted statements, for `explain`.

    Raises
    ------
    TypeError
        If `group` is no `Group` object.

    Examples
    --------
    >>> levels = KeyedRelations()
    >>> levels.relate("start", "gate", 5), levels.relate("gate", "tank", 5)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>)
    >>> levels.values()
    {'start': 0, 'gate': 5, 'tank': 10}
    """

    def __init__(self, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(0, storage_of(group), bool(record))

    def values(self) -> dict[Any, Any]:
        """One solution of the accepted statements, in linear time.

        Returns
        -------
        dict
            A value for each key. Each set's first key has the identity.

        Examples
        --------
        >>> from rootward import KeyedRelations
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.values()
        {'gate': 0, 'tank': 5}
        """
        keys, storage, values = self.__core__.run(
            lambda core: (core.keys.keys(), core.engine.storage, core.engine.values())
        )
        return dict(zip(keys, map(storage.decode, storage.unpack(values)), strict=True))


def _keys_below(core: Core, count: int) -> Iterator[Any]:
    def fetch(core: Core, start: int, stop: int) -> list[Any]:
        return [calls.name(core, x) for x in range(start, min(stop, core.engine.count))]

    # Runs double, so a loop that stops early fetches few keys, and a long one seldom takes the
    # lock.
    done, run = 0, 1
    while keys := core.run(fetch, done, min(done + run, count)):
        yield from keys
        done, run = done + len(keys), min(2 * run, _LONGEST_RUN)
