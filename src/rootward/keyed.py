"""Sets of hashable keys, with or without relations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from . import _columns, _forest
from ._backend import share_docstrings
from ._forest import calls
from ._forest.partition import Joining, Partition, Relating, Step, ask, explain, grouped
from ._values.storage import NOTHING
from .groups import INT, Group, storage_of

if TYPE_CHECKING:
    from ._columns.results import Array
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
        """Add the new keys of a column, set or dict, in order. A bad batch changes nothing."""
        from ._keys.columns import key_collection

        self.__core__.run(_forest.batches.change, lambda *_: None, [key_collection(keys)])

    def explain(self, a: Hashable, b: Hashable) -> list[Step]:
        """The accepted statements that chain `a` to `b`. Needs `record=True`."""
        return self.__core__.run(explain, a, b)

    def sets(self) -> list[list[Any]]:
        """The sets as lists of keys, all in order of insertion. O(n)."""
        return self.__core__.run(lambda core: grouped(core.engine.labels(), core.keys.keys()))

    def labels(self) -> dict[Any, int]:
        """Each key's place in `sets()`. O(n)."""
        keys, labels = self.__core__.run(lambda core: (core.keys.keys(), core.engine.labels()))
        return dict(zip(keys, labels, strict=True))

    def components(self) -> Components:
        """The keys and their sets at this moment, which later changes leave alone. O(n)."""
        from ._keys.known import KnownKeys
        from .clusters import Components

        keys, labels = self.__core__.run(lambda core: (core.keys.copy(), core.engine.labels()))
        return Components(KnownKeys(keys), _columns.results.integer_array(labels))

    def find_many(self, a: Any) -> Array:
        """`find` for each key of a column, as an array of objects."""
        return _columns.results.object_array(
            ask(
                self.__core__, lambda core, a: list(map(core.keys.key, core.engine.find_rows(a))), a
            )
        )


class KeyedUnionFind(_forest.keyed.KeyedSets, Joining, _KeyedPartition):
    """`UnionFind` over hashable keys, under a dict's rules.

    Unions and `add` create keys. With `record=True` the pairs that merged are kept, for `explain`.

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

        Each row is a `union` of its bucket's first key and its own, with that result.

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
    """`Relations` over hashable keys, under a dict's rules.

    Statements and `add` create keys. Insertion order stands in for "lowest".

    >>> levels = KeyedRelations()
    >>> levels.relate("start", "gate", 5), levels.relate("gate", "tank", 5)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>)
    >>> levels.values()
    {'start': 0, 'gate': 5, 'tank': 10}
    """

    def __init__(self, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(0, storage_of(group), bool(record))

    def values(self) -> dict[Any, Any]:
        """One solution: each set's first key has the identity. O(n)."""
        keys, storage, values = self.__core__.run(
            lambda core: (core.keys.keys(), core.engine.storage, core.engine.values())
        )
        return dict(zip(keys, map(storage.decode, storage.unpack(values)), strict=True))


def _keys_below(core: Core, count: int) -> Iterator[Any]:
    def fetch(core: Core, start: int, stop: int) -> list[Any]:
        return [calls.name(core, x) for x in range(start, min(stop, core.engine.count))]

    done = 0
    while keys := core.run(fetch, done, min(done + min(done + 1, _LONGEST_RUN), count)):
        yield from keys
        done += len(keys)
