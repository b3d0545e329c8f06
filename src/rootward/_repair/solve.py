"""All statements at once: verdicts, values, residuals, and the way to their repair."""

from __future__ import annotations

from collections.abc import Hashable
from math import gcd
from operator import index
from typing import Any, SupportsIndex, overload

from .._base.errors import Verdict, brief
from .._base.lazy import Array, np
from .._base.pickles import Stored, loading, state_of
from .._base.protocols import Column, ColumnNames, Table
from .._base.threads import cached_property
from .._forest.explanations import Step
from .._graphs.forests import RootedForest
from ..groups import INT, Group, Int, Vector, is_plain, storage_of
from .few_statements import FewStatements, few_statements
from .repair import Repair
from .repairing import RepairCore
from .statements import Statements


def solve(
    n: SupportsIndex,
    a: Column,
    b: Column,
    d: Column,
    group: Group = INT,
    *,
    order: Column | None = None,
) -> Solution:
    """Judge the statements `value[b] = value[a] + d` all at once, in near-linear time.

    Parameters
    ----------
    n : int
        The elements are `0..n-1`.
    a, b : column of int
    d : column
        Values of the group. For `Vector`, also a table with a column for each coordinate.
    group : Group
        What `d` is: `Int()` by default, or `Mod`, `Xor`, `Vector`, `Real`, `Ratio` or your own.
    order : column of int, optional
        Every row's number once, the most trusted first, such as `numpy.argsort(-confidence)`. By
        default the rows are taken as given.

    Returns
    -------
    Solution
        The verdicts and the values. Its `repair()` finds the wrong statements.

    Raises
    ------
    IndexError, TypeError, ValueError
        If an element is out of range, or a value is missing or not of the group. The message names
        the row.

    Examples
    --------
    >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11]).conflicts.tolist()
    [2]
    >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11], order=[2, 0, 1]).conflicts.tolist()
    [1]
    """
    n, storage = index(n), storage_of(group)
    few = few_statements(n, a, b, d, storage) if order is None else None
    return Solution(few or Statements.judged(n, a, b, d, storage, order))


@overload
def solve_keyed(
    a: Column,
    b: Column,
    d: Column,
    group: Group = INT,
    *,
    order: Column | None = None,
    data: None = None,
) -> Solution: ...
@overload
def solve_keyed(
    a: ColumnNames,
    b: ColumnNames,
    d: ColumnNames,
    group: Group = INT,
    *,
    order: Column | None = None,
    data: Table,
) -> Solution: ...
def solve_keyed(
    a: Any, b: Any, d: Any, group: Group = INT, *, order: Any = None, data: Any = None
) -> Solution:
    """Judge the statements `value[b] = value[a] + d` about hashable keys, all at once.

    Parameters
    ----------
    a, b : column of keys
        With `data`, a column's name, or a list of names for a composite key.
    d : column
        Values of the group. For `Vector`, also a table with a column for each coordinate. With
        `data`, a name or a list of names.
    group : Group
        What `d` is: `Int()` by default, or `Mod`, `Xor`, `Vector`, `Real`, `Ratio` or your own.
    order : column of int, optional
        Every row's number once, the most trusted first, as in `solve`. It is never a name.
    data : table, optional
        The table that `a`, `b` and `d` name columns of, as in `components`. It is read a batch at
        a time, and only the keys, `d` and two numbers a row are kept.

    Returns
    -------
    Solution
        The verdicts and the values. Its `repair()` finds the wrong statements.

    Raises
    ------
    TypeError, ValueError
        If a key or a value is missing, or a value is not of the group. The message names the row.
    KeyError
        If `data` has no such column.

    Examples
    --------
    >>> rises = {"from": ["p", "q"], "to": ["q", "r"], "rise": [5, 2]}
    >>> solve_keyed("from", "to", "rise", data=rises).values.tolist()
    [0, 5, 7]
    """
    storage = storage_of(group)
    few = few_statements(None, a, b, d, storage) if order is None and data is None else None
    return Solution(few or Statements.judged_by_key(data, a, b, d, storage, order))


class Solution(Stored):
    """What `solve` found. Rows are in input order, whatever `order` was.

    A conflict marks where a contradiction was noticed, which is often not the wrong statement: see
    `repair()`.

    Notes
    -----
    Each result is made when first read, in linear time, and is yours: changing it changes no other.
    Results are NumPy arrays. Integers are int64 when all fit, and otherwise objects. With a
    tolerance, values are float64.

    Examples
    --------
    >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11])
    <Solution: 3 statements, 1 conflicts, 3 elements, 1 sets>
    """

    __module__ = "rootward"

    def __init__(self, statements: Statements | FewStatements) -> None:
        self.__core__ = _SolutionCore(statements)

    def __repr__(self) -> str:
        given = self.__core__.given
        return (
            f"<Solution: {len(given.a)} statements, {len(_conflicts(given))} conflicts, "
            f"{given.n} elements, {len(_consistent(given))} sets>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.given.export(), derived=vars(Solution))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            Solution.__init__(self, Statements.restored(state, storage_of(state["group"])))

    @cached_property
    def verdicts(self) -> Array:
        """Each statement's `Verdict`, as uint8."""
        return self.__core__.judged.verdicts.copy()

    @cached_property
    def labels(self) -> Array:
        """Each element's set, numbered by lowest element."""
        return self.__core__.given.labels.copy()

    @cached_property
    def values(self) -> Array:
        """One solution, with the identity at each set's lowest element."""
        return self.__core__.given.storage.array(self.__core__.given.values)

    @cached_property
    def keys(self) -> list[Hashable] | None:
        """From `solve_keyed`, the keys in order of first appearance; otherwise None."""
        return self.__core__.given.key_list()

    @cached_property
    def elements(self) -> Array:
        """Per statement, the numbers of its two elements: the places of its keys in `keys`.

        Examples
        --------
        >>> solve_keyed(["x", "y"], ["y", "z"], [1, 1]).elements.tolist()
        [[0, 1], [1, 2]]
        """
        return np.stack([self.__core__.given.a, self.__core__.given.b], axis=1).astype(np.int64)

    @cached_property
    def conflicts(self) -> Array:
        """The rows of the conflicts, ascending."""
        return _conflicts(self.__core__.judged)

    @cached_property
    def residuals(self) -> Array:
        """Per statement, claimed minus implied: `combine(invert(implied), claimed)`."""
        return self.__core__.given.storage.array(self.__core__.given.residuals)

    @cached_property
    def consistent(self) -> Array:
        """Per set, whether it has no conflict."""
        return _consistent(self.__core__.given)

    @cached_property
    def residual_rank(self) -> Array:
        """Per set, in how many independent directions its loops fail to close.

        That is the exact rank of its residuals. Where each `d` is the step of a bond between the
        cells of a crystal, it is 0 for a molecule, 1 for a chain, 2 for a sheet and 3 for a
        framework. It is a `TypeError` unless the group is `Int`, or `Vector` with no tolerance.

        Examples
        --------
        >>> solve(1, [0, 0], [0, 0], [(1, 0, 0), (0, 1, 0)], Vector(3)).residual_rank.tolist()
        [2]
        """
        given = self.__core__.given
        group = given.storage.group
        if not (isinstance(group, Int | Vector) and is_plain(group)) or given.storage.tolerance:
            raise TypeError(
                f"residual_rank needs Int or Vector, with no tolerance, not {brief(group)}"
            )
        ranks = (~_consistent(given)).astype("int64")
        if isinstance(group, Vector):
            rows = _conflicts(given)
            labels = given.labels[given.a[rows]].tolist()
            residuals = map(tuple, given.storage.array(given.residuals)[rows].tolist())
            bases: dict[int, list[list[int]]] = {label: [] for label in labels}
            for label, residual in set(zip(labels, residuals, strict=True)):
                _extend_basis(bases[label], list(residual))
            ranks[list(bases)] = [len(basis) for basis in bases.values()]
        return ranks

    def explain(self, i: SupportsIndex) -> list[Step]:
        """List the accepted statements that chain a statement's `a` to its `b`.

        The first call takes near-linear time; later ones cost the chain's length.

        Parameters
        ----------
        i : int
            A row.

        Returns
        -------
        list of Step

        Raises
        ------
        IndexError
            If there is no such row.

        Examples
        --------
        >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11]).explain(2)
        [Step(row=0, a=0, b=1, d=5), Step(row=1, a=1, b=2, d=5)]
        """
        given = self.__core__.given
        _, a, b = given.statement(i)
        return given.steps(a, self.__core__.accepted.path(a, b))

    def repair(self, weights: Column | None = None) -> Repair:
        """Find the fewest or lightest statements to drop, as far as a near-linear search can.

        With a tolerance, that is each statement's own error, and the values are a fit.

        Parameters
        ----------
        weights : column of positive, finite numbers, optional
            What dropping each statement costs. Under a tolerance they weight the fit too.

        Returns
        -------
        Repair

        Raises
        ------
        TypeError, ValueError
            If a weight is missing, or no positive, finite number. The error names its row.

        Examples
        --------
        >>> readings = solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5])
        >>> readings.repair()
        <Repair: 1 of 3 statements wrong, proved the smallest>
        >>> readings.repair([10, 1, 2.5])
        <Repair: 2 of 3 statements wrong, weighing 3.5, proved the lightest>
        """
        core = self.__core__
        return Repair(
            core.unweighted_repair if weights is None else RepairCore(core.given, weights)
        )

    def suspects(self) -> list[tuple[int, int]]:
        """Score the wrong rows of `repair()` and their rivals.

        Returns
        -------
        list of (int, int)
            `(row, score)`, highest first and then by row. A wrong row with no rival scores 2. A
            wrong row with rivals, and each rival, scores 1.

        Examples
        --------
        >>> solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).suspects()
        [(0, 2)]
        """
        return self.__core__.unweighted_repair.suspects()


class _SolutionCore:
    """The statements, and what is worked out from them on demand, once."""

    def __init__(self, judged: Statements | FewStatements) -> None:
        self.judged = judged

    @cached_property
    def given(self) -> Statements:
        return self.judged if isinstance(self.judged, Statements) else self.judged.finished()

    @cached_property
    def unweighted_repair(self) -> RepairCore:
        return RepairCore(self.given, None)

    @cached_property
    def accepted(self) -> RootedForest:
        given = self.given
        return RootedForest(given.n, given.a, given.b, np.flatnonzero(~given.closes_loop))


def _conflicts(given: Statements | FewStatements) -> Array:
    """List the rows of the conflicts."""
    rows: Array = (given.verdicts == Verdict.CONFLICT.value).nonzero()[0]
    return rows


def _consistent(given: Statements) -> Array:
    """Flag the sets that have no conflict."""
    consistent = np.ones(given.labels.max(initial=-1) + 1, np.bool_)
    consistent[given.labels[given.a[_conflicts(given)]]] = False
    return consistent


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
