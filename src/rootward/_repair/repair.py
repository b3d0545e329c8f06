"""The fewest or lightest statements to drop so that the rest agree, with the evidence."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, SupportsIndex

from .._base.errors import checked_row
from .._base.lazy import Array, np
from .._base.pickles import Stored, loading, state_of
from .._base.threads import cached_property
from .._forest.explanations import Step
from .._tables.result_table import ResultTable
from ..groups import storage_of
from .repairing import RepairCore
from .statements import Statements


class Repair(Stored):
    """What `Solution.repair()` found. Rows are in input order; those not `wrong` are *kept*.

    A wrong row's *rivals* are the kept rows that could be at fault in its place: see `rivals`.

    The other results are made when first read. Each is yours: changing it changes no other.

    Attributes
    ----------
    wrong : ndarray of int64
        The rows to drop, ascending. Of rows that lie on just the same loops it holds the lightest,
        and among equals the latest.

    Notes
    -----
    A table may have up to 5·10⁸ rows. The same input gives the same repair on every run.

    Examples
    --------
    >>> from rootward import solve
    >>> repair = solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).repair()
    >>> repair.wrong.tolist(), repair.corrections.tolist(), repair.cost, repair.at_least
    ([0], [5], 1, 1)
    """

    __module__ = "rootward"

    def __init__(self, core: RepairCore) -> None:
        self.__core__ = core
        self.wrong: Array = core.wrong.copy()

    def __repr__(self) -> str:
        return f"<Repair: {self.__core__.summary()}>"

    def _repr_html_(self) -> str:
        return self.__core__.html()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.export(), derived=["wrong", *vars(Repair)])

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            given = Statements.restored(state, storage_of(state["group"]))
            Repair.__init__(self, RepairCore(given, state.get("weights"), state))

    @cached_property
    def kept(self) -> Array:
        """Per statement, whether it is kept."""
        return self.__core__.kept.copy()

    @cached_property
    def cost(self) -> float:
        """The total weight of `wrong`. With no weights it is their number, as an integer.

        It is never more than that of the solution's `conflicts`, or than leaving every value at the
        identity would cost.
        """
        return self.__core__.cost

    @cached_property
    def keys(self) -> list[Hashable] | None:
        """From `solve_keyed`, the keys in order of first appearance; otherwise None."""
        return self.__core__.given.key_list()

    @cached_property
    def labels(self) -> Array:
        """Each element's set, numbered by lowest element."""
        return self.__core__.given.labels.copy()

    @cached_property
    def values(self) -> Array:
        """Values that every kept row agrees with, and the identity at each set's lowest element.

        With a tolerance they are the weighted least-squares fit, moved only where a row would
        disagree. Raises `OverflowError` if that leaves the range of floats.
        """
        return self.__core__.values()

    @cached_property
    def exact_values(self) -> Array:
        """`values` before they are rounded to floats: with a tolerance, an array of fractions.

        Use them where floats are too coarse to show the tolerance.

        Examples
        --------
        >>> from rootward import Real, solve
        >>> clocks = solve(2, [0, 0], [1, 1], [10**18 + 1, 10**18 + 5], Real(3)).repair()
        >>> int(clocks.values[1]), round(clocks.exact_values[1])
        (1000000000000000000, 1000000000000000003)
        """
        return self.__core__.exact_values()

    @cached_property
    def corrected(self) -> Array:
        """Per statement, the `d` that `values` imply."""
        return self.__core__.implied(slice(None))

    @cached_property
    def corrections(self) -> Array:
        """`corrected[wrong]`, without making a value for every other row."""
        return self.__core__.implied(self.__core__.wrong)

    @cached_property
    def witnesses(self) -> list[list[int]]:
        """Loops that cannot be true: each a wrong row, then a chain from its `a` to its `b`.

        With no weights, no two share a row. In a group with an `equal` of its own there are none.
        """
        return [loop[:] for loop in self.__core__.certificate.loops]

    @cached_property
    def shares(self) -> Array:
        """Per witness, a share of weight. Those through a row never exceed the row's weight.

        With no weights, each is the integer 1.

        Examples
        --------
        >>> from rootward import solve
        >>> repair = solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).repair([3, 2, 2])
        >>> repair.witnesses, repair.shares.tolist(), repair.at_least
        ([[0, 1], [0, 2]], [2.0, 1.0], 3.0)
        """
        is_weighted = self.__core__.problem.weights is not None
        return np.array(self.__core__.certificate.shares, np.float64 if is_weighted else np.int64)

    @property
    def at_least(self) -> float:
        """The sum of `shares`. No repair costs less. With no weights it is an integer."""
        return self.__core__.at_least

    @cached_property
    def unchecked(self) -> Array:
        """The rows that lie on no loop, ascending. Nothing confirms or refutes them."""
        return self.__core__.rivals.unchecked.copy()

    @cached_property
    def by_row(self) -> ResultTable:
        """A table of `row`, `a`, `b`, `d`, `corrected` and `status`, in the input's order.

        The status is "wrong"; "rival" for a kept row that could be at fault instead; "unchecked"
        for one on no loop; and otherwise "confirmed". Arrow has no fractions, so they are
        exported as floats, and other values that it has no type for as text.

        Examples
        --------
        >>> import pyarrow
        >>> from rootward import solve_keyed
        >>> repair = solve_keyed(["p", "p", "q"], ["q", "q", "r"], [1, 2, 5]).repair()
        >>> pyarrow.table(repair.by_row)["status"].to_pylist()
        ['rival', 'wrong', 'unchecked']
        """
        return self.__core__.by_row()

    @cached_property
    def by_key(self) -> ResultTable:
        """A table of `key`, `set` and `value`, with a row for each element.

        Examples
        --------
        >>> import pyarrow
        >>> from rootward import solve_keyed
        >>> pyarrow.table(solve_keyed(["p"], ["q"], [7]).repair().by_key).to_pydict()
        {'key': ['p', 'q'], 'set': [0, 0], 'value': [0, 7]}
        """
        return self.__core__.by_key()

    def explain(self, i: SupportsIndex) -> list[Step]:
        """Find a shortest chain of kept statements, other than `i`, from its `a` to its `b`.

        Under a tolerance, the shortest may leave a wrong row room. It is then a longer chain that
        contradicts the row, if there is one.

        The first call takes linear time; later ones search outwards from both ends until they meet.

        Parameters
        ----------
        i : int
            A row.

        Returns
        -------
        list of Step

        Raises
        ------
        Unrelated
            If there is no chain.
        IndexError
            If there is no such row.

        Examples
        --------
        >>> from rootward import solve
        >>> solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).repair().explain(0)
        [Step(row=1, a=0, b=1, d=5)]
        """
        row, a, _ = self.__core__.given.statement(i)
        return self.__core__.given.steps(a, self.__core__.chain(row))

    def rivals(self, i: SupportsIndex) -> Array:
        """List the kept rows that could be at fault in place of a wrong one.

        Either every chain of kept rows between the wrong row's ends passes through them, or they
        won a tied vote: moving one element, or all that lies beyond a pair that was measured
        several times, would break them and satisfy wrong rows that weigh as much.

        Under a tolerance, so is any row without which the wrong one could hold. If the repair is
        proved, its wrong rows and their rivals include every row of every repair that costs as
        little. That search is bounded, and may miss some along loops of thousands of rows.

        The first call takes near-linear time; later ones cost their number.

        Parameters
        ----------
        i : int
            A row.

        Returns
        -------
        ndarray of int64
            Ascending. It is empty for a kept row.

        Raises
        ------
        IndexError
            If there is no such row.

        Examples
        --------
        >>> from rootward import solve
        >>> solve(3, [0, 1, 0], [1, 2, 2], [5, 5, 11]).repair().rivals(2).tolist()
        [0, 1]
        """
        return self.__core__.rivals.of(checked_row(i, len(self.__core__.kept), "statement"))


def chain_rows(repair: Repair, row: int) -> list[int]:
    """List the rows of `repair.explain(row)`, without making a `Step` of each."""
    return repair.__core__.chain(row)


def tied_rows(repair: Repair) -> Array:
    """List the wrong rows that have a rival, and all their rivals, ascending, in one pass."""
    return repair.__core__.tied_rows()
