"""One repair: the stages that choose the kept rows, and all that follows from those rows.

The start is kept if the search does worse, and no later stage raises the cost. The certificate, the
fit and the rivals are worked out when first asked for, and once. docs/design.md has a diagram.
"""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

from .._base.arrays import first_places
from .._base.errors import unrelated
from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._graphs.rivals import Rivals, Votes
from .._tables.exporting import from_array
from .._tables.result_table import Keys, ResultColumn, ResultTable, html_of
from . import Slack, stored
from .certificate import Certificate, Misclosures, certify, provable
from .exchange import exchange_rows
from .fitting import admit_rows, final_fit, refit_while_it_gains
from .problem import Assignment, Problem, misfits, read_weights
from .replacements import Replacements
from .search import cheaper_start, search_exactly, search_within_tolerance
from .shortest_chains import ShortestChains, borrowed
from .statements import Statements, taken
from .ties import settle_exactly, settle_within_tolerance, votes_in


def _repaired(problem: Problem) -> Assignment:
    """Run the stages that choose the kept rows."""
    if problem.given.verdicts.all():
        return Assignment.of(problem, problem.given)
    start = cheaper_start(problem)
    return _within_tolerance(start) if problem.has_tolerance else _exactly(start)


def _exactly(start: Assignment) -> Assignment:
    """Run the stages for values that must agree exactly."""
    found = settle_exactly(start.problem, search_exactly(start))
    # A group's own `equal` may be loose enough to mislead the search.
    return found if found.cost <= start.cost else start


def _within_tolerance(start: Assignment) -> Assignment:
    """Run the stages for values that may each be off by the tolerance."""
    found = None
    with suppress(OverflowError):  # The search's forest may take a value beyond floats.
        found = admit_rows(search_within_tolerance(start))
    if found is None or start.cost < found.cost:
        found = admit_rows(start)
    return settle_within_tolerance(exchange_rows(refit_while_it_gains(found)))


class RepairCore:
    """What a `Repair` holds.

    A repair keeps the rivals that it was first stored with. So `counts_votes` is false for one of
    pickle format 1, and `seeks_replacements` for any before format 3.
    """

    counts_votes = seeks_replacements = True

    def __init__(
        self, given: Statements, weights: Any, state: dict[str, Any] | None = None
    ) -> None:
        """Repair the statements, or restore a pickle's `state`. `weights` is the user's column."""
        self.given = given
        checked = None if weights is None else read_weights(weights, len(given.a))
        self.problem = Problem(given, checked)
        if state is not None:
            self.counts_votes = state["format"] > 1 and state["counts_votes"]
            self.seeks_replacements = state.get("seeks_replacements", False)
            if "wrong" in state:
                self._found = stored.restored(self.problem, state)
        self.kept = np.ones(len(given.a), np.bool_) if given.verdicts.all() else self._found.kept
        self.wrong = np.flatnonzero(~self.kept)
        self._idle_slacks: list[Slack] = []

    def export(self) -> dict[str, Any]:
        """Give the fields of the pickle."""
        weights = self.problem.weights
        return {
            **self.given.export(),
            **stored.export(self._found),
            "weights": None if weights is None else weights.tolist(),
            "counts_votes": self.counts_votes,
            "seeks_replacements": self.seeks_replacements,
        }

    @cached_property
    def certificate(self) -> Certificate:
        return certify(self._found, ~self.kept) if len(self.wrong) else Certificate([], [], [])

    @cached_property
    def cost(self) -> float:
        return self.problem.cost(self.kept)

    @cached_property
    def at_least(self) -> float:
        if not self.certificate.unproved:
            return self.cost  # The sum of the shares, but for their rounding down.
        shares = self.certificate.shares
        return len(shares) if self.problem.weights is None else math.fsum(shares)

    def values(self) -> Array:
        """Make the array of `Repair.values`."""
        base = self._fitted.base
        values = base.storage.array(base.values)
        if not self.problem.has_tolerance:
            return values
        return self.problem.model.shifted(values, self._anchored_shifts())

    def exact_values(self) -> Array:
        """Make the array of `Repair.exact_values`."""
        if not self.problem.has_tolerance:
            return self.values()
        base, storage = self._fitted.base, self.given.storage
        exact = np.array(list(map(storage.exact, storage.unpack(base.values))), object)
        exact = exact.reshape(base.n, *np.shape(storage.exact(storage.identity)))
        return self.problem.model.shifted_exactly(exact, self._anchored_shifts())

    def implied(self, rows: Array | slice) -> Array:
        """Work out the `d` that the values give these rows."""
        base, shifts = self._fitted.base, self._fitted.shifts
        implied = base.implied(rows)
        if not self.problem.has_tolerance:
            return implied
        return self.problem.model.shifted(implied, shifts[base.b[rows]] - shifts[base.a[rows]])

    def chain(self, row: int) -> list[int]:
        """Find the kept rows that `Repair.explain` shows, in order from the row's `a`."""
        a, b = int(self.given.a[row]), int(self.given.b[row])
        chain = self._chains.between(a, b, row)
        if chain is None:
            raise unrelated(*self.given.names([a, b]))
        rows = [step if step >= 0 else ~step for step in chain]
        may_have_room = self.problem.has_tolerance and not self.kept[row]
        if may_have_room and not self._misclosures.contradicts(row, chain):
            with borrowed(self._idle_slacks, lambda: self._provable.slack(self.kept)) as slack:
                rows = slack.refute(row) or rows
        return rows

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.given.n, self.given.a, self.given.b, self.kept, self._votes)

    def worst_first(self) -> Array:
        """Sort the wrong rows: the heaviest first, and then, with a tolerance, the furthest off."""
        rows, weights = self.wrong, self.problem.weights
        if self.problem.has_tolerance and len(rows):
            rows = rows[(-misfits(self._fitted.errors()[rows])).argsort(kind="stable")]
        return rows if weights is None else rows[(-weights[rows]).argsort(kind="stable")]

    def tied_rows(self) -> Array:
        """List the wrong rows that have a rival, and all their rivals, ascending."""
        return self.rivals.tied_rows() if len(self.wrong) else self.wrong.copy()

    def suspects(self) -> list[tuple[int, int]]:
        """Score the rows as `Solution.suspects` says."""
        certain = np.setdiff1d(self.wrong, tied := self.tied_rows(), assume_unique=True)
        return [(row, 2) for row in certain.tolist()] + [(row, 1) for row in tied.tolist()]

    def summary(self) -> str:
        """Say in one line what was dropped, and whether that is proved the least."""
        found = f"{len(self.wrong)} of {len(self.kept)} statements wrong"
        best, bound = "smallest", f"{self.at_least}"
        if self.problem.weights is not None:
            found += f", weighing {self.cost:.6g}"
            best, bound = "lightest", f"a weight of {self.at_least:.6g}"
        if not self.certificate.unproved:
            return f"{found}, proved the {best}"
        if not self.certificate.loops:
            return found
        return f"{found}, not proved the {best}: {bound} must go"

    def by_row(self) -> ResultTable:
        given = self.given
        return ResultTable(
            {
                "row": np.arange(len(given.a)),
                "a": self._keys(given.a),
                "b": self._keys(given.b),
                "d": _exportable(given.storage.array(given.d)),
                "corrected": _exportable(self.implied(slice(None))),
                "status": self.rivals.statuses(),
            }
        )

    def by_key(self) -> ResultTable:
        keys, values = self._keys(np.arange(self.given.n)), _exportable(self.values())
        return ResultTable({"key": keys, "set": self.given.labels, "value": values})

    def html(self) -> str:
        """Render the summary over the first of the wrong rows."""
        given, weights, rows = self.given, self.problem.weights, self.worst_first()
        columns: dict[str, ResultColumn] = {
            "row": rows,
            "a": self._keys(given.a[rows]),
            "b": self._keys(given.b[rows]),
            "d": given.storage.array(taken(given.d, rows)),
            "corrected": self.implied(rows),
        }
        if weights is not None:
            columns["weight"] = weights[rows]
        return html_of(ResultTable(columns), f"Repair: {self.summary()}", np.arange(len(rows)))

    def _keys(self, elements: Array) -> ResultColumn:
        """Make a column of these elements, as their keys if they have any."""
        known = self.given.keys
        return elements if known is None else Keys(known, elements)

    @cached_property
    def _found(self) -> Assignment:
        return _repaired(self.problem)

    @cached_property
    def _fitted(self) -> Assignment:
        return final_fit(self._found) if self.problem.has_tolerance else self._found

    @cached_property
    def _provable(self) -> Assignment:
        return provable(self._found)

    @cached_property
    def _misclosures(self) -> Misclosures:
        return Misclosures(self._provable)

    def _votes(self) -> Votes:
        """Find the rivals that are no bridges: by tied votes, and as `Replacements`."""
        if not self.counts_votes:
            return Votes.none()
        found = self._found
        with suppress(OverflowError):  # The fit may lie beyond the range of floats.
            found = self._fitted
        votes = votes_in(found, self.rivals.unchecked)
        if not (self.problem.has_tolerance and self.seeks_replacements):
            return votes
        search = Replacements(self._found, self.certificate, self.rivals.bridges.rows)
        return votes.followed_by(search.votes())

    @cached_property
    def _chains(self) -> ShortestChains:
        return ShortestChains(self.given.n, self.given.a, self.given.b, self.kept)

    def _anchored_shifts(self) -> Array:
        """Take from the fit's shifts that of each set's lowest element."""
        labels, shifts = self.given.labels, self._fitted.shifts
        return np.asarray(shifts - shifts[first_places(labels)[labels]])


def _exportable(values: Array) -> Array:
    """Convert values that Arrow has no type for: fractions to floats, and others to text."""
    if values.dtype != object:
        return values
    if any(isinstance(value, Fraction) for value in values.flat):
        with suppress(OverflowError, TypeError, ValueError):
            return values.astype(np.float64)
    with suppress(TypeError):
        from_array(values)
        return values
    return np.asarray(np.frompyfunc(str, 1, 1)(values))
