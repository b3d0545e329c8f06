"""The weighted least-squares fit to the kept rows, and how far each row lies from the others."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.lazy import Array
from ..groups import Group, Real, Vector
from ..solution import solve
from .network import Network
from .solvers import Iterated, Variances, best_solver

_ROUGH = 1e-3  # the share of its first misfit that a fit may keep, where it only chooses rows
_MOST_REFINEMENTS = 8  # Each gains two digits at the least, and usually over ten.
_SETTLED = 1e-9  # of the largest residual


@dataclass(frozen=True)
class Fit:
    """The kept rows connect the network. With a period, `d` has had whole turns taken off."""

    network: Network
    kept: Array
    d: Array
    values: Array  # per element
    residuals: Array  # Moved along with the values, since those may be too large to show them.

    @classmethod
    def along_a_tree(cls, network: Network, kept: Array, d: Array) -> "Fit":
        """Values that the first of the kept rows give. They are summed exactly."""
        sizes = np.abs(d[kept & d.any(axis=1)]).max(axis=1)
        group, claims = in_a_group(d[kept], float(np.median(sizes)) if len(sizes) else 1)
        values = solve(network.n, network.a[kept], network.b[kept], claims, group).values
        values = values.reshape(network.n, network.width)
        return cls(network, kept, d, values, d - (values[network.b] - values[network.a]))

    def roughly_fitted(self) -> "Fit":
        return self._moved_by(Iterated(self.network, self.kept, _ROUGH).shifts(self.residuals))

    def fitted(self, order: Array | None) -> tuple["Fit", Variances]:
        """To the precision of floats, by a factor if there is an order of elimination."""
        network, kept = self.network, self.kept
        solver = best_solver(network, kept, order)
        fit = Fit.along_a_tree(network, kept, self.d)
        for _ in range(_MOST_REFINEMENTS):
            shifts = solver.shifts(fit.residuals)
            fit = fit._moved_by(shifts)
            if np.abs(shifts).max() <= _SETTLED * np.abs(fit.residuals[kept]).max(initial=0):
                break
        variances, bridges = solver.variances(), network.bridges(kept).rows
        # The others imply nothing for a bridge, which scores 0 with any variance. An ordinary one
        # keeps it testable in later rounds, where it may no longer be a bridge.
        variances.of_others[bridges] = network.variances[bridges]
        return fit, variances

    def with_nearest_turns(self) -> "Fit":
        """With each `d` moved by whole periods to the one nearest to the values."""
        turns = self.network.nearest_turns(self.residuals)
        return replace(self, d=self.d - turns, residuals=self.residuals - turns)

    def scores(self, variances: Variances) -> Array:
        """Each row's distance from what the other kept rows imply, over that distance's deviation.

        This is Baarda's statistic for a row of variance 1, in the units of `d`. It is the same
        whether or not the row itself is kept.
        """
        own = self.network.variances
        both = own + variances.of_others
        # The fit has yielded to a kept row, which leaves only the share own / both of the distance.
        lengths = np.hypot.reduce(np.abs(self.residuals), axis=1)
        distances = lengths * np.where(self.kept, both / own, 1)
        return np.where(self.network.is_checked, distances / np.sqrt(both), 0)

    def chi_square(self) -> float:
        """Of the kept rows, in the units of `d` squared."""
        squares = np.square(self.residuals[self.kept]).sum(axis=1)
        return float((squares / self.network.variances[self.kept]).sum())

    def degrees_of_freedom(self) -> int:
        measured = np.count_nonzero(self.kept & ~self.network.is_diagonal)
        return int((measured - (self.network.n - 1)) * self.network.width)

    def _moved_by(self, shifts: Array) -> "Fit":
        residuals = self.residuals - (shifts[self.network.b] - shifts[self.network.a])
        return replace(self, values=self.values + shifts, residuals=residuals)


def in_a_group(d: Array, tolerance: float) -> tuple[Group, Array]:
    """A group for these coordinates, and `d` as it takes them."""
    return (Real(tolerance), d[:, 0]) if d.shape[1] == 1 else (Vector(d.shape[1], tolerance), d)
