"""A tolerance to try, where rows look rounded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from . import claims
from .findings import Findings
from .measures import Measures, Ratios

_SMALL = Fraction(1, 50)  # of a typical number: rounding leaves less, and a blunder more
_FAR_OUT = 30  # times the median of the small errors: that is a blunder too
_NOISY = 0.1  # Rounding breaks at least this share of the loops; a few typos do not.
_MOST_ROWS_TO_RETRY = 20_000
_MOST_TRIES = 6


@dataclass
class Suggestion:
    tolerance: Fraction
    most_left: int  # With it, no more rows than this need to change.


def suggest_tolerance(findings: Findings) -> Suggestion | None:
    """For an exact check that failed on many loops, each by little."""
    statements, counts = findings.statements, findings.counts()
    kind = statements.kind
    if not isinstance(kind, Measures) or kind.tolerance or statements.numbers.exponents.min() >= 0:
        return None
    enough = max(_NOISY * (counts["conflicts"] + counts["redundant"]), 1)
    if counts["conflicts"] < enough:
        return None
    small = sorted(_small_errors(findings))
    small = [error for error in small if error <= _FAR_OUT * small[(len(small) - 1) // 2]]
    if len(small) < enough:
        return None
    # The kept rows agree exactly, so the largest small error is enough. Spread around its loop,
    # less will often do.
    best, *smaller = _round_numbers_down_from(small[-1])
    left = counts["conflicts"] - len(small)
    if len(statements) > _MOST_ROWS_TO_RETRY:
        return Suggestion(best, left)
    # Where no rows agree exactly, the exact repair may have kept a blunder and dropped many for it.
    left = min(left, _wrong_rows(findings, type(kind), best))
    for tolerance in smaller:
        if _wrong_rows(findings, type(kind), tolerance) > left:
            break
        best = tolerance
    return Suggestion(best, left)


def _small_errors(findings: Findings) -> Iterator[Fraction]:
    statements = findings.statements
    if isinstance(statements.kind, Ratios):
        errors = (abs(statements.claim(row) / d - 1) for row, d in findings.corrections.items())
        return (error for error in errors if error <= _SMALL)
    typical = float(np.median(abs(claims.floats(statements.numbers))))
    places = -int(statements.numbers.exponents.min())
    bound = max(_SMALL * typical, Fraction(2, 10**places) if places > 1 else 0)
    errors = (abs(statements.claim(row) - d) for row, d in findings.corrections.items())
    return (error for error in errors if error <= bound)


def _round_numbers_down_from(size: Fraction) -> list[Fraction]:
    """Such as 0.05, 0.02 and 0.01. The first is the least that reaches `size`."""
    power = math.floor(math.log10(size.numerator) - math.log10(size.denominator)) + 1
    ladder = [step * Fraction(10) ** (power - down) for down in range(5) for step in (5, 2, 1)]
    first = max(place for place, rung in enumerate(ladder) if rung >= size)
    return ladder[first : first + _MOST_TRIES]


def _wrong_rows(findings: Findings, measures: type[Measures], tolerance: Fraction) -> int:
    statements = findings.statements
    try:
        kind = measures(tolerance)
        return len(statements.solve(kind.column(statements.numbers), kind.group).repair().wrong)
    except (OverflowError, ValueError):  # beyond the range of floats
        return len(statements)
