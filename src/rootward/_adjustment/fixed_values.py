"""The trial of the fixed values, which may be as wrong as any row.

A suspect set is adjusted once more with no key fixed. Each fixed value is instead a precise row
from a *datum* to its key, so it is tested as rows are. The trial works on the residuals of the
first fit, where each of those rows says 0, so no large number is involved.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .._base.lazy import Array, np
from .._connected import labels_from_pairs
from .._graphs.rivals import Votes
from .._tables.known import read_pairs
from . import criterion
from .fit import within_period
from .measurements import Measurements
from .readings import plain_readings
from .results import AdjustmentCore, renumbered

# A fixed value's deviation in the trial, over that of its set's most precise row. Its variance
# is then a sixteenth of that row's, and the weights span little more than they did.
_DEVIATION = 0.25
# With more degrees of freedom, a value that costs no row is too little off to move the scale.
_FEW_LOOPS = 100


@dataclass(frozen=True)
class _TrialRows(Measurements):
    """Measurements that are told what their own residuals could not show."""

    deviations: Array
    rounding_noise: Array


class Ruling(NamedTuple):
    """What a trial has found, for the whole table."""

    is_revised: Array  # per set, whether it has a doubtful fixed value
    implied: Array  # per fixed key, the value that the rest imply; NaN unless it is doubtful
    kept: Array
    votes: Votes


def suspect_sets(first: AdjustmentCore) -> Array:
    """Flag the sets whose first adjustment bears the marks of a wrong fixed value.

    Either wrong rows have cut fixed keys apart, or crowd at one, or the noise may have absorbed it.
    """
    given, kept, sets = first.given, first.kept, first.sets
    n, count, homes = len(given.keys), len(sets.dof), given.labels[given.fixed]
    parts = labels_from_pairs(n, given.a[kept], given.b[kept])[given.fixed]
    is_cut = np.bincount(homes[np.unique(parts, return_index=True)[1]], minlength=count) > 1
    wrong_at_keys = np.bincount(np.append(given.a[~kept], given.b[~kept]), minlength=n)
    is_suspect = is_cut & (_count_wrong(given, kept) > 1)
    is_suspect[homes[wrong_at_keys[given.fixed] > 1]] = True
    is_suspect |= (~sets.passed | (given.sigma is None)) & (sets.dof <= _FEW_LOOPS)
    return np.asarray(is_suspect & (np.bincount(homes, minlength=count) > 1))


class Trial:
    """The trial of the suspect sets. Adjust its `measurements`, and pass the result to `judge`.

    `ranks` number the keys in an order that owes nothing to that of the input.
    """

    def __init__(self, first: AdjustmentCore, is_suspect: Array, ranks: Array) -> None:
        self.first, given = first, first.given
        row_sets = given.labels[given.a]
        # A wrong row that floats cannot even show stays out, lest it be kept in another's place.
        self.rows = rows = np.flatnonzero(is_suspect[row_sets] & (first.kept | ~given.is_coarse))
        places = np.lexsort((ranks[given.fixed], given.labels[given.fixed]))
        self.places = places[is_suspect[given.labels[given.fixed[places]]]]  # in `given.fixed`
        keys = given.fixed[self.places]
        self.homes = given.labels[keys]  # their sets, ascending

        # The fixed values' rows come first, and are the most precise, so a row in series with one
        # goes in its place.
        a = np.append(len(ranks) + self.homes, ranks[given.a[rows]])
        pairs, _ = read_pairs(None, a, ranks[np.append(keys, given.b[rows])], read=tuple)
        d = np.vstack([np.zeros((len(keys), first.width)), first.estimates.residuals[rows]])
        least = np.full(len(is_suspect), np.inf)
        np.minimum.at(least, row_sets, given.deviations)
        deviations = np.append(_DEVIATION * least[self.homes], given.deviations[rows])
        rounding = given.rounding_noise[rows] if given.sigma is None else np.zeros(len(rows))
        self.measurements = _TrialRows(
            *(pairs.keys, pairs.a, pairs.b, plain_readings(d)),
            is_vector=True,
            sigma=None if given.sigma is None else deviations,
            fixed=keys[:0],
            fixed_values=plain_readings(d[:0]),
            period=given.period,
            deviations=deviations,
            rounding_noise=_DEVIATION * np.append(np.zeros(len(keys)), rounding),
        )

    def judge(self, second: AdjustmentCore) -> Ruling | None:
        """Find the doubtful fixed values, given the trial's adjustment. None if there are none."""
        first, given, count, homes = self.first, self.first.given, len(self.places), self.homes
        misfits = second.estimates.residuals[:count]  # each given value, less what the rest imply
        # The noise that the errors go by, so that a value must fail in every plausible account.
        noises = second.sets.noise[second.given.labels[second.given.a[:count]]]
        limits = criterion.critical_score(first.width, criterion.LEVEL) * noises
        limits *= second.given.deviations[:count] / np.sqrt(second.estimates.redundancy[:count])
        holds = second.kept[:count]
        fails = ~holds & (_lengths(misfits) > limits)

        # Blaming the values must save more rows than it costs values, or explain away the noise.
        kept = first.kept.copy()
        kept[self.rows] = second.kept[count:]
        saved = (_count_wrong(given, first.kept) - _count_wrong(given, kept))[homes]
        gains = first.sets.noise[homes] / np.where(fails, noises, 1)  # Others may be infinite.
        is_as_noisy = criterion.passes_global_test(gains, first.sets.dof[homes])
        fails &= (saved > np.bincount(homes, fails)[homes]) | ~is_as_noisy
        if not fails.any():
            return None

        shifts = self._shifts(misfits, limits, holds, fails)
        implied = np.full(given.fixed_values.floats.shape, np.nan)
        implied[self.places] = given.fixed_values.floats[self.places] + shifts
        is_revised_set = np.bincount(homes[fails], minlength=len(first.sets.dof)) > 0
        is_revised = is_revised_set[given.labels[given.a]]
        own_rows = np.append(np.full(count, -1), np.where(is_revised[self.rows], self.rows, -1))
        votes = renumbered(first.votes, np.where(is_revised, -1, np.arange(len(kept))))
        return Ruling(
            is_revised_set,
            within_period(implied, given.period),
            np.where(is_revised, kept, first.kept),
            votes.followed_by(renumbered(second.votes, own_rows)),
        )

    def _shifts(self, misfits: Array, limits: Array, holds: Array, fails: Array) -> Array:
        """Per value on trial, how far the rest would move it; NaN unless it is doubtful.

        If the values that are off alike are as many as those that hold, either side may be right.
        """
        shifts, homes = np.where(fails[:, None], -misfits, np.nan), self.homes
        for value in np.flatnonzero(fails):
            own = slice(*homes.searchsorted([homes[value], homes[value] + 1]))
            is_alike = _lengths(misfits[own] - misfits[value]) <= limits[own] + limits[value]
            if np.count_nonzero(is_alike & fails[own]) >= np.count_nonzero(holds[own]):
                shifts[own][holds[own]] = misfits[value]
        return shifts


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.hypot.reduce(vectors, axis=1, initial=0))


def _count_wrong(given: Measurements, kept: Array) -> Array:
    """Count each set's wrong rows."""
    return np.bincount(given.labels[given.a], ~kept)
