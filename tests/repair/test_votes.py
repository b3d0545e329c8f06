"""The rivals of a tied vote. repair_checks.py checks them by brute force where values are exact."""

import pyarrow as pa
import pytest

# Four keys that agree, and their four rows about a fifth.
A, B = list("pppqqrpqrs"), list("qrsrssxxxx")


def rivals_of(repair):
    return {row: repair.rivals(row).tolist() for row in repair.wrong.tolist()}


@pytest.mark.parametrize(
    ("group", "same", "readings"),
    [
        (lambda rw: rw.Int(), 0, [1, 1, 21, 21]),
        (lambda rw: rw.Ratio(), 1, [2, 2, "1/3", "1/3"]),
        (lambda rw: rw.Real(0.1), 0, [1, 1.1, 21, 21.15]),
        (lambda rw: rw.Ratio(0.01), 1, [2, 2.01, 7, 7.05]),
        (lambda rw: rw.Vector(2, 0.1), (0, 0), [(1, 5), (1, 5.1), (1, 9), (1.1, 9)]),
    ],
)
def test_nothing_is_confirmed_by_a_tied_vote(rw, group, same, readings):
    solution = rw.solve_keyed(A, B, [same] * 6 + readings, group(rw))
    assert rivals_of(solution.repair()) in ({6: [8, 9], 7: [8, 9]}, {8: [6, 7], 9: [6, 7]})
    assert solution.suspects() == [(6, 1), (7, 1), (8, 1), (9, 1)]
    assert pa.table(solution.repair().by_row)["status"].to_pylist().count("confirmed") == 6


@pytest.mark.parametrize("tolerance", [0, 0.1])
def test_a_vote_goes_by_weight_and_needs_rows_that_agree(rw, tolerance):
    def rivals(readings, weights):
        solution = rw.solve_keyed(A, B, [0] * 6 + readings, rw.Real(tolerance))
        return rivals_of(solution.repair([9] * 6 + weights))

    assert rivals([1, 1, 21, 31], [1, 1, 1, 1]) == {8: [], 9: []}
    assert rivals([1, 1, 21, 21], [1, 1, 1, 0.5]) == {8: [], 9: []}
    tied = rivals([1, 1, 21, 31], [0.1, 0.2, 0.1 + 0.2, 0.01])
    assert tied in ({8: [6, 7], 9: []}, {6: [8], 7: [8], 9: [8]})


def test_a_short_move_breaks_only_the_rows_with_no_room(rw):
    repair = rw.solve(2, [0] * 4, [1] * 4, [0, 1.5, 1.6, 3], rw.Real(1)).repair()
    assert rivals_of(repair) in ({0: [3]}, {3: [0]})


def test_errors_too_large_for_floats_need_not_agree(rw):
    repair = rw.solve(2, [0] * 4, [1] * 4, [1, 1, 1e200, 1e250], rw.Real(0.1)).repair()
    assert rivals_of(repair) == {2: [], 3: []}
