"""The four union-find classes: of numbered elements or of keys, and with or without relations.

               Joining           Relating
    Numbered   UnionFind         Relations
    Keyed      KeyedUnionFind    KeyedRelations

Each has the methods of its row and of its column, and all have those of `Partition`. An object is a
*handle*: its state is in its `__core__`, which leaves every private name to subclasses.

The body of a method marked `_hot` runs on the pure backend, and its compiled twin is in
_forest/single_calls_c.pyx. Either leaves the uncommon cases to _forest/calls.py.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterator
from operator import index
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, SupportsIndex, TypeVar

from ._base.arrays import flag_array, integer_array, object_array, verdict_array
from ._base.backend import compiled_in
from ._base.errors import NO_DEFAULT, Verdict, check_elements, no_such_element, reentered
from ._base.lazy import Array, LazyModule
from ._base.pickles import Stored, loading, state_of
from ._base.protocols import Column
from ._forest import Core, Handle, KeyedHandle, Transaction, batches, calls, exact, snapshots
from ._forest.explanations import Step, explain
from ._values.groups import INT, Group, storage_of
from ._values.integers import INTEGERS
from ._values.storage import NOTHING

if TYPE_CHECKING:
    from ._clustering import components as _components
else:  # The one way from the core into a job on tables
    _components = LazyModule("rootward._clustering.components")

__all__ = ["KeyedRelations", "KeyedUnionFind", "Merges", "Relations", "UnionFind"]

_hot = compiled_in("rootward._forest.single_calls_c")

# What a class takes as an element, and what it gives back as one.
_Element = TypeVar("_Element", bound=Any)
_Member = TypeVar("_Member")
if TYPE_CHECKING:  # With a default, a plain `KeyedUnionFind()` needs no annotation.
    import typing_extensions

    _Key = typing_extensions.TypeVar("_Key", bound=Hashable, default=Any)
else:
    _Key = TypeVar("_Key", bound=Hashable)

_LONGEST_RUN = 4096  # keys fetched at once while iterating


class Partition(Stored, Handle, Generic[_Element, _Member]):
    """What all four classes do. `len` and `n_sets` count the elements and the sets."""

    __slots__ = ()

    def __repr__(self) -> str:
        noun = "elements" if self.__core__.keys is None else "keys"
        return f"<{type(self).__name__}: {len(self)} {noun}, {self.n_sets} sets>"

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.run(snapshots.export))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, NOTHING, state)

    @_hot
    def find(self, a: _Element) -> _Member:
        """Find the root of `a`'s set, which any union may change.

        Parameters
        ----------
        a : int or key

        Returns
        -------
        int or key

        Raises
        ------
        IndexError, KeyError
            If an element is outside `0..len-1`, or a key is unknown.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.find(1)
        2
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.find, a)  # type: ignore[no-any-return]
        x = index(a)
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not 0 <= x < engine.count:
                raise no_such_element(x, engine.count)
            return engine.find(x)  # type: ignore[return-value]

    @_hot
    def connected(self, a: _Element, b: _Element) -> bool:
        """Tell whether `a` and `b` are in one set.

        Parameters
        ----------
        a, b : int or key

        Returns
        -------
        bool

        Raises
        ------
        IndexError, KeyError
            If an element is outside `0..len-1`, or a key is unknown.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.connected(2, 1), sets.connected(0, 1)
        (True, False)
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.connected, a, b)
        x, y = index(a), index(b)
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not (0 <= x < engine.count and 0 <= y < engine.count):
                check_elements(engine.count, x, y)
            return engine.find(x) == engine.find(y)

    @_hot
    def size(self, a: _Element) -> int:
        """Count the members of `a`'s set.

        Parameters
        ----------
        a : int or key

        Returns
        -------
        int

        Raises
        ------
        IndexError, KeyError
            If an element is outside `0..len-1`, or a key is unknown.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.size(1)
        2
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.size, a)
        x = index(a)
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not 0 <= x < engine.count:
                raise no_such_element(x, engine.count)
            return engine.size(engine.find(x))

    def find_many(self, a: Column) -> Array:
        """Find the root of each element of a column.

        Parameters
        ----------
        a : column
            Elements, or keys for a keyed class.

        Returns
        -------
        ndarray
            Of int64, or of objects for a keyed class.

        Raises
        ------
        IndexError, KeyError
            If an element is out of range, or a key is unknown. The message names the row.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.find_many([0, 1, 2]).tolist()
        [0, 2, 2]
        """

        def roots(core: Core, elements: Array) -> Array:
            found = core.engine.find_rows(elements)
            if core.keys is None:
                return integer_array(found)
            return object_array(calls.names(core, found))

        return batches.ask(self.__core__, roots, a)

    def connected_many(self, a: Column, b: Column) -> Array:
        """Tell for each row of two columns whether its elements are in one set.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        ndarray of bool

        Raises
        ------
        IndexError, KeyError
            If an element is out of range, or a key is unknown. The message names the row.
        TypeError
            If a value is missing, or a column is a query that has not run yet.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.connected_many([0, 1], [1, 2]).tolist()
        [False, True]
        """
        return flag_array(batches.ask(self.__core__, batches.connected_rows, a, b))

    def sets(self) -> list[list[_Member]]:
        """List all the sets, in linear time.

        Returns
        -------
        list of lists
            Each is in the order of the elements, which for keys is that of insertion. The sets are
            in the order of their first members.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.sets()
        [[0], [1, 2]]
        """
        return self.__core__.run(calls.sets)

    def roots(self) -> list[_Member]:
        """List the root of each set, in linear time.

        Returns
        -------
        list
            In the order of `sets()`.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.roots()
        [0, 2]
        """
        return self.__core__.run(calls.roots)

    @_hot
    def members(self, a: _Element) -> list[_Member]:
        """List the members of `a`'s set.

        The first call takes linear time, and from then on an element takes 4 bytes more (40 on
        the pure backend). Later calls cost a sort of the set's members, whatever unions and
        rollbacks came between.

        Parameters
        ----------
        a : int or key

        Returns
        -------
        list
            In the order that `sets()` has them.

        Raises
        ------
        IndexError, KeyError
            If an element is outside `0..len-1`, or a key is unknown.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.members(2)
        [1, 2]
        """
        core = self.__core__
        return core.run(calls.members, index(a) if core.keys is None else a)

    @_hot
    def copy(self) -> Self:
        """Make an independent object with the current state and no checkpoint, in linear time.

        Returns
        -------
        an object of this class

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.copy().union(0, 1), sets.n_sets
        (True, 2)
        """
        kind = type(self)
        if kind.__module__ != "rootward":  # A subclass may have its own way of being copied.
            return copy.copy(self)
        twin = kind.__new__(kind)
        self.__core__.copy_into(twin.__core__)
        if attributes := self.__dict__:
            twin.__dict__.update(attributes)
        return twin

    @_hot
    def checkpoint(self) -> None:
        """Open a checkpoint, which `rollback` can go back to. Checkpoints nest.

        Until it is closed, only this thread or asyncio task may change the object.

        Raises
        ------
        RuntimeError
            If another thread or task has a checkpoint open.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.checkpoint()
        >>> _ = sets.union(0, 1)
        >>> sets.rollback()
        >>> sets.sets()
        [[0], [1, 2]]
        """
        self.__core__.run(Core.open, None)

    @_hot
    def rollback(self) -> None:
        """Undo all since the newest checkpoint, and close it. It costs what it undoes.

        Raises
        ------
        RuntimeError
            If no checkpoint is open, or it is another thread's or task's.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.checkpoint()
        >>> _ = sets.add()
        >>> sets.rollback()
        >>> len(sets)
        3
        """
        self.__core__.run(Core.close_newest, False)

    @_hot
    def commit(self) -> None:
        """Keep all since the newest checkpoint, and close it.

        Raises
        ------
        RuntimeError
            If no checkpoint is open, or it is another thread's or task's.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.checkpoint()
        >>> _ = sets.add()
        >>> sets.commit()
        >>> len(sets)
        4
        """
        self.__core__.run(Core.close_newest, True)

    @_hot
    def transaction(self) -> Transaction[Self]:
        """Make a `with` block that commits at its end, or rolls back on an exception.

        Checkpoints that the block leaves open end as the block's own does.

        Returns
        -------
        context manager
            It gives this object.

        Examples
        --------
        >>> from contextlib import suppress
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> with suppress(IndexError), sets.transaction():
        ...     _ = sets.union(0, 1), sets.union(0, 9)
        >>> sets.connected(0, 1)
        False
        """
        return Transaction(self)


class Joining(Partition[_Element, _Member]):
    """Plain sets."""

    __slots__ = ()
    __storage__ = NOTHING

    @_hot
    def union(self, a: _Element, b: _Element) -> bool:
        """Join the sets of `a` and `b`, in nearly constant time.

        The larger set's root stays root; on a tie, `a`'s. A keyed class first adds a key that is
        new, where a numbered one refuses an element that it does not have.

        Parameters
        ----------
        a, b : int or key

        Returns
        -------
        bool
            Whether they were two sets.

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.
        TypeError
            If a key is missing, such as None or NaN, or has no hash.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.union(0, 1), sets.union(0, 2)
        (True, False)
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.union, a, b)
        x, y = index(a), index(b)
        with core.lock:
            engine = core.engine
            if core.busy or not (0 <= x < engine.count and 0 <= y < engine.count):
                return core.run(calls.union, x, y)
            core.busy = True
            try:
                if core.checkpoints:
                    core.check_may_change()
                return engine.join(x, y) >= 0
            finally:
                core.busy = False

    @_hot
    def merge(self, a: _Element, b: _Element) -> tuple[_Member, _Member] | None:
        """Join the sets of `a` and `b` as `union` does, and give their two roots.

        Data that is kept for each root can then be merged with no further `find`.

        Parameters
        ----------
        a, b : int or key

        Returns
        -------
        (kept, absorbed) or None
            The root of the joined set, and the one that is no longer a root. None if `a` and `b`
            were in one set.

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.
        TypeError
            If a key is missing, such as None or NaN, or has no hash.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.merge(0, 1), sets.merge(0, 2)
        ((2, 0), None)
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.merge, a, b)
        return core.run(calls.merge, index(a), index(b))

    def union_many(self, a: Column, b: Column) -> Array:
        """Join the sets of each row of two columns, in order.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        ndarray of bool
            Per row, whether it joined two sets.

        Raises
        ------
        IndexError, TypeError, ValueError
            If an element is out of range, a key or value is missing or bad, or the columns differ
            in length. The message names the row, and nothing has changed.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.union_many([0, 0], [1, 2]).tolist()
        [True, False]
        """
        return flag_array(batches.change(self.__core__, batches.union_rows, a, b))


class Relating(Partition[_Element, _Member]):
    """Sets whose elements carry relations."""

    __slots__ = ()
    __storage__ = INTEGERS

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, {**self.__core__.run(snapshots.export), "group": self.group})

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, storage_of(state["group"]), state)

    @property
    def group(self) -> Group:
        """The group that the statements are in."""
        group: Group | None = self.__core__.engine.storage.group
        return INT if group is None else group

    @property
    def compiled(self) -> bool:
        """Whether the arithmetic runs in C. It stops once a value too big for C is stored."""
        return self.__core__.engine.compiled

    @_hot
    def relate(self, a: _Element, b: _Element, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, in nearly constant time.

        A keyed class first adds a key that is new.

        Parameters
        ----------
        a, b : int or key
        d : a value of the group

        Returns
        -------
        Verdict
            NEW if it joins two sets, REDUNDANT if it follows from the earlier statements, and
            CONFLICT if it contradicts them. A conflict changes no relation.

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.
        TypeError, ValueError
            If a key is missing or has no hash, or `d` is no value of the group.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.relate(1, 0, -5), heights.relate(0, 1, 6)
        (<Verdict.REDUNDANT: 2>, <Verdict.CONFLICT: 0>)
        """
        return _state(self.__core__, a, b, d, False)

    @_hot
    def require(self, a: _Element, b: _Element, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d` as `relate` does, but raise on a conflict.

        Parameters
        ----------
        a, b : int or key
        d : a value of the group

        Returns
        -------
        Verdict
            NEW or REDUNDANT.

        Raises
        ------
        Contradiction
            If the earlier statements imply another `d`.
        IndexError
            If an element is outside `0..len-1`.
        TypeError, ValueError
            If a key is missing or has no hash, or `d` is no value of the group.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.require(0, 1, 6)
        Traceback (most recent call last):
        rootward.Contradiction: claimed 6, but earlier statements imply 5
        """
        return _state(self.__core__, a, b, d, True)

    @_hot
    def check(self, a: _Element, b: _Element, d: Any) -> Verdict:
        """Give the verdict that `relate` would on `value[b] = value[a] + d`, and change nothing.

        Parameters
        ----------
        a, b : int or key
            Keys need not be known.
        d : a value of the group

        Returns
        -------
        Verdict

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.
        TypeError, ValueError
            If `d` is no value of the group.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.check(0, 2, 7), heights.check(0, 1, 7)
        (<Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
        """
        core = self.__core__
        storage = core.engine.storage
        ends = (index(a), index(b)) if core.keys is None else (a, b)
        return core.run(calls.check, *ends, storage, storage.encode(d))

    @_hot
    def diff(self, a: _Element, b: _Element, default: Any = NO_DEFAULT) -> Any:
        """Find the `d` for which the statements imply `value[b] = value[a] + d`.

        Parameters
        ----------
        a, b : int or key
        default : optional
            What to return if no statements relate them, or a key is unknown.

        Returns
        -------
        a value of the group, or `default`

        Raises
        ------
        Unrelated
            If no statements relate them, and there is no default.
        IndexError
            If an element is outside `0..len-1`.
        KeyError
            If a key is unknown, and there is no default.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.diff(1, 0), heights.diff(0, 2, None)
        (-5, None)
        """
        core = self.__core__
        if core.keys is not None:
            return core.run(calls.diff, a, b, default)
        return core.run(calls.diff, index(a), index(b), default)

    def relate_many(self, a: Column, b: Column, d: Column) -> Array:
        """State `value[b] = value[a] + d` for each row, in order.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.
        d : column
            Values of the group. For `Vector`, also a table with a column for each coordinate.

        Returns
        -------
        ndarray of uint8
            Each row's `Verdict`: 0 for a conflict, 1 if it is new, 2 if it is redundant.

        Raises
        ------
        IndexError, TypeError, ValueError
            If an element is out of range, a key or value is missing or bad, or the columns differ
            in length. The message names the row, and nothing has changed.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.relate_many([1, 0, 0], [2, 2, 2], [1, 6, 7]).tolist()
        [1, 2, 0]
        """
        return verdict_array(batches.relate(self.__core__, a, b, d))

    def diff_many(self, a: Column, b: Column) -> tuple[Array, Array]:
        """Find the implied `d` for each row of two columns.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        diffs : ndarray
            The implied values, with the identity where there is none.
        related : ndarray of bool
            Per row, whether statements relate the two.

        Raises
        ------
        IndexError, KeyError
            If an element is out of range, or a key is unknown. The message names the row.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.diff_many([1, 0], [0, 2])
        (array([-5,  0]), array([ True, False]))
        """

        def diffs(core: Core, a: Array, b: Array) -> tuple[Array, Array]:
            found, related = core.engine.diff_rows(a, b)
            return core.engine.storage.array(found), flag_array(related)

        return batches.ask(self.__core__, diffs, a, b)

    def explain(self, a: _Element, b: _Element) -> list[Step]:
        """List the accepted statements that chain `a` to `b`. Each takes O(log n), amortised.

        A step's `row` counts the statements given so far, from 0. It skips calls that raised, and
        rewinds on rollback. The first call builds an index of 4 bytes an element.

        Parameters
        ----------
        a, b : int or key

        Returns
        -------
        list of Step

        Raises
        ------
        Unrelated
            If no statements relate them.
        RuntimeError
            If the object was made without `record=True`.
        IndexError, KeyError
            If an element is outside `0..len-1`, or a key is unknown.

        Examples
        --------
        >>> heights = Relations(3, record=True)
        >>> _ = heights.relate_many([0, 2], [1, 1], [5, 1])
        >>> heights.explain(0, 2)
        [Step(row=0, a=0, b=1, d=5), Step(row=1, a=1, b=2, d=-1)]
        """
        core = self.__core__
        ends = (index(a), index(b)) if core.keys is None else (a, b)
        return core.run(explain, *ends)


class Numbered(Partition[SupportsIndex, int]):
    """Sets of the elements `0..n-1`."""

    __slots__ = ()

    @_hot
    def add(self, count: SupportsIndex = 1) -> int:
        """Append elements, each in a set of its own.

        Parameters
        ----------
        count : int
            How many.

        Returns
        -------
        int
            The first of them.

        Raises
        ------
        ValueError
            If `count` is negative, or there would be more than 2**31 - 1 elements.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.add(2), len(sets)
        (3, 5)
        """
        return self.__core__.run(calls.add, index(count))

    def labels(self) -> Array:
        """Number each element's set, in linear time.

        Returns
        -------
        ndarray of int64
            Sets are numbered by their lowest elements, as in `sets()`.

        Examples
        --------
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.labels().tolist()
        [0, 1, 1]
        """
        return integer_array(self.__core__.run(lambda core: core.engine.labels()))


class Keyed(KeyedHandle, Partition[_Key, _Key]):
    """Sets of keys, which `in` looks for.

    It comes first among a class's bases, since Python allocates an object as its first base does.
    """

    __slots__ = ()

    def __iter__(self) -> Iterator[_Key]:
        """Iterate over the keys that are there now, in order of insertion."""
        return _keys_below(self.__core__, len(self))

    @_hot
    def add(self, key: _Key) -> None:
        """Add a key as a set of its own, unless it is there already.

        Parameters
        ----------
        key : hashable

        Raises
        ------
        TypeError
            If a key is missing, such as None or NaN, or has no hash.

        Examples
        --------
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.add("di")
        >>> people.n_sets
        3
        """
        self.__core__.run(calls.add_key, key)

    def add_many(self, keys: Column) -> None:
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
        batches.add_keys(self.__core__, keys)

    def labels(self) -> dict[_Key, int]:
        """Number each key's set, in linear time.

        Returns
        -------
        dict
            For each key, its set's place in `sets()`.

        Examples
        --------
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.labels()
        {'ann': 0, 'bo': 1, 'cy': 1}
        """
        keys, labels = self.__core__.run(lambda core: (core.keys.keys(), core.engine.labels()))
        return dict(zip(keys, labels, strict=True))

    def components(self) -> _components.Components:
        """Take a snapshot of the keys and their sets, which later changes leave alone.

        Returns
        -------
        Components

        Examples
        --------
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.components().members("cy")
        ['bo', 'cy']
        """
        keys, labels = self.__core__.run(lambda core: (core.keys.copy(), core.engine.labels()))
        return _components.of_labelled_keys(keys, integer_array(labels))


class Merges(NamedTuple):
    """What `UnionFind.merge_many` did, as arrays with an entry for each row that merged.

    Attributes
    ----------
    rows : ndarray of int64
    kept, absorbed : ndarray of int64
        The root that stayed, and the one that was hung under it.
    sizes : ndarray of int64
        The size of the merged set.

    Examples
    --------
    >>> UnionFind(3).merge_many([0, 1], [1, 2]).sizes.tolist()
    [2, 3]
    """

    rows: Array
    kept: Array
    absorbed: Array
    sizes: Array


class UnionFind(Numbered, Joining[SupportsIndex, int]):
    """Disjoint sets of the elements `0..n-1`, which `len` counts.

    Threads may share it, and it can be copied and pickled.

    Parameters
    ----------
    n : int
        The number of elements, each in a set of its own. `add` appends more.

    Raises
    ------
    ValueError
        If `n` is negative, or above 2**31 - 1.

    Notes
    -----
    An element takes 4 bytes. A single call, or a row of a `_many` call, takes nearly constant time:
    the inverse of Ackermann's function, amortised. While a checkpoint is open it takes O(log n).

    A call from inside another call on the same object, such as from a key's `__hash__`, raises
    `RuntimeError`. So does a change while another thread or task has a checkpoint open.

    Examples
    --------
    >>> sets = UnionFind(4)
    >>> sets.union(0, 2)
    True
    >>> sets.sets()
    [[0, 2], [1], [3]]
    """

    __module__ = "rootward"

    def __init__(self, n: SupportsIndex = 0) -> None:
        self.__core__.start(index(n), NOTHING, False)

    def merge_many(self, a: Column, b: Column) -> Merges:
        """Join the sets of each row as `union_many` does, and report each merge.

        Each row takes O(log n).

        Parameters
        ----------
        a, b : column of int

        Returns
        -------
        Merges
            For each such row: the row, the two roots and the new size. A dendrogram needs no more.

        Raises
        ------
        IndexError
            If an element is out of range. The message names the row, and nothing has changed.

        Examples
        --------
        >>> [column.tolist() for column in UnionFind(3).merge_many([0, 1, 2], [1, 0, 1])]
        [[0, 2], [0, 0], [1, 2], [2, 3]]
        """
        return Merges(*batches.change(self.__core__, batches.merges, a, b))


class Relations(Numbered, Relating[SupportsIndex, int]):
    """Statements `value[b] = value[a] + d` about the elements `0..n-1`, as they arrive.

    Parameters
    ----------
    n : int
        The number of elements. `add` appends more.
    group : Group
        What `d` is: `Int()` by default, or `Mod`, `Xor`, `Vector`, `Real`, `Ratio` or your own.
    record : bool
        Whether to keep the accepted statements, for `explain`.

    Raises
    ------
    ValueError
        If `n` is negative, or above 2**31 - 1.
    TypeError
        If `group` is no `Group` object.

    Notes
    -----
    Costs and errors are as in `UnionFind`, counted in operations on values. `find`, `connected` and
    `size` take O(log n), and so does every call for `Ratio` with a tolerance, or for a group with
    an `equal` of its own. With a tolerance, a value beyond the range of floats is an
    `OverflowError`.

    Examples
    --------
    >>> heights = Relations(3)
    >>> heights.relate(0, 1, 5), heights.relate(1, 2, 5), heights.relate(0, 2, 11)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
    >>> heights.diff(2, 0)
    -10
    """

    __module__ = "rootward"

    def __init__(self, n: SupportsIndex = 0, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(index(n), storage_of(group), bool(record))

    def values(self) -> Array:
        """Give one solution of the accepted statements, in linear time.

        Returns
        -------
        ndarray
            A value for each element. Each set's lowest element has the identity.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(2, 1, 5)
        >>> heights.values().tolist()
        [0, 0, -5]
        """

        def values(core: Core) -> Array:
            return core.engine.storage.array(core.engine.values())

        return self.__core__.run(values)


class KeyedUnionFind(Keyed[_Key], Joining[_Key, _Key]):
    """Disjoint sets of hashable keys, which are equal as in a dict.

    It has the costs, checkpoints and errors of `UnionFind`. It supports `len` and `in`, and
    iterates over its keys in order of insertion. The calls that add or join keys create those that
    are new. In any other, an unknown key is a `KeyError`. It is generic in the key, as in
    `KeyedUnionFind[str]`.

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

    __module__ = "rootward"

    def __init__(self, keys: Column = (), *, record: bool = False) -> None:
        self.__core__.start(0, NOTHING, bool(record))
        if type(keys) is not tuple or keys:
            batches.add_keys(self.__core__, keys)

    def union_by(self, keys: Column, buckets: Column) -> Array:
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
        return flag_array(batches.union_by(self.__core__, keys, buckets))

    def explain(self, a: _Key, b: _Key) -> list[Step]:
        """List the pairs that chain `a` to `b`, of those that merged two sets.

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


class KeyedRelations(Keyed[_Key], Relating[_Key, _Key]):
    """Statements `value[b] = value[a] + d` about hashable keys, as they arrive.

    It has the costs, checkpoints and errors of `Relations`. It supports `len` and `in`, and
    iterates over its keys in order of insertion. A statement creates the keys that are new. It is
    generic in the key, as in `KeyedRelations[str]`.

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

    __module__ = "rootward"

    def __init__(self, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(0, storage_of(group), bool(record))

    def values(self) -> dict[_Key, Any]:
        """Give one solution of the accepted statements, in linear time.

        Returns
        -------
        dict
            A value for each key. Each set's first key has the identity.

        Examples
        --------
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.values()
        {'gate': 0, 'tank': 5}
        """
        keys, storage, values = self.__core__.run(
            lambda core: (core.keys.keys(), core.engine.storage, core.engine.values())
        )
        return dict(zip(keys, map(storage.decode, storage.unpack(values)), strict=True))


def _state(core: Core, a: Any, b: Any, d: Any, required: bool) -> Verdict:
    """Apply a statement, for the pure backend's `relate` and `require`."""
    storage = core.engine.storage
    if core.keys is not None:
        return core.run(calls.relate, a, b, storage, storage.encode(d), required)
    a, b = index(a), index(b)
    claimed = storage.encode(d)
    with core.lock:
        engine = core.engine
        is_plain = engine.storage is storage and 0 <= a < engine.count and 0 <= b < engine.count
        if core.busy or not is_plain:
            return core.run(calls.relate, a, b, storage, claimed, required)
        core.busy = True
        try:
            if core.checkpoints:
                core.check_may_change()
            return exact.relate(engine, a, b, claimed, required)  # type: ignore[return-value]
        finally:
            core.busy = False


def _keys_below(core: Core, count: int) -> Iterator[Any]:
    def fetch(core: Core, start: int, stop: int) -> list[Any]:
        return calls.names(core, range(start, min(stop, core.engine.count)))

    # Runs double, so a loop that stops early fetches few keys, and a long one seldom takes the
    # lock.
    done, run = 0, 1
    while keys := core.run(fetch, done, min(done + run, count)):
        yield from keys
        done, run = done + len(keys), min(2 * run, _LONGEST_RUN)
