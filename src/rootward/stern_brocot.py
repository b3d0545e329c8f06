"""The Stern-Brocot tree of the positive fractions, with 1 at its root.

Paths are runs such as `[("L", 2), ("R", 4)]`. Work follows the number of runs, never the depth.
Fractions are given as for `rationals`, but a float is refused: 0.1 as a float lies 10¹⁵ levels
below 1/10.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import SupportsIndex

from ._base.numbers import Exact, reduced_fraction
from ._euclid import ascent, paths

__all__ = ["ancestor", "bounds", "depth", "from_path", "lca", "path", "search"]


def path(x: Exact) -> list[tuple[str, int]]:
    """List the way from the root down to a fraction.

    Parameters
    ----------
    x : int, Fraction, Decimal or str

    Returns
    -------
    list of (str, int)
        Runs of steps to the left, "L", or to the right, "R".

    Raises
    ------
    ValueError
        If a fraction is not positive.
    TypeError
        If it is a float, or no number.

    Examples
    --------
    >>> path("5/14")
    [('L', 2), ('R', 1), ('L', 3)]
    """
    return paths.with_sides(ascent.runs_to(x))


def from_path(runs: Iterable[tuple[str, SupportsIndex]]) -> Fraction:
    """Find the fraction that a path leads to from the root.

    Parameters
    ----------
    runs : iterable of (str, int)
        As `path` gives them. They need not alternate.

    Returns
    -------
    Fraction

    Raises
    ------
    ValueError
        If a side is not "L" or "R", or a run is negative.

    Examples
    --------
    >>> from_path([("L", 2), ("R", 1)])
    Fraction(2, 5)
    """
    a, b, c, d = paths.follow(runs if type(runs) is list else [(side, n) for side, n in runs])
    return reduced_fraction(a + c, b + d)


def depth(x: Exact) -> int:
    """Count the steps from the root to a fraction.

    Parameters
    ----------
    x : int, Fraction, Decimal or str

    Returns
    -------
    int

    Raises
    ------
    ValueError
        If a fraction is not positive.
    TypeError
        If it is a float, or no number.

    Examples
    --------
    >>> depth("5/14")
    6
    """
    return sum(ascent.runs_to(x))


def ancestor(x: Exact, steps: SupportsIndex) -> Fraction:
    """Find the fraction some steps above another.

    Parameters
    ----------
    x : int, Fraction, Decimal or str
    steps : int

    Returns
    -------
    Fraction

    Raises
    ------
    ValueError
        If `x` is not positive, or `steps` is negative or leads past the root.
    TypeError
        If `x` is a float, or no number.

    Examples
    --------
    >>> ancestor("5/14", 3)
    Fraction(2, 5)
    """
    runs = ascent.runs_to(x)
    depth = sum(runs)
    a, b, c, d = paths.descend(paths.first_steps(runs, depth - paths.checked_steps(steps, depth)))
    return reduced_fraction(a + c, b + d)


def lca(x: Exact, y: Exact) -> Fraction:
    """Find the lowest common ancestor: the simplest fraction from `x` to `y` inclusive.

    Parameters
    ----------
    x, y : int, Fraction, Decimal or str

    Returns
    -------
    Fraction

    Raises
    ------
    ValueError
        If a fraction is not positive.
    TypeError
        If it is a float, or no number.

    Examples
    --------
    >>> lca("5/14", "3/7")
    Fraction(2, 5)
    """
    (p, q), (r, s) = ascent.positive_terms(x), ascent.positive_terms(y)
    return reduced_fraction(*paths.simplest(p, q, r, s, True))


def bounds(x: Exact) -> tuple[Fraction, Fraction | None]:
    """Find the open interval that a fraction's subtree fills.

    Parameters
    ----------
    x : int, Fraction, Decimal or str

    Returns
    -------
    low : Fraction
    high : Fraction or None
        None is infinity.

    Raises
    ------
    ValueError
        If a fraction is not positive.
    TypeError
        If it is a float, or no number.

    Examples
    --------
    >>> bounds("3/2")
    (Fraction(1, 1), Fraction(2, 1))
    """
    return _interval(*paths.descend(ascent.runs_to(x)))


def search(
    too_large: Callable[[Fraction], object],
    max_denominator: SupportsIndex,
    *,
    max_numerator: SupportsIndex | None = None,
) -> tuple[Fraction, Fraction | None]:
    """Search the fractions by bisection, for where a test turns from false to true.

    Parameters
    ----------
    too_large : callable
        The test. It sees positive fractions, O(log of the limits) of them and none twice.
        Its exceptions pass through. If it turns more than once, one of those places is found.
    max_denominator : int
    max_numerator : int, optional
        By default, `max_denominator` squared.

    Returns
    -------
    below : Fraction
        The last fraction within the limits that fails the test, or 0.
    above : Fraction or None
        The first that passes, if any does.

    Raises
    ------
    ValueError
        If a limit is below 1.

    Examples
    --------
    >>> search(lambda x: x * x > 2, 100)
    (Fraction(140, 99), Fraction(99, 70))
    """
    max_q, max_p = paths.checked_limits(max_denominator, max_numerator)
    max_p = max_p or max_q * max_q
    # The answer lies between a/b and c/d. In each run a/b moves, by adding c and d to its terms.
    a, b, c, d = 0, 1, 1, 0
    is_upper = False  # whether a/b is the upper end, which passes the test
    tested_steps = 0  # of this run, that are already known to leave the test as it is

    def stays_on_its_side(steps: int) -> bool:
        return bool(too_large(reduced_fraction(a + steps * c, b + steps * d))) is is_upper

    while True:
        terms = (max_p, a, c), (max_q, b, d)
        most_steps = min((limit - term) // step for limit, term, step in terms if step)
        run = _last_true(stays_on_its_side, tested_steps, most_steps)
        a, b = a + run * c, b + run * d
        if run == most_steps:
            return _interval(c, d, a, b) if is_upper else _interval(a, b, c, d)
        # The other end moves next. The step that went too far is its first.
        (a, b), (c, d) = (c, d), (a, b)
        is_upper, tested_steps = not is_upper, 1


def _last_true(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Find the last of `low..high` that holds, given that `low` does.

    This is exponential search: it doubles until the test turns, and then halves. So it costs the
    logarithm of its answer, however large `high` is.
    """
    first_false = high + 1
    while low + 1 < first_false:
        has_turned = first_false <= high
        trial = (low + first_false) // 2 if has_turned else min(max(2 * low, 1), high)
        if holds(trial):
            low = trial
        else:
            first_false = trial
    return low


def _interval(a: int, b: int, c: int, d: int) -> tuple[Fraction, Fraction | None]:
    """Make the fractions a/b and c/d, with None for infinity."""
    return reduced_fraction(a, b), reduced_fraction(c, d) if d else None
