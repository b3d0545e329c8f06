"""The Stern-Brocot tree of the positive fractions, with 1 at its root.

Paths are runs such as `[("L", 2), ("R", 4)]`. Work follows the number of runs, never the depth.
Fractions are given as int, Fraction, Decimal or text; a float is refused.
"""

from collections.abc import Iterable
from fractions import Fraction
from operator import index
from typing import SupportsIndex

from . import _euclid
from ._errors import brief
from ._euclid.paths import checked_steps, first_steps
from ._numbers import Exact, exact

__all__ = ["ancestor", "bounds", "depth", "from_path", "lca", "path"]


def path(x: Exact) -> list[tuple[str, int]]:
    """The runs from the root down to `x`.

    >>> path("5/14")
    [('L', 2), ('R', 1), ('L', 3)]
    """
    return [("RL"[number % 2], run) for number, run in enumerate(_runs(x)) if run]


def from_path(runs: Iterable[tuple[str, SupportsIndex]]) -> Fraction:
    """The fraction that the runs lead to from the root."""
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
    """The number of steps from the root to `x`."""
    return sum(_runs(x))


def ancestor(x: Exact, steps: SupportsIndex) -> Fraction:
    """The fraction `steps` steps above `x`; `ValueError` past the root."""
    runs = _runs(x)
    return _node(first_steps(runs, sum(runs) - checked_steps(steps, sum(runs))))


def lca(x: Exact, y: Exact) -> Fraction:
    """The lowest common ancestor, which is the simplest fraction from `x` to `y` inclusive."""
    shared = []
    for mine, theirs in zip(_runs(x), _runs(y), strict=False):
        shared.append(min(mine, theirs))
        if mine != theirs:
            break
    return _node(shared)


def bounds(x: Exact) -> tuple[Fraction, Fraction | None]:
    """The open interval that `x`'s subtree fills, with None for infinity.

    >>> bounds("3/2")
    (Fraction(1, 1), Fraction(2, 1))
    """
    a, b, c, d = _descend(_runs(x))
    return Fraction(a, b), Fraction(c, d) if d else None


def _runs(x: Exact) -> list[int]:
    """Alternating runs, rightward first. The ascent meets them in order from the root."""
    node = exact(x)
    if node <= 0:
        raise ValueError(f"the tree holds only positive fractions, not {brief(node)}")
    return _euclid.ascent.climb(node.numerator, node.denominator)[0]


def _descend(runs: list[int]) -> tuple[int, int, int, int]:
    """The bounds a/b and c/d after alternating runs."""
    a, b, c, d = 0, 1, 1, 0
    for number, run in enumerate(runs):
        if number % 2 == 0:
            a, b = a + run * c, b + run * d
        else:
            c, d = c + run * a, d + run * b
    return a, b, c, d


def _node(runs: list[int]) -> Fraction:
    a, b, c, d = _descend(runs)
    return Fraction(a + c, b + d)
