"""The Stern-Brocot tree of the positive fractions, with 1 at its root.

Paths are runs such as `[("L", 2), ("R", 4)]`. Work follows the number of runs, never the depth.
Fractions are given as for `rationals`, but a float is refused.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from operator import index
from typing import SupportsIndex

from . import _euclid
from ._errors import brief
from ._euclid.paths import (
    checked_limits,
    checked_steps,
    descend,
    first_steps,
    node,
    runs_as_needed,
    shared_runs,
)
from ._numbers import Exact, exact, reduced_fraction

__all__ = ["ancestor", "bounds", "depth", "from_path", "lca", "path", "search"]


def path(x: Exact) -> list[tuple[str, int]]:
    """The way from the root down to a fraction.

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
    return [("RL"[number % 2], run) for number, run in enumerate(_runs(x)) if run]


def from_path(runs: Iterable[tuple[str, SupportsIndex]]) -> Fraction:
    """The fraction that a path leads to from the root.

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
    alternating = []
    for side, count in runs:
        steps = index(count)
        if side not in ("L", "R"):
            raise ValueError(f"a run goes 'L' or 'R', not {brief(side)}")
        if steps < 0:
            raise ValueError(f"a run cannot be negative: {brief(steps)}")
        alternating += [steps, 0] if side == "R" else [0, steps]
    return _node(alternating)


def depth(x: Exact) -> int:
    """The number of steps from the root to a fraction.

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
    return sum(_runs(x))


def ancestor(x: Exact, steps: SupportsIndex) -> Fraction:
    """The fraction some steps above another.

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
    runs = _runs(x)
    return _node(first_steps(runs, sum(runs) - checked_steps(steps, sum(runs))))


def lca(x: Exact, y: Exact) -> Fraction:
    """The lowest common ancestor, which is the simplest fraction from `x` to `y` inclusive.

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
    return _node(shared_runs(runs_as_needed(*_terms(x)), runs_as_needed(*_terms(y))))


def bounds(x: Exact) -> tuple[Fraction, Fraction | None]:
    """The open interval that a fraction's subtree fills.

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
    return _interval(*descend(_runs(x)))


def search(
    too_large: Callable[[Fraction], object],
    max_denominator: SupportsIndex,
    *,
    max_numerator: SupportsIndex | None = None,
) -> tuple[Fraction, Fraction | None]:
    """A binary search over fractions, for where a test turns from false to true.

    Parameters
    ----------
    too_large : callable
        The test. It sees positive fractions, O(log of the limits) of them and none twice.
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
    bottom, top = checked_limits(max_denominator, max_numerator)
    top = top or bottom * bottom
    a, b, c, d = 0, 1, 1, 0  # a/b moves toward c/d, and they trade places after each run.
    moving_passes, known = False, 0
    while True:
        room = min(
            (limit - at) // step for limit, at, step in ((top, a, c), (bottom, b, d)) if step
        )
        # Double the run until the test turns, then halve: a run costs its own logarithm.
        run, too_far = known, room + 1
        while run + 1 < too_far:
            trial = min(2 * run or 1, room) if too_far > room else (run + too_far) // 2
            if bool(too_large(reduced_fraction(a + trial * c, b + trial * d))) is moving_passes:
                run = trial
            else:
                too_far = trial
        a, b = a + run * c, b + run * d
        if run == room:
            return _interval(c, d, a, b) if moving_passes else _interval(a, b, c, d)
        # The step that went too far is the other end's first.
        a, b, c, d, moving_passes, known = c, d, a, b, not moving_passes, 1


def _terms(x: Exact) -> tuple[int, int]:
    fraction = exact(x)
    if fraction.numerator <= 0:
        raise ValueError(f"the tree holds only positive fractions, not {brief(fraction)}")
    return fraction.as_integer_ratio()


def _runs(x: Exact) -> list[int]:
    """Alternating runs, rightward first. The ascent meets them in order from the root."""
    return _euclid.ascent.climb(*_terms(x))[0]


def _interval(a: int, b: int, c: int, d: int) -> tuple[Fraction, Fraction | None]:
    return reduced_fraction(a, b), reduced_fraction(c, d) if d else None


def _node(runs: list[int]) -> Fraction:
    return reduced_fraction(*node(runs))
