"""Jumping checkers (BZOJ 2144).

A position is three distinct integers, in any order. A piece jumps over exactly one other and
lands as far beyond it as it started before it. Each position has at most one inward jump, which
leads to its parent; a position with equal gaps is a root. Positions are returned sorted.

Integers may be of any size, and a call takes O(log span) divisions.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import SupportsIndex, TypeAlias

from ._base.arrays import integer_array, with_cell
from ._base.errors import at_row, brief
from ._base.lazy import Array, queries, reading
from ._base.protocols import Column
from ._euclid import DEFERRED, NO_WAY, ascent
from ._euclid.ascent_py import pieces
from ._euclid.paths import checked_steps, descend, first_steps
from ._puzzles import scan

__all__ = ["ancestor", "depth", "distance", "distance_many", "lca", "moves", "root"]

Pieces: TypeAlias = Iterable[SupportsIndex]
Position: TypeAlias = tuple[int, int, int]

distance = ascent.distance


def distance_many(starts: Column, goals: Column) -> Array:
    """`distance` for each row of two tables of positions. Long ones are shared between threads.

    Parameters
    ----------
    starts, goals : array or table of shape (rows, 3), or list of triples

    Returns
    -------
    ndarray
        The fewest jumps, or -1 where there is no way. Of int64 if all fit, and otherwise of
        objects.

    Raises
    ------
    TypeError, ValueError
        If a position is not three distinct integers, or the two differ in length. The message names
        the row.

    Examples
    --------
    >>> distance_many([(1, 2, 3), (1, 2, 3)], [(0, 3, 5), (2, 3, 4)]).tolist()
    [2, -1]
    """
    queries.refuse_queries((starts, goals))
    start_rows, goal_rows = reading.integer_table(starts, 3), reading.integer_table(goals, 3)
    if len(start_rows) != len(goal_rows):
        raise ValueError(f"there are {len(start_rows)} starts but {len(goal_rows)} goals")
    start_columns, goal_columns = (
        scan.split_triples(tuple(table)) if isinstance(table, list) else tuple(table.T)
        for table in (start_rows, goal_rows)
    )
    if start_columns and goal_columns:
        found = integer_array(ascent.distance_many([*start_columns, *goal_columns]))
    else:
        found = integer_array([DEFERRED] * len(start_rows))
    for row in (found == DEFERRED).nonzero()[0].tolist():
        try:
            jumps = distance(start_rows[row], goal_rows[row])
        except (TypeError, ValueError) as error:
            raise at_row(row, error) from None
        found = with_cell(found, row, NO_WAY if jumps is None else jumps)
    return found


def depth(position: Pieces) -> int:
    """The number of inward jumps from a position to its root.

    Parameters
    ----------
    position : three distinct integers, in any order

    Returns
    -------
    int

    Raises
    ------
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> depth((0, 1, 100))
    98
    """
    return sum(_runs(pieces(position)))


def root(position: Pieces) -> Position:
    """The position with equal gaps that inward jumps lead to.

    Parameters
    ----------
    position : three distinct integers, in any order

    Returns
    -------
    tuple of three int, ascending

    Raises
    ------
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> root((0, 3, 5))
    (1, 2, 3)
    """
    left, middle, right = start = pieces(position)
    gap = ascent.climb(middle - left, right - middle)[1]
    return _with_gaps(start, gap, gap)


def ancestor(position: Pieces, steps: SupportsIndex) -> Position:
    """The position some inward jumps up. The time does not grow with their number.

    Parameters
    ----------
    position : three distinct integers, in any order
    steps : int

    Returns
    -------
    tuple of three int, ascending

    Raises
    ------
    ValueError
        If `steps` is negative, or leads past the root.
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> ancestor((0, 3, 5), 1)
    (0, 1, 3)
    """
    start = pieces(position)
    runs = _runs(start)
    return _rise(start, first_steps(runs, checked_steps(steps, sum(runs))))


def lca(start: Pieces, goal: Pieces) -> Position | None:
    """The lowest common ancestor, where the shortest route turns from inward to outward jumps.

    Parameters
    ----------
    start, goal : three distinct integers, in any order

    Returns
    -------
    tuple of three int, or None
        None if their roots differ.

    Raises
    ------
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> lca((-1, 2, 4), (-2, -1, 2))
    (-1, 0, 2)
    """
    first, last = pieces(start), pieces(goal)
    route = _route(first, last)
    return None if route is None else _rise(first, route[0])


def moves(start: Pieces, goal: Pieces) -> Iterator[Position]:
    """The position after each jump of the shortest route, lazily.

    Parameters
    ----------
    start, goal : three distinct integers, in any order

    Returns
    -------
    iterator of tuples of three int

    Raises
    ------
    ValueError
        At the call, if there is no way.
    TypeError, ValueError
        If a position is not three distinct integers.

    Examples
    --------
    >>> list(moves((1, 2, 3), (0, 3, 5)))
    [(0, 1, 3), (0, 3, 5)]
    """
    first, last = pieces(start), pieces(goal)
    route = _route(first, last)
    if route is None:
        raise ValueError(f"no jumps lead from {brief(first)} to {brief(last)}: their roots differ")
    return _walk(first, *route)


def _runs(position: Position) -> list[int]:
    left, middle, right = position
    return ascent.climb(middle - left, right - middle)[0]


def _route(start: Position, goal: Position) -> tuple[list[int], list[int]] | None:
    """The runs from each end up to the lowest common ancestor."""
    jumps = distance(start, goal)
    if jumps is None:
        return None
    up, down = _runs(start), _runs(goal)
    rise = (jumps + sum(up) - sum(down)) // 2
    return first_steps(up, rise), first_steps(down, jumps - rise)


def _jump(position: Position, run_number: int, count: int) -> Position:
    """`count` inward jumps, or outward if negative. Even-numbered runs shrink the left gap."""
    left, middle, right = position
    if run_number % 2 == 0:
        shift = count * (right - middle)
        return left, middle - shift, right - shift
    shift = count * (middle - left)
    return left + shift, middle + shift, right


def _rise(position: Position, runs: list[int]) -> Position:
    left, middle, right = position
    p, q = middle - left, right - middle
    a, b, c, d = descend(runs)
    return _with_gaps(position, b * p - a * q, c * q - d * p)


def _with_gaps(relative: Position, p: int, q: int) -> Position:
    """The position with these gaps in the same tree: no jump changes left - middle + right."""
    left = relative[0] - relative[1] + relative[2] - q
    return left, left + p, left + p + q


def _walk(position: Position, up: list[int], down: list[int]) -> Iterator[Position]:
    inward = ((number, run, 1) for number, run in enumerate(up))
    outward = ((number, run, -1) for number, run in reversed(list(enumerate(down))))
    for run_number, run, direction in chain(inward, outward):
        for _ in range(run):
            position = _jump(position, run_number, direction)
            yield position
