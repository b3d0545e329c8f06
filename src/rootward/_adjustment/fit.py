"""The weighted least-squares fit to a network's kept rows, and how far each row lies from the rest.

The fit moves its values and residuals together, by iterative refinement. Whenever numbers far
larger than the noise have passed through the residuals, the values so far are subtracted from the
user's own numbers exactly, as integers. So no offset or blunder, however large, costs digits.

Invariant: the kept rows tie every element to its ground.
"""

from .._base.lazy import Array, np
from .network import Network, merged_phases
from .normal_equations import normal_equations
from .readings import to_exact, to_floats

# How far the residuals may be off, as a share of the noise: at the end; while rows are chosen.
_FINE, _ROUGH = 1e-10, 0.02
_MOST_ROUNDED = 2.0**23  # times the noise. Floats round such a number by a billionth of the noise.
_MOST_TURNS = 1000  # A float of so many turns has lost three of its digits to them.
_MOST_PASSES = 40  # Each gains at least two digits, and usually over ten, or settles some turns.
_LEAST_NOISE = 2.0**-400  # where every number is 0: scores divide by it, and its square is a float


class Fit:
    """A fit that follows the choice of rows.

    Scores and noises are in the units of `d`, for a row of variance 1.

    Attributes
    ----------
    redundancy : per row, the share of an error that would show in its residual if it were kept
    scores : per row, its distance from what the other kept rows imply, over that distance's
        deviation. This is Baarda's statistic. It is the same whether or not the row is kept.
    squares, dof : per set, the kept rows' chi-square, and the degrees of freedom that show noise
    least : per set, the noise that `sigma` states, or else that rounding implies
    noise : per set, that which the kept rows show, but not below the least
    """

    def __init__(self, network: Network) -> None:
        self.network, self.equations = network, normal_equations(network)
        given, self.always_renews = network.given, self.equations.is_cheap
        self.shifts, self.residuals = np.zeros((network.n, network.width)), network.d.copy()
        self._origin: Array | None = None  # exact values, to which `shifts` are added
        self._known, sizes = np.zeros(self.shifts.shape), np.abs(network.d)
        if len(given.fixed):
            self._fixed = np.flatnonzero(given.place_in_fixed[network.keys] >= 0)
            self._places_in_fixed = given.place_in_fixed[network.keys[self._fixed]]
            self._known[self._fixed] = given.fixed_values.floats[self._places_in_fixed]
            ends = self._known[network.key_a], self._known[network.key_b]
            self.residuals -= ends[1] - ends[0]
            sizes += np.abs(ends[0]) + np.abs(ends[1])
        self._largest = network.maxima(sizes).max(axis=1)  # per set, of the numbers rounded so far
        self.kept = np.ones(len(network.rows), np.bool_)
        if given.period is not None:
            if self._largest.max() > _MOST_TURNS * given.period:
                self._subtract_exactly()
            self._move(merged_phases(network, self.residuals, given.period))
            self._unwrap()
        self.renew(self.kept)

    def keep(self, kept: Array) -> None:
        """Fit other rows, well enough to choose rows by.

        Variances cost most, and a change of rows is local. So unless they are cheap, the last ones
        serve, corrected by how the rows that share an element have changed.
        """
        if self.always_renews:
            return self.renew(kept)
        self.kept, self.is_stale = kept, True
        self.equations.keep(kept)
        nearby = self._variances_nearby()
        # The part from afar may be negative, and must not cancel the rest.
        self._refit(np.maximum(self._from_afar + nearby, nearby / 2), _ROUGH)

    def renew(self, kept: Array | None = None) -> None:
        """Fit to the precision of floats, with new variances."""
        if kept is not None:
            self.kept = kept
            self.equations.keep(kept)
        self.of_values, of_others = self.equations.variances()
        self.is_stale = False
        if not self.always_renews:
            # The others imply nothing for a bridge, which scores 0 with any variance. An ordinary
            # one keeps it testable in later rounds, where it may no longer be a bridge.
            is_bridge = self.kept & ~self.network.on_loops(self.kept)
            of_others[is_bridge] = self.network.variances[is_bridge]
            self._from_afar = of_others - self._variances_nearby()
        self._refit(of_others, _FINE)

    def values(self) -> tuple[Array, Array]:
        """Per element, its value as the nearest float, and what that leaves out."""
        period = self.network.given.period
        if self._origin is None:
            return within_period(self._known + self.shifts, period), np.zeros(self.shifts.shape)
        exact = self._origin + to_exact(self.shifts)
        if period is not None:
            return within_period(to_floats(exact % to_exact(period)), period), 0 * self.shifts
        values = to_floats(exact)
        return values, to_floats(exact - to_exact(values))

    def _refit(self, of_others: Array, precision: float) -> None:
        """Refine the values to `precision` times the noise, and score each row.

        `of_others` has, per row, the variance of what the other kept rows imply for it.
        """
        network, kept = self.network, self.kept
        self.redundancy = network.variances / (network.variances + of_others)
        self.dof = (network.totals(network.evidence * kept) - network.unknowns) * network.width
        self.least, weights = network.units, kept / network.variances
        if network.given.sigma is None:
            rounding = network.given.rounding_noise[network.rows] * (kept & network.is_checked)
            self.least = np.maximum(network.maxima(rounding), _LEAST_NOISE)
        for _ in range(_MOST_PASSES):
            fits = [self.equations.fit(column, precision / 10) for column in self.residuals.T]
            # What is still wrong is the last move, times the share by which a fit may be off.
            error = self._move(np.array([shifts for shifts, _ in fits]).T) * fits[0][1]
            has_turned = network.given.period is not None and self._unwrap()
            lengths = np.hypot.reduce(self.residuals, axis=1, initial=0)
            self.squares = network.totals(lengths * weights * lengths)
            shown = np.sqrt(self.squares / np.maximum(self.dof, 1))
            noise = self.noise = np.maximum(shown, self.least)
            if (self._largest > _MOST_ROUNDED * noise).any():
                self._subtract_exactly()
            elif not has_turned and (error <= precision * noise).all():
                break
        # The fit has yielded to a kept row, which leaves only its redundancy of the distance.
        distances = lengths / np.where(kept, self.redundancy, 1)
        self.scores = distances / np.sqrt(network.variances + of_others)

    def _move(self, shifts: Array) -> Array:
        """Shift the values, and return per set the most that a kept row's residual has changed."""
        changes = self.network.along_rows(shifts)
        self.shifts += shifts
        self.residuals -= changes
        moved = self.network.maxima(np.abs(changes).max(axis=1) * self.kept)
        self._largest = np.maximum(self._largest, moved)
        return moved

    def _unwrap(self) -> bool:
        """Take each row at the turn nearest to the values. True if that changes a kept one."""
        turns = self.network.nearest_turns(self.residuals)
        self.residuals -= turns
        return bool(turns[self.kept].any())

    def _subtract_exactly(self) -> None:
        """Move the shifts into the exact values, and work out the residuals anew as integers."""
        network, given = self.network, self.network.given
        if self._origin is None:
            self._d = to_exact(given.d.cells[network.rows]) * network.signs
            self._origin = np.zeros(self.shifts.shape, object)
            if len(given.fixed):
                self._origin[self._fixed] = to_exact(
                    given.fixed_values.cells[self._places_in_fixed]
                )
        self._origin += to_exact(self.shifts)
        residuals = self._d - (self._origin[network.key_b] - self._origin[network.key_a])
        if given.period is not None:
            turn = to_exact(given.period)
            residuals = (residuals + turn // 2) % turn - turn // 2
        self.shifts[:], self.residuals = 0, to_floats(residuals)
        self._largest = network.maxima(np.abs(self.residuals).max(axis=1) * self.kept)

    def _variances_nearby(self) -> Array:
        """Per row, the variance of what the others at its ends imply, were their far ends known."""
        weights = self.kept / self.network.variances
        totals, variances = self.network.at_elements(weights), np.zeros(len(weights))
        for end in self.network.a, self.network.b:
            others = totals[end] - weights
            variances += 1 / np.where(others > 0, others, np.inf)
        return variances


def within_period(values: Array, period: float | None) -> Array:
    """Wrap values into `[0, period)`, if there is a period."""
    if period is None:
        return values
    wrapped = values % period
    return np.where(wrapped == period, 0, wrapped)  # A tiny negative number rounds up to it.
