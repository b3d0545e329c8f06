"""Single calls on keys, in pure Python."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Self

from .._base.errors import NO_DEFAULT, Verdict
from .._keys.index_py import KeyIndex
from .._values.integers import INTEGERS
from .._values.storage import NOTHING
from . import calls
from .core_py import Core, Handle


class Keyed(Handle):
    __slots__ = ()

    def __contains__(self, key: Hashable) -> bool:
        return self.__core__.run(calls.has_key, key)

    def find(self, a: Hashable) -> Any:
        """The root of `a`'s set, which any union may change.

        Parameters
        ----------
        a : hashable

        Returns
        -------
        hashable

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.find("cy")
        'bo'
        """
        return self.__core__.run(calls.find, a)

    def connected(self, a: Hashable, b: Hashable) -> bool:
        """Whether `a` and `b` are in one set.

        Parameters
        ----------
        a, b : hashable

        Returns
        -------
        bool

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.connected("bo", "cy"), people.connected("ann", "cy")
        (True, False)
        """
        return self.__core__.run(calls.connected, a, b)

    def size(self, a: Hashable) -> int:
        """The size of `a`'s set.

        Parameters
        ----------
        a : hashable

        Returns
        -------
        int

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.size("cy")
        2
        """
        return self.__core__.run(calls.size, a)

    def add(self, key: Hashable) -> None:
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
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.add("di")
        >>> people.n_sets
        3
        """
        self.__core__.run(calls.add_key, key)


class KeyedSets(Keyed):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, KeyIndex())
        return self

    def union(self, a: Hashable, b: Hashable) -> bool:
        """Join the sets of `a` and `b`, in nearly constant time. New keys are added.

        The larger set's root stays root; on a tie, `a`'s.

        Parameters
        ----------
        a, b : hashable

        Returns
        -------
        bool
            Whether they were two sets.

        Raises
        ------
        TypeError
            If a key is missing, such as None or NaN, or has no hash.

        Examples
        --------
        >>> from rootward import KeyedUnionFind
        >>> people = KeyedUnionFind(["ann"])
        >>> _ = people.union("bo", "cy")
        >>> people.union("ann", "cy"), people.union("ann", "bo")
        (True, False)
        """
        return self.__core__.run(calls.union, a, b)


class KeyedOffsets(Keyed):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(INTEGERS, KeyIndex())
        return self

    def relate(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, in nearly constant time. New keys are added.

        Parameters
        ----------
        a, b : hashable
        d : a value of the group

        Returns
        -------
        Verdict
            NEW if it joins two sets, REDUNDANT if it follows from the earlier statements, and
            CONFLICT if it contradicts them. A conflict changes no relation.

        Raises
        ------
        TypeError
            If a key is missing, such as None or NaN, or has no hash.
        TypeError, ValueError
            If `d` is no value of the group.

        Examples
        --------
        >>> from rootward import KeyedRelations
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.relate("tank", "gate", -5), heights.relate("gate", "tank", 6)
        (<Verdict.REDUNDANT: 2>, <Verdict.CONFLICT: 0>)
        """
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.relate, a, b, storage, storage.encode(d), False)

    def require(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """As `relate`, but a conflict is an error.

        Parameters
        ----------
        a, b : hashable
        d : a value of the group

        Returns
        -------
        Verdict
            NEW or REDUNDANT.

        Raises
        ------
        Contradiction
            If the earlier statements imply another `d`.
        TypeError
            If a key is missing, such as None or NaN, or has no hash.
        TypeError, ValueError
            If `d` is no value of the group.

        Examples
        --------
        >>> from rootward import KeyedRelations
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.require("gate", "tank", 6)
        Traceback (most recent call last):
        rootward.Contradiction: claimed 6, but earlier statements imply 5
        """
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.relate, a, b, storage, storage.encode(d), True)

    def check(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Nothing changes.

        Parameters
        ----------
        a, b : hashable
            They need not be known.
        d : a value of the group

        Returns
        -------
        Verdict

        Raises
        ------
        TypeError, ValueError
            If `d` is no value of the group.

        Examples
        --------
        >>> from rootward import KeyedRelations
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.check("gate", "roof", 7), heights.check("gate", "tank", 7)
        (<Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
        """
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.check, a, b, storage, storage.encode(d))

    def diff(self, a: Hashable, b: Hashable, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which the statements imply `value[b] = value[a] + d`.

        Parameters
        ----------
        a, b : hashable
        default : optional
            What to return if no statements relate them, or one is unknown.

        Returns
        -------
        a value of the group, or `default`

        Raises
        ------
        Unrelated
            If no statements relate them, and there is no default.
        KeyError
            If a key is unknown, and there is no default.

        Examples
        --------
        >>> from rootward import KeyedRelations
        >>> heights = KeyedRelations()
        >>> _ = heights.relate("gate", "tank", 5)
        >>> heights.diff("tank", "gate"), heights.diff("gate", "roof", None)
        (-5, None)
        """
        return self.__core__.run(calls.diff, a, b, default)
