"""The union-find with relations in pure Python, for any group.

For an element with a parent, `value[x] = combine(value[parent], _parent_offsets[x])`.
A root's offset is never read.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from operator import index, sub, xor
from threading import get_ident
from typing import Any, Self, SupportsIndex

from .. import _errors
from .._errors import NO_DEFAULT, Contradiction, Verdict
from .._values.law import INTEGERS, Law
from .forest_py import Entry, Forest, Snapshot, extended, frozen
from .guard import exclusive

CONFLICT, NEW, REDUNDANT = Verdict


class OffsetForest(Forest):
    """Sets whose elements carry relations."""

    __slots__ = ("_law", "_log_unchanged", "_parent_offsets")
    _law: Law
    _parent_offsets: list[Any]
    _log_unchanged: int  # how much of the log no rollback has touched since `_log_since`

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._law = INTEGERS
        self._parent_offsets = []
        self._log_unchanged = 0
        return self

    def relate(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and return the verdict. Nearly O(1), amortised.

        A conflict changes no relation.
        """
        return self._offer(index(a), index(b), d, False)

    def require(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and raise `Contradiction` on a conflict."""
        return self._offer(index(a), index(b), d, True)

    def diff(self, a: SupportsIndex, b: SupportsIndex, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which `value[b] = value[a] + d`. Nearly O(1), amortised.

        If no statements relate them: `default` when given, else `Unrelated` is raised.
        """
        a, b = index(a), index(b)
        implied = self._diff(a, b)
        if implied is not NO_DEFAULT:
            return implied
        if default is NO_DEFAULT:
            raise _errors.unrelated(a, b)
        return default

    @exclusive
    def _reset(self, n: int, law: Law, record: bool) -> None:
        self._check_owner()
        _errors.check_growth(0, n)
        offsets = extended([], n, law.identity)
        self._start(extended([], n, -1), n, record)
        self._parent_offsets = offsets
        self._law = law
        self._log_unchanged = 0

    @exclusive
    def _relate_many(self, a: Any, b: Any, d: Any) -> bytearray:
        """`d` is a buffer of integers, or a list of checked elements."""
        self._check_owner()
        a, b = self._checked_columns(a, b)
        claims = d if isinstance(d, list) else frozen(d)
        if self._law.kind != "object":
            return bytearray(self._relate_integers(a, b, claims))
        # The group's own code may raise at any row, and then the batch must leave no trace.
        self._checkpoint_owner = get_ident()
        self._checkpoint_marks += ((len(self._link_log), self._element_count, self._rows_given),)
        try:
            verdicts = bytearray(map(self._relate, a, b, claims))
            self._keep()
        except BaseException as error:
            row = self._rows_given - self._checkpoint_marks[-1][2]
            self._undo()
            error.add_note(f"in row {row}")
            raise
        return verdicts

    @exclusive
    def _diff_many(self, a: Any, b: Any) -> tuple[Sequence[Any], bytearray]:
        found = list(map(self._implied, *self._checked_columns(a, b)))
        identity = self._law.identity
        diffs = [identity if implied is NO_DEFAULT else implied for implied in found]
        return diffs, bytearray(implied is not NO_DEFAULT for implied in found)

    @exclusive
    def _values(self) -> Sequence[Any]:
        law = self._law
        root_values: dict[int, Any] = {}
        values = []
        for root, offset in map(self._locate, range(self._element_count)):
            if root in root_values:
                values.append(law.combine(root_values[root], offset))
            else:
                root_values[root] = law.invert(offset)
                values.append(law.identity)
        return [value % law.modulus for value in values] if law.modulus else values

    @exclusive
    def _snapshot(self) -> tuple[Snapshot, int, Sequence[int] | None]:
        """The statements that rebuild the object, the rows given, and if recorded, their rows."""
        if self._keeps_log:
            rows, a, b, d = ([entry[field] for entry in self._link_log] for field in range(4))
            return (
                (self._element_count, array("i", a), array("i", b), d),
                self._rows_given,
                array("q", rows),
            )
        joined = self._joined()
        if self._law.exact:
            located = list(map(self._locate, joined))
        else:  # The links as they were made, so that the copy rounds alike. Small subtrees first.
            joined.sort(key=Counter(x for start in joined for x in self._path(start)).__getitem__)
            located = [(self._parent_links[x], self._parent_offsets[x]) for x in joined]
        roots = array("i", [root for root, _ in located])
        modulus = self._law.modulus
        offsets = [offset % modulus if modulus else offset for _, offset in located]
        return (self._element_count, roots, array("i", joined), offsets), self._rows_given, None

    @exclusive
    def _renumber(self, given: int, rows: Any) -> None:
        """Give rebuilt statements the rows that they first had."""
        self._link_log = [
            (row, *entry[1:]) for row, entry in zip(rows, self._link_log, strict=True)
        ]
        self._rows_given = given

    @exclusive
    def _log_since(self, known: int) -> tuple[int, list[Entry]] | None:
        """How many of `known` entries still stand, and those after them. None if unrecorded."""
        if not self._keeps_log:
            return None
        kept = min(known, self._log_unchanged)
        self._log_unchanged = len(self._link_log)
        return kept, self._link_log[kept:]

    def _adopt(
        self,
        nodes: Iterable[tuple[int, int, int]],
        log: list[Entry],
        marks: list[tuple[int, int, int]],
        counters: tuple[int, int, int],
    ) -> None:
        """Carry on from the compiled twin's state, just after `_reset`."""
        for x, link, offset in nodes:
            self._parent_links[x] = link
            self._parent_offsets[x] = offset
        self._link_log = log
        self._checkpoint_marks = marks
        self._root_count, self._rows_given, self._checkpoint_owner = counters

    @exclusive
    def _diff(self, a: int, b: int) -> Any:
        self._check_pair(a, b)
        return self._implied(a, b)

    def _offer(self, a: int, b: int, d: Any, required: bool) -> Verdict:
        law = self._law
        claimed = law.element(d)
        with self._call_lock:
            if self._in_call:
                raise _errors.reentered()
            if law is not self._law:  # Converting `d` ran user code, which called __init__.
                claimed = self._law.element(claimed)
            if self._checkpoint_marks or not (
                0 <= a < self._element_count and 0 <= b < self._element_count
            ):
                self._check_owner()
                self._check_pair(a, b)
            self._in_call = True
            try:
                return self._relate(a, b, claimed, required)
            finally:
                self._in_call = False

    def _grow(self, extra: int) -> None:
        missing = self._element_count + extra - len(self._parent_offsets)
        self._parent_offsets = extended(self._parent_offsets, missing, self._law.identity)
        super()._grow(extra)

    def _undo(self) -> None:
        self._log_unchanged = min(self._log_unchanged, self._checkpoint_marks[-1][0])
        super()._undo()

    def _path(self, x: int) -> Iterator[int]:
        while x >= 0:
            yield x
            x = self._parent_links[x]

    def _locate(self, x: int) -> tuple[int, Any]:
        """The root of `x`, and `x`'s offset from it."""
        links, law = self._parent_links, self._law
        parent = links[x]
        if parent < 0:
            return x, law.identity
        offsets = self._parent_offsets
        total = offsets[x]
        while (grandparent := links[parent]) >= 0:
            total = law.combine(offsets[parent], total)
            if law.exact and not self._checkpoint_marks:
                offsets[x] = law.combine(offsets[parent], offsets[x])
                links[x] = grandparent
            x, parent = parent, grandparent
        return parent, total

    def _implied(self, a: int, b: int) -> Any:
        root_a, offset_a = self._locate(a)
        root_b, offset_b = self._locate(b)
        return self._between(a, b, offset_a, offset_b) if root_a == root_b else NO_DEFAULT

    def _between(self, a: int, b: int, offset_a: Any, offset_b: Any) -> Any:
        law = self._law
        if a == b:  # In floats, x * (1 / x) need not be 1.
            return law.identity
        implied = law.combine(law.invert(offset_a), offset_b)
        return implied % law.modulus if law.modulus else implied

    def _relate(self, a: int, b: int, d: Any, required: bool = False) -> Verdict:
        law, links, rows = self._law, self._parent_links, self._rows_given + 1
        root, offset_a = self._locate(a)
        child, offset_b = self._locate(b)
        if root == child:
            implied = self._between(a, b, offset_a, offset_b)
            agrees = law.equal(d, implied)
            if required and not agrees:
                raise Contradiction(d, implied)
            verdict = REDUNDANT if agrees else CONFLICT
        else:
            offset = law.combine(law.combine(offset_a, d), law.invert(offset_b))
            if links[child] < links[root]:
                root, child, offset = child, root, law.invert(offset)
            self._parent_offsets[child] = offset % law.modulus if law.modulus else offset
            merged, n_sets = links[root] + links[child], self._root_count - 1
            if self._checkpoint_marks or self._keeps_log:
                self._link_log += ((self._rows_given, a, b, d, root, child, -links[child]),)
            links[root] = merged
            links[child] = root
            self._root_count = n_sets
            verdict = NEW
        self._rows_given = rows
        return verdict

    def _relate_integers(
        self, a: Sequence[int], b: Sequence[int], claims: Sequence[int]
    ) -> Iterator[int]:
        """`_relate` in a loop, with the calls that Python would spend most time on written out."""
        links, offsets, log, locate = (
            self._parent_links,
            self._parent_offsets,
            self._link_log,
            self._locate,
        )
        modulus, plus = self._law.modulus, self._law.combine
        minus = xor if self._law.kind == "xor" else sub
        logging = self._checkpoint_marks or self._keeps_log
        for rows, x, y, d in zip(count(self._rows_given + 1), a, b, claims):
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
                self._rows_given = rows
                yield 0 if (offset % modulus if modulus else offset) else 2
                continue
            if links[child] < links[root]:
                root, child, offset = child, root, minus(0, offset)
            offsets[child] = offset % modulus if modulus else offset
            merged, n_sets = links[root] + links[child], self._root_count - 1
            if logging:
                claimed = d % modulus if modulus else d
                log += ((self._rows_given, x, y, claimed, root, child, -links[child]),)
            links[root] = merged
            links[child] = root
            self._root_count = n_sets
            self._rows_given = rows
            yield 1
