"""Paths given as runs, for the two trees that the modular ascent climbs.

Runs alternate, starting with one that shrinks p, which in the Stern-Brocot tree goes right.
paths_c is this same file, compiled.
"""

from collections.abc import Iterable, Iterator
from math import inf
from operator import index
from typing import Any, SupportsIndex

from .._base.errors import brief
from .leaps import SHORT_BITS, climb, lazy_runs
from .short_py import Ends, compose

_RIGHT, _LEFT = 0, 1  # the sides of even-numbered and odd-numbered runs
_ENDLESS: Any = inf  # the length of a run that never ends
# Both by timing: up to so many runs, or bits, a plain loop is quicker than halving or leaping.
_SHORT_PATH = 128
_SHORT_TERM = 1 << 128


def runs_as_needed(p: int, q: int) -> Iterable[int]:
    """Give the runs of positive p/q to a reader who may stop early."""
    return climb(p, q)[0] if (p | q).bit_length() <= 2 * SHORT_BITS else lazy_runs(p, q)


def descend(runs: list[int]) -> Ends:
    """Find the ends after the runs. A long path goes by halves, so that products are balanced."""
    if len(runs) > _SHORT_PATH:
        half = len(runs) // 4 * 2  # even, so that the second half starts on the same side
        return compose(descend(runs[:half]), descend(runs[half:]))
    a, b, c, d = 0, 1, 1, 0
    for run in runs:
        a, b, c, d = c, d, a + run * c, b + run * d  # One bound moves, and they trade places.
    return (c, d, a, b) if len(runs) % 2 else (a, b, c, d)


def with_sides(runs: list[int]) -> list[tuple[str, int]]:
    """Give each run its side, "R" or "L", and leave out an empty one."""
    return [("L" if number % 2 else "R", run) for number, run in enumerate(runs) if run]


def follow(runs: list[tuple[str, SupportsIndex]]) -> Ends:
    """Check runs that name their sides, and find the ends after them, as `descend` does."""
    if len(runs) > _SHORT_PATH:
        return compose(follow(runs[: len(runs) // 2]), follow(runs[len(runs) // 2 :]))
    a, b, c, d = 0, 1, 1, 0
    for side, count in runs:
        steps = count if type(count) is int else index(count)
        if side == "R":
            a, b = a + steps * c, b + steps * d
        elif side == "L":
            c, d = c + steps * a, d + steps * b
        else:
            raise ValueError(f"a run goes 'L' or 'R', not {brief(side)}")
        if steps < 0:
            raise ValueError(f"a run cannot be negative: {brief(steps)}")
    return a, b, c, d


def first_steps(runs: list[int], steps: int) -> list[int]:
    """Take the runs that make up a path's first `steps` steps."""
    for number, run in enumerate(runs):
        if run >= steps:
            return [*runs[:number], steps]
        steps -= run
    return runs


def rise(p: int, q: int, steps: SupportsIndex) -> tuple[int, int]:
    """Find the pair that is some steps above positive (p, q). `steps` is checked."""
    steps = left = index(steps)
    if p < _SHORT_TERM > q:
        x, y = p, q
        while left > 0 and x != y:
            run = (x - 1) // y if x > y else (y - 1) // x
            run = run if run < left else left
            x, y, left = (x - run * y, y, left - run) if x > y else (x, y - run * x, left - run)
        if not left:
            return x, y
    runs = climb(p, q)[0]
    a, b, c, d = descend(first_steps(runs, checked_steps(steps, sum(runs))))
    return b * p - a * q, c * q - d * p


def simplest(p: int, q: int, r: int, s: int, inclusive: bool) -> tuple[int, int]:
    """Find the simplest fraction between p/q and r/s, which is where the paths to them part.

    Inclusive ends are positive, and in either order. Others ascend from 0 or more. 1/0 is infinity.
    """
    if p | q | r | s >= _SHORT_TERM:
        a, b, c, d = descend(_shared_runs(p, q, r, s, inclusive))
        return a + c, b + d
    a, b, c, d = 0, 1, 1, 0
    while True:
        # Each end's next run. One that is left out counts as a little way inside the interval.
        mine = (p - 1 if inclusive else p) // q
        theirs = (r - 1) // s if s else _ENDLESS
        run = mine if mine < theirs else theirs
        a, b, c, d = c, d, a + run * c, b + run * d
        # Going on with the reciprocals swaps the ends, as it swaps the bounds.
        p, q, r, s = s, r - run * s, q, p - run * q
        if mine != theirs or (inclusive and (p == q or r == s)):
            return a + c, b + d


def _shared_runs(p: int, q: int, r: int, s: int, inclusive: bool) -> list[int]:
    """List the runs that lead to `simplest`, reading no further than they go."""
    lower = runs_as_needed(p, q) if p else (0, _ENDLESS)
    upper = runs_as_needed(r, s) if s else (_ENDLESS,)
    if not inclusive:
        lower = _just_beside(lower, _RIGHT) if p else lower
        upper = _just_beside(upper, _LEFT) if s else upper
    shared: list[int] = []
    for mine, theirs in zip(lower, upper, strict=False):
        shared.append(min(mine, theirs))
        if mine != theirs:
            break
    return shared


def _just_beside(runs: Iterable[int], side: int) -> Iterator[int]:
    """Give the endless path that nears a node from `side`: one step that way, then ever back."""
    rest = iter(runs)
    last, number = next(rest, 0), 0
    for run in rest:
        yield last
        last, number = run, number + 1
    yield from (last + 1, _ENDLESS) if number % 2 == side else (last, 1, _ENDLESS)


def checked_steps(steps: SupportsIndex, depth: int) -> int:
    """Check a number of steps up from a node of this depth."""
    steps = index(steps)
    if steps < 0:
        raise ValueError(f"steps cannot be negative: {brief(steps)}")
    if steps > depth:
        raise ValueError(f"{brief(steps)} steps go past the root: the depth is {brief(depth)}")
    return steps


def checked_limits(
    max_denominator: SupportsIndex, max_numerator: SupportsIndex | None
) -> tuple[int, int | None]:
    """Check the limits on a fraction p/q, and give them as `max_q` and `max_p`."""
    try:
        max_q = index(max_denominator)
        max_p = None if max_numerator is None else index(max_numerator)
    except TypeError as error:
        raise TypeError(f"max_denominator and max_numerator must be integers: {error}") from None
    if max_q < 1:
        raise ValueError(f"max_denominator must be at least 1, not {brief(max_q)}")
    if max_p is not None and max_p < 1:
        raise ValueError(f"max_numerator must be at least 1, not {brief(max_p)}")
    return max_q, max_p
