"""The union-find in pure Python, for any storage. It has no lock, and trusts single elements.

Union by size with path splitting (Tarjan and van Leeuwen, 1984). `links[x]` is x's parent, or
minus the set's size if x is a root. `value[x] = combine(value[parent], offsets[x])`.

Each change is worked out first and then made by plain stores. Those allocate nothing, and Python
delivers Ctrl-C only at calls and backward jumps, so a change is made whole or not at all.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice, repeat
from operator import eq
from typing import Any

from .._base.errors import check_elements, check_growth
from .._values.integers import Integers
from .._values.storage import NOTHING, Storage
from . import exact

Mark = tuple[int, int, int]  # the log's length, the count of elements, and the rows given

# Beyond this many elements at once, only those in use are stored, as with the twin's calloc.
_DENSE_LIMIT = 1 << 24


class Engine:
    __slots__ = (
        *("count", "undoable", "n_sets", "record", "rows", "storage"),
        *("links", "log", "offsets", "placed", "places"),  # which the twin keeps to itself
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
        if n:
            self.grow(n)

    def grow(self, extra: int) -> None:
        check_growth(self.count, extra)
        total = self.count + extra
        # Slots past `count` are single elements already, left by a rollback.
        if self.storage is not NOTHING:
            self.offsets = _extended(self.offsets, total, self.storage.identity)
        self.links = _extended(self.links, total, -1)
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
        """From `x`'s parent, which it must have."""
        return self.offsets[x]

    def joined(self) -> list[int]:
        """The elements that have a parent, ascending."""
        links = self.links
        used = sorted(links) if isinstance(links, dict) else range(self.count)
        return [x for x in used if links[x] >= 0]

    def locate(self, x: int) -> tuple[int, Any]:
        """The root of `x`, and `x`'s offset from it."""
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
        links[root] = merged
        links[child] = root
        self.n_sets, self.rows = n_sets, rows
        return True

    def union(self, a: int, b: int) -> bool:
        links, rows = self.links, self.rows + 1
        root = a if links[a] < 0 else self.find(a)
        child = b if links[b] < 0 else self.find(b)
        if root == child:
            self.rows = rows
            return False
        if links[child] < links[root]:
            root, child = child, root
        merged, n_sets = links[root] + links[child], self.n_sets - 1
        if self.undoable or self.record:
            self.log += ((self.rows, a, b, root, child, -links[child], -merged, None),)
        links[root] = merged
        links[child] = root
        self.n_sets, self.rows = n_sets, rows
        return True

    def relate(self, a: int, b: int, d: Any, required: bool) -> int | None:
        """The verdict; or None, with nothing changed, if the link is too big to store."""
        return exact.relate(self, a, b, d, required)

    def union_rows(self, a: Any, b: Any) -> bytearray:
        return bytearray(map(self.union, *self._checked(a, b)))

    def relate_rows(self, a: Any, b: Any, d: Any, verdicts: bytearray, start: int) -> int:
        """Judge the rows from `start` on. Returns the first whose link is too big, or the end."""
        a, b = (islice(column, start, None) for column in self._checked(a, b))
        claims = islice(self.storage.unpack(d), start, None)
        if isinstance(self.storage, Integers):
            judged: Any = self._relate_integers(self.storage, a, b, claims)
        else:
            judged = map(exact.relate, repeat(self), a, b, claims)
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
        places: dict[int, int] = {}
        roots = map(self.find, range(self.count))
        return array("q", [places.setdefault(root, len(places)) for root in roots])

    def values(self) -> Any:
        return exact.values(self)

    def flattened(self) -> tuple[Sequence[int], Sequence[int], Any]:
        """Statements (a, b, d) that rebuild the sets with the same roots."""
        if self.storage is not NOTHING:
            return exact.flattened(self)
        joined = self.joined()
        return array("i", map(self.find, joined)), array("i", joined), None

    def logged(self, start: int) -> list[Any]:
        """The log from `start` on, as a column for each field."""
        entries = self.log[start:]
        numbers = [array(code, [e[field] for e in entries]) for field, code in enumerate("qiiiiii")]
        return [*numbers, [entry[7] for entry in entries]]

    def renumber(self, given: int, rows: Any) -> None:
        """Give replayed statements the rows that they first had."""
        self.log = [(row, *entry[1:]) for row, entry in zip(rows, self.log, strict=True)]
        self.rows = given

    def entry(self, place: int) -> tuple[int, ...]:
        """A logged statement's row, a, b, root and child."""
        return self.log[place][:5]

    def claim(self, place: int) -> Any:
        return self.log[place][7]

    def joined_by(self, x: int) -> tuple[int, int]:
        """The entry that gave `x` a parent, and that parent; for a root, the log's length and x."""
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

    def _checked(self, a: Any, b: Any) -> tuple[Sequence[int], Sequence[int]]:
        a, b = _frozen(a), _frozen(b)
        if a and (min(min(a), min(b)) < 0 or max(max(a), max(b)) >= self.count):
            for row, pair in enumerate(zip(a, b, strict=True)):
                check_elements(self.count, *pair, row)
        return a, b

    def _relate_integers(
        self, storage: Integers, a: Iterator[int], b: Iterator[int], claims: Iterator[int]
    ) -> Iterator[int]:
        """`relate` in a loop, with the calls that Python would spend most time on written out."""
        links, offsets, log, locate = self.links, self.offsets, self.log, self.locate
        modulus, plus, minus = storage.modulus, storage.combine, storage.subtract
        logging = self.undoable or self.record
        for rows, x, y, d in zip(count(self.rows + 1), a, b, claims):
            if (root := links[x]) < 0:
                root, offset = x, d
            elif links[root] < 0:
                offset = plus(d, offsets[x])
            else:
                root, offset = locate(x)
                offset = plus(d, offset)
            if (child := links[y]) < 0:
                child = y
            elif links[child] < 0:
                offset = minus(offset, offsets[y])
            else:
                child, offset_y = locate(y)
                offset = minus(offset, offset_y)
            if root == child:
                self.rows = rows
                yield 0 if (offset % modulus if modulus else offset) else 2
                continue
            if links[child] < links[root]:
                root, child, offset = child, root, minus(0, offset)
            offsets[child] = offset % modulus if modulus else offset
            merged, n_sets = links[root] + links[child], self.n_sets - 1
            if logging:
                log += ((self.rows, x, y, root, child, -links[child], -merged, d),)
            links[root] = merged
            links[child] = root
            self.n_sets, self.rows = n_sets, rows
            yield 1


def successor(engine: Engine) -> Engine:
    """A pure engine that carries on from a compiled one."""
    pure = Engine(engine.count, engine.storage, engine.record)
    for x in engine.joined():
        root = engine.find(x)
        pure.links[x], pure.links[root] = engine.parent(x), -engine.size(root)
        pure.offsets[x] = engine.offset(x)
    *fields, claims = engine.logged(0)
    pure.log = list(zip(*fields, engine.storage.unpack(claims), strict=True))
    pure.n_sets, pure.rows, pure.undoable = engine.n_sets, engine.rows, engine.undoable
    return pure


def _extended(store: list[Any], length: int, blank: Any) -> Any:
    """`store`, filled with blanks up to `length`. A huge one is a dict, indexed the same way."""
    if isinstance(store, dict):
        return store
    if length - len(store) > _DENSE_LIMIT:
        return defaultdict(repeat(blank).__next__, enumerate(store))
    if not store:
        return [blank] * length
    store.extend(repeat(blank, length - len(store)))
    return store


def _frozen(column: Any) -> Sequence[int]:
    """A private copy of a buffer of integers, which no other thread can rewrite."""
    view = memoryview(column)
    return array("i" if view.itemsize == 4 else "q", view.tobytes())
