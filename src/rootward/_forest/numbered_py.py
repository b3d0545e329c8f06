"""Single calls on numbered elements, in pure Python. The hottest spell out `Core.run`."""

from __future__ import annotations

from operator import index
from typing import Any, Self, SupportsIndex

from .._errors import NO_DEFAULT, check_elements, no_such_element, reentered
from .._values.storage import NOTHING
from .._values.words import INTEGERS
from .._verdicts import Verdict
from . import calls, exact
from .core_py import Core, Handle


class Numbered(Handle):
    __slots__ = ()

    def find(self, a: SupportsIndex) -> int:
        """The root of `a`'s set. O(log n) at worst."""
        a, core = index(a), self.__core__
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not 0 <= a < engine.count:
                raise no_such_element(a, engine.count)
            return engine.find(a)

    def connected(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Whether `a` and `b` are in one set. O(log n) at worst."""
        a, b, core = index(a), index(b), self.__core__
        with core.lock:
            if core.busy:
                raise reentered()
            engine = core.engine
            if not (0 <= a < engine.count and 0 <= b < engine.count):
                check_elements(engine.count, a, b)
            return engine.find(a) == engine.find(b)

    def size(self, a: SupportsIndex) -> int:
        """The number of elements in `a`'s set. O(log n) at worst."""
        a, core = index(a), self.__core__
        with core.lock:
            return -core.engine.links[Numbered.find(self, a)]

    def add(self, count: SupportsIndex = 1) -> int:
        """Append `count` single elements and return the first. Amortised O(1) each."""
        return self.__core__.run(calls.add, index(count))


class NumberedSets(Numbered):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, None)
        return self

    def union(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Join the sets of `a` and `b`; True if they were two. Nearly O(1), amortised.

        The larger set's root stays root; on a tie, `a`'s.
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
        """State that `value[b] = value[a] + d`, and return the verdict. Nearly O(1), amortised.

        A conflict changes no relation.
        """
        return _offer(self.__core__, index(a), index(b), d, False)

    def require(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and raise `Contradiction` on a conflict."""
        return _offer(self.__core__, index(a), index(b), d, True)

    def check(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Changes nothing."""
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.check, index(a), index(b), storage, storage.encode(d))

    def diff(self, a: SupportsIndex, b: SupportsIndex, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which `value[b] = value[a] + d`. Nearly O(1), amortised.

        If no statements relate them: `default` when given, else `Unrelated` is raised.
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
