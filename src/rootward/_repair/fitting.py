"""Under a tolerance, fits the values to the kept rows by weighted least squares.

The fit serves twice. It gives the values that users see. And it checks the search, whose values
drift over long distances: a crack of good rows can open where two drifts meet. The fit closes it,
so fitting and choosing the rows again mends it (the local optimisation of LO-RANSAC).

Invariant: every kept row holds, and no set costs more than it did.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._base.lazy import Array
from .assignment import Assignment, misfits
from .feasibility import admit_rows, make_hold
from .least_squares import least_squares

_INSIDE = -(2.0**-20)  # a margin that keeps the rounding of `values` from undoing a row
_NEAR_MISS = 4  # A crack opens gradually, so some row of it is off by less than this misfit.
_MOST_REFITS = 4
_REFIT_PRECISION = 1e-3  # enough to choose rows by
_FINAL_PRECISION = 1e-10


def refit_while_it_gains(found: Assignment) -> Assignment:
    problem = found.problem
    for _ in range(_MOST_REFITS):
        errors = found.errors()
        if not (misfits(errors[~found.kept]) <= _NEAR_MISS).any():
            break
        fit = found.shifted_to(found.shifts + _fit(found, errors, _REFIT_PRECISION))
        fit = admit_rows(fit)
        gains = problem.cheaper_sets(fit.kept, found.kept)
        if not gains.any():
            break
        found = found.with_sets_of(fit, gains)
    return found


def final_fit(found: Assignment) -> Assignment:
    """The least-squares fit to the kept rows, moved only where one of them would not hold.

    Each set gets the tightest margin that its loops allow. One with no slack beyond what rounding
    takes keeps the values that it has.
    """
    model = found.problem.model
    best = replace(found, shifts=_fit(found, found.base_errors, _FINAL_PRECISION))
    pending = np.ones(len(found.problem.set_sizes), np.bool_)
    for margin in _INSIDE, model.slack / 16, model.slack:
        held, is_feasible = make_hold(best, best.kept, model.bounds(margin))
        found = found.with_sets_of(held, pending & is_feasible)
        pending &= ~is_feasible
        if not pending.any():
            break
    return found


def _fit(found: Assignment, errors: Array, precision: float) -> Array:
    problem, given, kept = found.problem, found.base, found.kept
    weights = problem.scaled_weights
    if weights is not None:  # Sets do not affect each other, so each gets a scale of its own.
        heaviest = np.zeros(len(problem.set_sizes))
        np.maximum.at(heaviest, problem.row_sets[kept], weights[kept])
        weights = weights[kept] / heaviest[problem.row_sets[kept]]
    return least_squares(given.n, given.a[kept], given.b[kept], errors[kept], weights, precision)
