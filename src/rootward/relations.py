"""Disjoint sets whose numbered elements carry relations."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from operator import index
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

from . import _forest
from ._backend import share_docstrings
from ._errors import Verdict, unrelated
from ._forest.history import History
from ._forest.partition import Partition
from ._pickles import expect, export_links, pack, stored_links, unpack
from ._values.law import Law
from .groups import Group, Int, law_of

if TYPE_CHECKING:
    from ._columns.results import Array

share_docstrings("rootward._forest.offsets")

INT = Int()
_UNRELATED = object()
_FIRST_EXPLANATION = RLock()


class Step(NamedTuple):
    """Statement number `row`, turned to point along a chain: `value[b] = value[a] + d`."""

    row: int
    a: Any
    b: Any
    d: Any


class Relations(_forest.offsets.OffsetForest, Partition):
    """Statements `value[b] = value[a] + d` about the elements `0..n-1`, in any group.

    With `record=True` the accepted statements are kept, for `explain`.

    >>> heights = Relations(3)
    >>> heights.relate(0, 1, 5), heights.relate(1, 2, 5), heights.relate(0, 2, 11)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
    >>> heights.diff(2, 0)
    -10
    """

    __slots__ = ("__dict__", "__weakref__", "_proof_history")
    _proof_history: History

    def __init__(self, n: SupportsIndex = 0, group: Group = INT, *, record: bool = False) -> None:
        self._reset(index(n), law_of(group), bool(record))

    @property
    def group(self) -> Group:
        """The group that the statements are in."""
        group: Group | None = self._law.group
        return INT if group is None else group

    def check(self, a: SupportsIndex, b: SupportsIndex, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Changes nothing."""
        a, b, law = index(a), index(b), self._law
        claimed = law.element(d)
        implied = self.diff(a, b, _UNRELATED)
        if implied is _UNRELATED:
            return Verdict.NEW
        return Verdict.REDUNDANT if law.equal(claimed, implied) else Verdict.CONFLICT

    def relate_many(self, a: Any, b: Any, d: Any) -> Array:
        """State `value[b] = value[a] + d` for each row, in order; return the verdicts as uint8.

        A bad batch changes nothing.
        """
        from ._columns import results
        from ._forest import batches

        law = self._law
        a, b, d = batches.statement_columns(len(self), law, a, b, d)
        return results.verdict_array(self._relate_many(a, b, batches.kernel_claims(law, d)))

    def diff_many(self, a: Any, b: Any) -> tuple[Array, Array]:
        """`(diffs, related)` for each row. Where `related` is false, `diffs` has the identity."""
        from ._columns import results
        from ._forest import batches

        diffs, related = self._diff_many(*batches.element_columns(len(self), a, b))
        return results.value_array(self._law, diffs), results.flag_array(related)

    def values(self) -> Array:
        """One solution: each set's lowest element has the identity. O(n)."""
        from ._columns import results

        return results.value_array(self._law, self._values())

    def explain(self, a: SupportsIndex, b: SupportsIndex) -> list[Step]:
        """The accepted statements that chain `a` to `b`. O(log n) a step, amortised."""
        a, b = index(a), index(b)
        self.connected(a, b)  # Raises for what is no element.
        with _FIRST_EXPLANATION:
            if not hasattr(self, "_proof_history"):
                self._proof_history = History()
        chain = self._proof_history.chain(self, a, b)
        if chain is None:
            raise unrelated(a, b)
        invert = self.group.invert
        return [
            Step(row, x, y, d) if forward else Step(row, y, x, invert(d))
            for (row, x, y, d, _, _, _), forward in chain
        ]

    def _export(self) -> dict[str, Any]:
        snapshot, given, rows = self._snapshot()
        return {
            **export_links(*snapshot[:3]),
            "d": _pack_claims(self._law, snapshot[3]),
            "group": self.group,
            "given": given,
            "rows": None if rows is None else pack("q", rows),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        n, a, b = stored_links(state)
        law, given, record = law_of(state["group"]), state["given"], state["rows"] is not None
        d = _unpack_claims(law, state["d"])
        rows = unpack("q", state["rows"] if record else b"")
        expect(len(d) == len(a) and (len(rows) == len(a) or not record), "columns differ in length")
        expect(type(given) is int and len(a) <= given < 2**62, "the count of rows is impossible")
        expect(all(x < y for x, y in pairwise([-1, *rows, given])), "the rows are out of order")
        self._reset(n, law, record)
        expect(self._relate_many(a, b, d).count(Verdict.NEW) == len(a), "the links form a loop")
        self._renumber(given, rows)


def _word_code(law: Law) -> str:
    return "Q" if law.kind == "xor" else "q"


def _pack_claims(law: Law, claims: Any) -> bytes | list[Any]:
    if law.kind != "object":
        with suppress(OverflowError):
            return pack(_word_code(law), claims)
    return list(claims)


def _unpack_claims(law: Law, stored: object) -> Any:
    if isinstance(stored, list):
        return list(map(law.element, stored))
    expect(law.kind != "object", "the values do not suit the group")
    return unpack(_word_code(law), stored)
