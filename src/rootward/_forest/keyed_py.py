"""Single calls on keys, in pure Python."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Self

from .._errors import NO_DEFAULT
from .._keys.index_py import KeyIndex
from .._values.storage import NOTHING
from .._values.words import INTEGERS
from .._verdicts import Verdict
from . import calls
from .core_py import Core, Handle


class Keyed(Handle):
    __slots__ = ()

    def __contains__(self, key: Hashable) -> bool:
        return self.__core__.run(calls.has_key, key)

    def find(self, a: Hashable) -> Any:
        """The key at the root of `a`'s set."""
        return self.__core__.run(calls.find, a)

    def connected(self, a: Hashable, b: Hashable) -> bool:
        """Whether `a` and `b` are in one set."""
        return self.__core__.run(calls.connected, a, b)

    def size(self, a: Hashable) -> int:
        """The number of keys in `a`'s set."""
        return self.__core__.run(calls.size, a)

    def add(self, key: Hashable) -> None:
        """Add `key` as a set of its own, unless it is there already."""
        self.__core__.run(calls.add_key, key)


class KeyedSets(Keyed):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, KeyIndex())
        return self

    def union(self, a: Hashable, b: Hashable) -> bool:
        """Join the sets of `a` and `b`, adding either if it is new; True if they were two.

        The larger set's root stays root; on a tie, `a`'s.
        """
        return self.__core__.run(calls.union, a, b)


class KeyedOffsets(Keyed):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(INTEGERS, KeyIndex())
        return self

    def relate(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and return the verdict."""
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.relate, a, b, storage, storage.encode(d), False)

    def require(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and raise `Contradiction` on a conflict."""
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.relate, a, b, storage, storage.encode(d), True)

    def check(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Changes nothing."""
        storage = self.__core__.engine.storage
        return self.__core__.run(calls.check, a, b, storage, storage.encode(d))

    def diff(self, a: Hashable, b: Hashable, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which `value[b] = value[a] + d`; else `default` if given, or an error."""
        return self.__core__.run(calls.diff, a, b, default)
