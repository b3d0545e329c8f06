"""The fewest statements to drop so that the rest agree, with the evidence."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._pickles import Stored, loading, state_of

if TYPE_CHECKING:
    from ._columns.results import Array
    from ._forest.partition import Step
    from ._repair.findings import Findings


class Repair(Stored):
    """What `Solution.repair()` found. Rows are in input order; those not `wrong` are *kept*.

    The other results are made when first read. Each is yours: changing it changes no other.

    Attributes:
        wrong: the rows to drop, ascending. Of rivals, the latest is dropped.

    >>> from rootward import solve
    >>> repair = solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).repair()
    >>> repair.wrong.tolist(), repair.corrections.tolist(), repair.at_least
    ([0], [5], 1)
    """

    def __init__(self, findings: Findings) -> None:
        self.__core__ = findings
        self.wrong: Array = findings.wrong.copy()

    def __repr__(self) -> str:
        wrong, rows, at_least = len(self.__core__.wrong), len(self.__core__.given.a), self.at_least
        proof = "proved the smallest"
        if at_least < wrong:
            proof = f"not {proof}: {at_least} must go"
        return f"<Repair: {wrong} of {rows} statements wrong, {proof}>"

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.given.export(), derived=["wrong", *vars(Repair)])

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._forest.statements import Statements
        from ._repair.findings import Findings

        with loading(self, state):
            Repair.__init__(self, Findings(Statements.restored(state)))

    @cached_property
    def values(self) -> Array:
        """Values that every kept row agrees with, and the identity at each set's lowest element.

        With a tolerance they are the least-squares fit, moved only where a row would disagree.
        """
        return self.__core__.outcome.values()

    @cached_property
    def corrected(self) -> Array:
        """Per statement, the `d` that `values` imply."""
        return self.__core__.outcome.implied(slice(None))

    @cached_property
    def corrections(self) -> Array:
        """`corrected[wrong]`, without making a value for every other row."""
        return self.__core__.outcome.implied(self.__core__.wrong)

    @cached_property
    def witnesses(self) -> list[list[int]]:
        """Loops that cannot be true and share no row: a wrong row, then a chain from `a` to `b`."""
        return [loop[:] for loop in self.__core__.witnesses]

    @property
    def at_least(self) -> int:
        """The number of `witnesses`. No repair drops fewer rows."""
        return len(self.__core__.witnesses)

    @cached_property
    def unchecked(self) -> Array:
        """The rows that lie on no loop, ascending. Nothing confirms or refutes them."""
        return self.__core__.unchecked.copy()

    def explain(self, i: SupportsIndex) -> list[Step]:
        """A shortest chain of kept statements, other than `i`, from its `a` to its `b`.

        Raises `Unrelated` if there is none. The first call takes linear time; later ones search
        outwards from both ends until they meet.
        """
        return self.__core__.shortest_chain(i)

    def rivals(self, i: SupportsIndex) -> Array:
        """For a wrong row, the kept rows that every such chain passes through, ascending.

        Any of them could be at fault instead. The first call takes near-linear time; later ones
        cost their number.
        """
        return self.__core__.rivals(i)
