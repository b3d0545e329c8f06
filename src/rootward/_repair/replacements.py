"""Under a tolerance, finds the kept rows that could be dropped in place of wrong ones.

With exact values, a row can replace a wrong one only if it is a bridge. Under a tolerance some
loops have room for the wrong row, so it is enough to lie on all those that have none: a *swap*.

In an *exchange*, several wrong rows are replaced together, at no greater cost. The certificate
narrows the search for those. If it is a proof, then each repair of the least cost drops exactly one
row of every witness, and only rows whose weight the shares use up (complementary slackness). So a
wrong row is admitted, a row of the chain that refuses it is dropped, the wrong rows of that one's
witnesses must be admitted in turn, and so on. This meets every row of every least repair, so it
does not matter which of them the heuristic search came upon.

A swap counts even if it drops a heavier row, as a bridge does. Such a row is in no least repair,
so with weights the swaps are sought again after each exchange.

The work is bounded. A row that uses up its share keeps the rivals that were found by then.
"""

from collections import defaultdict
from dataclasses import replace

from .._base.lazy import Array, np
from .._graphs.rivals import AS_HEAVY, Votes
from . import Slack
from .certificate import Certificate
from .fitting import fair_share
from .problem import Assignment, misfits

# The arcs that the searches may look at: for any table, which is a fifth of a second at worst, and
# for each of its rows, which is twice what the certificate's searches by slack get.
_ARCS_ANYWAY, _ARCS_PER_ROW = 2**21, 16
_ARCS_PER_CALL = 32  # what the Python around a search costs
# The most rows in one exchange, which keeps the recursion well within Python's limit; and the most
# wrong rows in a set whose swaps are all sought again.
_MOST_ROWS = 32
_LARGEST_MISFIT = 2.0**30  # Shifts of this size still resolve a millionth of the tolerance.


class Replacements:
    """The search. At every step of it, the rows that are flagged in `kept` hold."""

    def __init__(self, found: Assignment, certificate: Certificate, bridges: Array) -> None:
        self.found, self.certificate = (found := found.copy()), certificate
        self.kept, self.weights = found.kept, found.problem.weights
        self.slack, self.arcs_left = found.slack(np.ones_like(found.kept)), 0
        self.rivals = defaultdict[int, set[int]](set)
        self.wrong_in_set = defaultdict[int, list[int]](list)
        for row in np.flatnonzero(~self.kept).tolist():
            self.wrong_in_set[found.problem.row_sets[row]].append(row)
        self.witnesses_through = defaultdict[int, list[list[int]]](list)
        # Per row, the shares through it. A witness that floats cannot resolve takes no part.
        carried, misfit = np.zeros(len(self.kept)), misfits(found.errors())
        for loop, share in zip(certificate.loops, certificate.shares, strict=True):
            carried[loop[1:]] += share if misfit[loop[0]] <= _LARGEST_MISFIT else 0
            for row in loop[1:]:
                self.witnesses_through[row].append(loop)
        self.may_go = carried >= AS_HEAVY * (1 if self.weights is None else self.weights)
        # The bridges are rivals already. With no weights, no exchange of several rows drops one.
        self.is_bridge = np.isin(np.arange(len(self.kept)), bridges)
        self.may_go[bridges] &= self.weights is not None

    def votes(self) -> Votes:
        """Find each wrong row's rivals, other than bridges, as a move with that row's number."""
        budget = _ARCS_ANYWAY + _ARCS_PER_ROW * len(self.kept)
        rows, witnessed = np.flatnonzero(~self.kept), {x[0] for x in self.certificate.loops}
        # A row on no witness cannot replace one that has a witness. Most wrong rows are refuted
        # by such rows alone, which settles them in one search.
        stays = self.kept.copy()
        stays[list(self.witnesses_through)] = False
        staying = replace(self.found, kept=stays).slack(stays)
        for done, row in enumerate(rows.tolist()):
            self.arcs_left = share = fair_share(budget, len(rows) - done)
            if row not in witnessed or self._refutation(staying, row) is None:
                self.rivals[row] |= self._swaps(row)
                self._exchange(row, [row], [], set())
            budget -= share - self.arcs_left
        pairs = [(row, x) for row in sorted(self.rivals) for x in self.rivals[row] if self.kept[x]]
        wrong, kept = np.array(pairs, np.int64).reshape(-1, 2).T
        return Votes(wrong, wrong, kept, wrong)

    def _swaps(self, row: int) -> set[int]:
        """Find the rows, other than bridges, on every chain that refutes a dropped one."""
        chain, swaps = self._refutation(self.slack, row), set()
        candidates = {x for x in chain or () if not self.is_bridge[x]}
        while candidates and self.arcs_left > 0:
            self.kept[candidate := candidates.pop()] = False
            if (chain := self._refutation(self.slack, row)) is not None:
                candidates.intersection_update(chain)
            elif self.arcs_left > 0:
                swaps.add(candidate)
            self.kept[candidate] = True
        return swaps

    def _exchange(self, wrong: int, pending: list[int], gone: list[int], barred: set[int]) -> None:
        """Admit the `pending` rows in every way that drops no `barred` one, beside those `gone`."""
        if not pending:
            self.rivals[wrong].update(gone)
            if self.weights is not None:
                others = self.wrong_in_set[self.found.problem.row_sets[wrong]]
                for row in gone + (others if len(others) <= _MOST_ROWS else []):
                    self.rivals[wrong if row in gone else row] |= self._swaps(row)
        elif self._admit(pending[0], self.arcs_left):
            self._exchange(wrong, pending[1:], gone, barred)
            self.kept[pending[0]] = False
        elif len(gone) < _MOST_ROWS:
            for row in self.slack.obstacle or ():
                if self.arcs_left > 0 and self.may_go[row] and row not in barred:
                    loops, self.kept[row] = self.witnesses_through[row], False
                    more = {x[0] for x in loops if not self.kept[x[0]]}.difference(pending)
                    self._exchange(wrong, [*pending, *more], [*gone, row], barred.union(*loops))
                    self._admit(row, 2**62)
                    self.kept[row] = True  # It held before, whatever rounding now says.
                    barred = barred | {row}  # Every exchange that drops it has been met.

    def _refutation(self, slack: Slack, row: int) -> list[int] | None:
        """Find a chain that leaves the row no room, and charge for the work."""
        chain = slack.refute(row, self.arcs_left)
        self.arcs_left -= slack.work + _ARCS_PER_CALL
        return chain

    def _admit(self, row: int, limit: int) -> bool:
        """Make the row hold and keep it, if it can, and charge for the work."""
        is_admitted = self.slack.admit(row, limit)
        self.arcs_left -= self.slack.work + _ARCS_PER_CALL
        return is_admitted
