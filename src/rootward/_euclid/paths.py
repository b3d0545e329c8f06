"""Paths given as runs, for the two trees that the modular ascent climbs.

Runs alternate, starting with one that shrinks p, which in the Stern-Brocot tree goes right.
"""

from collections.abc import Iterable, Iterator
from math import inf
from operator import index
from typing import Any, SupportsIndex

from .._base.errors import brief
from . import ascent
from .leaps import SHORT_BITS, lazy_runs
from .short_py import Ends, compose, ends_after

RIGHT, LEFT = 0, 1
ENDLESS: Any = inf  # the length of a run that never ends
_SHORT_PATH = 128  # runs, whose products are still too small for balancing to pay


def runs_as_needed(p: int, q: int) -> Iterable[int]:
    """The runs of positive p/q, for a reader who may stop early."""
    is_short = (p | q).bit_length() <= 2 * SHORT_BITS
    return ascent.climb(p, q)[0] if is_short else lazy_runs(p, q)


def descend(runs: list[int]) -> Ends:
    """The ends after the runs. A long path goes by halves, so that products are balanced."""
    if len(runs) <= _SHORT_PATH:
        return ends_after(runs)
    half = len(runs) // 4 * 2  # even, so that the second half starts on the same side
    return compose(descend(runs[:half]), descend(runs[half:]))


def node(runs: list[int]) -> tuple[int, int]:
    """The terms of the fraction that the runs lead to."""
    a, b, c, d = descend(runs)
    return a + c, b + d


def first_steps(runs: Iterable[int], steps: int) -> list[int]:
    """The runs that make up a path's first `steps` steps."""
    taken = []
    for run in runs:
        taken.append(min(run, steps))
        steps -= taken[-1]
        if not steps:
            break
    return taken


def shared_runs(first: Iterable[int], second: Iterable[int]) -> list[int]:
    """The runs up to where two paths part."""
    shared: list[int] = []
    for mine, theirs in zip(first, second, strict=False):
        if mine != theirs:
            return [*shared, min(mine, theirs)]
        shared.append(mine)
    return shared


def just_beside(runs: Iterable[int], side: int) -> Iterator[int]:
    """The endless path that nears a node from `side`: one step that way, then ever back."""
    rest = iter(runs)
    last, number = next(rest, 0), 0
    for run in rest:
        yield last
        last, number = run, number + 1
    yield from (last + 1, ENDLESS) if number % 2 == side else (last, 1, ENDLESS)


def checked_steps(steps: SupportsIndex, depth: int) -> int:
    steps = index(steps)
    if steps < 0:
        raise ValueError(f"steps cannot be negative: {brief(steps)}")
    if steps > depth:
        raise ValueError(f"{brief(steps)} steps go past the root: the depth is {brief(depth)}")
    return steps


def checked_limits(
    max_denominator: SupportsIndex, max_numerator: SupportsIndex | None
) -> tuple[int, int | None]:
    """The limits on a fraction p/q, as `max_q` and `max_p`."""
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
