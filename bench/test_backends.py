"""The compiled backend against the fallback and hand-written Python.

This is the quick race. It needs only pytest-benchmark and NumPy.
"""

import numpy as np
import pytest
import workloads
from by_hand_ascent import HAND
from race import BY_HAND, FALLBACK, OURS, Race, power, run

N = 200_000  # elements, with twice as many statements
CALLS = 100_000
ANIMALS = 50_000  # the most that the judge gives, with twice as many statements


def listed(columns):
    return [column.tolist() for column in columns]


def union():
    a, b, _ = listed(workloads.statements(N))
    return lambda rw: list(map(rw.UnionFind(N).union, a, b))


def union_many():
    a, b, _ = workloads.statements(N)
    return lambda rw: rw.UnionFind(N).union_many(a, b)


def relate():
    columns = listed(workloads.statements(N))
    return lambda rw: list(map(rw.Relations(N, rw.Mod(3)).relate, *columns))


def relate_many():
    columns = workloads.statements(N)
    return lambda rw: rw.Relations(N, rw.Mod(3)).relate_many(*columns)


def keyed_union_many():
    ids = np.random.default_rng(0).integers(0, 2**63, N)
    a, b = (ids[ends] for ends in workloads.statements(N)[:2])
    return lambda rw: rw.KeyedUnionFind().union_many(a, b)


def distance():
    starts, goals = listed(workloads.reachable_pairs(CALLS))
    return lambda rw: list(map(rw.checkers.distance, starts, goals))


def distance_many():
    starts, goals = workloads.reachable_pairs(CALLS)
    return lambda rw: rw.checkers.distance_many(starts, goals)


def closest():
    values = np.random.default_rng(0).random(CALLS).tolist()
    return lambda rw: list(map(rw.rationals.closest, values))


def closest_many():
    values = np.random.default_rng(0).random(CALLS)
    return lambda rw: rw.rationals.closest_many(values)


def food_chain():
    statements = list(map(tuple, workloads.food_chain(ANIMALS).tolist()))
    return lambda rw: rw.food_chain.count_lies(ANIMALS, statements)


def checkers():
    [start], [goal] = listed(workloads.reachable_pairs(1))
    return lambda rw: rw.checkers.distance(start, goal)


WORK = {
    f"Food Chain at the judge's size: {power(2 * ANIMALS)} statements in a list": food_chain,
    "Jumping checkers at the judge's size: one case within ±10⁹": checkers,
    f"`UnionFind.union`, {power(2 * N)} calls": union,
    "`UnionFind.union_many`, the same pairs": union_many,
    f"`Relations.relate`, `Mod(3)`, {power(2 * N)} calls": relate,
    "`Relations.relate_many`, the same statements": relate_many,
    f"`KeyedUnionFind.union_many`, {power(2 * N)} pairs of sparse ids": keyed_union_many,
    f"`checkers.distance`, {power(CALLS)} calls": distance,
    "`checkers.distance_many`, the same positions": distance_many,
    f"`rationals.closest`, {power(CALLS)} calls": closest,
    "`rationals.closest_many`, the same floats": closest_many,
}


@pytest.mark.parametrize("work", WORK)
def test_against_plain_python(benchmark, results, work):
    def prepare():
        function = WORK[work]()
        return {OURS: lambda rw: function(rw), BY_HAND: lambda _: function(HAND)}

    goals = {BY_HAND: None, FALLBACK: None}
    race = Race("The two backends", work, goals, prepare, answer=np.asarray, repeated=True)
    run(race, benchmark, results)
