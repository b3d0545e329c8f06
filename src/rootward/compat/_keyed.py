"""What the two keyed drop-ins share above the kernel."""

from collections.abc import Iterator
from typing import Any

from .._forest.partition import grouped
from .._pickles import Stored, expect, pack, unpack
from . import _calls


class KeyedDropIn(Stored, _calls.KeyedSets):
    """Goes after the kernel class among the bases, as `Partition` does."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        """The keys, in order of insertion."""
        return iter(self._key_numbers)

    def _sets(self) -> Iterator[set[Any]]:
        keys, roots = self._snapshot()
        return map(set, grouped(roots, keys))

    def _export(self) -> dict[str, Any]:
        keys, roots = self._snapshot()
        return {"keys": keys, "roots": pack("i", roots)}

    def _restore(self, state: dict[str, Any]) -> None:
        keys, roots = list(state["keys"]), unpack("i", state["roots"])
        expect(len(keys) == len(roots), "the keys do not match the roots")
        expect(all(root >= 0 and roots[root] == root for root in roots), "a root has a parent")
        self._reset(keys)
        expect(len(self._key_numbers) == len(keys), "a key is there twice")
        for number, root in enumerate(roots):
            self._merge_numbers(root, number)
