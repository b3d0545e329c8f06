"""What to try where many loops fail: a tolerance for rounding, or --sigma for noise.

A tolerance forgives errors, so none is advised beyond what the numbers' last digits explain. Each
row may be off by one step of its last digit, and so a loop by the sum of its rows' steps.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from ..._base.lazy import Array, np
from ..messages import many
from ..tables.numerals import ExactNumbers
from .kinds import Measures, Ratios
from .solving import Repaired

_ROUNDED_SHARE = 0.1  # Rounding breaks at least this share of the loops; a few typos do not.
_NOISY_SHARE, _FEWEST_NOISY = 0.3, 4  # Noise breaks this share, and enough loops to estimate it.
_JUST_UNDER = 0.99  # so that a round error is not itself the tolerance
_COARSEST_STEP = 0.05  # of a typical number. Ones such as 0.5 were meant exactly.
_FLOAT32_DIGITS, _FLOAT64_DIGITS = 7, 15  # A number with more may be a float's printout.
_GATHERED_STEPS = 64  # Arithmetic in float64 may leave this many steps of its largest number.
# These bound the time: the loops that are measured, their rows, and the repairs that are tried.
_MOST_LOOPS, _MOST_ROWS, _MOST_TRIES = 200, 20_000, 6


def advice(audit: Repaired) -> Iterator[str]:
    """Suggest --tolerance or --sigma, if the failed loops look like rounding or like noise."""
    kind, counts = audit.kind.scalar, audit.counts()
    if not isinstance(kind, Measures):
        return
    conflicts = counts["conflicts"]
    loops = conflicts + counts["redundant"]
    noisy = max(_NOISY_SHARE * loops, _FEWEST_NOISY)  # this many wrong rows look like noise
    rounded = max(_ROUNDED_SHARE * loops, 1)  # and rounding would clear this many
    has_decimals = any(numbers.places for numbers in audit.statements.rows.d)
    if has_decimals and not kind.tolerance and conflicts >= rounded:
        tolerance, left = _tolerance_for_rounding(audit)
        if left < noisy and conflicts - left >= rounded:
            option = f"--tolerance {kind.size_text(tolerance)}"
            result = f"at most {many(left, 'row')} must change" if left else "every row agrees"
            is_tried = len(audit.statements) <= _MOST_ROWS
            hint = f"with {option}, {result}" if is_tried else f"try {option}, and no more"
            yield f"The check was exact, but the numbers look rounded: {hint}."
            return
    if conflicts >= noisy:
        others = ["--tolerance"] * bool(kind.tolerance)
        others += ["--weights"] * (audit.statements.measure is not None)
        instead = f", in place of {' and '.join(others)}," if others else ""
        cause = "So many loops fail that the numbers may be noisy measurements"
        yield f"{cause}: if they are, --sigma auto{instead} finds the blunders among them."


def _tolerance_for_rounding(audit: Repaired) -> tuple[Fraction, int]:
    """Find a tolerance that clears the rounding, and the number of rows that it leaves wrong.

    For a large table that number is an estimate. Where nothing is cleared, it is all of them.
    """
    loops = list(_measured_loops(audit))
    explained = [step for error, step in loops if error <= step]
    unexplained = [error for error, step in loops if error > step]
    # A tolerance that suits the coarsest loop must not forgive an error in a finer one.
    most = min([max(explained, default=0), *(_JUST_UNDER * error for error in unexplained)])
    if not 0 < most < math.inf:
        return Fraction(0), len(audit.wrong)
    best, *smaller = _round_numbers_down_from(most)
    if len(audit.statements) > _MOST_ROWS:
        return best, len(audit.wrong) * len(unexplained) // len(loops)
    left = _wrong_rows(audit, best)
    for tolerance in smaller:
        if _wrong_rows(audit, tolerance) > left:
            break
        best = tolerance
    return best, left


def _measured_loops(audit: Repaired) -> Iterator[tuple[float, float]]:
    """Measure the loops of some wrong rows: each one's error per row, and its mean step."""
    given, is_relative = audit.statements, isinstance(audit.kind, Ratios)
    with np.errstate(all="ignore"):
        sizes = np.abs([numbers.floats() for numbers in given.rows.d])
        steps = np.array(list(map(_steps, given.rows.d, sizes)))
        if not np.nanmedian((steps / sizes)[sizes > 0]) <= _COARSEST_STEP:
            return
        steps = (steps / sizes if is_relative else steps).max(axis=0)
    rows = 0
    for row in audit.wrong[:: -(-len(audit.wrong) // _MOST_LOOPS)].tolist():
        claimed, implied, loop = given.claim(row), audit.corrections[row], [row, *audit.chain(row)]
        error = abs(claimed / implied - 1) if is_relative else audit.kind.error(claimed, implied)
        yield float(min(error / len(loop), 1e300)), float(steps[loop].mean())
        if (rows := rows + len(loop)) > _MOST_ROWS:
            return


def _steps(numbers: ExactNumbers, sizes: Array) -> Array:
    """Give the worth of each number's last digit, or the spacing of the floats that it prints.

    `20` beside `30.1003` has lost its zeros. So a number counts as no coarser than a quarter of
    them are, and than the five coarsest, in decimal places or else in significant digits.
    """
    last = numbers.last_digits.astype(np.float64)  # as powers of ten
    leading = np.floor(np.log10(sizes, out=last.copy(), where=sizes > 0))
    rank = min(max(len(last) // 4, 4), len(last) - 1)
    places, digits = (np.partition(each, rank)[rank] for each in (-last, leading - last + 1))
    steps: Array = 10.0 ** np.minimum(last, np.maximum(-places, leading - digits + 1))
    longest, narrow = (leading - last).max() + 1, sizes.astype(np.float32)
    if longest > _FLOAT32_DIGITS and (abs(narrow - sizes) <= steps / 2 + np.spacing(sizes)).all():
        steps = np.maximum(steps, np.spacing(narrow))
    elif longest > _FLOAT64_DIGITS:
        steps = np.maximum(steps, _GATHERED_STEPS * np.spacing(sizes.max()))
    return steps


def _round_numbers_down_from(size: float) -> list[Fraction]:
    """List numbers such as 0.05, 0.02 and 0.01, from the largest that is not above `size`."""
    power = math.floor(math.log10(size)) + 1
    ladder = (step * Fraction(10) ** (power - down) for down in range(5) for step in (5, 2, 1))
    return [rung for rung in ladder if rung <= size * (1 + 1e-9)][:_MOST_TRIES]


def _wrong_rows(audit: Repaired, tolerance: Fraction) -> int:
    """Count the rows that a repair with this tolerance would change."""
    statements = audit.statements
    try:
        kind = audit.kind.within(tolerance)
        solution = statements.solve(kind.columns(statements.rows.d)[0], kind.group)
        return len(solution.repair(statements.measure).wrong)
    except (OverflowError, ValueError):  # beyond the range of floats
        return len(statements)
