"""What `UnionFind` and `Relations` share above the kernel."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from . import _core
from ._stored import Stored, expect, pack, unpack

if TYPE_CHECKING:
    from ._arrays import Array
    from ._core.forest_py import Snapshot

_core.share_docstrings("forest")

_Member = TypeVar("_Member")


class Checkpointed(Protocol):
    @property
    def _open_checkpoints(self) -> int: ...
    def checkpoint(self) -> None: ...
    def rollback(self) -> None: ...
    def commit(self) -> None: ...


@contextmanager
def transaction(target: Checkpointed) -> Iterator[None]:
    """Checkpoints that the block leaves open end as the block's own does."""
    target.checkpoint()
    depth = target._open_checkpoints
    close = target.rollback
    try:
        yield
        close = target.commit
        if target._open_checkpoints < depth:
            raise RuntimeError(
                "the block closed its transaction's checkpoint; leave that to `with`"
            )
    finally:
        while target._open_checkpoints >= depth:
            close()


def grouped(labels: Iterable[int], members: Iterable[_Member]) -> list[list[_Member]]:
    """Members that share a label, in order of first appearance."""
    groups: dict[int, list[_Member]] = {}
    for label, member in zip(labels, members, strict=True):
        if label in groups:
            groups[label].append(member)
        else:
            groups[label] = [member]
    return list(groups.values())


def export_links(snapshot: Snapshot) -> dict[str, Any]:
    n, a, b, _ = snapshot
    return {"n": n, "a": pack("i", a), "b": pack("i", b)}


def stored_links(state: dict[str, Any]) -> tuple[int, Any, Any]:
    a, b = unpack("i", state["a"]), unpack("i", state["b"])
    expect(type(state["n"]) is int, "the count of elements is no integer")
    expect(len(a) == len(b), "the columns differ in length")
    return state["n"], a, b


def restore_sets(forest: _core.forest.SetForest, state: dict[str, Any]) -> None:
    n, a, b = stored_links(state)
    forest._reset(n)
    expect(0 not in forest._union_many(a, b), "the links form a loop")


class Partition(Stored, _core.forest.Forest):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} elements, {self.n_sets} sets>"

    def sets(self) -> list[list[int]]:
        """The sets as ascending lists, ordered by lowest element. O(n)."""
        labels = self._labels()
        return grouped(labels, range(len(labels)))

    def labels(self) -> Array:
        """Each element's place in `sets()`. O(n)."""
        from . import _arrays

        return _arrays.integer_array(self._labels())

    def find_many(self, a: Any) -> Array:
        """`find` for each element of a column."""
        from . import _arrays

        return _arrays.integer_array(self._find_many(*_arrays.element_columns(len(self), a)))

    def connected_many(self, a: Any, b: Any) -> Array:
        """`connected` for each row of two columns."""
        from . import _arrays

        return _arrays.flag_array(self._connected_many(*_arrays.element_columns(len(self), a, b)))

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """A `with` block that commits at its end, or rolls back on an exception."""
        with transaction(self):
            yield self

    def copy(self) -> Self:
        """An independent object with the current state, and no checkpoint. O(n)."""
        return copy.copy(self)
