"""Under a tolerance, no row is confirmed that could go in place of a wrong one."""

import random
from itertools import combinations

import pyarrow as pa
import pytest
from minima import can_all_hold, least_repairs


@pytest.mark.parametrize("unit", [1, 10, 0.001, 7, 10**20])
def test_either_of_two_readings_fits_the_loop_beside_them(rw, unit):
    d = [x * unit for x in (-8, -2, -1, -11, 0)]
    repair = rw.solve_keyed(list("ABABC"), list("CDBDD"), d, rw.Real(2 * unit)).repair()
    [wrong] = repair.wrong
    assert {wrong, *repair.rivals(wrong)} == {1, 3}
    assert pa.table(repair.by_row)["status"].to_pylist()[::2] == ["confirmed"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("weights", [[1], [1, 1, 1, 3]])
@pytest.mark.parametrize("coordinates", [1, 2])
def test_rivals_by_brute_force(rw, weights, coordinates):
    beyond_swaps = 0
    for seed in range(60):
        draws = random.Random(seed)
        n, reach = draws.randint(3, 5), 12 // coordinates**2
        ends = [draws.sample(range(n), 2) for _ in range(n + draws.randint(2, 4))]
        rows = [(*x, [draws.randint(-reach, reach) for _ in range(coordinates)]) for x in ends]
        costs = draws.choices(weights, k=len(rows))
        solution = rw.solve(n, *zip(*rows, strict=True), rw.Vector(coordinates, 2))
        repair = solution.repair(costs if len(weights) > 1 else None)

        def swaps(dropped, row, rows=rows):
            others = set(range(len(rows))) - dropped
            return {x for x in others if can_all_hold(rows, 2, dropped - {row} | {x})}

        wrong = set(repair.wrong.tolist())
        rivals = {row: set(repair.rivals(row).tolist()) for row in wrong}
        assert all(swaps(wrong, row) <= rivals[row] for row in wrong)
        if repair.at_least == repair.cost:
            repairs = least_repairs(rows, 2, costs)
            expected = set().union(*repairs, *(swaps(x, row) for x in repairs for row in x))
            assert wrong.union(*rivals.values()) == expected
            beyond_swaps += expected != wrong.union(*(swaps(wrong, row) for row in wrong))
    assert beyond_swaps


def test_many_ties_in_one_set_are_each_found(rw):
    """Copies of five rows, each with a tie of two, are strung together at their ends."""
    copies, loop = 500, [(0, 2, -8), (1, 3, -2), (0, 1, -1), (1, 3, -11), (2, 3, 0)]
    rows = [(a + 3 * k, b + 3 * k, d) for k in range(copies) for a, b, d in loop]
    solution = rw.solve(3 * copies + 1, *zip(*rows, strict=True), rw.Real(2))
    assert solution.suspects() == [(5 * k + row, 1) for k in range(copies) for row in (1, 3)]


def test_blunders_that_floats_cannot_compare_are_not_exchanged(rw):
    a, b = zip(*combinations(range(4), 2), strict=True)
    repair = rw.solve(4, a * 2, b * 2, [1e200, 0, 0, 0, 0, 1e250] + [0] * 6, rw.Real(1)).repair()
    assert [(row, repair.rivals(row).tolist()) for row in repair.wrong] == [(0, []), (5, [])]
