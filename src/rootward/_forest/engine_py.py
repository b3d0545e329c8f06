"""The union-find in pure Python, for any storage. It has no lock, and trusts single elements.

Union by size with path splitting (Tarjan and van Leeuwen, 1984). `links[x]` is x's parent, or
minus the set's size if x is a root. `value[x] = combine(value[parent], offsets[x])`.

Each change is worked out first and then made by plain stores. Those allocate nothing, and Python
delivers Ctrl-C only at calls and backward jumps, so a change is made whole or not at all.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, repeat
from operator import eq
from typing import Any

from .._base.arrays import plain_view
from .._base.errors import MAX_ELEMENTS, check_elements, check_growth
from .._values.integers import Integers
from .._values.storage import NOTHING, Storage
from . import exact

Mark = tuple[int, int, int]  # the log's length, the count of elements, and the rows given

# Beyond this many elements at once, only those in use are stored, as with the twin's calloc.
_DENSE_LIMIT = 1 << 24
# A list of integers is quicker to walk than an array, but takes up to ten times the memory.
_LONGEST_LIST = 1 << 18
_JUST_INT = frozenset({int})


class Engine:
    __slots__ = (
        *("count", "undoable", "n_sets", "record", "rows", "storage"),
        *("links", "log", "offsets", "placed", "places", "ring"),  # which the twin keeps to itself
    )
    compiled = False

    def __init__(self, n: int, storage: Storage, record: bool) -> None:
        self.storage = storage
        self.record = record
        self.undoable = False  # While true, changes can be undone.
        self.count = self.n_sets = self.rows = 0
        self.links: list[int] = []
        self.offsets: list[Any] = []
        # Per accepted statement: row, a, b, root, child, the child's size, the new size, and d.
        self.log: list[tuple[Any, ...]] = []
        self.places: Any = None  # per former root, the entry that gave it a parent
        self.placed = 0  # how much of the log `places` covers
        self.ring: Any = None  # per element, the next in its set; None until it is asked for
        if n:
            self.grow(n)

    def copy(self) -> Engine:
        """Make an independent engine in the same state, but with nothing to undo."""
        twin = Engine(0, self.storage, self.record)
        twin.count, twin.n_sets, twin.rows = self.count, self.n_sets, self.rows
        twin.links, twin.offsets = self.links.copy(), self.offsets.copy()
        twin.log = self.log.copy() if self.record else []
        return twin

    def grow(self, extra: int) -> None:
        """Append single elements."""
        total = self.count + extra
        # Slots past `count` are single elements already, so most calls find room.
        if extra < 0 or total > len(self.links):
            check_growth(self.count, extra)
            spare = self.count // 8  # the share by which CPython over-allocates a list
            self._reserve(min(total + spare, MAX_ELEMENTS))
        self.count, self.n_sets = total, self.n_sets + extra

    def shrink(self, least: int) -> None:
        """Drop the last elements while they are single, down to a count of `least`."""
        while self.count > least and self.links[self.count - 1] == -1:
            self.count, self.n_sets = self.count - 1, self.n_sets - 1

    def mark(self) -> Mark:
        return len(self.log), self.count, self.rows

    def undo(self, mark: Mark) -> None:
        """Go back to a mark, if `undoable` held since. If stopped, it may be called again."""
        log_length, count, rows = mark
        links, log = self.links, self.log
        if self.placed > log_length:
            self.placed = log_length
        while len(log) > log_length:
            _, _, _, root, child, child_size, size, _ = log[-1]
            root_link, child_link, n_sets = child_size - size, -child_size, self.n_sets + 1
            links[root], links[child], self.n_sets = root_link, child_link, n_sets
            if ring := self.ring:
                ring[root], ring[child] = ring[child], ring[root]
            del log[-1]
        self.count, self.n_sets, self.rows = count, self.n_sets - self.count + count, rows

    def release(self) -> None:
        """Free the log, if nothing needs it."""
        if self.log and not (self.undoable or self.record):
            self.log = []

    def find(self, x: int) -> int:
        links = self.links
        parent = links[x]
        if parent < 0:
            return x
        while (grandparent := links[parent]) >= 0:
            if self.storage is NOTHING and not self.undoable:
                links[x] = grandparent
            x, parent = parent, grandparent
        return parent

    def size(self, root: int) -> int:
        return -self.links[root]

    def parent(self, x: int) -> int:
        return x if self.links[x] < 0 else self.links[x]

    def offset(self, x: int) -> Any:
        """Give `x`'s offset from its parent, which it must have."""
        return self.offsets[x]

    def joined(self) -> list[int]:
        """List the elements that have a parent, ascending."""
        links = self.links
        used = sorted(links) if isinstance(links, dict) else range(self.count)
        return [x for x in used if links[x] >= 0]

    def locate(self, x: int) -> tuple[int, Any]:
        """Find the root of `x`, and `x`'s offset from it."""
        links, storage = self.links, self.storage
        parent = links[x]
        if parent < 0:
            return x, storage.identity
        offsets = self.offsets
        total = offsets[x]
        while (grandparent := links[parent]) >= 0:
            total = storage.combine(offsets[parent], total)
            if storage.is_associative and not self.undoable:
                offsets[x] = storage.combine(offsets[parent], offsets[x])
                links[x] = grandparent
            x, parent = parent, grandparent
        return parent, total

    def link(self, a: int, b: int, d: Any, root: int, child: int, offset: Any) -> bool:
        """Hang one root under another, for a statement. False if a value is too big to store."""
        links, rows = self.links, self.rows + 1
        self.offsets[child] = offset
        merged, n_sets = links[root] + links[child], self.n_sets - 1
        if self.undoable or self.record:
            self.log += ((self.rows, a, b, root, child, -links[child], -merged, d),)
        if ring := self.ring:
            ring[root], ring[child] = ring[child], ring[root]
        links[root] = merged
        links[child] = root
        self.n_sets, self.rows = n_sets, rows
        return True

    def join(self, a: int, b: int) -> int:
        """Join two elements' sets, and give the root. If they were one already, give `~root`."""
        links, root, child = self.links, a, b
        # Most elements are roots or their children, and those need no call.
        if (parent := links[a]) >= 0:
            root = parent if links[parent] < 0 else self.find(a)
        if (parent := links[b]) >= 0:
            child = parent if links[parent] < 0 else self.find(b)
        if root == child:
            self.rows += 1
            return ~root
        if links[child] < links[root]:
            root, child = child, root
        merged, n_sets, rows = links[root] + links[child], self.n_sets - 1, self.rows + 1
        if self.undoable or self.record:
            self.log += ((self.rows, a, b, root, child, -links[child], -merged, None),)
        if ring := self.ring:
            ring[root], ring[child] = ring[child], ring[root]
        links[root] = merged
        links[child] = root
        self.n_sets, self.rows = n_sets, rows
        return root

    def union(self, a: int, b: int) -> bool:
        return self.join(a, b) >= 0

    def relate(self, a: int, b: int, d: Any, required: bool) -> int | None:
        """Apply a statement, and give its verdict. The twin gives None if the link is too big."""
        return exact.relate(self, a, b, d, required)

    def union_rows(self, a: Any, b: Any) -> bytearray:
        """Join each row's two elements, and flag the rows that merged two sets."""
        a, b = self._checked(a, b)
        if self.undoable or self.record or self.ring:
            return bytearray(map(self.union, a, b))
        links, merged, n_sets = self.links, bytearray(len(a)), self.n_sets
        self.rows += len(a)  # With no log, nothing shows if Ctrl-C leaves this too high.
        try:  # `join` in a loop, with its calls written out
            for row, x, y in zip(count(), a, b):
                while (parent := links[x]) >= 0:
                    if (grandparent := links[parent]) < 0:
                        x = parent
                        break
                    links[x] = x = grandparent  # Path halving: the old x is stored to first.
                while (parent := links[y]) >= 0:
                    if (grandparent := links[parent]) < 0:
                        y = parent
                        break
                    links[y] = y = grandparent
                if x != y:
                    if links[y] < links[x]:
                        x, y = y, x
                    links[x], n_sets = links[x] + links[y], n_sets - 1
                    links[y], merged[row] = x, True
        finally:  # Memory may have run out, so nothing is computed here.
            self.n_sets = n_sets
        return merged

    def relate_rows(self, a: Any, b: Any, d: Any, verdicts: bytearray, start: int) -> int:
        """Judge the rows from `start` on. Returns the first whose link is too big, or the end."""
        columns = [*self._checked(a, b), self.storage.unpack(d)]
        if start:
            columns = [column[start:] for column in columns]
        if isinstance(self.storage, Integers):
            self._relate_integers(zip(count(start), count(self.rows + 1), *columns), verdicts)
        else:
            judged: Any = map(exact.relate, repeat(self), *columns)
            verdicts[start:] = bytearray(judged)
        return len(verdicts)

    def find_rows(self, a: Any) -> Sequence[int]:
        return array("q", map(self.find, self._checked(a, a)[0]))

    def connected_rows(self, a: Any, b: Any) -> bytearray:
        a, b = self._checked(a, b)
        return bytearray(map(eq, map(self.find, a), map(self.find, b)))

    def diff_rows(self, a: Any, b: Any) -> tuple[Any, bytearray]:
        return exact.diffs(self, *self._checked(a, b))

    def labels(self) -> Sequence[int]:
        """Number each element's set. Sets are numbered by their lowest element."""
        label_of: dict[int, int] = {}
        return array("q", [label_of.setdefault(x, len(label_of)) for x in self._all_roots()])

    def sets(self, keys: list[Any] | None) -> list[list[Any]]:
        """List the elements of each set, or their keys, in the order of the labels."""
        sets: defaultdict[int, list[Any]] = defaultdict(list)
        for root, member in zip(self._all_roots(), keys or count(), strict=False):
            sets[root].append(member)
        return list(sets.values())

    def roots(self) -> list[int]:
        """List each set's root, in the order of the labels."""
        return list(dict.fromkeys(self._all_roots()))

    def members(self, x: int) -> list[int]:
        """List the elements of `x`'s set, in any order. The first call makes the ring."""
        ring, members = self.ring or self._make_ring(), [x]
        while (x := ring[x]) != members[0]:
            members.append(x)
        return members

    def values(self) -> Any:
        return exact.values(self)

    def flattened(self) -> tuple[Sequence[int], Sequence[int], Any]:
        """Give statements (a, b, d) that rebuild the sets with the same roots."""
        if self.storage is not NOTHING:
            return exact.flattened(self)
        joined = self.joined()
        return array("i", map(self.find, joined)), array("i", joined), None

    def logged(self, start: int) -> list[Any]:
        """Give the log from `start` on, as a column for each field."""
        entries = self.log[start:]
        numbers = [array(code, [e[field] for e in entries]) for field, code in enumerate("qiiiiii")]
        return [*numbers, [entry[7] for entry in entries]]

    def renumber(self, given: int, rows: Any) -> None:
        """Give replayed statements the rows that they first had."""
        self.log = [(row, *entry[1:]) for row, entry in zip(rows, self.log, strict=True)]
        self.rows = given

    def entry(self, place: int) -> tuple[int, ...]:
        """Give a logged statement's row, a, b, root and child."""
        return self.log[place][:5]

    def claim(self, place: int) -> Any:
        return self.log[place][7]

    def joined_by(self, x: int) -> tuple[int, int]:
        """Find the entry that gave `x` a parent, and that parent.

        For a root they are the log's length and `x`.
        """
        log = self.log
        if self.links[x] < 0:
            return len(log), x
        if self.placed < len(log):
            if self.places is None:
                self.places = array("i")
            if isinstance(self.links, dict) and not isinstance(self.places, dict):
                self.places, self.placed = {}, 0
            elif not isinstance(self.places, dict):
                self.places.frombytes(bytes(4 * max(self.count - len(self.places), 0)))
            for place in range(self.placed, len(log)):
                self.places[log[place][4]] = place
            self.placed = len(log)
        place = self.places[x]
        return place, log[place][3]

    def _reserve(self, capacity: int) -> None:
        if self.storage is not NOTHING:
            self.offsets = _extended(self.offsets, capacity, self.storage.identity)
        if isinstance(self.ring, list):
            self.ring = _extended_ring(self.ring, capacity)
        self.links = _extended(self.links, capacity, -1)

    def _all_roots(self) -> list[int]:
        """Find each element's root. A root and its children need no call of `find`."""
        links, find = self.links, self.find
        return [
            x if (parent := links[x]) < 0 else parent if links[parent] < 0 else find(x)
            for x in range(self.count)
        ]

    def _make_ring(self) -> Any:
        """Put each set's members in a circular list, which every link and undo then keeps up.

        Exchanging two members' successors joins their rings, and doing it again parts them. So the
        logged links are made last and in order, which lets `undo` take them back.
        """
        # The sparse one gets an entry, since an empty one would be false, as no ring is.
        ring = _SparseRing({0: 0}) if isinstance(self.links, dict) else list(range(len(self.links)))
        logged = {child: root for _, _, _, root, child, *_ in self.log}
        earlier = [(x, self.links[x]) for x in self.joined() if x not in logged]
        for x, y in [*earlier, *logged.items()]:
            ring[x], ring[y] = ring[y], ring[x]
        self.ring = ring
        return ring

    def _checked(self, a: Any, b: Any) -> tuple[Sequence[int], Sequence[int]]:
        """Check two buffers of elements, in copies that no other thread can rewrite."""
        a, b = _private_copy(a), _private_copy(b)
        if a and (min(a) < 0 or min(b) < 0 or max(a) >= self.count or max(b) >= self.count):
            for row, pair in enumerate(zip(a, b, strict=True)):
                check_elements(self.count, *pair, row)
        return a, b

    def _relate_integers(self, batch: Iterable[tuple[int, ...]], verdicts: bytearray) -> None:
        """Apply statements as `exact.relate` would, but with its calls written out.

        Each is its place in `verdicts`, the count of rows once it is applied, and `a`, `b` and `d`.
        """
        storage: Any = self.storage
        links, offsets, log, ring = self.links, self.offsets, self.log, self.ring
        modulus, plus, minus = storage.modulus, storage.combine, storage.subtract
        logging, shortens = self.undoable or self.record, not self.undoable
        n_sets, rows = self.n_sets, self.rows
        try:
            for place, rows_after, a, b, d in batch:
                root, child, offset = a, b, d  # At the end, `offset` leads from root to child.
                while (parent := links[root]) >= 0:
                    if links[parent] >= 0 and shortens:
                        offsets[root] = plus(offsets[root], offsets[parent])
                        links[root] = parent = links[parent]
                    offset, root = plus(offset, offsets[root]), parent
                while (parent := links[child]) >= 0:
                    if links[parent] >= 0 and shortens:
                        offsets[child] = plus(offsets[child], offsets[parent])
                        links[child] = parent = links[parent]
                    offset, child = minus(offset, offsets[child]), parent
                if root == child:
                    verdicts[place] = 0 if (offset % modulus if modulus else offset) else 2
                else:
                    if links[child] < links[root]:
                        root, child, offset = child, root, minus(0, offset)
                    offsets[child] = offset % modulus if modulus else offset
                    merged, fewer = links[root] + links[child], n_sets - 1
                    if logging:
                        log += ((rows, a, b, root, child, -links[child], -merged, d),)
                    if ring:
                        ring[root], ring[child] = ring[child], ring[root]
                    links[root], links[child], verdicts[place] = merged, root, 1
                    n_sets = fewer
                rows = rows_after
        finally:  # Memory may have run out, so nothing is computed here.
            self.n_sets, self.rows = n_sets, rows


class _SparseRing(dict[int, int]):
    """The ring of a huge forest, in which an element that is not listed follows itself."""

    def __missing__(self, x: int) -> int:
        return x


def plain_integers(*columns: Any) -> list[Any] | None:
    """Give equally long lists, tuples or plain arrays of integers as buffers for an engine.

    Gives None for anything else, such as a bool, an integer beyond int64 or another container.
    """
    buffers: list[Any] = []
    for column in columns:
        kind = type(column)
        buffer: Any = None
        if kind is list or kind is tuple:
            if _JUST_INT.issuperset(map(type, column)):
                try:
                    buffer = array("q", column)
                except OverflowError:
                    return None
        elif kind.__name__ == "ndarray" and kind.__module__ == "numpy":
            buffer = plain_view(column)
        if buffer is None or (buffers and len(buffer) != len(buffers[0])):
            return None
        buffers.append(buffer)
    return buffers


def successor(engine: Engine) -> Engine:
    """Make a pure engine that carries on from a compiled one."""
    pure = Engine(engine.count, engine.storage, engine.record)
    for x in engine.joined():
        root = engine.find(x)
        pure.links[x], pure.links[root] = engine.parent(x), -engine.size(root)
        pure.offsets[x] = engine.offset(x)
    *fields, claims = engine.logged(0)
    pure.log = list(zip(*fields, engine.storage.unpack(claims), strict=True))
    pure.n_sets, pure.rows, pure.undoable = engine.n_sets, engine.rows, engine.undoable
    return pure


def _private_copy(buffer: Any) -> Sequence[int]:
    view = memoryview(buffer)
    if len(view) <= _LONGEST_LIST:
        return view.tolist()
    return array("i" if view.itemsize == 4 else "q", view.tobytes())


def _extended_ring(ring: list[int], length: int) -> Any:
    """Give a ring single elements up to `length`. A huge one is a dict, as in `_extended`."""
    if length - len(ring) > _DENSE_LIMIT:
        return _SparseRing(enumerate(ring))
    ring += range(len(ring), length)
    return ring


def _extended(store: list[Any], length: int, blank: Any) -> Any:
    """Fill a list with blanks up to `length`. A huge one is a dict, indexed the same way."""
    if isinstance(store, dict):
        return store
    if length - len(store) > _DENSE_LIMIT:
        return defaultdict(repeat(blank).__next__, enumerate(store))
    if not store:
        return [blank] * length
    store.extend(repeat(blank, length - len(store)))
    return store
