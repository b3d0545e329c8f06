"""Best approximations by fractions, of either sign. No comparison is made in floating point.

Numbers are given as int, Fraction, Decimal, text such as "3.43" or "22/7", or any object with
integer `numerator` and `denominator`, such as the rationals of gmpy2, SymPy and python-flint. As
`x`, a float is taken too, at its exact value. Text and Decimal may have 4,000 digits, the exponent
counted; the others have no limit.

A call takes one division for each term of a continued fraction, which makes O(log n) for terms of
size n. Long numbers go by their leading bits, so that they cost about as much as multiplying them.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from operator import index
from typing import SupportsIndex

from ._base.errors import brief
from ._base.lazy import Array, queries
from ._base.numbers import Exact, exact, ratio, reduced_fraction
from ._base.protocols import Column
from ._euclid import ascent, paths
from ._euclid.closest_rows import closest_to_numbers, closest_to_quotients

__all__ = [
    "bracket",
    "closest",
    "closest_many",
    "continued_fraction",
    "convergents",
    "reconstruct",
    "simplest_between",
]


def closest(
    x: Exact | float,
    max_denominator: SupportsIndex = 1_000_000,
    *,
    max_numerator: SupportsIndex | None = None,
) -> Fraction:
    """Find the fraction nearest to `x` within the limits, in O(log max_denominator) divisions.

    Parameters
    ----------
    x : int, Fraction, Decimal, str or float
        A float counts at its exact value.
    max_denominator : int
    max_numerator : int, optional
        A limit on its absolute value.

    Returns
    -------
    Fraction
        A tie goes to the smaller denominator, and then to the lower value.

    Raises
    ------
    ValueError
        If `x` is NaN, infinite or has over 4,000 digits, or a limit is below 1.
    TypeError
        If `x` is no number.

    Examples
    --------
    >>> closest(3.141592653589793, 1000)
    Fraction(355, 113)
    """
    max_q, max_p = paths.checked_limits(max_denominator, max_numerator)
    if type(x) is float and x - x == 0:  # It is finite: otherwise the difference is NaN.
        p, q = ascent.closest_float(x, max_q, max_p)
    else:
        p, q = ascent.closest(*ratio(x), max_q, max_p)
    return reduced_fraction(p, q)


def closest_many(
    x: Column,
    max_denominator: SupportsIndex = 1_000_000,
    *,
    max_numerator: SupportsIndex | None = None,
    denominators: Column | None = None,
) -> tuple[Array, Array]:
    """Find `closest` for each number of a column. A long one is shared between threads.

    Parameters
    ----------
    x : column of numbers
    max_denominator : int
    max_numerator : int, optional
        A limit on its absolute value.
    denominators : column of int, optional
        With it, `x` holds integers too, and row i is exactly `x[i] / denominators[i]`.

    Returns
    -------
    numerators, denominators : ndarray
        Of int64 if all fit, and otherwise of objects.

    Raises
    ------
    TypeError, ValueError
        As in `closest`, and for a denominator of zero. The message names the row.

    Examples
    --------
    >>> closest_many([1920, 1366], 20, denominators=[1080, 768])
    (array([16, 16]), array([9, 9]))
    """
    limits = paths.checked_limits(max_denominator, max_numerator)
    if denominators is None:
        return closest_to_numbers(x, *limits)
    queries.refuse_queries((x, denominators))
    return closest_to_quotients(x, denominators, *limits)


def bracket(
    x: Exact | float, max_denominator: SupportsIndex, *, max_numerator: SupportsIndex | None = None
) -> tuple[Fraction | None, Fraction | None]:
    """Find the neighbours of `x` among the fractions within the limits.

    Parameters
    ----------
    x : int, Fraction, Decimal, str or float
        A float counts at its exact value.
    max_denominator : int
    max_numerator : int, optional
        A limit on its absolute value.

    Returns
    -------
    below, above : Fraction or None
        Both are `x` if it fits. One is None if the numerator's limit leaves nothing on that side.

    Raises
    ------
    ValueError
        If `x` is NaN, infinite or has over 4,000 digits, or a limit is below 1.
    TypeError
        If `x` is no number.

    Examples
    --------
    >>> bracket("3.14159", 10)
    (Fraction(25, 8), Fraction(22, 7))
    """
    limits = paths.checked_limits(max_denominator, max_numerator)
    p, q = ratio(x)
    a, b, c, d = ascent.bracket(abs(p), q, *limits)
    if p < 0:
        return reduced_fraction(-c, d) if d else None, reduced_fraction(-a, b)
    return reduced_fraction(a, b), reduced_fraction(c, d) if d else None


def simplest_between(low: Exact | None, high: Exact | None, *, inclusive: bool = False) -> Fraction:
    """Find the fraction of least denominator, and then least absolute numerator, in an interval.

    Parameters
    ----------
    low, high : int, Fraction, Decimal, str or None
        None is an unbounded end.
    inclusive : bool
        Whether the ends themselves count.

    Returns
    -------
    Fraction

    Raises
    ------
    ValueError
        If the interval is empty.
    TypeError
        If an end is a float, whose exact value is rarely what was meant.

    Examples
    --------
    >>> simplest_between("0.165", "0.175")
    Fraction(1, 6)
    """
    # From p/q to r/s. A denominator of 0 is an infinity, which compares as it should.
    p, q = (-1, 0) if low is None else ascent.exact_terms(low)
    r, s = (1, 0) if high is None else ascent.exact_terms(high)
    if (q or s) and (p * s > r * q if inclusive else p * s >= r * q):
        raise ValueError(f"the interval from {brief(exact(low))} to {brief(exact(high))} is empty")
    if p > 0 or (p == 0 and not inclusive):
        return reduced_fraction(*paths.simplest(p, q, r, s, inclusive))
    if r < 0 or (r == 0 and not inclusive):
        return -reduced_fraction(*paths.simplest(-r, s, -p, q, inclusive))
    return Fraction(0)


def continued_fraction(x: Exact | float) -> list[int]:
    """List the terms of a number's continued fraction.

    Parameters
    ----------
    x : int, Fraction, Decimal, str or float
        A float counts at its exact value.

    Returns
    -------
    list of int
        The floor comes first. There is no final 1, unless that is the only term.

    Raises
    ------
    ValueError
        If `x` is NaN, infinite or has over 4,000 digits.
    TypeError
        If `x` is no number.

    Examples
    --------
    >>> continued_fraction("355/113"), continued_fraction(-0.75)
    ([3, 7, 16], [-1, 4])
    """
    p, q = ascent.exact_terms(x) if type(x) is Fraction else ratio(x)
    if p > 0:
        return ascent.terms(p, q)
    floor, rest = divmod(p, q)
    return [floor, *ascent.terms(q, rest)] if rest else [floor]


def convergents(x: Exact | float) -> Iterator[Fraction]:
    """Yield the values of ever longer beginnings of the continued fraction.

    Parameters
    ----------
    x : int, Fraction, Decimal, str or float
        A float counts at its exact value.

    Returns
    -------
    iterator of Fraction
        The last is `x`.

    Raises
    ------
    ValueError
        If `x` is NaN, infinite or has over 4,000 digits.
    TypeError
        If `x` is no number.

    Examples
    --------
    >>> list(convergents("355/113"))
    [Fraction(3, 1), Fraction(22, 7), Fraction(355, 113)]
    """
    return _convergents(*ratio(x))


def reconstruct(residue: SupportsIndex, modulus: SupportsIndex) -> Fraction | None:
    """Find the small fraction p/q that a residue stands for: the one with `p ≡ residue·q`.

    Parameters
    ----------
    residue, modulus : int

    Returns
    -------
    Fraction or None
        q is coprime to the modulus, and `abs(p)` and q are at most `isqrt((modulus - 1) // 2)`.
        That leaves at most one.

    Raises
    ------
    ValueError
        If the modulus is below 2.

    Examples
    --------
    >>> reconstruct(499122177, 998244353)
    Fraction(1, 2)
    """
    modulus = index(modulus)
    if modulus < 2:
        raise ValueError(f"the modulus must be at least 2, not {brief(modulus)}")
    found = ascent.reconstruct(index(residue) % modulus, modulus)
    if found is None:
        return None
    p, q = found
    return reduced_fraction(p, q)


def _convergents(p: int, q: int) -> Iterator[Fraction]:
    floor, rest = divmod(p, q)
    if rest:
        a, b, c, d = 1, 0, floor, 1
        yield reduced_fraction(c, d)
        for term, _ in pairwise(paths.runs_as_needed(q, rest)):  # all but the last
            a, b, c, d = c, d, a + term * c, b + term * d
            yield reduced_fraction(c, d)
    yield reduced_fraction(p, q)
