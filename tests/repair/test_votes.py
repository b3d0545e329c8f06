"""The rivals of a tied vote. repair_checks.py checks them by brute force where values are exact."""

import copy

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


@pytest.mark.parametrize("tolerance", [0, 0.1])
@pytest.mark.parametrize("size", [3, 4, 9])
def test_a_ring_that_is_measured_twice_has_a_rival_in_every_leg(rw, size, tolerance):
    a, d = [*range(size)] * 2, ([5] + [0] * (size - 1)) * 2
    repair = rw.solve(size, a, [(x + 1) % size for x in a], d, rw.Real(tolerance)).repair()
    assert len(repair.wrong) == 2
    for row in repair.wrong:
        assert repair.rivals(row).tolist() == repair.kept.nonzero()[0].tolist()


@pytest.mark.parametrize(("kept", "rivals"), [(2, [0, 1]), (3, [])])
def test_a_repeated_section_of_a_line_that_is_measured_twice(rw, kept, rivals):
    a, b = "p" * kept + "ppqqoo", "q" * kept + "qqrrpp"
    repair = rw.solve_keyed(list(a), list(b), [1] * kept + [21, 21, 5, 5, 3, 3]).repair()
    assert repair.wrong.tolist() == [kept, kept + 1]
    assert repair.rivals(kept).tolist() == rivals


def test_a_repair_of_format_1_keeps_its_rivals(rw):
    repair = rw.solve(2, [0] * 4, [1] * 4, [1, 1, 21, 21]).repair()
    state = {**repair.__getstate__(), "format": 1}
    del state["counts_votes"]
    old = object.__new__(rw.Repair)
    old.__setstate__(state)
    assert [x.rivals(2).tolist() for x in (repair, old, copy.copy(old))] == [[0, 1], [], []]


def test_the_rivals_across_long_and_short_loops(rw):
    """A line with a branch at every element, and loops that share no row."""
    a, b = [*range(299), *range(300)], [*range(1, 300), *range(300, 600)]
    loops = [(300, 500), (204, 201), (510, 590)]
    a, b = a + [x for x, _ in loops], b + [y for _, y in loops]
    repair = rw.solve(600, a, b, [0] * 599 + [1] * 3).repair()
    assert rivals_of(repair) == {
        599: [*range(200), 299, 499],
        600: [201, 202, 203],
        601: [*range(210, 290), 509, 589],
    }
    assert [step.row for step in repair.explain(601)] == [509, *range(210, 290), 589]
