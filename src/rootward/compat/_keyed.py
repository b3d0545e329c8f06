"""What the two keyed drop-ins share, apart from their hot calls: iterating and pickling."""

from collections.abc import Iterator
from typing import Any

from .._base.pickles import Stored, expect, loading, pack, state_of, unpack
from . import DropInHandle


class KeyedDropIn(Stored, DropInHandle):
    """Iteration and pickling. It is listed after the handle: Python allocates as the first base."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        """Iterate over the keys that are there now, in order of insertion."""
        return map(self.__core__.key, range(len(self.__core__)))

    def __getstate__(self) -> dict[str, Any]:
        keys, roots = self.__core__.snapshot()
        return state_of(self, {"keys": keys, "roots": pack("i", roots)})

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            keys, roots = list(state["keys"]), unpack("i", state["roots"])
            expect(len(keys) == len(roots), "the keys do not match the roots")
            expect(all(root >= 0 and roots[root] == root for root in roots), "a root has a parent")
            self.__core__.reset(keys)
            expect(len(self.__core__) == len(keys), "a key is there twice")
            for number, root in enumerate(roots):
                self.__core__.merge_numbers(root, number)
