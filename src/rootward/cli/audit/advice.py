"""What to try where many loops fail: a tolerance for rounding, or --sigma for noise."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..._base.lazy import Array
from ..messages import many
from ..tables.numerals import Numbers
from .kinds import Measures, Ratios
from .solving import Repaired

_SMALL = Fraction(1, 50)  # of a typical number: rounding leaves less, and a blunder more
_FAR_OUT = 30  # times the median of the small errors: that is a blunder too
_ROUNDED_SHARE = 0.1  # Rounding breaks at least this share of the loops; a few typos do not.
_NOISY_SHARE, _FEWEST_NOISY = 0.3, 4  # Noise breaks this share, and enough loops to estimate it.
_BEYOND_ROUNDING = 10  # times the numbers' last digit: a tolerance that large is covering noise
_LONG_LOOP = 20  # rows
_FLOAT32_DIGITS, _FLOAT32_STEP = 7, 2.0**-23
_MOST_ROWS_TO_RETRY = 20_000
_MOST_TRIES = 6


class Suggestion(NamedTuple):
    tolerance: Fraction
    most_left: int  # With it, no more rows than this need to change.


def advice(audit: Repaired) -> Iterator[str]:
    kind, counts = audit.kind.scalar, audit.counts()
    if not isinstance(kind, Measures):
        return
    loops = counts["conflicts"] + counts["redundant"]
    noisy = max(_NOISY_SHARE * loops, _FEWEST_NOISY)  # this many wrong rows look like noise
    may_be_noise = counts["conflicts"] >= noisy
    suggestion = None if kind.tolerance else _suggest_tolerance(audit, loops)
    if suggestion:
        is_whole_loops = len(audit.statements) > _MOST_ROWS_TO_RETRY  # and not a row's share
        digits = _BEYOND_ROUNDING * (_LONG_LOOP if is_whole_loops else 1)
        is_rounding = suggestion.tolerance <= digits * _last_digit(audit)
        if not may_be_noise or (is_rounding and suggestion.most_left < noisy):
            left = suggestion.most_left
            result = f"at most {many(left, 'row')} must change" if left else "every row agrees"
            option = f"--tolerance {kind.size_text(suggestion.tolerance)}"
            yield f"The check was exact, but the numbers look rounded: with {option}, {result}."
            return
    if may_be_noise:
        others = ["--tolerance"] * bool(kind.tolerance)
        others += ["--weights"] * (audit.statements.measure is not None)
        instead = f", in place of {' and '.join(others)}," if others else ""
        yield (
            "So many loops fail that the numbers may be noisy measurements: "
            f"if they are, --sigma auto{instead} finds the blunders among them."
        )


def _suggest_tolerance(audit: Repaired, loops: int) -> Suggestion | None:
    """For an exact check that failed on many loops, each by little."""
    statements, conflicts = audit.statements, len(audit.wrong)
    enough = max(_ROUNDED_SHARE * loops, 1)
    if conflicts < enough or not _places(statements.rows.d):
        return None
    small = sorted(_small_errors(audit))
    if len(small) < enough:
        return None
    # Floats round large numbers more than small ones, so their errors may be far apart.
    far_out, of_floats = _FAR_OUT * small[(len(small) - 1) // 2], _float_step(audit)
    small = [error for error in small if error <= far_out or error <= _BEYOND_ROUNDING * of_floats]
    if len(small) < enough:
        return None
    # The kept rows agree exactly, so the largest small error is enough. Spread around its loop,
    # less will often do.
    best, *smaller = _round_numbers_down_from(small[-1])
    left = conflicts - len(small)
    if len(statements) > _MOST_ROWS_TO_RETRY:
        return Suggestion(best, left)
    # Where no rows agree exactly, the exact repair may have kept a blunder and dropped many for it.
    left = min(left, _wrong_rows(audit, best))
    for tolerance in smaller:
        if _wrong_rows(audit, tolerance) > left:
            break
        best = tolerance
    return Suggestion(best, left)


def _small_errors(audit: Repaired) -> Iterator[Fraction]:
    statements, kind = audit.statements, audit.kind
    if isinstance(kind, Ratios):
        errors = (abs(statements.claim(row) / d - 1) for row, d in audit.corrections.items())
        return (error for error in errors if error <= _SMALL)
    typical, places = float(np.median(_sizes(audit))), _places(statements.rows.d)
    last_places = Fraction(2, 10**places) if places > 1 else 0
    bound = max(_SMALL * typical, last_places, _BEYOND_ROUNDING * _float_step(audit))
    errors = (kind.error(statements.claim(row), d) for row, d in audit.corrections.items())
    return (error for error in errors if error <= bound)


def _last_digit(audit: Repaired) -> float:
    """The worth of a number's last digit, in the coarser rows. For a ratio it is relative."""
    d = audit.statements.rows.d
    if isinstance(audit.kind, Ratios):
        steps = 1 / abs(d[0].mantissas)
    else:
        exponents = np.concatenate([numbers.exponents for numbers in d])
        steps = 10.0 ** exponents.clip(max=0).astype(float)
    # Not in the coarsest, since some numbers end in zeros by chance.
    return max(float(np.quantile(steps, 0.75)), _float_step(audit))


def _float_step(audit: Repaired) -> float:
    """For numbers that print more digits than a float32 has: its spacing at the largest of them."""
    if _digits(audit.statements.rows.d) <= _FLOAT32_DIGITS:
        return 0
    return _FLOAT32_STEP * (1 if isinstance(audit.kind, Ratios) else float(_sizes(audit).max()))


def _sizes(audit: Repaired) -> Array:
    return np.abs([numbers.floats() for numbers in audit.statements.rows.d])


def _places(d: list[Numbers]) -> int:
    return max(numbers.places for numbers in d)


def _digits(d: list[Numbers]) -> int:
    return max(len(str(abs(numbers.mantissas).max())) for numbers in d)


def _round_numbers_down_from(size: Fraction) -> list[Fraction]:
    """Such as 0.05, 0.02 and 0.01. The first is the least that reaches `size`."""
    power = math.floor(math.log10(size.numerator) - math.log10(size.denominator)) + 1
    ladder = [step * Fraction(10) ** (power - down) for down in range(5) for step in (5, 2, 1)]
    first = max(place for place, rung in enumerate(ladder) if rung >= size)
    return ladder[first : first + _MOST_TRIES]


def _wrong_rows(audit: Repaired, tolerance: Fraction) -> int:
    statements = audit.statements
    try:
        kind = audit.kind.within(tolerance)
        solution = statements.solve(kind.columns(statements.rows.d)[0], kind.group)
        return len(solution.repair(statements.measure).wrong)
    except (OverflowError, ValueError):  # beyond the range of floats
        return len(statements)
