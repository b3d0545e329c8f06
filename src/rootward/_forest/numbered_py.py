"""Single calls on numbered elements, in pure Python. The hottest spell out `Core.run`."""

from __future__ import annotations

from operator import index
from typing import Any, Self, SupportsIndex

from .._base.errors import NO_DEFAULT, Verdict, check_elements, no_such_element, reentered
from .._values.integers import INTEGERS
from .._values.storage import NOTHING
from . import calls, exact
from .core_py import Core, Handle


class Numbered(Handle):
    __slots__ = ()

    def find(self, a: SupportsIndex) -> int:
        """The root of `a`'s set, which any union may change.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.find(1)
        2
        """
        a, core = index(a), self.__core__
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not 0 <= a < engine.count:
                raise no_such_element(a, engine.count)
            return engine.find(a)

    def connected(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Whether `a` and `b` are in one set.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        bool

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.connected(2, 1), sets.connected(0, 1)
        (True, False)
        """
        a, b, core = index(a), index(b), self.__core__
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not (0 <= a < engine.count and 0 <= b < engine.count):
                check_elements(engine.count, a, b)
            return engine.find(a) == engine.find(b)

    def size(self, a: SupportsIndex) -> int:
        """The size of `a`'s set.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.size(1)
        2
        """
        a, core = index(a), self.__core__
        with core.lock:
            return -core.engine.links[Numbered.find(self, a)]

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
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.add(2), len(sets)
        (3, 5)
        """
        return self.__core__.run(calls.add, index(count))


class NumberedSets(Numbered):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, None)
        return self

    def union(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Join the sets of `a` and `b`, in nearly constant time.

        The larger set's root stays root; on a tie, `a`'s.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        bool
            Whether they were two sets.

        Raises
        ------
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.union(0, 1), sets.union(0, 2)
        (True, False)
        """
        a, b, core = index(a), index(b), self.__core__
        with core.lock:
            engine = core.engine
            if core.busy or not (0 <= a < engine.count and 0 <= b < engine.count):
                return core.run(calls.union, a, b)
            core.busy = True
            try:
                if core.checkpoints:
                    core.check_may_change()
                return engine.union(a, b)
            finally:
                core.busy = False


class NumberedOffsets(Numbered):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(INTEGERS, None)
        return self

    def relate(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, in nearly constant time.

        Parameters
        ----------
        a, b : int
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
            If `d` is no value of the group.

        Examples
        --------
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.relate(1, 0, -5), heights.relate(0, 1, 6)
        (<Verdict.REDUNDANT: 2>, <Verdict.CONFLICT: 0>)
        """
        return _offer(self.__core__, index(a), index(b), d, False)

    def require(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """As `relate`, but a conflict is an error.

        Parameters
        ----------
        a, b : int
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
            If `d` is no value of the group.

        Examples
        --------
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.require(0, 1, 6)
        Traceback (most recent call last):
        rootward.Contradiction: claimed 6, but earlier statements imply 5
        """
        return _offer(self.__core__, index(a), index(b), d, True)

    def check(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Nothing changes.

        Parameters
        ----------
        a, b : int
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
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.check(0, 2, 7), heights.check(0, 1, 7)
        (<Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
        """
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.check, index(a), index(b), storage, storage.encode(d))

    def diff(self, a: SupportsIndex, b: SupportsIndex, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which the statements imply `value[b] = value[a] + d`.

        Parameters
        ----------
        a, b : int
        default : optional
            What to return if no statements relate them.

        Returns
        -------
        a value of the group, or `default`

        Raises
        ------
        Unrelated
            If no statements relate them, and there is no default.
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.diff(1, 0), heights.diff(0, 2, None)
        (-5, None)
        """
        return self.__core__.run(calls.diff, index(a), index(b), default)


def _offer(core: Core, a: int, b: int, d: Any, required: bool) -> Verdict:
    storage = core.engine.storage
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
