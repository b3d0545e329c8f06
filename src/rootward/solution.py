"""All statements at once: verdicts, values, residuals, and which statement is likeliest wrong."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from math import gcd
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._errors import Verdict, brief
from ._pickles import Stored
from .groups import Group, Int, Vector, law_of
from .relations import INT, Step

if TYPE_CHECKING:
    from ._columns.results import Array
    from ._forest.statements import Statements
    from ._repair.spanning import SpanningForest


def solve(
    n: SupportsIndex, a: Any, b: Any, d: Any, group: Group = INT, *, order: Any = None
) -> Solution:
    """Judge the statements `value[b] = value[a] + d` about the elements `0..n-1`. Near-linear.

    They are taken as given, or in the order of the permutation `order`, most trusted first.

    >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11]).conflicts.tolist()
    [2]
    """
    from ._forest.statements import Statements

    return Solution(Statements.numbered(index(n), a, b, d, law_of(group), order))


def solve_keyed(a: Any, b: Any, d: Any, group: Group = INT, *, order: Any = None) -> Solution:
    """`solve` for columns of hashable keys: each row says `value[b] = value[a] + d`."""
    from ._forest.statements import Statements

    return Solution(Statements.keyed(a, b, d, law_of(group), order))


class Solution(Stored):
    """What `solve` found. Rows are in input order, whatever `order` was.

    A conflict marks where a contradiction was noticed, which is often not the wrong statement:
    see `suspects()`.

    Attributes:
        verdicts: each statement's `Verdict`, as uint8.
        labels: each element's set, numbered by lowest element.
        values: one solution, with the identity at each set's lowest element.
    """

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self.verdicts, self.labels, self.values = statements.judge()

    def __repr__(self) -> str:
        return (
            f"<Solution: {len(self.verdicts)} statements, {len(self.conflicts)} conflicts, "
            f"{len(self.labels)} elements, {len(self.consistent)} sets>"
        )

    @property
    def keys(self) -> list[Hashable] | None:
        """From `solve_keyed`, the keys in order of first appearance; otherwise None."""
        return self._statements.keys

    @cached_property
    def conflicts(self) -> Array:
        """The rows of the conflicts, ascending."""
        return self._rows_judged(Verdict.CONFLICT)

    @cached_property
    def residuals(self) -> Array:
        """Per statement, claimed minus implied: `combine(invert(implied), claimed)`."""
        return self._statements.residuals(self.values, self.verdicts)

    @cached_property
    def consistent(self) -> Array:
        """Per set, whether it has no conflict."""
        import numpy as np

        consistent = np.ones(self.labels.max(initial=-1) + 1, np.bool_)
        consistent[self.labels[self._statements.a[self.conflicts]]] = False
        return consistent

    @cached_property
    def residual_rank(self) -> Array:
        """Per set, the exact rank of its residuals. For `Int` and `Vector` only."""
        group = self._statements.law.group
        if type(group) not in (Int, Vector):
            raise TypeError(f"residual_rank needs the group Int or Vector, not {brief(group)}")
        ranks = (~self.consistent).astype("int64")
        if type(group) is Vector:
            labels = self.labels[self._statements.a[self.conflicts]].tolist()
            residuals = map(tuple, self.residuals[self.conflicts].tolist())
            bases: dict[int, list[list[int]]] = {label: [] for label in labels}
            for label, residual in set(zip(labels, residuals, strict=True)):
                _extend_basis(bases[label], list(residual))
            ranks[list(bases)] = [len(basis) for basis in bases.values()]
        return ranks

    def explain(self, i: SupportsIndex) -> list[Step]:
        """The accepted statements that chain statement `i`'s `a` to its `b`.

        The first call takes near-linear time; later ones cost the chain's length.
        """
        given, steps = self._statements, []
        rows = self._chain(index(i))
        here = int(given.a[index(i)])
        for row, a, b in zip(rows, given.a[rows].tolist(), given.b[rows].tolist(), strict=True):
            d = given.claim(row)
            if a != here:
                a, b, d = b, a, given.law.group.invert(d)
            steps.append(Step(row, given.name(a), given.name(b), d))
            here = b
        return steps

    def suspects(self) -> list[tuple[int, int]]:
        """`(row, score)` for each score above 0, highest first, then by row. Near-linear.

        A conflict scores 1. A new statement scores the conflicts whose chains pass through it,
        minus the redundant statements whose chains do.
        """
        rows, scores = self._ranking()
        return list(zip(rows.tolist(), scores.tolist(), strict=True))

    def _ranking(self) -> tuple[Array, Array]:
        given = self._statements
        scores = (self.verdicts == Verdict.CONFLICT).astype("int64")
        if len(self.conflicts) and len(self._accepted):
            loops = self.verdicts != Verdict.NEW
            weights = 2 * scores[loops] - 1
            scores[self._accepted] = self._forest.loads(given.a[loops], given.b[loops], weights)
        rows = (scores > 0).nonzero()[0]
        rows = rows[(-scores[rows]).argsort(kind="stable")]
        return rows, scores[rows]

    def _chain(self, row: int) -> list[int]:
        if not 0 <= row < len(self.verdicts):
            raise IndexError(f"no statement {brief(row)}: there are {len(self.verdicts)}")
        a, b = int(self._statements.a[row]), int(self._statements.b[row])
        return [] if a == b else list(self._accepted[self._forest.path(a, b)].tolist())

    def _rows_judged(self, verdict: Verdict) -> Array:
        rows: Array = (self.verdicts == verdict.value).nonzero()[0]
        return rows

    def _forgive(self, rows: Array) -> None:
        """Count these conflicts as redundant. Neither kind changes any other result."""
        self.verdicts[rows] = Verdict.REDUNDANT
        for name in ("conflicts", "consistent"):
            vars(self).pop(name, None)

    @cached_property
    def _accepted(self) -> Array:
        return self._rows_judged(Verdict.NEW)

    @cached_property
    def _forest(self) -> SpanningForest:
        from ._repair.spanning import SpanningForest

        given = self._statements
        return SpanningForest(given.n, given.a[self._accepted], given.b[self._accepted])

    def _export(self) -> dict[str, Any]:
        return self._statements.export()

    def _restore(self, state: dict[str, Any]) -> None:
        from ._forest.statements import Statements

        Solution.__init__(self, Statements.restored(state))

    def _user_attributes(self) -> dict[str, Any]:
        return {}  # Everything that it holds follows from the statements.


def _extend_basis(basis: list[list[int]], vector: list[int]) -> None:
    """Add what is left of `vector` after fraction-free elimination, if anything."""
    if len(basis) == len(vector):
        return
    for known in basis:
        pivot = next(place for place, entry in enumerate(known) if entry)
        vector = [known[pivot] * x - vector[pivot] * y for x, y in zip(vector, known, strict=True)]
        divisor = gcd(*vector)
        if not divisor:
            return
        vector = [x // divisor for x in vector]
    basis.append(vector)
