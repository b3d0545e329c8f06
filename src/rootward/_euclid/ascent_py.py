"""What the ascent is used for, in pure Python and for integers of any size. Twin of ascent_c."""

from collections.abc import Iterable, Sequence
from math import gcd, isqrt
from operator import index
from typing import Any, SupportsIndex

from .._base.errors import brief
from .._base.lazy import numbers
from .leaps import SHORT_BITS, leap
from .leaps import climb as climb
from .short_py import Ends

# What `distance_many` gives in place of a distance. runs.pxd has the same for C.
NO_WAY = -1
DEFERRED = -2  # The row is left to `distance`: it is too big for the kernel, or no position.


def exact_terms(x: Any) -> tuple[int, int]:
    """Read a number that is no float, as its lowest terms."""
    return numbers.ratio(x if type(x) is numbers.Fraction else numbers.exact(x))  # type: ignore[attr-defined]


def positive_terms(x: Any) -> tuple[int, int]:
    """Read a node of the Stern-Brocot tree, as its lowest terms."""
    p, q = exact_terms(x)
    if p <= 0:
        raise ValueError(f"the tree holds only positive fractions, not {brief(numbers.exact(x))}")
    return p, q


def runs_to(x: Any) -> list[int]:
    """List the runs from the root down to a fraction. The ascent meets them in that order."""
    return climb(*positive_terms(x))[0]


def terms(p: int, q: int) -> list[int]:
    """Expand positive p/q as a continued fraction: its runs, and plain Euclid's one last step."""
    runs = climb(p, q)[0] or [0]
    runs[-1] += 1
    return runs


def pieces(position: Iterable[SupportsIndex]) -> tuple[int, int, int]:
    """Check a checkers position, and sort it."""
    places = sorted(map(index, position))
    if len(places) != 3:
        raise ValueError(f"a position has three pieces, not {len(places)}")
    left, middle, right = places
    if left == middle or middle == right:
        raise ValueError(f"pieces must be distinct, but two stand on {brief(middle)}")
    return left, middle, right


def distance(start: Iterable[SupportsIndex], goal: Iterable[SupportsIndex]) -> int | None:
    """Count the fewest jumps from one position to another, in O(log span) divisions.

    Parameters
    ----------
    start, goal : three distinct integers, in any order

    Returns
    -------
    int or None
        None if there is no way.

    Raises
    ------
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> distance((1, 2, 3), (0, 3, 5))
    2
    """
    a, b, c = pieces(start)
    x, y, z = pieces(goal)
    if a - b + c != x - y + z:  # No jump changes this sum; with the gcd, it fixes the root.
        return None
    up, start_gap = climb(b - a, c - b)
    down, goal_gap = climb(y - x, z - y)
    if start_gap != goal_gap:
        return None
    jumps = sum(up) + sum(down)
    if (len(up) - len(down)) % 2 == 0:  # Otherwise they leave the root on opposite sides.
        for mine, theirs in zip(reversed(up), reversed(down), strict=False):
            if mine != theirs:
                return jumps - 2 * min(mine, theirs)
            jumps -= 2 * mine
    return jumps


def distance_many(columns: Sequence[Any]) -> Sequence[int]:
    """Find the distance for each row of six columns, or else `NO_WAY` or `DEFERRED`."""
    results = []
    for row in zip(*(c if isinstance(c, list) else c.tolist() for c in columns), strict=True):
        try:
            jumps = distance(row[:3], row[3:])
        except ValueError:
            jumps = DEFERRED
        results.append(NO_WAY if jumps is None else jumps)
    return results


def bracket(p: int, q: int, max_denominator: int, max_numerator: int | None) -> Ends:
    """Find the tightest (a, b, c, d) within the limits that has a/b <= p/q <= c/d.

    p/q is in lowest terms and not negative. 1/0 is infinity.
    """
    a, b, _, c, d, _ = _enclose(p, q, max_denominator, max_numerator)
    return a, b, c, d


def _enclose(
    p: int, q: int, max_denominator: int, max_numerator: int | None
) -> tuple[int, int, int, int, int, int]:
    """Find each end of `bracket` and its gap, which is its distance times both denominators.

    While (p, q) climbs, the ends descend the Stern-Brocot tree by the same runs, and p and q
    are their gaps.
    """
    if max_numerator is None:
        max_numerator = p
    if q <= max_denominator and p <= max_numerator:
        return p, q, 0, p, q, 0
    a, b, c, d = 0, 1, 1, 0
    if max_denominator.bit_length() > SHORT_BITS // 4:  # By timing, leaps pay from here.
        # While both gaps are above this floor, the ends are within the limits.
        excess = q.bit_length() - max_denominator.bit_length()
        floor = max(excess, p.bit_length() - max_numerator.bit_length()) + 1
        (a, b, c, d), p, q = leap(p, q, floor, [])
    lower_end_moves = True
    while p != q:
        run = (p - 1) // q
        top, bottom = a + run * c, b + run * d
        if top > max_numerator or bottom > max_denominator:
            if c:
                run = min(run, (max_numerator - a) // c)
            if d:
                run = min(run, (max_denominator - b) // d)
            a, b, p = a + run * c, b + run * d, p - run * q
            break
        a, b, c, d = c, d, top, bottom
        p, q = q, p - run * q
        lower_end_moves = not lower_end_moves
    return (a, b, p, c, d, q) if lower_end_moves else (c, d, q, a, b, p)


def closest(p: int, q: int, max_denominator: int, max_numerator: int | None) -> tuple[int, int]:
    """Find the fraction nearest to p/q. A tie goes to the lesser denominator, then value."""
    a, b, under, c, d, over = _enclose(abs(p), q, max_denominator, max_numerator)
    # Each end's distance (times b, d and q), its denominator, and whether it is the higher if
    # signed.
    upper, lower = (over * b, d, p >= 0), (under * d, b, p < 0)
    if d and upper < lower:  # With d = 0, the upper end is infinity.
        a, b = c, d
    return (-a if p < 0 else a), b


def reconstruct(residue: int, modulus: int) -> tuple[int, int] | None:
    """Find the small p/q that a residue in 0..modulus - 1 stands for, if there is one.

    p = residue * q - k * modulus is the gap of k/q, and is small only if k/q is a neighbour of
    residue/modulus.
    """
    limit = isqrt((modulus - 1) // 2)
    if not limit:
        return None
    if residue <= limit:
        return residue, 1
    _, b, under, _, d, over = _enclose(residue, modulus, limit, None)
    p, q = (under, b) if under < over else (-over, d)
    return (p, q) if abs(p) <= limit and gcd(p, q) == 1 else None


def closest_float(x: float, max_denominator: int, max_numerator: int | None) -> tuple[int, int]:
    """Find `closest` for a finite float."""
    p, q = x.as_integer_ratio()
    return closest(p, q, max_denominator, max_numerator)


def closest_many(
    column: Any, max_denominator: int, max_numerator: int | None
) -> tuple[Sequence[int], Sequence[int]]:
    """Find `closest` for a buffer of doubles. A row that is left to the caller gets 0/0."""
    found = [
        closest_float(x, max_denominator, max_numerator) if x - x == 0 else (0, 0)
        for x in column.tolist()
    ]
    return [p for p, _ in found], [q for _, q in found]


def closest_to_pairs(
    tops: Any, bottoms: Any, max_denominator: int, max_numerator: int
) -> tuple[Sequence[int], Sequence[int]]:
    """Do as `closest_many`, for the quotients of two buffers of integers."""
    found = []
    for p, q in zip(tops.tolist(), bottoms.tolist(), strict=True):
        if q and min(p, q) > -(2**63):
            common = gcd(p, q) if q > 0 else -gcd(p, q)
            found.append(closest(p // common, q // common, max_denominator, max_numerator))
        else:
            found.append((0, 0))
    return [p for p, _ in found], [q for _, q in found]
