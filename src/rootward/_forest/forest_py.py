"""The union-find in pure Python: storage, locking, checkpoints and plain sets.

Union by size with path splitting (Tarjan and van Leeuwen, 1984).
`_parent_links[x]` is x's parent, or minus the set's size if x is a root.

Each change is worked out first and then made by plain stores. Those allocate nothing, and Python
delivers Ctrl-C only at calls and backward jumps, so a change is made whole or not at all.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from operator import eq, index
from threading import get_ident
from typing import Any, Self, SupportsIndex, cast

from .. import _errors
from .._errors import no_such_element
from .guard import Guarded, exclusive

# An accepted statement and the link it made: row, a, b, d, root, child, child's size.
Entry = tuple[int, int, int, Any, int, int, int]
# The element count, then statements (a, b, d) that rebuild the sets with the same roots.
Snapshot = tuple[int, Sequence[int], Sequence[int], Any]

# Beyond this many elements at once, only those in use are stored, as with the twin's calloc.
DENSE_LIMIT = 1 << 24


def extended(store: list[Any], extra: int, blank: Any) -> list[Any]:
    """`store` with `extra` more blanks. A huge one is a dict, which is indexed the same way."""
    if isinstance(store, dict):
        return store
    if extra > DENSE_LIMIT:
        return cast("list[Any]", defaultdict(repeat(blank).__next__, enumerate(store)))
    if not store:
        return [blank] * extra
    store.extend(repeat(blank, extra))
    return store


def frozen(column: Any) -> Sequence[int]:
    """A private copy of a buffer of integers, which no other thread can rewrite."""
    view = memoryview(column)
    code = "i" if view.itemsize == 4 else "Q" if view.format[-1] in "LQ" else "q"
    return array(code, view.tobytes())


class Forest(Guarded):
    """What sets and relations share."""

    __slots__ = (
        "_checkpoint_marks",
        "_checkpoint_owner",
        "_element_count",
        "_keeps_log",
        "_link_log",
        "_parent_links",
        "_root_count",
        "_rows_given",
    )
    _element_count: int
    _parent_links: list[int]
    _link_log: list[Entry]
    _checkpoint_marks: list[tuple[int, int, int]]  # per checkpoint: log length, element count, rows
    _root_count: int
    _checkpoint_owner: int
    _keeps_log: bool
    _rows_given: int

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._checkpoint_owner = 0
        self._start([], 0, False)
        return self

    def _start(self, links: list[int], count: int, record: bool) -> None:
        self._parent_links = links
        self._element_count = self._root_count = count
        self._keeps_log = record
        self._rows_given = 0
        self._link_log = []
        self._checkpoint_marks = []

    def __len__(self) -> int:
        return self._element_count

    @property
    @exclusive
    def n_sets(self) -> int:
        """The number of sets."""
        return self._root_count

    @property
    @exclusive
    def _open_checkpoints(self) -> int:
        return len(self._checkpoint_marks)

    def find(self, a: SupportsIndex) -> int:
        """The root of `a`'s set. O(log n) at worst."""
        a = index(a)
        with self._call_lock:
            if self._in_call:
                raise _errors.reentered()
            if not 0 <= a < self._element_count:
                raise no_such_element(a, self._element_count)
            return self._root(a)

    def connected(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Whether `a` and `b` are in one set. O(log n) at worst."""
        a, b = index(a), index(b)
        with self._call_lock:
            if self._in_call:
                raise _errors.reentered()
            self._check_pair(a, b)
            return self._root(a) == self._root(b)

    def size(self, a: SupportsIndex) -> int:
        """The number of elements in `a`'s set. O(log n) at worst."""
        a = index(a)
        with self._call_lock:
            return -self._parent_links[Forest.find(self, a)]

    def add(self, count: SupportsIndex = 1) -> int:
        """Append `count` single elements and return the first. Amortised O(1) each."""
        return self._add(index(count))

    @exclusive
    def checkpoint(self) -> None:
        """Open a checkpoint. Until it is closed, only this thread may change the object."""
        self._check_owner()
        self._checkpoint_owner = get_ident()
        self._checkpoint_marks.append((len(self._link_log), self._element_count, self._rows_given))

    @exclusive
    def rollback(self) -> None:
        """Undo all since the newest checkpoint, and close it. Costs what it undoes."""
        self._check_closable("rollback")
        self._undo()

    @exclusive
    def commit(self) -> None:
        """Keep all since the newest checkpoint, and close it."""
        self._check_closable("commit")
        self._keep()

    @exclusive
    def _parent(self, a: int) -> int:
        """One raw step up the tree, for tests of its shape."""
        self._check_pair(a, a)
        return a if self._parent_links[a] < 0 else self._parent_links[a]

    @exclusive
    def _find_many(self, a: Any) -> Sequence[int]:
        a, _ = self._checked_columns(a, a)
        return array("q", map(self._root, a))

    @exclusive
    def _connected_many(self, a: Any, b: Any) -> bytearray:
        root = self._root
        a, b = self._checked_columns(a, b)
        return bytearray(map(eq, map(root, a), map(root, b)))

    @exclusive
    def _labels(self) -> Sequence[int]:
        places: dict[int, int] = {}
        roots = map(self._root, range(self._element_count))
        return array("q", [places.setdefault(root, len(places)) for root in roots])

    @exclusive
    def _add(self, extra: int) -> int:
        self._check_owner()
        _errors.check_growth(self._element_count, extra)
        self._grow(extra)
        return self._element_count - extra

    def _grow(self, extra: int) -> None:
        # Slots past `_element_count` are single elements already, left by a rollback.
        self._parent_links = extended(
            self._parent_links, self._element_count + extra - len(self._parent_links), -1
        )
        self._element_count, self._root_count = (
            self._element_count + extra,
            self._root_count + extra,
        )

    def _root(self, x: int) -> int:
        links = self._parent_links
        while (parent := links[x]) >= 0:
            x = parent
        return x

    def _joined(self) -> list[int]:
        """The elements that have a parent, ascending."""
        links = self._parent_links
        used = sorted(links) if isinstance(links, dict) else range(self._element_count)
        return [x for x in used if links[x] >= 0]

    def _undo(self) -> None:
        log_length, count, rows = self._checkpoint_marks[-1]
        links, log = self._parent_links, self._link_log
        for _ in range(len(log) - log_length):
            _, _, _, _, root, child, child_size = log[-1]
            root_link, child_link, n_sets = (
                links[root] + child_size,
                -child_size,
                self._root_count + 1,
            )
            links[root], links[child], self._root_count = root_link, child_link, n_sets
            del log[-1]
        self._root_count -= self._element_count - count
        self._element_count = count
        self._rows_given = rows
        del self._checkpoint_marks[-1]

    def _keep(self) -> None:
        del self._checkpoint_marks[-1]
        if not (self._checkpoint_marks or self._keeps_log):
            self._link_log = []

    def _check_owner(self) -> None:
        if self._checkpoint_marks and self._checkpoint_owner != get_ident():
            raise _errors.foreign_checkpoint()

    def _check_closable(self, call: str) -> None:
        if not self._checkpoint_marks:
            raise _errors.no_checkpoint(call)
        self._check_owner()

    def _check_pair(self, a: int, b: int, row: int | None = None) -> None:
        if not 0 <= a < self._element_count:
            raise no_such_element(a, self._element_count, row)
        if not 0 <= b < self._element_count:
            raise no_such_element(b, self._element_count, row)

    def _checked_columns(self, a: Any, b: Any) -> tuple[Sequence[int], Sequence[int]]:
        a, b = frozen(a), frozen(b)
        if a and (min(min(a), min(b)) < 0 or max(max(a), max(b)) >= self._element_count):
            for row, pair in enumerate(zip(a, b, strict=True)):
                self._check_pair(*pair, row)
        return a, b


class SetForest(Forest):
    """Sets with no relations."""

    __slots__ = ()

    def union(self, a: SupportsIndex, b: SupportsIndex) -> bool:
        """Join the sets of `a` and `b`; True if they were two. Nearly O(1), amortised.

        The larger set's root stays root; on a tie, `a`'s.
        """
        a, b = index(a), index(b)
        with self._call_lock:
            if self._in_call:
                raise _errors.reentered()
            if self._checkpoint_marks or not (
                0 <= a < self._element_count and 0 <= b < self._element_count
            ):
                self._check_owner()
                self._check_pair(a, b)
            self._in_call = True
            try:
                return self._join(a, b)
            finally:
                self._in_call = False

    @exclusive
    def _reset(self, n: int) -> None:
        self._check_owner()
        _errors.check_growth(0, n)
        self._start(extended([], n, -1), n, False)

    @exclusive
    def _union_many(self, a: Any, b: Any) -> bytearray:
        self._check_owner()
        return bytearray(map(self._join, *self._checked_columns(a, b)))

    @exclusive
    def _snapshot(self) -> Snapshot:
        joined = self._joined()
        return self._element_count, array("i", map(self._root, joined)), array("i", joined), None

    def _root(self, x: int) -> int:
        links = self._parent_links
        parent = links[x]
        if parent < 0:
            return x
        while (grandparent := links[parent]) >= 0:
            if not self._checkpoint_marks:  # A rollback needs the links as they were made.
                links[x] = grandparent
            x, parent = parent, grandparent
        return parent

    def _join(self, a: int, b: int) -> bool:
        root, child = self._root(a), self._root(b)
        if root == child:
            return False
        links = self._parent_links
        if links[child] < links[root]:
            root, child = child, root
        merged, n_sets = links[root] + links[child], self._root_count - 1
        if self._checkpoint_marks:
            self._link_log += ((0, a, b, None, root, child, -links[child]),)
        links[root] = merged
        links[child] = root
        self._root_count = n_sets
        return True
