"""Rivals: the kept rows that could be at fault in place of a wrong one. There are two kinds.

A *bridge* is a kept row on no loop of kept rows, and is a rival of each wrong row across it.

In a *vote*, some wrong rows agree on a move: of one element, or of all that lies beyond a pair of
elements that was measured several times. If they weigh as much as the kept rows which that move
would break, those are their rivals.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._tables.result_table import Choices
from . import adjacency
from .forests import Bridges

AS_HEAVY = 1 - 2.0**-40  # Sums of the same weights may differ in their last bits.
_STATUSES = ["confirmed", "unchecked", "rival", "wrong"]

# For rows, and whether it is their `b` that moves: the least and greatest shifts under which each
# holds, with a column for each coordinate.
Shifts = Callable[[Array, Array], tuple[Array, Array]]


class Votes(NamedTuple):
    """Row `wrong[i]` is for the move `wrong_in[i]`, which would break `kept[kept_in == move]`."""

    wrong: Array
    wrong_in: Array
    kept: Array
    kept_in: Array  # ascending

    @classmethod
    def none(cls) -> Votes:
        return cls(*np.empty((4, 0), np.int64))

    def followed_by(self, more: Votes) -> Votes:
        """Join two lists of moves, with those of `more` numbered after these."""
        first = self.kept_in.max(initial=-1) + 1
        more = more._replace(wrong_in=more.wrong_in + first, kept_in=more.kept_in + first)
        return Votes(*map(np.append, self, more))


class Rivals:
    """The status of every row, given the kept ones. `votes` is called when it is first needed."""

    def __init__(self, n: int, a: Array, b: Array, kept: Array, votes: Callable[[], Votes]) -> None:
        self.n, self.a, self.b, self.kept, self._count_votes = n, a, b, kept, votes

    @cached_property
    def unchecked(self) -> Array:
        """The rows that lie on no loop, ascending."""
        return Bridges(self.n, self.a, self.b, np.ones(len(self.a), np.bool_)).rows

    @cached_property
    def bridges(self) -> Bridges:
        """The kept rows that lie on no loop of kept rows."""
        return Bridges(self.n, self.a, self.b, self.kept)

    def of(self, row: int) -> Array:
        """List the rivals of one row, ascending. A kept row has none."""
        if self.kept[row]:
            return np.empty(0, np.int64)
        rows, votes = self.bridges.between(int(self.a[row]), int(self.b[row])), self._votes
        # A vote may have been counted while one of those rows was dropped in this one's place.
        voters = [row, *self._moves_of.keys() & rows.tolist()] if self._moves_of else []
        if not (moves := {move for voter in voters for move in self._moves_of.get(voter, ())}):
            return rows
        spans = (slice(*votes.kept_in.searchsorted([move, move + 1])) for move in moves)
        rows = np.unique(np.concatenate([rows, *(votes.kept[span] for span in spans)]))
        return np.asarray(rows[self.kept[rows]])

    def tied_rows(self) -> Array:
        """List the wrong rows that have a rival, and all their rivals, ascending."""
        wrong, tops, is_tied = np.flatnonzero(~self.kept), self.bridges.tops, self._is_rival.copy()
        spans_a_bridge = tops[self.a[wrong]] != tops[self.b[wrong]]
        is_tied[wrong] = spans_a_bridge | np.isin(wrong, self._votes.wrong)
        return np.flatnonzero(is_tied)

    def statuses(self) -> Choices:
        """Give each row its word from `_STATUSES`."""
        places = np.zeros(len(self.kept), np.int8)
        for place, rows in enumerate([self.unchecked, self._is_rival, ~self.kept], 1):
            places[rows] = place
        return Choices(_STATUSES, places)

    @cached_property
    def _is_rival(self) -> Array:
        """Per row, whether it is a rival of some wrong row."""
        flags = np.zeros(len(self.kept), np.bool_)
        flags[self.bridges.rows] = flags[self._votes.kept] = True
        # Any other bridge of the kept rows has a wrong row across it.
        flags[self.unchecked] = False
        return np.asarray(flags & self.kept)

    @cached_property
    def _votes(self) -> Votes:
        return Votes.none() if self.kept.all() else self._count_votes()

    @cached_property
    def _moves_of(self) -> dict[int, list[int]]:
        """Per row that voted, the moves that it is for."""
        votes, moves = self._votes, dict[int, list[int]]()
        for row, move in zip(votes.wrong.tolist(), votes.wrong_in.tolist(), strict=True):
            moves.setdefault(row, []).append(move)
        return moves


def count_votes(
    n: int,
    a: Array,
    b: Array,
    kept: Array,
    weights: Array,
    shifts: Shifts,
    *,
    are_bounds: bool = False,
) -> Votes:
    """Find the moves that would satisfy as much weight as they break. Weight 0 has no say."""
    has_a_say = (weights > 0) & (a != b)
    rows, holding = np.flatnonzero(has_a_say & ~kept), np.flatnonzero(has_a_say & kept)
    if not len(rows):
        return Votes.none()
    at_elements = _votes_at_elements(n, a, b, rows, holding, weights, shifts, are_bounds)
    return at_elements.followed_by(_votes_across_links(n, a, b, rows, kept, weights, shifts))


def _votes_across_links(
    n: int, a: Array, b: Array, rows: Array, kept: Array, weights: Array, shifts: Shifts
) -> Votes:
    """Count the votes on moving all that lies beyond a pair that was measured several times.

    The kept rows between two elements are one *link*, which may be a bridge among the links. Wrong
    `rows` that agree about one pair of elements then vote against each such link on the way.
    """
    pairs = np.minimum(a, b).astype(np.int64) * n + np.maximum(a, b)
    _, pair_of_row = np.unique(pairs[rows], return_inverse=True)
    # A link of one row is a plain bridge, so a vote must match the weight of two rows at least.
    lightest_link = 2 * weights[weights > 0].min() * AS_HEAVY
    rows = rows[np.bincount(pair_of_row, weights[rows])[pair_of_row] >= lightest_link]
    if not len(rows):
        return Votes.none()

    # Group the kept rows into links: link i is `holding[starts[i]:][:rows_in_link[i]]`.
    holding = np.flatnonzero(kept & (a != b))
    holding = holding[pairs[holding].argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(pairs[holding], prepend=-1))
    rows_in_link = np.diff(starts, append=len(holding))
    if (rows_in_link == 1).all():
        return Votes.none()
    # A link of one row is listed twice, so that it is no bridge here.
    links = holding[np.append(starts, starts[rows_in_link == 1])]
    bridges = Bridges(n, a[links], b[links], np.ones(len(links), np.bool_))
    link_weights = np.add.reduceat(weights[holding], starts) * AS_HEAVY

    # Wrong rows across such a bridge that agree make a move, which breaks one link on its way.
    rows = rows[bridges.tops[a[rows]] != bridges.tops[b[rows]]]
    if not len(rows):
        return Votes.none()
    members, moves = _overlapping(pairs[rows], *shifts(rows, b[rows] > a[rows]))
    rows, firsts = rows[members], np.flatnonzero(np.diff(moves, prepend=-1))
    broken, broken_in = [], []
    for move, support in enumerate(np.bincount(moves, weights[rows]).tolist()):
        row = rows[firsts[move]]
        for link in bridges.between(int(a[row]), int(b[row])).tolist():
            if link_weights[link] <= support:
                broken += holding[starts[link] : starts[link] + rows_in_link[link]].tolist()
                broken_in += [move] * rows_in_link[link]
    is_tied = np.isin(moves, broken_in)
    return Votes(rows[is_tied], moves[is_tied], *np.array([broken, broken_in], np.int64))


def _votes_at_elements(
    n: int,
    a: Array,
    b: Array,
    rows: Array,
    holding: Array,
    weights: Array,
    shifts: Shifts,
    are_bounds: bool,
) -> Votes:
    """Count the wrong `rows` against the `holding` ones, on the moves of one element.

    A move breaks every kept row at its element, unless the shifts `are_bounds`: then it is as short
    as it can be, and the rows that have room for it still hold.
    """
    # Each wrong row asks for a move of its `a`, and for one of its `b`.
    ends = np.append(a[holding], b[holding])
    against = np.bincount(ends, np.tile(weights[holding], 2), n) * AS_HEAVY
    elements, moves_b = np.append(a[rows], b[rows]), np.arange(2 * len(rows)) >= len(rows)
    rows = np.append(rows, rows)
    if not are_bounds:
        could_tie = (np.bincount(elements, weights[rows], n) >= against)[elements]
        rows, elements, moves_b = rows[could_tie], elements[could_tie], moves_b[could_tie]
    if not len(rows):
        return Votes.none()

    # Those that agree make one move, by the least shift that suits them all.
    lows, highs = shifts(rows, moves_b)
    members, moves = _overlapping(elements, lows, highs)
    rows, lows, highs = rows[members], lows[members], highs[members]
    firsts = np.flatnonzero(np.diff(moves, prepend=-1))
    moved, support = elements[members][firsts], np.bincount(moves, weights[rows])
    shortest = np.clip(0, np.maximum.reduceat(lows, firsts), np.minimum.reduceat(highs, firsts))
    # No kept row has room for a move that is longer than its bounds are wide.
    is_short = are_bounds & (np.abs(shortest) <= (highs - lows)[firsts]).all(axis=1)
    tried = np.flatnonzero(is_short | (support >= against[moved]))

    # List the kept rows at each moved element, and weigh those that the move breaks.
    first, arcs = adjacency(n, a, b, holding)
    starts, counts = first[moved[tried]], np.diff(first)[moved[tried]]
    place_in_list = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    steps = arcs[np.repeat(starts, counts) + place_in_list, 1].astype(np.int64)
    broken_in = np.repeat(tried, counts)
    broken = np.maximum(steps, ~steps)
    if are_bounds:
        lows, highs = shifts(broken, steps < 0)
        breaks = ((shortest[broken_in] < lows) | (shortest[broken_in] > highs)).any(axis=1)
        broken, broken_in = broken[breaks], broken_in[breaks]
    lost = np.bincount(broken_in, weights[broken], len(moved))
    is_tied = (lost > 0) & (support >= lost * AS_HEAVY)
    wrong, rival = is_tied[moves], is_tied[broken_in]
    return Votes(rows[wrong], moves[wrong], broken[rival], broken_in[rival])


def _overlapping(groups: Array, lows: Array, highs: Array) -> tuple[Array, Array]:
    """Split groups of boxes into ones that share a point.

    Box i spans `lows[i]` to `highs[i]`. In each coordinate in turn, a sweep along the axis finds
    the runs of boxes that overlap, and keeps those that cover the point where a run is deepest.
    Returns the boxes that are left, and their new groups, which ascend.
    """
    boxes = np.arange(len(groups))
    for dim in range(lows.shape[1]):
        # A box has two events: it opens at its low edge, and closes at its high one. They are
        # sorted by group and edge. The sort is stable, so boxes that merely touch overlap.
        edges = np.append(lows[boxes, dim], highs[boxes, dim])
        events = np.lexsort((edges, np.append(groups, groups)))
        opens_at, closes_at = np.argsort(events).reshape(2, -1)
        # The depth is the number of boxes that are open after an event. A run ends at depth 0.
        depths = np.where(events < len(boxes), 1, -1).cumsum()
        runs = np.append(0, (depths[:-1] == 0).cumsum())
        run_starts = np.flatnonzero(np.diff(runs, prepend=-1))
        deepest = np.lexsort((-depths, runs))[run_starts][runs[opens_at]]  # in each box's run
        covers_it = (opens_at <= deepest) & (deepest < closes_at)
        boxes, groups = boxes[covers_it], runs[opens_at][covers_it]
    order = groups.argsort(kind="stable")
    return boxes[order], groups[order]
