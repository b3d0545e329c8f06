from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import distances_from, jumps

POSITIONS = st.lists(st.integers(-12, 12), min_size=3, max_size=3, unique=True)
LOW, HIGH = -(2**63), 2**63 - 1
HARD_CASES = [
    ((1, 2, 3), (0, 3, 5), 2),
    ((-500000001, -500000000, 500000002), (-500000000, -499999999, 500000002), 1),
    ((-(10**9), -999999999, 10**9), (999999998, 999999999, 10**9), 1999999998),
    ((1, 2, 3), (4294967297, 4294967298, 4294967299), None),
    ((-1610612736, 536870912, 1610612736), (-1610612736, -536870912, 536870912), 1),
    ((-1, 2, 4), (-2, -1, 2), 2),
    # Two neighbours leapfrog, one place a jump.
    ((LOW, LOW + 1, HIGH), (HIGH - 2, HIGH - 1, HIGH), 2**64 - 3),
    ((0, 1, 10**40), (10**40 - 2, 10**40 - 1, 10**40), 10**40 - 2),
]


@pytest.mark.parametrize(("start", "goal", "expected"), HARD_CASES)
def test_hard_cases(rw, command, start, goal, expected):
    assert rw.checkers.distance(start, goal) == rw.checkers.distance(goal, start) == expected
    for form in list, np.array:
        found = rw.checkers.distance_many(form([start]), form([goal]))
        assert found.tolist() == [-1 if expected is None else expected]
        assert found.dtype == (object if (expected or 0) > HIGH else np.int64)
    answer = "NO\n" if expected is None else f"YES\n{expected}\n"
    assert command("checkers", " ".join(map(str, start + goal))) == (0, answer, "")


@given(start=POSITIONS)
def test_every_goal_agrees_with_breadth_first_search(rw, start):
    # A shortest route goes inward and then outward, so it stays within its two ends' span.
    expected = distances_from(start, 12)
    goals = list(combinations(range(-12, 13), 3))[:: 1 + start[0] % 7]
    found = rw.checkers.distance_many([start] * len(goals), goals)
    assert found.tolist() == [expected.get(goal, -1) for goal in goals]


@given(
    start=POSITIONS,
    scale=st.sampled_from([1, 2**40, 2**58, 2**70]),
    turns=st.lists(st.integers(0, 1), max_size=100),
)
def test_routes_made_by_jumping(rw, start, scale, turns):
    route = [tuple(sorted(scale * piece for piece in start))]
    for turn in turns:  # In a tree, a walk that never steps back is the shortest.
        route.append([after for after in jumps(route[-1]) if after not in route[-2:]][turn])
    checkers, first, last = rw.checkers, route[0], route[-1]
    assert checkers.distance(first[::-1], list(last)) == len(turns)
    assert list(checkers.moves(first, last)) == route[1:]
    assert checkers.lca(first, last) == min(route, key=lambda p: p[2] - p[0])


@given(position=POSITIONS)
def test_ancestors_follow_the_inward_jumps(rw, position):
    line = [tuple(sorted(position))]
    while inward := [p for p in jumps(line[-1]) if p[2] - p[0] < line[-1][2] - line[-1][0]]:
        line += inward
    assert (rw.checkers.root(position), rw.checkers.depth(position)) == (line[-1], len(line) - 1)
    assert [rw.checkers.ancestor(position, steps) for steps in range(len(line))] == line
    with pytest.raises(ValueError, match="past the root"):
        rw.checkers.ancestor(position, len(line))


def test_the_longest_climb_that_fits_64_bits(rw):
    p, q, depth = 1, 1, 0
    while p + 2 * q < 2**64:
        p, q, depth = q, p + q, depth + 1
    position = LOW, LOW + p, LOW + p + q
    assert rw.checkers.distance(position, rw.checkers.root(position)) == depth == 90


def test_moves_are_lazy_but_fail_at_the_call(rw):
    start = 0, 1, 10**30
    route = [start, *islice(rw.checkers.moves(start, rw.checkers.root(start)), 5)]
    assert all(after in jumps(before) for before, after in pairwise(route))
    assert rw.checkers.lca((1, 2, 3), (2, 3, 4)) is None
    with pytest.raises(ValueError, match="no jumps"):
        rw.checkers.moves((1, 2, 3), (2, 3, 4))


@pytest.mark.parametrize(
    ("position", "error", "message"),
    [
        ((0, 0, 1), ValueError, "distinct"),
        ((5, 5, 5), ValueError, "distinct"),
        ((1, 2), ValueError, "three pieces"),
        ((1, 2, 3.0), TypeError, "float"),
    ],
)
def test_bad_positions(rw, position, error, message):
    with pytest.raises(error, match=message):
        rw.checkers.distance(position, position)
    with pytest.raises(error, match=f"row 1: .*{message}"):
        rw.checkers.distance_many([(1, 2, 3)] * 2, [(1, 2, 3), position])


def test_batch_shapes(rw):
    assert rw.checkers.distance_many([], np.empty((0, 3))).tolist() == []
    with pytest.raises(ValueError, match="1 starts but 0 goals"):
        rw.checkers.distance_many([(1, 2, 3)], [])
    with pytest.raises(ValueError, match="negative"):
        rw.checkers.ancestor((1, 2, 4), -1)
