"""The modular ascent in pure Python, for integers of any size.

A pair (p, q) climbs by taking the smaller from the larger until they are equal. A run of steps
on one side is one division, `(larger - 1) // smaller`; plain `%` would overshoot to zero.
"""

from __future__ import annotations

from operator import index

from .._errors import brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, SupportsIndex


def climb(p: int, q: int) -> tuple[list[int], int]:
    """The runs from positive (p, q) up to its root (g, g), and g.

    Runs alternate, starting with one that shrinks p. Only that first one can be 0.
    """
    runs = []
    while p != q:
        run = (p - 1) // q
        runs.append(run)
        p, q = q, p - run * q
    return runs, p


def pieces(position: Iterable[SupportsIndex]) -> tuple[int, int, int]:
    """A checkers position, checked and sorted."""
    places = sorted(map(index, position))
    if len(places) != 3:
        raise ValueError(f"a position has three pieces, not {len(places)}")
    left, middle, right = places
    if left == middle or middle == right:
        raise ValueError(f"pieces must be distinct, but two stand on {brief(middle)}")
    return left, middle, right


def distance(start: Iterable[SupportsIndex], goal: Iterable[SupportsIndex]) -> int | None:
    """The fewest jumps from `start` to `goal`, or None if there is no way. O(log span).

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
    """Distances for six columns of coordinates: -1 for no way, -2 for "ask `distance`"."""
    results = []
    for row in zip(*(c if isinstance(c, list) else c.tolist() for c in columns), strict=True):
        try:
            jumps = distance(row[:3], row[3:])
        except ValueError:
            jumps = -2
        results.append(-1 if jumps is None else jumps)
    return results


def bracket(
    p: int, q: int, max_denominator: int, max_numerator: int | None
) -> tuple[int, int, int, int]:
    """(a, b, c, d) with a/b <= p/q <= c/d, the tightest within the limits; 1/0 is infinity.

    p/q is in lowest terms and not negative. While (p, q) climbs, the two ends descend the
    Stern-Brocot tree by the same runs.
    """
    if max_numerator is None:
        max_numerator = p
    if q <= max_denominator and p <= max_numerator:
        return p, q, p, q
    a, b, c, d = 0, 1, 1, 0
    lower_end_moves = True
    while p != q:
        run = (p - 1) // q
        if a + run * c > max_numerator or b + run * d > max_denominator:
            if c:
                run = min(run, (max_numerator - a) // c)
            if d:
                run = min(run, (max_denominator - b) // d)
            a, b = a + run * c, b + run * d
            break
        a, b, c, d = c, d, a + run * c, b + run * d
        p, q = q, p - run * q
        lower_end_moves = not lower_end_moves
    return (a, b, c, d) if lower_end_moves else (c, d, a, b)


def closest(p: int, q: int, max_denominator: int, max_numerator: int | None) -> tuple[int, int]:
    """The fraction nearest to p/q. A tie goes to the smaller denominator, then the lower value."""
    size = abs(p)
    a, b, c, d = bracket(size, q, max_denominator, max_numerator)
    if d and ((c * q - size * d) * b, d, p >= 0) < ((size * b - a * q) * d, b, p < 0):
        a, b = c, d
    return (-a if p < 0 else a), b


def closest_float(x: float, max_denominator: int, max_numerator: int | None) -> tuple[int, int]:
    """As `closest`, for a finite float."""
    return closest(*x.as_integer_ratio(), max_denominator, max_numerator)


def closest_many(
    column: Any, max_denominator: int, max_numerator: int | None
) -> tuple[Sequence[int], Sequence[int]]:
    """Numerators and denominators for a buffer of doubles. Denominator 0 is "ask `closest`"."""
    found = [
        closest_float(x, max_denominator, max_numerator) if x - x == 0 else (0, 0)
        for x in column.tolist()
    ]
    return [p for p, _ in found], [q for _, q in found]
