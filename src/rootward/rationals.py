"""Best approximations by fractions, of either sign. No comparison is made in floating point.

Numbers are given as int, Fraction, Decimal or text such as "3.43" or "22/7". `closest` and
`bracket` also take a float, at its exact value.
"""

from __future__ import annotations

from fractions import Fraction
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _euclid, stern_brocot
from ._errors import at_row, brief
from ._numbers import Exact, exact, is_float, not_finite

if TYPE_CHECKING:
    from ._columns.results import Array

__all__ = ["bracket", "closest", "closest_many", "simplest_between"]

_ascent = _euclid.ascent


def closest(
    x: Exact | float,
    max_denominator: SupportsIndex = 1_000_000,
    *,
    max_numerator: SupportsIndex | None = None,
) -> Fraction:
    """The fraction nearest to `x` within the limits. O(log max_denominator).

    A tie goes to the smaller denominator, then the lower value. The numerator's limit is on its
    absolute value.

    >>> closest(3.141592653589793, 1000)
    Fraction(355, 113)
    """
    bottom, top = _limits(max_denominator, max_numerator)
    if type(x) is float and x - x == 0:
        p, q = _ascent.closest_float(x, bottom, top)
    else:
        p, q = _ascent.closest(*_ratio(x), bottom, top)
    return Fraction(p, q)


def closest_many(
    x: Any,
    max_denominator: SupportsIndex = 1_000_000,
    *,
    max_numerator: SupportsIndex | None = None,
) -> tuple[Array, Array]:
    """`closest` for each float of a column, as the arrays `(numerators, denominators)`."""
    from ._columns import reading, results

    limits = _limits(max_denominator, max_numerator)
    column = reading.cells(x)
    doubles = reading.doubles(column)
    found = [[0] * len(column)] * 2 if doubles is None else _ascent.closest_many(doubles, *limits)
    numerators, denominators = map(results.integer_array, found)
    for row in (denominators == 0).nonzero()[0].tolist():
        try:
            reading.check_present(column[row])
            p, q = _ascent.closest(*_ratio(column[row]), *limits)
        except (TypeError, ValueError) as error:
            raise at_row(row, error) from None
        numerators = results.with_cell(numerators, row, p)
        denominators = results.with_cell(denominators, row, q)
    return numerators, denominators


def bracket(
    x: Exact | float, max_denominator: SupportsIndex, *, max_numerator: SupportsIndex | None = None
) -> tuple[Fraction | None, Fraction | None]:
    """`(below, above)`: the neighbours of `x` within the limits. O(log max_denominator).

    Both are `x` if it fits. One is None if the numerator's limit leaves nothing on that side.

    >>> bracket("3.14159", 10)
    (Fraction(25, 8), Fraction(22, 7))
    """
    limits = _limits(max_denominator, max_numerator)
    p, q = _ratio(x)
    a, b, c, d = _ascent.bracket(abs(p), q, *limits)
    if p < 0:
        return Fraction(-c, d) if d else None, Fraction(-a, b)
    return Fraction(a, b), Fraction(c, d) if d else None


def simplest_between(low: Exact | None, high: Exact | None, *, inclusive: bool = False) -> Fraction:
    """The fraction of least denominator, then least absolute numerator, in the interval.

    None is an unbounded end. The ends themselves count only with `inclusive`.

    >>> simplest_between("0.165", "0.175")
    Fraction(1, 6)
    """
    start, end = (None if bound is None else exact(bound) for bound in (low, high))
    if start is not None and end is not None and (start > end if inclusive else start >= end):
        raise ValueError(f"the interval from {brief(start)} to {brief(end)} is empty")
    if inclusive and 0 in (start, end):
        return Fraction(0)
    if start is not None and start >= 0:
        return _simplest_positive(start, end, inclusive)
    if end is not None and end <= 0:
        return -_simplest_positive(-end, None if start is None else -start, inclusive)
    return Fraction(0)


def _simplest_positive(low: Fraction, high: Fraction | None, inclusive: bool) -> Fraction:
    if high is None:
        high = Fraction(low.numerator // low.denominator + 2)
    if not inclusive:
        # The mediant of the ends lies between them, so the answer's denominator is at most
        # their sum. No such fraction is this close to an end, so the ends can move inward.
        b, d = low.denominator, high.denominator
        margin = Fraction(1, 2 * max(b, d) * (b + d))
        low, high = low + margin, high - margin
    return stern_brocot.lca(low, high)


def _limits(denominator: SupportsIndex, numerator: SupportsIndex | None) -> tuple[int, int | None]:
    bottom, top = index(denominator), None if numerator is None else index(numerator)
    if bottom < 1:
        raise ValueError(f"max_denominator must be at least 1, not {brief(bottom)}")
    if top is not None and top < 1:
        raise ValueError(f"max_numerator must be at least 1, not {brief(top)}")
    return bottom, top


def _ratio(x: Any) -> tuple[int, int]:
    if not is_float(x):
        return exact(x).as_integer_ratio()
    try:
        p, q = x.as_integer_ratio()
    except (OverflowError, ValueError):
        raise not_finite(x) from None
    return int(p), int(q)
