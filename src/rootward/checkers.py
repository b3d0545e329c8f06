"""Jumping checkers (BZOJ 2144).

A position is three distinct integers, in any order. A piece jumps over exactly one other and
lands as far beyond it as it started before it. Each position has at most one inward jump, which
leads to its parent; a position with equal gaps is a root. Positions are returned sorted.

Integers may be of any size, and a call takes O(log span) divisions.
"""

from collections.abc import Iterable, Iterator
from math import gcd
from typing import SupportsIndex, TypeAlias

from ._base.arrays import integer_array, with_cell
from ._base.errors import at_row, brief
from ._base.lazy import Array, LazyModule, queries, reading
from ._base.protocols import Column
from ._euclid import DEFERRED, NO_WAY, ascent, paths

__all__ = ["ancestor", "depth", "distance", "distance_many", "lca", "moves", "root"]

Pieces: TypeAlias = Iterable[SupportsIndex]
Position: TypeAlias = tuple[int, int, int]

distance = ascent.distance
_pieces = ascent.pieces
_puzzles = LazyModule("rootward._puzzles")  # Only a batch needs it, and it loads the union-find.


def distance_many(starts: Column, goals: Column) -> Array:
    """Find `distance` for each row of two tables of positions. Long ones use threads.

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
        _puzzles.scan.split_triples(tuple(table)) if isinstance(table, list) else tuple(table.T)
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
    """Count the inward jumps from a position to its root.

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
    left, middle, right = _pieces(position)
    return sum(ascent.climb(middle - left, right - middle)[0])


def root(position: Pieces) -> Position:
    """Find the position with equal gaps that inward jumps lead to.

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
    left, middle, right = _pieces(position)
    centre, gap = left - middle + right, gcd(middle - left, right - middle)
    return centre - gap, centre, centre + gap


def ancestor(position: Pieces, steps: SupportsIndex) -> Position:
    """Find the position some inward jumps up. The time does not grow with their number.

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
    left, middle, right = _pieces(position)
    p, q = paths.rise(middle - left, right - middle, steps)
    left += right - middle - q  # No jump changes left - middle + right.
    return left, left + p, left + p + q


def lca(start: Pieces, goal: Pieces) -> Position | None:
    """Find the lowest common ancestor, where the shortest route turns from inward to outward.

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
    first, last = _pieces(start), _pieces(goal)
    route = _route(first, last)
    if route is None:
        return None
    left, middle, right = first
    # The ends of the way up, as a matrix, take the gaps up it.
    a, b, c, d = paths.descend(route[0])
    p, q = b * (middle - left) - a * (right - middle), c * (right - middle) - d * (middle - left)
    left += right - middle - q
    return left, left + p, left + p + q


def moves(start: Pieces, goal: Pieces) -> Iterator[Position]:
    """Yield the position after each jump of the shortest route.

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
    first, last = _pieces(start), _pieces(goal)
    route = _route(first, last)
    if route is None:
        raise ValueError(f"no jumps lead from {brief(first)} to {brief(last)}: their roots differ")
    return _walk(first, *route)


def _route(start: Position, goal: Position) -> tuple[list[int], list[int]] | None:
    """Find the runs from each end up to the lowest common ancestor."""
    jumps = distance(start, goal)
    if jumps is None:
        return None
    up = ascent.climb(start[1] - start[0], start[2] - start[1])[0]
    down = ascent.climb(goal[1] - goal[0], goal[2] - goal[1])[0]
    rise = (jumps + sum(up) - sum(down)) // 2  # rise + fall = jumps; rise - fall = depths' gap
    return paths.first_steps(up, rise), paths.first_steps(down, jumps - rise)


def _walk(position: Position, up: list[int], down: list[int]) -> Iterator[Position]:
    """Jump inward along one list of runs, and then outward along the other, from its end."""
    left, middle, right = position
    for direction, runs in (1, enumerate(up)), (-1, reversed(list(enumerate(down)))):
        for number, run in runs:
            # Two pieces move by their own gap. In even-numbered runs they are the right two.
            shift = direction * (middle - left if number % 2 else middle - right)
            left_shift, right_shift = (shift, 0) if number % 2 else (0, shift)
            for _ in range(run):
                left, middle, right = left + left_shift, middle + shift, right + right_shift
                yield left, middle, right
