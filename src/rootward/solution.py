"""All statements at once: verdicts, values, residuals, and which statement is likeliest wrong."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from math import gcd
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._errors import Verdict, brief
from ._forest.partition import Step
from ._pickles import Stored, loading, state_of
from .groups import INT, Group, Int, Vector, storage_of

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

    return Solution(Statements.judged(index(n), a, b, d, storage_of(group), order))


def solve_keyed(a: Any, b: Any, d: Any, group: Group = INT, *, order: Any = None) -> Solution:
    """`solve` for columns of hashable keys: each row says `value[b] = value[a] + d`."""
    from ._forest.statements import Statements

    return Solution(Statements.judged(None, a, b, d, storage_of(group), order))


class Solution(Stored):
    """What `solve` found. Rows are in input order, whatever `order` was.

    A conflict marks where a contradiction was noticed, which is often not the wrong statement:
    see `suspects()`.

    Each result is made when first read, and is yours: changing it changes no other.
    """

    def __init__(self, statements: Statements) -> None:
        self.__core__ = statements

    def __repr__(self) -> str:
        given = self.__core__
        return (
            f"<Solution: {len(given.a)} statements, {len(_conflicts(given))} conflicts, "
            f"{given.n} elements, {len(_consistent(given))} sets>"
        )

    def __getstate__(self) -> dict[str, Any]:
        state = state_of(self, self.__core__.export())
        for name, member in vars(Solution).items():
            if isinstance(member, cached_property):  # It follows from the statements.
                state["attributes"].pop(name, None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._forest.statements import Statements

        with loading(self, state):
            self.__core__ = Statements.restored(state)

    @cached_property
    def verdicts(self) -> Array:
        """Each statement's `Verdict`, as uint8."""
        return self.__core__.verdicts.copy()

    @cached_property
    def labels(self) -> Array:
        """Each element's set, numbered by lowest element."""
        return self.__core__.labels.copy()

    @cached_property
    def values(self) -> Array:
        """One solution, with the identity at each set's lowest element."""
        return self.__core__.storage.array(self.__core__.values)

    @cached_property
    def keys(self) -> list[Hashable] | None:
        """From `solve_keyed`, the keys in order of first appearance; otherwise None."""
        return self.__core__.key_list()

    @cached_property
    def conflicts(self) -> Array:
        """The rows of the conflicts, ascending."""
        return _conflicts(self.__core__)

    @cached_property
    def residuals(self) -> Array:
        """Per statement, claimed minus implied: `combine(invert(implied), claimed)`."""
        return self.__core__.storage.array(self.__core__.residuals)

    @cached_property
    def consistent(self) -> Array:
        """Per set, whether it has no conflict."""
        return _consistent(self.__core__)

    @cached_property
    def residual_rank(self) -> Array:
        """Per set, the exact rank of its residuals. For `Int`, and `Vector` with no tolerance."""
        given = self.__core__
        group = given.storage.group
        if type(group) not in (Int, Vector) or given.storage.tolerance:
            raise TypeError(
                f"residual_rank needs Int or Vector, with no tolerance, not {brief(group)}"
            )
        ranks = (~_consistent(given)).astype("int64")
        if type(group) is Vector:
            rows = _conflicts(given)
            labels = given.labels[given.a[rows]].tolist()
            residuals = map(tuple, given.storage.array(given.residuals)[rows].tolist())
            bases: dict[int, list[list[int]]] = {label: [] for label in labels}
            for label, residual in set(zip(labels, residuals, strict=True)):
                _extend_basis(bases[label], list(residual))
            ranks[list(bases)] = [len(basis) for basis in bases.values()]
        return ranks

    def explain(self, i: SupportsIndex) -> list[Step]:
        """The accepted statements that chain statement `i`'s `a` to its `b`.

        The first call takes near-linear time; later ones cost the chain's length.
        """
        given, row, steps = self.__core__, index(i), []
        if not 0 <= row < len(given.a):
            raise IndexError(f"no statement {brief(row)}: there are {len(given.a)}")
        here, end = int(given.a[row]), int(given.b[row])
        accepted, forest = _spanning(given)
        rows = [] if here == end else accepted[forest.path(here, end)].tolist()
        for row, a, b in zip(rows, given.a[rows].tolist(), given.b[rows].tolist(), strict=True):
            there = b if a == here else a
            d = given.claim(row, turned=a != here)
            steps.append(Step(row, given.name(here), given.name(there), d))
            here = there
        return steps

    def suspects(self) -> list[tuple[int, int]]:
        """`(row, score)` for each score above 0, highest first, then by row. Near-linear.

        A conflict scores 1. A new statement scores the conflicts whose chains pass through it,
        minus the redundant statements whose chains do.
        """
        given = self.__core__
        scores = (given.verdicts == Verdict.CONFLICT).astype("int64")
        loops = given.verdicts != Verdict.NEW
        if scores.any() and not loops.all():
            accepted, forest = _spanning(given)
            scores[accepted] = forest.loads(given.a[loops], given.b[loops], 2 * scores[loops] - 1)
        rows = (scores > 0).nonzero()[0]
        rows = rows[(-scores[rows]).argsort(kind="stable")]
        return list(zip(rows.tolist(), scores[rows].tolist(), strict=True))


def _conflicts(given: Statements) -> Array:
    rows: Array = (given.verdicts == Verdict.CONFLICT.value).nonzero()[0]
    return rows


def _consistent(given: Statements) -> Array:
    import numpy as np

    consistent = np.ones(given.labels.max(initial=-1) + 1, np.bool_)
    consistent[given.labels[given.a[_conflicts(given)]]] = False
    return consistent


def _spanning(given: Statements) -> tuple[Array, SpanningForest]:
    """The accepted rows, and the forest that they form."""
    from ._repair.spanning import SpanningForest

    if given.spanning is None:
        accepted = (given.verdicts == Verdict.NEW.value).nonzero()[0]
        given.spanning = accepted, SpanningForest(given.n, given.a[accepted], given.b[accepted])
    return given.spanning  # type: ignore[no-any-return]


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
